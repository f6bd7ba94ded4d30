package engine_test

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
)

func TestAnObjectThatGotANewUIDJustBeforeACrashIsStillPruned(t *testing.T) {
	frozen := func(value string) string {
		return object("v1", "ConfigMap", "part", "immutable: true\ndata: {a: "+value+"}", []string{options("Force=true")})
	}
	for name, renew := range map[string]func(*app){
		"healed": func(a *app) {
			a.remove(frozen("b"))
			a.reads(v1alpha1.SyncOutOfSync)
			a.begin(heal)
		},
		"synced": func(a *app) {
			a.remove(frozen("b"))
			a.reads(v1alpha1.SyncOutOfSync)
			a.begin()
		},
		"taken over": func(a *app) {
			a.remove(frozen("b"))
			a.create("someone", frozen("b"))
			a.failOver()
			a.begin(heal)
		},
		"recreated": func(a *app) { a.render(anchor, frozen("c")).begin() },
	} {
		t.Run(name, func(t *testing.T) {
			a := newSite(t).app("web").sync(anchor, frozen("b"))
			renew(a)
			a.succeeds()
			a.crash()
			a.sync(anchor)
			a.awaitGone(frozen("b"))
		})
	}
}

// crashWhileHealing leaves the hub as it was just before the heal of a deleted object created it.
func (a *app) crashWhileHealing(manifest string) {
	a.remove(manifest)
	a.reads(v1alpha1.SyncOutOfSync)
	a.begin(heal).succeeds()
	a.crash()
}

func TestAHealThatACrashCutShortIsMadeAgain(t *testing.T) {
	part := configMap("part", "")
	a := newSite(t).app("web").sync(anchor, part)
	a.crashWhileHealing(part)
	a.remove(part)
	a.reads(v1alpha1.SyncOutOfSync, "was deleted in the cluster")
	a.begin(heal).succeeds()
	a.reads(v1alpha1.SyncSynced)
}

func TestACopyOfTheMarkDoesNotStandInForAMissingUID(t *testing.T) {
	part := configMap("part", "")
	a := newSite(t).app("web").sync(anchor, part)
	a.crashWhileHealing(part)
	mark := a.live(part).GetAnnotations()[v1alpha1.AnnotationMark]
	a.remove(part)
	a.create("someone", configMap("part", "", v1alpha1.AnnotationMark+": "+mark))
	a.failOver()
	a.sync(anchor)
	a.wantPresent(part)
}

func TestAComparisonKeepsTheEntryOfAnObjectThatTheCacheHasNotSeen(t *testing.T) {
	part := configMap("part", "")
	a := newSite(t).app("web").sync(anchor)
	a.render(anchor, part).begin().succeeds()
	// Without the label, the cache is as blind to the object as one that lags.
	a.edit("someone", part, `{"metadata": {"labels": null}}`)
	a.crash()
	a.render(anchor).compares("a comparison is made", func(clusters.Comparison) error { return nil })
	a.sync(anchor)
	a.awaitGone(part)
}
