// Package registry keeps a FleetCluster for each cluster Secret (Run), turns a registration into a
// connection (Access), and adds and removes registrations for the command line (Add, Remove).
package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// lagLimit is how long List waits for the FleetClusters to follow a change of the Secrets.
const lagLimit = 2 * time.Second

// List returns the registered clusters, the hub included. It fails rather than give a list that
// lags behind the cluster Secrets. The clusters share their maps with the hub's cache: do not change them.
func List(ctx context.Context, h *hub.Hub) (clusters []v1alpha1.FleetCluster, err error) {
	var lagging string
	err = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, lagLimit, true, func(ctx context.Context) (bool, error) {
		known, err := read(ctx, h.Cache, h.Namespace)
		if err != nil {
			return false, err
		}
		changes, _ := known.plan()
		if clusters = known.clusters; len(changes) > 0 {
			lagging = changes[0].name
		}
		return len(changes) == 0, nil
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return nil, fmt.Errorf("FleetCluster %s has not followed its Secret yet; if this lasts, the controller's log says why", lagging)
	}
	if err != nil {
		return nil, err
	}
	return clusters, nil
}

// snapshot is a namespace's FleetClusters and Secrets, each sorted by name. It must not be changed.
type snapshot struct {
	namespace string
	clusters  []v1alpha1.FleetCluster
	secrets   []corev1.Secret
}

func readClusters(ctx context.Context, reader client.Reader, namespace string) ([]v1alpha1.FleetCluster, error) {
	var list v1alpha1.FleetClusterList
	if err := reader.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("list the FleetClusters in namespace %s: %w", namespace, err)
	}
	slices.SortFunc(list.Items, func(a, b v1alpha1.FleetCluster) int { return cmp.Compare(a.Name, b.Name) })
	return list.Items, nil
}

func read(ctx context.Context, reader client.Reader, namespace string) (s snapshot, err error) {
	s.namespace = namespace
	if s.clusters, err = readClusters(ctx, reader, namespace); err != nil {
		return s, err
	}
	for _, selector := range []client.ListOption{client.MatchingLabels{v1alpha1.LabelArgoSecretType: v1alpha1.SecretTypeCluster}, client.HasLabels{labelClusterAPI}} {
		var list corev1.SecretList
		if err := reader.List(ctx, &list, client.InNamespace(namespace), selector, client.UnsafeDisableDeepCopy); err != nil {
			return s, fmt.Errorf("list the cluster Secrets in namespace %s: %w", namespace, err)
		}
		s.secrets = append(s.secrets, list.Items...)
	}
	slices.SortFunc(s.secrets, func(a, b corev1.Secret) int { return cmp.Compare(a.Name, b.Name) })
	s.secrets = slices.CompactFunc(s.secrets, func(a, b corev1.Secret) bool { return a.Name == b.Name })
	return s, nil
}

// Refusals says why each cluster Secret that is not followed is refused.
func Refusals(ctx context.Context, reader client.Reader, namespace string) ([]error, error) {
	known, err := read(ctx, reader, namespace)
	if err != nil {
		return nil, err
	}
	_, refused := known.plan()
	return refused, nil
}
