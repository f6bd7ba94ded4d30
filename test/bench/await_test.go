package bench_test

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/e2e"
)

// fleetPatience bounds one wait for a whole fleet.
const fleetPatience = 2 * time.Hour

// awaitAll waits until the named objects on the hub are all as wanted at once. It watches, since
// polling a large fleet would load the hub that is being measured.
func awaitAll[P client.Object](e *e2e.Env, list client.ObjectList, names []string, what string, wanted func(P) bool) {
	ctx, cancel := context.WithTimeout(e.T.Context(), fleetPatience)
	defer cancel()
	named := map[string]bool{}
	for _, name := range names {
		named[name] = true
	}
	pending := maps.Clone(named)
	see := func(object runtime.Object) error {
		switch o, ok := object.(P); {
		case !ok || !named[o.GetName()]:
		case wanted(o):
			delete(pending, o.GetName())
		default:
			pending[o.GetName()] = true
		}
		return nil
	}
	// The server ends a watch that falls behind.
	for len(pending) > 0 {
		if ctx.Err() != nil {
			e.T.Fatalf("waited %s until %s; %d are left, such as %s", fleetPatience, what, len(pending), slices.Min(slices.Collect(maps.Keys(pending))))
		}
		e2e.Must(e.T, e.Hub.Client.List(ctx, list, client.InNamespace(e.Namespace)))
		e2e.Must(e.T, meta.EachListItem(list, see))
		changes, err := e.Hub.Client.Watch(ctx, list, &client.ListOptions{Namespace: e.Namespace, Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}})
		e2e.Must(e.T, err)
		for open := true; open && len(pending) > 0; {
			event, ok := <-changes.ResultChan()
			open = ok && see(event.Object) == nil
		}
		changes.Stop()
	}
}
