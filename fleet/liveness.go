package fleet

import (
	"context"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/fleet/internal/controller/cluster/unowned"
	"flotilla.dev/flotilla/fleet/internal/hub/liveness"
)

// StatusDoubt says why no status of a namespace can be trusted, or is empty if some replica runs.
// The namespace is the controller's or a team's.
func StatusDoubt(ctx context.Context, hub *rest.Config, namespace string) (string, error) {
	c, err := NewClient(hub)
	if err != nil {
		return "", err
	}
	replicas, err := (&liveness.Probe{Config: hub, Client: c, Namespace: namespace}).Replicas(ctx)
	return replicas.Doubt, err
}

// Distrust marks a copy of an app, a cluster or a set as Unknown, for the reason that StatusDoubt gave.
func Distrust(object client.Object, doubt string) { unowned.Distrust(object, doubt) }
