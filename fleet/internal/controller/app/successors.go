package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/index"
	"flotilla.dev/flotilla/fleet/internal/controller/app/job"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// successors runs one app's searches for the apps that take over what it gives up.
type successors struct {
	finder       *index.Finder
	jobs         *job.Runner
	poll         time.Duration
	capabilities func() *render.Capabilities

	// ofOperation searches for an operation, and ofPending for the deletions that one has put off.
	ofOperation, ofPending job.Job[searchKey, *index.Successors]
	// refresh and changes are the app's annotation and the index's count when a search was last asked for.
	refresh string
	changes int
	// doubt is that of the last search.
	doubt string
}

type searchKey struct {
	render    *decide.Render
	operation string
}

func operationKey(s *decide.State, r *decide.Render) searchKey {
	if op := s.Progress.OperationState; op != nil {
		return searchKey{r, op.ID}
	}
	return searchKey{}
}

// errDoubt makes a job search again, with its back-off, while its result has a doubt.
var errDoubt = errors.New("a possible successor is not known")

// known returns what forOperation has found, or nil.
func (su *successors) known(s *decide.State, r *decide.Render) *index.Successors {
	found, _ := su.ofOperation.Peek(operationKey(s, r))
	return found
}

func (su *successors) forOperation(s *decide.State, r *decide.Render) *index.Successors {
	return su.search(s, &su.ofOperation, operationKey(s, r))
}

func (su *successors) forPending(s *decide.State) *index.Successors {
	return su.search(s, &su.ofPending, searchKey{render: s.Target()})
}

// search returns nil until there is a result. While a deletion waits that is renewed at each poll and
// refresh, and one with a doubt also as soon as the cluster's apps change.
func (su *successors) search(s *decide.State, j *job.Job[searchKey, *index.Successors], key searchKey) *index.Successors {
	refresh, changes := s.App.Annotations[v1alpha1.AnnotationRefresh], su.finder.Index.Changes()
	last, _ := j.Peek(key)
	waiting := slices.ContainsFunc(s.Progress.Inventory, func(e v1alpha1.InventoryEntry) bool { return e.Pending.Awaits != "" })
	if last != nil && waiting && (refresh != su.refresh || !j.Failed() && time.Since(last.At) >= su.poll) {
		j.Reset()
	} else if changes != su.changes || refresh != su.refresh {
		j.ResetBackoff()
	}
	if su.refresh = refresh; !j.Busy() {
		su.changes = changes
	}
	self, pins, caps, finder := *s.App, key.render.Pins, *su.capabilities(), su.finder
	if self.Spec = *key.render.Spec; decide.Cascades(s.App) {
		// The commit that removed the app is later than any that it has synced.
		pins = nil
	}
	found, _ := j.Get(su.jobs, key, func(ctx context.Context) (*index.Successors, error) {
		found := finder.Find(ctx, &self, pins, caps)
		if found.Doubt != "" {
			return found, errDoubt
		}
		return found, nil
	})
	if found != nil {
		su.doubt = found.Doubt
	}
	return found
}
