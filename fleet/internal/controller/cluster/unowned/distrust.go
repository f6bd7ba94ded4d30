package unowned

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Distrust marks a reader's own copy of an app, a cluster or a set as Unknown, as a replica would on the hub.
func Distrust(object client.Object, why string) {
	switch object := object.(type) {
	case *v1alpha1.FleetApp:
		object.MarkUnknown(reasonApp, why, metav1.Now())
		for i := range object.Status.Resources {
			resource := &object.Status.Resources[i]
			resource.Status, resource.Health = v1alpha1.SyncUnknown, &v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown}
		}
	case *v1alpha1.FleetCluster:
		markCluster(object, why)
	case *v1alpha1.FleetSet:
		object.Status.Phase = "Unknown"
		object.Status.WaitingFor = &v1alpha1.Wait{Reason: reasonCluster, Message: why, Since: metav1.Now()}
		v1alpha1.SetReadyUnknown(&object.Status.Conditions, reasonCluster, why, object.Generation)
	}
}
