package engine_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/proxy"
)

var anchor = configMap("anchor", "")

func TestPruneComesLastAndInReverseOrder(t *testing.T) {
	s := newSite(t)
	a := s.app("web").sync(anchor, configMap("early", "", wave(-1)), configMap("late", "", wave(1)), configMap("last", "", wave(2), options("PruneLast=true")))
	s.edit("someone", configMap("late", ""), `{"metadata": {"finalizers": ["example.com/hold"]}}`)
	start := time.Now()
	a.render(anchor, job("smoke", "smoke:crash", hook("PostSync"))).begin().fails("smoke")
	s.wantPresent(configMap("late", ""))

	a.render(configMap("anchor", "a: b")).begin().waits("ConfigMap ${NS}/late to go", "example.com/hold")
	s.wantPresent(configMap("early", ""))
	s.edit("someone", configMap("late", ""), `{"metadata": {"finalizers": null}}`)
	a.succeeds()
	s.wantOrder(start, "patch configmaps/anchor", "delete configmaps/late", "delete configmaps/early", "delete configmaps/last")
	if a.reads(v1alpha1.SyncSynced); len(a.Inventory) != 1 {
		t.Fatalf("inventory: %+v", a.Inventory)
	}
}

func TestPruneLastWaitsForHealth(t *testing.T) {
	s := newSite(t)
	a := s.app("web", "PruneLast=true").sync(configMap("old", ""))
	s.member.Kubelet.Override(s.ns, "", "hang")
	a.render(deployment("web", "image: web:1")).begin().waits("to be healthy")
	s.wantPresent(configMap("old", ""))
	s.member.Kubelet.Override(s.ns, "", "ready")
	a.succeeds()
	s.awaitGone(configMap("old", ""))
}

func TestWhatMayNotBePrunedStays(t *testing.T) {
	s := newSite(t)
	quiet := configMap("quiet", "", options("Prune=false"), "argocd.argoproj.io/compare-options: IgnoreExtraneous")
	a := s.app("web").sync(anchor, quiet, configMap("plain", ""), configMap("guarded", "", options("Prune=false")))
	start := time.Now()
	a.render(anchor).begin(func(op *clusters.Operation) { op.Request.Prune = false }).succeeds()
	a.begin(func(op *clusters.Operation) { op.Request.SyncOptions = []string{"Prune=false"} }).succeeds()
	s.wantWrites(start)
	a.begin().succeeds()
	s.wantWrites(start, "delete configmaps/plain")
	a.reads(v1alpha1.SyncOutOfSync, "ConfigMap ${NS}/guarded is no longer in the source")
	s.remove(configMap("guarded", ""))
	a.reads(v1alpha1.SyncSynced)
	s.wantPresent(quiet)
}

func TestOnlyTheObjectThatWasAppliedIsPruned(t *testing.T) {
	s := newSite(t)
	a := s.app("web").sync(anchor, configMap("replaced", ""), configMap("hooked", ""), configMap("skipped", ""))
	s.remove(configMap("replaced", ""))
	s.create("someone", configMap("replaced", ""))
	// An entry that was reserved for an object which the app never got to apply.
	s.create("someone", configMap("foreign", ""))
	a.Inventory = append(a.Inventory, v1alpha1.InventoryEntry{ObjectRef: v1alpha1.ObjectRef{Kind: "ConfigMap", Namespace: s.ns, Name: "foreign"}})

	a.sync(anchor, configMap("hooked", "", hook("PostDelete")), configMap("skipped", "", hook("Skip")))
	s.wantPresent(configMap("replaced", ""), configMap("foreign", ""), configMap("hooked", ""), configMap("skipped", ""))
	if len(a.Inventory) != 1 {
		t.Fatalf("inventory: %+v", a.Inventory)
	}
}

func TestAnObjectThatMovesToAnotherAppIsNeverPruned(t *testing.T) {
	for _, order := range []string{"giver first", "taker first", "taker first, and the giver is not told"} {
		t.Run(order, func(t *testing.T) {
			s := newSite(t)
			moving := configMap("moving", "a: b")
			giver, taker := s.app("giver").sync(anchor, moving), s.app("taker").render(moving)
			uid := s.field(moving, "metadata.uid")
			giver.render(anchor)
			if order != "giver first" {
				taker.sync(moving)
			}
			if order == "taker first, and the giver is not told" {
				giver.Elsewhere = nil
			}
			giver.sync(anchor)
			taker.sync(moving)
			giver.beginDeletion().succeeds()
			s.wantField(moving, "metadata.uid", uid)
			taker.sync(configMap("other", ""))
			s.awaitGone(moving)
		})
	}
}

func TestABrokenLinkRemovesNothing(t *testing.T) {
	s := newSite(t)
	link, err := proxy.Start(s.member.Address)
	e2e.Must(t, err)
	t.Cleanup(link.Close)
	s.config.Host = link.URL()
	s.failOver()
	a := s.app("web").sync(anchor, secret("db", "a: b"))

	start := time.Now()
	link.Cut()
	a.reads(v1alpha1.SyncUnknown)
	a.isHealth(v1alpha1.HealthUnknown)
	a.render(configMap("anchor", "a: b"), secret("db", "a: b")).begin().waits("cluster dev")
	if len(a.Inventory) != 2 {
		t.Fatalf("inventory: %+v", a.Inventory)
	}
	link.Heal()
	a.succeeds()
	a.reads(v1alpha1.SyncSynced)
	s.wantWrites(start, "patch configmaps/anchor")
}

func TestAnEmptyRenderPrunesOnlyIfAllowed(t *testing.T) {
	s := newSite(t)
	a := s.app("web").sync(anchor)
	start := time.Now()
	a.render().begin().fails("allowEmpty")
	a.render(job("migrate", "job:1", hook("PreSync"))).begin().fails("allowEmpty")
	s.wantWrites(start)
	a.Spec.SyncPolicy.Automated = &v1alpha1.AutomatedSync{AllowEmpty: true}
	a.sync()
	s.awaitGone(anchor)
}

func TestADeletionThatAsksForConfirmationWaits(t *testing.T) {
	s := newSite(t)
	pruned, deleted := configMap("pruned", "", options("Prune=confirm")), configMap("deleted", "", options("Delete=confirm"))
	a := s.app("web").sync(anchor, pruned, deleted)
	a.confirm(time.Now().Add(-time.Hour))
	a.render(deleted).begin().waits("confirmation", "ConfigMap ${NS}/pruned", v1alpha1.AnnotationDeletionApproved)
	s.wantPresent(anchor, pruned)
	a.confirm(time.Now())
	a.succeeds()
	s.awaitGone(anchor, pruned)

	a.confirm(time.Now().Add(-time.Minute))
	a.beginDeletion().waits("confirmation", "ConfigMap ${NS}/deleted")
	s.wantPresent(deleted)
	a.confirm(time.Now())
	a.succeeds()
	s.awaitGone(deleted)
}

func TestANamespaceOrCRDWithOthersObjectsWaitsForConfirmation(t *testing.T) {
	s := newSite(t)
	home, theirs := namespace("${NS}-own"), in("${NS}-own", secret("theirs", ""))
	// The garbage collector takes half a minute to learn of a new kind.
	a := s.app("web", "PrunePropagationPolicy=background").sync(anchor, home, crd(sized), widget("ours", "size: 1"))
	s.create("someone", theirs)
	s.create("someone", widget("theirs", "size: 1"))

	a.render(anchor, home).begin().succeeds()
	a.awaits("widgets.${NS}.example.com", "still holds Widget.${NS}.example.com ${NS}/theirs")
	s.wantPresent(widget("theirs", ""))
	s.remove(widget("theirs", ""))
	a.finish()
	s.awaitGone(crd(""))

	a.render(anchor).begin().succeeds()
	a.awaits("${NS}-own", "still holds Secret ${NS}-own/theirs")
	s.wantPresent(home, theirs)
	a.confirm(time.Now())
	a.finish()
	if got := s.requests().Writes().Accepted().For("namespaces", s.ns+"-own"); got[len(got)-1].Verb != "delete" {
		t.Fatalf("the Namespace was not deleted:\n%s", got)
	}
}

func TestANamespaceInWhichAClusterScopedOwnerKeepsObjectsWaitsForConfirmation(t *testing.T) {
	s := newSite(t)
	home, owner := namespace("${NS}-own"), object("rbac.authorization.k8s.io/v1", "ClusterRole", "${NS}", "", nil)
	theirs := in("${NS}-own", secret("theirs", ""))
	a := s.app("web").sync(anchor, home)
	s.create("someone", owner)
	s.create("someone", theirs)
	s.edit("someone", theirs, `{"metadata": {"ownerReferences": [
		{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "name": "${NS}", "uid": "`+s.field(owner, "metadata.uid")+`"}]}}`)

	a.render(anchor).begin().succeeds()
	a.awaits("${NS}-own", "still holds Secret ${NS}-own/theirs")
	s.wantPresent(home, theirs)
}

func TestACRDThatServesNoVersionWaitsForConfirmation(t *testing.T) {
	s := newSite(t)
	a := s.app("web", "PrunePropagationPolicy=background").sync(anchor, crd(sized))
	a.isHealth(v1alpha1.HealthHealthy)
	e2e.Eventually(t, "the kind is served", func() error { return s.member.Client.Create(t.Context(), s.identify(widget("theirs", "size: 1"))) })
	a.sync(anchor, strings.Replace(crd(sized), "served: true", "served: false", 1))
	e2e.Eventually(t, "the kind is not served", func() error {
		if s.failOver(); slices.Contains(s.cluster.APIVersions(), s.expand("${NS}.example.com/v1/Widget")) {
			return errors.New("it is")
		}
		return nil
	})

	a.render(anchor).begin().succeeds()
	a.awaits("widgets.${NS}.example.com", "not served")
	s.wantPresent(crd(""))
}

func TestPrunePropagationPolicy(t *testing.T) {
	s := newSite(t)
	policies := map[string]string{"foreground": "Foreground", "background": "Background", "orphan": "Orphan"}
	a := s.app("web")
	for option, sent := range policies {
		a.Spec.SyncPolicy.SyncOptions = []string{"PrunePropagationPolicy=" + option}
		a.sync(anchor, configMap(option, "")).sync(anchor)
		if got := s.requests().Writes().For("configmaps", option).Containing(sent).Containing(`"preconditions"`); len(got) != 1 {
			t.Fatalf("want one deletion with policy %s, got\n%s", sent, got)
		}
	}
}
