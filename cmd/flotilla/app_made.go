package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// notMadeYet is the error for a missing app while a set has apps to make. Only the set's release could tell
// whether the app is one of them, and few users may read that.
type notMadeYet struct {
	app client.ObjectKey
	set string
}

func (e notMadeYet) Error() string {
	return fmt.Sprintf("namespace %s has no app %q yet, and set %s is still making its apps: see flotilla status %[3]s", e.app.Namespace, e.app.Name, e.set)
}

// setMakingApps names a set of the app's namespace that has apps to come. It is empty if the user may not tell.
func (h appHandle) setMakingApps(ctx context.Context) string {
	var sets v1alpha1.FleetSetList
	if h.hub.List(ctx, &sets, client.InNamespace(h.key.Namespace)) != nil {
		return ""
	}
	for i := range sets.Items {
		name, status := sets.Items[i].Name, &sets.Items[i].Status
		// A held app may never be made.
		if status.Phase == v1alpha1.RolloutRolledBack || status.Proved >= status.Apps || meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionAppsHeld) {
			continue
		}
		var made metav1.PartialObjectMetadataList
		made.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("FleetAppList"))
		err := h.hub.List(ctx, &made, client.InNamespace(h.key.Namespace), client.MatchingLabels{v1alpha1.LabelSet: name})
		if err == nil && len(made.Items) < int(status.Apps) {
			return name
		}
	}
	return ""
}

// awaitMade reads the app, and waits for it while a set may yet make it. It returns what is left of timeout, of
// which zero is none.
func (h appHandle) awaitMade(cmd *cobra.Command, timeout time.Duration) (app *v1alpha1.FleetApp, left time.Duration, err error) {
	// Counting a set's apps costs the hub far more than watching for one.
	const countEvery = 10 * time.Second
	ctx, began := cmd.Context(), time.Now()
	var awaited notMadeYet
	if app, err = h.get(ctx); errors.As(err, &awaited) {
		cmd.PrintErrf("%s: it does not exist yet, and set %s is still making its apps\n", h.key.Name, awaited.set)
	}
	for left = timeout; errors.As(err, &awaited); app, err = h.get(ctx) {
		h.awaitAdded(ctx, min(cmp.Or(left, countEvery), countEvery))
		if timeout > 0 {
			if left = timeout - time.Since(began); left <= 0 {
				return nil, 0, fmt.Errorf("gave up after %s: %w", timeout, awaited)
			}
		}
	}
	return app, left, err
}

// awaitAdded returns once the app exists, or after a time.
func (h appHandle) awaitAdded(ctx context.Context, longest time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	if events, err := h.hub.Watch(ctx, &v1alpha1.FleetAppList{}, client.InNamespace(h.key.Namespace), client.MatchingFields{"metadata.name": h.key.Name}); err == nil {
		defer events.Stop()
		if event := <-events.ResultChan(); event.Type == watch.Added {
			return
		}
	}
	<-ctx.Done()
}
