package hub

import (
	"reflect"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// summarizer turns the apps that informers read into what they hold.
type summarizer struct {
	// ownedElsewhere reports whether another replica owns a FleetCluster.
	ownedElsewhere func(cluster string) bool
	// lastOfSet holds the last *AppSummary of each set, by its types.NamespacedName.
	lastOfSet sync.Map
}

func setKey(app metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: app.GetNamespace(), Name: v1alpha1.SetOf(app)}
}

// transform is a toolscache.TransformFunc.
func (s *summarizer) transform(item any) (any, error) {
	app, isWhole := item.(*v1alpha1.FleetApp)
	if !isWhole {
		return item, nil
	}
	if sibling, found := s.lastOfSet.Load(setKey(app)); found {
		shareEqualParts(app, sibling.(*v1alpha1.AppSummary))
	}
	cached := newCachedApp(app, !s.ownedElsewhere(app.Status.Cluster))
	s.lastOfSet.Store(setKey(app), cached.AppSummary)
	return cached, nil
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
