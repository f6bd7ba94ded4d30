package index

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Successors is what a cluster's other apps will render once they have caught up with an app's revisions.
type Successors struct {
	surveys []*survey
	// Doubt says why some app may render more than that.
	Doubt string
	// At is when the search ended.
	At time.Time
}

// foresee reports whether self knows of another render of an app than the Index does, and whether that holds an object.
func (s *Successors) foresee(self, app types.NamespacedName, ref v1alpha1.ObjectRef) (foreseen, holds bool) {
	for _, found := range s.surveys {
		if next, known := found.renders[app]; known && (app != self || found.returning[app]) {
			foreseen, holds = true, holds || next.Has(ref)
		}
	}
	return foreseen, holds
}

// Finder finds successors on one cluster. It is safe for concurrent use.
type Finder struct {
	Hub       *hub.Hub
	Placement *Placement
	Parents   *parent.Tracker
	Renderer  *render.Renderer
	Generated *Generated
	// Cluster names the FleetCluster, Member is the connection to it, and Index holds its apps.
	Cluster string
	Member  *clusters.Cluster
	Index   *Index

	mu sync.Mutex
	// next has an entry for each question that is being served: the search that has yet to begin, or nil.
	next map[question]*request
}

// Find searches at the app's pins, which may be nil, and at its newest revisions. An object is safe if
// either gives it a new place. One search without a doubt is evidence enough, so a later commit can mend a typo.
func (f *Finder) Find(ctx context.Context, app *v1alpha1.FleetApp, pins []string, caps render.Capabilities) *Successors {
	own := &search{Finder: f, self: app, began: time.Now()}
	first := f.ask(ctx, app, pins, caps)
	found := &Successors{surveys: []*survey{first}, Doubt: first.doubtOf(app)}
	if pins != nil && !first.alone && own.newest(ctx) != nil && !slices.Equal(own.heads, pins) {
		later := f.ask(ctx, app, nil, caps)
		if found.surveys = append(found.surveys, later); found.Doubt != "" {
			found.Doubt = later.doubtOf(app)
		}
	}
	found.At = time.Now()
	return found
}

// question is all that a search reads of its self. Apps with equal ones can share a search.
type question struct {
	project string
	byHand  bool
	// branches names the Git sources, with their pins if there are any.
	branches string
}

func questionOf(app *v1alpha1.FleetApp, pins []string) question {
	q := question{project: project.Of(&app.Spec), byHand: byHand(app)}
	for i, s := range app.Spec.AllSources() {
		if s.Chart != "" {
			continue
		}
		var pin string
		if i < len(pins) {
			pin = source.Display(pins[i])
		}
		q.branches += fmt.Sprintf("%q %q %q\n", source.Normalize(s.RepoURL), source.Target(s), pin)
	}
	return q
}

// request is a search that some apps wait for.
type request struct {
	search
	ctx     context.Context
	cancel  context.CancelFunc
	waiting int
	// found is set before done is closed.
	found *survey
	done  chan struct{}
}

// ask returns the result of a search that begins after this call. A search reads every app of the cluster, so
// those who ask while one runs share the next: a commit that has all apps prune costs a few searches, not one for each.
func (f *Finder) ask(ctx context.Context, app *v1alpha1.FleetApp, pins []string, caps render.Capabilities) *survey {
	q := questionOf(app, pins)
	f.mu.Lock()
	r, served := f.next[q]
	if r == nil {
		r = &request{search: search{Finder: f, self: app, pins: pins}, done: make(chan struct{})}
		r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(ctx))
		if f.next == nil {
			f.next = map[question]*request{}
		}
		f.next[q] = r
	}
	r.askers, r.caps, r.waiting = append(r.askers, app), caps, r.waiting+1
	f.mu.Unlock()
	if !served {
		go f.serve(q)
	}
	defer f.leave(q, r)
	select {
	case <-r.done:
		return r.found
	case <-ctx.Done():
		return &survey{doubts: []doubt{{text: "the search was cut short: " + ctx.Err().Error()}}, alone: true}
	}
}

// leave ends a search when the last app has stopped waiting for it.
func (f *Finder) leave(q question, r *request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r.waiting--; r.waiting > 0 {
		return
	}
	if r.cancel(); f.next[q] == r {
		f.next[q] = nil
	}
}

// serve runs the searches of a question, one at a time, until nobody asks for another.
func (f *Finder) serve(q question) {
	for r := f.take(q); r != nil; r = f.take(q) {
		r.found = r.run(r.ctx)
		close(r.done)
	}
}

func (f *Finder) take(q question) *request {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.next[q]
	if f.next[q] = nil; r == nil {
		delete(f.next, q)
	}
	return r
}
