package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// outlook is what a cluster's other apps will render once they have caught up with an app's revisions.
type outlook struct {
	footprints map[types.NamespacedName]footprint
	// doubt says why some app may render more than its footprint shows.
	doubt string
	// at is when it was made.
	at time.Time
}

// orNil is nil for the zero value, which is a job's answer until it has one.
func (o outlook) orNil() *outlook {
	if o.at.IsZero() {
		return nil
	}
	return &o
}

// errDoubt makes a job look again, with its back-off, while its outlook has a doubt.
var errDoubt = errors.New("a possible successor is not known")

// outlookFor returns what was learnt by looking ahead for t, or nil.
func (p *pass) outlookFor(t *target) *outlook {
	if p.lookout.key != t {
		return nil
	}
	return p.lookout.answer.value.orNil()
}

// lookAhead returns errPending until it has been asked where the objects that t gives up or takes over
// belong at t's revisions.
func (p *pass) lookAhead(t *target, request v1alpha1.SyncOperation) error {
	leaves := slices.ContainsFunc(p.progress.Inventory, func(e v1alpha1.InventoryEntry) bool { return !t.footprint.has(e.ObjectRef) })
	guarded := slices.Contains(request.SyncOptions, failOnShared) || (t.spec.SyncPolicy != nil && slices.Contains(t.spec.SyncPolicy.SyncOptions, failOnShared))
	if !cascades(p.app) && (!leaves || !request.Prune) && (!guarded || !p.sharesAny(t)) {
		return nil
	}
	if ahead := currentOutlook(p, &p.lookout, t); ahead == nil {
		return errPending
	}
	return nil
}

// currentOutlook returns the outlook for t, or nil until there is one. While a deletion waits it is renewed
// at each poll and refresh, and one with a doubt also as soon as the cluster's apps change.
func currentOutlook(p *pass, j *job[*target, outlook], t *target) *outlook {
	s, waits := p.session, &p.deletions
	refresh, changes := p.app.Annotations[v1alpha1.AnnotationRefresh], s.residents.changeCount()
	last := j.answer.value.orNil()
	waiting := slices.ContainsFunc(p.progress.Inventory, func(e v1alpha1.InventoryEntry) bool { return e.Pending.Awaits != "" })
	if last != nil && waiting && (refresh != waits.refresh || !j.failed() && time.Since(last.at) >= s.controller.poll) {
		j.drop()
	} else if changes != waits.changes || refresh != waits.refresh {
		j.hurry()
	}
	if waits.refresh = refresh; !j.busy() {
		waits.changes = changes
	}
	self := *p.app
	self.Spec = *t.spec
	pins, caps := t.pins, *p.caps
	if cascades(p.app) {
		// The commit that removed the app is later than any that it has synced.
		pins = nil
	}
	ahead, _ := j.get(p.jobs, t, func(ctx context.Context) (outlook, error) {
		ahead := *newSurvey(s, &self, caps).run(ctx, pins)
		if ahead.at = time.Now(); ahead.doubt != "" {
			return ahead, errDoubt
		}
		return ahead, nil
	})
	if ahead.orNil() != nil {
		waits.doubt = ahead.doubt
	}
	return ahead.orNil()
}

const failOnShared = "FailOnSharedResource=true"

// sharesAny reports whether another app may render one of t's objects.
func (p *pass) sharesAny(t *target) bool {
	elsewhere := p.session.residents.elsewhere(p.key, t.footprint, nil)
	// Without its namespace a reference matches whether or not its kind has one.
	return slices.ContainsFunc(t.footprint, func(ref v1alpha1.ObjectRef) bool {
		ref.Namespace = ""
		_, shared := elsewhere(ref)
		return shared
	})
}

// withSources returns a shallow copy of app with other sources.
func withSources(app *v1alpha1.FleetApp, sources []v1alpha1.Source) *v1alpha1.FleetApp {
	changed := *app
	if len(app.Spec.Sources) == 0 {
		changed.Spec.Source = &sources[0]
	} else {
		changed.Spec.Sources = sources
	}
	return &changed
}
