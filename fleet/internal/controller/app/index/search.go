package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/desired"
	"flotilla.dev/flotilla/fleet/internal/controller/app/refs"
	"flotilla.dev/flotilla/fleet/internal/render"
)

const (
	// sourceTimeout bounds how long another app's slow source may delay a sync.
	sourceTimeout   = 30 * time.Second
	parallelRenders = 8
)

// search reads ahead for the apps that have asked one question. The other apps may not have heard of the
// commit, may wait for their step, or may not exist yet.
type search struct {
	*Finder
	askers []*v1alpha1.FleetApp
	// self is one of them, at pins, which may be nil.
	self  *v1alpha1.FleetApp
	pins  []string
	caps  render.Capabilities
	began time.Time
	// heads are its newest revisions, or nil if they cannot be read.
	heads []string
}

func (s *search) newest(ctx context.Context) []string {
	if s.heads == nil {
		// The candidates that read the same repository report a failure.
		s.heads, _ = s.resolve(ctx, s.self, nil)
	}
	return s.heads
}

// resolve returns the revisions that an app will have once it has caught up with self at pins.
func (s *search) resolve(ctx context.Context, app *v1alpha1.FleetApp, pins []string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	return s.Renderer.Resolve(ctx, decide.CaughtUp(app, &s.self.Spec, pins), s.began)
}

func (s *search) render(ctx context.Context, app *v1alpha1.FleetApp, pins []string) ([]*unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	result, err := s.Renderer.Render(ctx, app, pins, s.caps)
	if _, needsCluster := errors.AsType[*render.LookupError](err); needsCluster {
		return s.renderWithLookups(ctx, *app, pins)
	} else if err != nil {
		return nil, err
	}
	return result.Objects, nil
}

// renderWithLookups renders an app as its own sync would, with its own rights, and keeps nothing. Of an
// app of another cluster, such as a parent, only a render that the hub keeps can be had.
func (s *search) renderWithLookups(ctx context.Context, app v1alpha1.FleetApp, pins []string) ([]*unstructured.Unstructured, error) {
	if now := s.Hub.Summaries.Get(Key(&app)); now != nil {
		whole, err := s.Hub.Summaries.Whole(ctx, now)
		if err != nil {
			return nil, err
		}
		app.UID, app.Status = whole.UID, whole.Status
	}
	work := desired.Completion{
		Hub: s.Hub.Live, Key: s.Hub.DigestKey, Renderer: s.Renderer, App: &app, Ledger: app.Status.Ledger, Pins: pins, Caps: s.caps,
		Subject: clusters.App{Name: Key(&app).String(), UID: app.UID, Spec: &app.Spec, Inventory: app.Status.Inventory},
	}
	if cluster, _ := s.Hub.Destinations().Find(app.Spec.Destination); cluster != nil && cluster.Name == s.Cluster {
		grant, err := s.Placement.Grant(Key(&app), &app.Spec, cluster)
		if err != nil {
			return nil, err
		}
		work.Cluster = s.Member
		s.Placement.Confine(&work.Subject, grant)
	}
	t, err := work.Target(ctx)
	if err != nil {
		return nil, err
	}
	return t.Objects, nil
}

func (s *search) run(ctx context.Context) *survey {
	s.began = time.Now()
	list := listCandidates(ctx, s)
	found := &survey{
		renders: map[types.NamespacedName]refs.Set{}, named: map[string][]types.NamespacedName{}, returning: list.returning,
		doubts: list.doubts, alone: len(list.candidates)+len(list.doubts)+len(list.parents) == 0,
	}
	known := s.Index.All()
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallelRenders)
	for key, c := range list.candidates {
		group.Go(func() error {
			next, err := s.nextRender(ctx, c, known[key])
			mu.Lock()
			defer mu.Unlock()
			if next != nil {
				found.add(key, next)
			}
			if err != nil {
				found.doubts = append(found.doubts, doubt{fmt.Sprintf("app %s cannot be rendered: %v", key.Name, err), suspectedBy(c)})
			}
			return nil
		})
	}
	_ = group.Wait()
	found.sortDoubts()
	return found
}

// nextRender returns what a candidate will render, or nil if that is what the Index knows.
func (s *search) nextRender(ctx context.Context, c decide.Candidate, known Entry) (found refs.Set, err error) {
	spec := &c.Next.Spec
	unchanged := known.spec != nil && known.spec.Destination == spec.Destination && equality.Semantic.DeepEqual(known.spec.AllSources(), spec.AllSources())
	shares := decide.SharesRepository(&s.self.Spec, spec)
	if unchanged && !shares {
		return nil, nil
	}
	if known.spec == nil && c.Now != nil {
		if found, err = s.lastKnown(ctx, c.Now); err != nil || !shares && decide.SourcesFailed(c.Now.Status.Conditions) && !slices.ContainsFunc(s.askers, suspectedBy(c)) {
			return found, err
		}
	}
	next, err := s.resolve(ctx, c.Next, s.pins)
	if err != nil || unchanged && s.sameInputs(ctx, c.Next, known.Pins, next) {
		return found, err
	}
	objects, err := s.render(ctx, c.Next, next)
	if err != nil {
		return found, err
	}
	return refs.Union(found, refs.Of(objects, spec.Destination.Namespace)), nil
}

func (s *search) sameInputs(ctx context.Context, app *v1alpha1.FleetApp, known, next []string) bool {
	if slices.Equal(known, next) {
		return true
	}
	before, err := s.Renderer.Inputs(ctx, app, known)
	after, _ := s.Renderer.Inputs(ctx, app, next)
	return err == nil && before == after
}

// lastKnown stands in for the render of an app that this replica has not rendered: what it has
// applied, and what its release gives it.
func (s *search) lastKnown(ctx context.Context, summary *v1alpha1.AppSummary) (refs.Set, error) {
	app, err := s.Hub.Summaries.Whole(ctx, summary)
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	var applied []v1alpha1.ObjectRef
	for _, entry := range app.Status.Inventory {
		if entry.Pending.Awaits == "" {
			applied = append(applied, entry.ObjectRef)
		}
	}
	var released []*unstructured.Unstructured
	if release := app.Spec.Release; release != nil && release.Name != "" {
		// The render of its newest sources decides whether there is a doubt.
		released, _ = s.render(ctx, app, release.Revisions)
	}
	return refs.Union(applied, refs.Of(released, app.Spec.Destination.Namespace)), nil
}
