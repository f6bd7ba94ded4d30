package app

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/render"
)

const (
	// lookAheadTimeout bounds how long another app's slow source may delay a sync.
	lookAheadTimeout = 30 * time.Second
	parallelLooks    = 8
	maxDoubtBytes    = 500
)

// survey finds out, for one app that is about to delete objects, what the other apps of its cluster
// will render. Those may not have heard of the commit, may wait for their step, or may not exist yet.
type survey struct {
	session *session
	self    *v1alpha1.FleetApp
	key     types.NamespacedName
	caps    render.Capabilities
	began   time.Time
	// heads are the app's newest revisions, or nil if they cannot be read.
	heads []string
}

func newSurvey(s *session, self *v1alpha1.FleetApp, caps render.Capabilities) *survey {
	return &survey{session: s, self: self, key: client.ObjectKeyFromObject(self), caps: caps, began: time.Now()}
}

// run looks at pins, which may be nil, and at the newest revisions. An object is safe if either gives
// it a new place. One whole look is evidence enough, so a later commit can mend a typo.
func (v *survey) run(ctx context.Context, pins []string) *outlook {
	ahead, alone := v.look(ctx, pins)
	if pins == nil || alone {
		return ahead
	}
	if heads := v.newest(ctx); heads == nil || slices.Equal(heads, pins) {
		return ahead
	}
	later, _ := v.look(ctx, nil)
	for key, more := range ahead.footprints {
		later.footprints[key] = later.footprints[key].with(more)
	}
	if ahead.doubt == "" {
		later.doubt = ""
	}
	return later
}

func (v *survey) newest(ctx context.Context) []string {
	if v.heads == nil {
		// The candidates that read the same repository report a failure.
		v.heads, _ = v.resolve(ctx, v.self)
	}
	return v.heads
}

func (v *survey) resolve(ctx context.Context, app *v1alpha1.FleetApp) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, lookAheadTimeout)
	defer cancel()
	return v.session.controller.renderer.Resolve(ctx, app, v.began)
}

func (v *survey) render(ctx context.Context, app *v1alpha1.FleetApp, pins []string) (*render.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, lookAheadTimeout)
	defer cancel()
	return v.session.controller.renderer.Render(ctx, app, pins, v.caps)
}

func (v *survey) byHand() bool { return cascades(v.self) && !removed(v.self) }

// look also reports whether no other app is in sight.
func (v *survey) look(ctx context.Context, pins []string) (_ *outlook, alone bool) {
	r := newCandidateList(v, pins)
	r.gather(ctx)
	ahead := &outlook{footprints: map[types.NamespacedName]footprint{}}
	doubts, residents := r.doubts, v.session.residents.all()
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallelLooks)
	for key, c := range r.candidates {
		group.Go(func() error {
			suspect := key != v.key && mayBeSuccessor(&v.self.Spec, v.byHand(), c)
			found, err := v.foresee(ctx, c, residents[key], pins, suspect)
			mu.Lock()
			defer mu.Unlock()
			if found != nil {
				ahead.footprints[key] = found
			}
			if err != nil && suspect {
				doubts = append(doubts, fmt.Sprintf("app %s cannot be rendered: %v", key.Name, err))
			}
			return nil
		})
	}
	_ = group.Wait()
	if len(doubts) > 0 {
		ahead.doubt = excerpt.Head(slices.Min(doubts), maxDoubtBytes)
	}
	return ahead, len(r.candidates)+len(doubts)+len(r.visited) == 0
}

// foresee returns what a candidate will render, or nil if that is its known footprint.
func (v *survey) foresee(ctx context.Context, c candidate, known resident, pins []string, suspect bool) (found footprint, err error) {
	spec := &c.next.Spec
	unchanged := known.spec != nil && known.spec.Destination == spec.Destination && equality.Semantic.DeepEqual(known.spec.AllSources(), spec.AllSources())
	shares := sharesRepository(&v.self.Spec, spec)
	if unchanged && !shares {
		return nil, nil
	}
	if known.spec == nil && c.now != nil {
		if found, err = v.lastKnown(ctx, c.now); err != nil || !shares && !suspect && troubledBySources(&c.now.Status) {
			return found, err
		}
	}
	next, err := v.resolve(ctx, caughtUp(c.next, &v.self.Spec, pins))
	if err != nil || unchanged && v.sameInputs(ctx, c.next, known.pins, next) {
		return found, err
	}
	result, err := v.render(ctx, c.next, next)
	if err != nil {
		return found, err
	}
	return found.with(footprintOf(result.Objects, spec.Destination.Namespace)), nil
}

func (v *survey) sameInputs(ctx context.Context, app *v1alpha1.FleetApp, known, next []string) bool {
	if slices.Equal(known, next) {
		return true
	}
	renderer := v.session.controller.renderer
	before, err := renderer.Inputs(ctx, app, known)
	after, _ := renderer.Inputs(ctx, app, next)
	return err == nil && before == after
}

// lastKnown stands in for the footprint of an app that this replica has not rendered: what it has
// applied, and what its release gives it.
func (v *survey) lastKnown(ctx context.Context, brief *v1alpha1.FleetApp) (footprint, error) {
	app, err := v.session.controller.hub.Whole(ctx, brief)
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	var found footprint
	for _, entry := range app.Status.Inventory {
		if entry.Pending.Awaits == "" {
			found = append(found, entry.ObjectRef)
		}
	}
	var released footprint
	if release := app.Spec.Release; release != nil && release.Name != "" {
		// The render of its newest sources decides whether there is a doubt.
		if result, err := v.render(ctx, app, release.Revisions); err == nil {
			released = footprintOf(result.Objects, app.Spec.Destination.Namespace)
		}
	}
	return found.with(released), nil
}
