package hub

import (
	"maps"
	"reflect"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

// summarizer turns the apps that are read into what a store holds.
type summarizer struct {
	// ownedElsewhere reports whether another replica owns a FleetCluster.
	ownedElsewhere func(cluster string) bool
	// lastOfSet holds the last *AppSummary of each set, by its types.NamespacedName.
	lastOfSet sync.Map
}

func setKey(app metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: app.GetNamespace(), Name: v1alpha1.SetOf(app)}
}

// takeShard removes LabelShard from an app, and returns its value.
func takeShard(app *v1alpha1.FleetApp) string {
	shard, has := app.Labels[destination.LabelShard]
	if has {
		app.Labels = maps.Clone(app.Labels)
		if delete(app.Labels, destination.LabelShard); len(app.Labels) == 0 {
			app.Labels = nil
		}
	}
	return shard
}

// summarize changes app, which nobody else may have yet.
func (s *summarizer) summarize(app *v1alpha1.FleetApp, selected *selection) *cachedApp {
	cached := &cachedApp{shard: takeShard(app)}
	if sibling, found := s.lastOfSet.Load(setKey(app)); found {
		shareEqualParts(app, sibling.(*v1alpha1.AppSummary))
	}
	app.ManagedFields = nil
	if cached.AppSummary = app.Summary(); s.keepsWhole(cached, selected) {
		cached.whole.Store(app)
	}
	s.lastOfSet.Store(setKey(app), cached.AppSummary)
	return cached
}

// keepsWhole reports whether this replica may serve an app. One that every replica watches is not listed
// when its cluster is claimed, and so is kept unless that cluster has another owner.
func (s *summarizer) keepsWhole(app *cachedApp, selected *selection) bool {
	return selected.owns(app.shard) || !selected.registered.Has(app.shard) && !s.ownedElsewhere(app.Status.Cluster)
}

// shareEqualParts saves memory: the apps of a set differ in little, and nothing in the cache is ever changed.
func shareEqualParts(app *v1alpha1.FleetApp, sibling *v1alpha1.AppSummary) {
	shareIfEqual(&app.Labels, sibling.Labels)
	shareIfEqual(&app.OwnerReferences, sibling.OwnerReferences)
	shareIfEqual(&app.Finalizers, sibling.Finalizers)
	shareIfEqual(&app.Spec.Source, sibling.Spec.Source)
	shareIfEqual(&app.Spec.Sources, sibling.Spec.Sources)
	shareIfEqual(&app.Spec.SyncPolicy, sibling.Spec.SyncPolicy)
	shareIfEqual(&app.Spec.IgnoreDifferences, sibling.Spec.IgnoreDifferences)
}

func shareIfEqual[T any](own *T, other T) {
	if reflect.DeepEqual(*own, other) {
		*own = other
	}
}
