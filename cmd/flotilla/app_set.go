package main

import (
	"context"
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet"
)

// followWithSet is follow for an app together with its set, which may be nil. Only the set tells of a
// commit that changes nothing for the app.
func followWithSet(ctx context.Context, c client.WithWatch, app *v1alpha1.FleetApp, set *v1alpha1.FleetSet, seen func(*v1alpha1.FleetApp, *v1alpha1.FleetSet) (bool, error)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var (
		mu      sync.Mutex
		done    bool
		verdict error
		sets    sync.WaitGroup
	)
	see := func(update func()) (bool, error) {
		mu.Lock()
		defer mu.Unlock()
		if !done {
			update()
			done, verdict = seen(app, set)
		}
		if done = done || verdict != nil; done {
			stop()
		}
		return done, nil
	}
	firstApp, firstSet := app, set
	if set != nil {
		sets.Go(func() {
			// The app's own status still counts if the set is deleted, or may not be watched.
			_ = follow(ctx, c, firstSet, &v1alpha1.FleetSetList{}, func(next *v1alpha1.FleetSet) (bool, error) { return see(func() { set = next }) })
		})
	}
	err := follow(ctx, c, firstApp, &v1alpha1.FleetAppList{}, func(next *v1alpha1.FleetApp) (bool, error) { return see(func() { app = next }) })
	stop()
	if sets.Wait(); done {
		return verdict
	}
	return err
}

// revisionsAt returns all that an app is at: its own revisions, and those of its set, which may be nil, that give it the same.
func revisionsAt(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet) []string {
	return slices.Concat(appRevisions(app), appRevisions(&v1alpha1.FleetApp{Status: fleet.CurrentStatus(app, set)}), fleet.ReleaseRevisions(app, set))
}

// dropCurrentRevisions takes out of a request the revisions at which a set gives its app just what it has.
// fleet.SyncApp checks a request against the app alone, and would refuse them.
func (h appHandle) dropCurrentRevisions(ctx context.Context, request *v1alpha1.Operation) error {
	if request.Sync.Revision == "" && len(request.Sync.Revisions) == 0 {
		return nil
	}
	app, err := h.get(ctx)
	if err == nil {
		*request = fleet.WithoutSetRevisions(app, fleet.SetOf(ctx, h.hub, app), *request)
	}
	return err
}
