package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// Resolver is Hub.Destinations for a caller that shows the error: if a cluster is not registered, it
// adds why a cluster Secret has been refused.
type Resolver struct {
	Hub *hub.Hub

	// refusal holds for as long as clusters and secrets are the cache's.
	mu       sync.Mutex
	clusters *destination.Index
	secrets  string
	refusal  error
}

// Find returns the one cluster that a destination names, which must not be changed, or an error for the user.
func (r *Resolver) Find(ctx context.Context, to v1alpha1.Destination) (*v1alpha1.FleetCluster, error) {
	clusters := r.Hub.Destinations()
	cluster, err := clusters.Find(to)
	if !errors.Is(err, destination.ErrUnregistered) {
		return cluster, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if secrets := r.Hub.SecretsVersion(); clusters != r.clusters || secrets != r.secrets {
		// The answer outlives this caller.
		r.clusters, r.secrets, r.refusal = clusters, secrets, firstRefusal(context.WithoutCancel(ctx), r.Hub.Cache, r.Hub.Namespace)
	}
	return nil, withRefusal(err, r.refusal)
}

func firstRefusal(ctx context.Context, reader client.Reader, namespace string) error {
	refused, _ := Refusals(ctx, reader, namespace)
	return cmp.Or(refused...)
}

func withRefusal(unregistered, refusal error) error {
	if refusal == nil {
		return unregistered
	}
	return fmt.Errorf("%w; note that %w", unregistered, refusal)
}
