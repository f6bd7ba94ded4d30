package suspension

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/apprequest"
	"flotilla.dev/flotilla/fleet/internal/hub/liveness"
)

// confirmTimeout outlasts the time for which a replica that has died still counts as running.
const confirmTimeout = 20 * time.Second

// Await returns nil once every running replica has confirmed a suspension, and so begins no write that it covers.
// An error says why that is not known.
func Await(ctx context.Context, config *rest.Config, c client.Reader, s *v1alpha1.FleetSuspension) error {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	probe := &liveness.Probe{Config: config, Client: c, Namespace: s.Namespace}
	var late []string
	err := apprequest.Await(ctx, func(ctx context.Context) (bool, error) {
		replicas, err := probe.Replicas(ctx)
		if err != nil {
			return false, err
		} else if replicas.Doubt != "" {
			return false, errors.New(replicas.Doubt)
		}
		// The roles in the manual may list suspensions, and not get them.
		var list v1alpha1.FleetSuspensionList
		if err := c.List(ctx, &list, client.InNamespace(s.Namespace), client.MatchingFields{"metadata.name": s.Name}); err != nil {
			return false, err
		} else if len(list.Items) == 0 {
			return false, errors.New("it has been lifted")
		} else if Expired(s, time.Now()) {
			return false, errors.New("it has expired")
		}
		late = slices.DeleteFunc(replicas.Running, func(id string) bool {
			return meta.IsStatusConditionTrue(list.Items[0].Status.Conditions, seenBy(id))
		})
		return len(late) == 0, nil
	})
	if errors.Is(err, context.DeadlineExceeded) && len(late) > 0 {
		return fmt.Errorf("no answer from replica %s within %s: see flotilla shard list", strings.Join(late, ", "), confirmTimeout)
	}
	return err
}
