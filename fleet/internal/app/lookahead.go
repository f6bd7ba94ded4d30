package app

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// outlookFor returns what was learnt by looking ahead for t, if anything.
func (p *pass) outlookFor(t *target) outlook {
	if p.lookout.key != t {
		return nil
	}
	return p.lookout.answer.value
}

// lookAhead returns errPending until it is known where the objects that t gives up or takes over
// belong at t's revisions.
func (p *pass) lookAhead(t *target, request v1alpha1.SyncOperation) error {
	leaves := slices.ContainsFunc(p.progress.Inventory, func(e v1alpha1.InventoryEntry) bool { return !t.footprint.has(e.ObjectRef) })
	guarded := slices.Contains(request.SyncOptions, failOnShared) || (t.spec.SyncPolicy != nil && slices.Contains(t.spec.SyncPolicy.SyncOptions, failOnShared))
	s, key, caps, pins := p.session, p.key, *p.caps, t.pins
	if cascades(p.app) {
		// The commit that removed the app is later than any that it has synced.
		pins = nil
	} else if (!leaves || !request.Prune) && (!guarded || !p.sharesAny(t)) {
		return nil
	}
	_, err := p.lookout.get(p.jobs, t, func(ctx context.Context) (outlook, error) { return s.lookAhead(ctx, key, t.spec, pins, caps), nil })
	return err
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

// lookAheadTimeout bounds how long another app's slow source may delay a sync.
const lookAheadTimeout = 30 * time.Second

// lookAhead renders the cluster's other apps that read one of spec's repositories. One commit may move
// an object to an app that has not heard of that commit yet, or whose step is still shut. An app that
// cannot be rendered is judged by its last good render.
func (s *session) lookAhead(ctx context.Context, self types.NamespacedName, spec *v1alpha1.FleetAppSpec, pins []string, caps render.Capabilities) outlook {
	ctx, cancel := context.WithTimeout(ctx, lookAheadTimeout)
	defer cancel()
	ahead, began := outlook{}, time.Now()
	for key, other := range s.residents.all() {
		if key == self || other.app.DeletionTimestamp != nil {
			continue
		}
		app := caughtUp(other.app, spec, pins)
		if app == nil {
			continue
		}
		next, err := s.controller.renderer.Resolve(ctx, app, began)
		if err != nil || slices.Equal(next, other.pins) {
			continue
		}
		if result, err := s.controller.renderer.Render(ctx, other.app, next, caps); err == nil {
			ahead[key] = footprintOf(result.Objects, app.Spec.Destination.Namespace)
		}
	}
	return ahead
}

// caughtUp returns a copy of app whose sources are at pins, if given, wherever they follow the same
// branch as spec's. It is nil if the two share no repository.
func caughtUp(app *v1alpha1.FleetApp, spec *v1alpha1.FleetAppSpec, pins []string) *v1alpha1.FleetApp {
	sources, shared := slices.Clone(app.Spec.AllSources()), false
	for i, mine := range spec.AllSources() {
		for j, theirs := range app.Spec.AllSources() {
			if mine.Chart != "" || theirs.Chart != "" || source.Normalize(mine.RepoURL) != source.Normalize(theirs.RepoURL) {
				continue
			}
			shared = true
			if pins != nil && mine.TargetRevision == theirs.TargetRevision {
				sources[j].TargetRevision = source.Display(pins[i])
			}
		}
	}
	if !shared {
		return nil
	}
	return withSources(app, sources)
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
