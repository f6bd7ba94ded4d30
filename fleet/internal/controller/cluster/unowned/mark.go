package unowned

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// The reasons of the Ready condition.
const (
	reasonCluster = "Unowned"
	reasonApp     = "ClusterUnowned"
)

const parallelWrites = 16

func noOwner(cluster *v1alpha1.FleetCluster, why string) string {
	return fmt.Sprintf("cluster %s has no owner: %s; see flotilla shard why %s", cluster.Name, why, cluster.Name)
}

// writeCluster reports false if the cluster has been claimed meanwhile. Its apps are then to be left alone.
func (m *marker) writeCluster(ctx context.Context, cluster *v1alpha1.FleetCluster, why string) (unowned bool, err error) {
	marked := cluster.DeepCopy()
	if !markCluster(marked, noOwner(cluster, why)) {
		return true, nil
	}
	if unowned, err = m.write(ctx, cluster, marked); unowned {
		m.hub.Log.Warn("a cluster has no owner", "cluster", cluster.Name, "cause", why)
	}
	return unowned, err
}

// writeApps marks those of candidates that run on the cluster. None is changed in place.
func (m *marker) writeApps(ctx context.Context, cluster *v1alpha1.FleetCluster, candidates []*v1alpha1.FleetApp, why string, still func() bool) error {
	message, now := noOwner(cluster, why), metav1.NewTime(m.hub.Now())
	var writes errgroup.Group
	writes.SetLimit(parallelWrites)
	for _, app := range candidates {
		if !runsOn(app, cluster) {
			continue
		}
		marked := *app
		if marked.Status.Conditions = slices.Clone(app.Status.Conditions); !markApp(&marked, message, now) {
			continue
		}
		writes.Go(func() (err error) {
			if still() {
				_, err = m.write(ctx, app, marked.DeepCopy())
			}
			return err
		})
	}
	return writes.Wait()
}

// runsOn goes by the destination only for a spec that nobody has reported on yet.
func runsOn(app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster) bool {
	to := app.Spec.Destination
	bound := to.Name == cluster.DisplayName() || to.Server == cluster.Spec.Server
	if !bound && app.Status.Sync.Status == v1alpha1.SyncUnknown {
		// The app may be on its way elsewhere, and then its new destination gives the cause.
		return false
	}
	if app.Status.ObservedGeneration == app.Generation || app.Status.Cluster == cluster.Name {
		return app.Status.Cluster == cluster.Name
	}
	// Two unowned clusters, the old destination and the new, must not take turns at the message.
	return bound && !meta.IsStatusConditionPresentAndEqual(app.Status.Conditions, v1alpha1.ConditionReady, metav1.ConditionUnknown)
}

// write sends a patch, because the cache holds only a part of an app's status. It reports false,
// with no error, if the object has changed or gone. The next sweep sees that.
func (m *marker) write(ctx context.Context, old, marked client.Object) (written bool, err error) {
	patch := client.MergeFromWithOptions(old, client.MergeFromWithOptimisticLock{})
	err = m.hub.Client.Status().Patch(ctx, marked, patch, client.FieldOwner(v1alpha1.FieldManager))
	if err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
		return false, fmt.Errorf("write the status of %s on the hub: %w", old.GetName(), err)
	}
	return err == nil, nil
}

func markCluster(cluster *v1alpha1.FleetCluster, message string) (changed bool) {
	status := &cluster.Status
	unknown := v1alpha1.Connection{State: v1alpha1.ConnectionUnknown, Message: message}
	changed = status.Connection != unknown
	status.Connection = unknown
	return setUnknown(&status.Conditions, reasonCluster, message, cluster.Generation) || changed
}

// markApp leaves the operation and the inventory for the next owner to go on from.
func markApp(app *v1alpha1.FleetApp, message string, now metav1.Time) (changed bool) {
	status := &app.Status
	if status.Health.Status != v1alpha1.HealthUnknown {
		status.Health.LastTransitionTime = &now
	}
	changed = status.Sync.Status != v1alpha1.SyncUnknown || status.Health.Status != v1alpha1.HealthUnknown || status.Health.Message != message
	status.Sync.Status, status.Health.Status, status.Health.Message = v1alpha1.SyncUnknown, v1alpha1.HealthUnknown, message
	return setUnknown(&status.Conditions, reasonApp, message, app.Generation) || changed
}

func setUnknown(conditions *[]metav1.Condition, reason, message string, generation int64) (changed bool) {
	return meta.SetStatusCondition(conditions, metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionUnknown, Reason: reason, Message: message, ObservedGeneration: generation,
	})
}
