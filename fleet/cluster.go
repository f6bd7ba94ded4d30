package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/apprequest"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
)

type (
	// ClusterRegistration asks for a cluster to be added.
	ClusterRegistration = registry.Registration
	// AddedCluster describes a new or renewed registration.
	AddedCluster = registry.Added
	// ClusterRemoval asks for a registration to be removed.
	ClusterRemoval = registry.Removal
	// RemovedCluster lists what was deleted, and what is left to do by hand.
	RemovedCluster = registry.Removed
)

// AddCluster makes a ServiceAccount on a cluster, and a Secret and a FleetCluster on the hub.
func AddCluster(ctx context.Context, hub client.Client, namespace string, r ClusterRegistration) (AddedCluster, error) {
	return registry.Add(ctx, hub, namespace, r)
}

// RemoveCluster deletes a registration. What apps have applied to the cluster stays there, unless r cascades.
func RemoveCluster(ctx context.Context, hub client.Client, namespace string, r ClusterRemoval) (RemovedCluster, error) {
	return registry.Remove(ctx, hub, namespace, r)
}

// ListClusters returns the FleetClusters, and why each cluster Secret that is not followed is refused.
// Someone who may not read Secrets gets the FleetClusters alone.
func ListClusters(ctx context.Context, hub client.Reader, namespace string) (list *v1alpha1.FleetClusterList, refused []error, err error) {
	list = &v1alpha1.FleetClusterList{}
	if err := hub.List(ctx, list, client.InNamespace(namespace)); err != nil {
		return nil, nil, fmt.Errorf("list the FleetClusters in namespace %s: %w", namespace, err)
	}
	refused, _ = registry.Refusals(ctx, hub, namespace)
	return list, refused, nil
}

// RefreshCluster has a cluster's owner list every cached kind again, and waits for that until ctx ends.
func RefreshCluster(ctx context.Context, hub client.Client, namespace, name string) error {
	cluster, err := registry.Named(ctx, hub, namespace, name)
	if err != nil {
		return err
	}
	request := time.Now().UTC().Format(time.RFC3339Nano)
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": map[string]string{v1alpha1.AnnotationRefresh: request}}})
	if err != nil {
		return err
	}
	if err := hub.Patch(ctx, cluster, client.RawPatch(types.MergePatchType, patch)); err != nil {
		return fmt.Errorf("ask for a refresh of cluster %s: %w", name, err)
	}

	key := client.ObjectKeyFromObject(cluster)
	err = apprequest.Await(ctx, func(ctx context.Context) (bool, error) {
		cluster = &v1alpha1.FleetCluster{}
		if err := hub.Get(ctx, key, cluster); err != nil {
			return false, err
		}
		if connection := cluster.Status.Connection; connection.State == v1alpha1.ConnectionDisconnected {
			return false, fmt.Errorf("the refresh follows once the cluster is served again: %s", connection.Message)
		}
		// A later request takes this one's place.
		return cluster.Status.ObservedRefresh == cluster.Annotations[v1alpha1.AnnotationRefresh], nil
	})
	if ctx.Err() != nil {
		return fmt.Errorf("cluster %s has not finished the refresh yet; see flotilla cluster list for its owner", name)
	}
	if unknown := meta.FindStatusCondition(cluster.Status.Conditions, v1alpha1.ConditionKindsUnknown); err == nil && unknown != nil {
		return errors.New("the refresh was not complete: " + unknown.Message)
	}
	return err
}
