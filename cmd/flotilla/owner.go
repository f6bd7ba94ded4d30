package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet"
)

// restartTimeout is how long a wait gives a replica to renew its Lease before it fails.
const restartTimeout = 5 * time.Second

// statusDoubt says why an object's status cannot be trusted, or is empty. With no replica left,
// nobody can write that into the status.
func statusDoubt(ctx context.Context, hub *hubFlags, object client.Object) string {
	config, namespace, err := hub.config()
	switch object := object.(type) {
	case *v1alpha1.FleetApp:
		namespace = cmp.Or(object.Status.ControllerNamespace, namespace)
	case *v1alpha1.FleetSet:
		namespace = cmp.Or(object.Status.ControllerNamespace, namespace)
	}
	var doubt string
	if err == nil {
		doubt, err = fleet.StatusDoubt(ctx, config, namespace)
	}
	if err != nil {
		return "cannot tell whether any replica runs: " + err.Error()
	}
	return doubt
}

// markIfStale makes objects of one namespace read Unknown unless some replica runs.
func markIfStale[T client.Object](cmd *cobra.Command, hub *hubFlags, objects ...T) {
	if len(objects) == 0 {
		return
	}
	if doubt := statusDoubt(cmd.Context(), hub, objects[0]); doubt != "" {
		cmd.PrintErrf("This status may be stale: %s.\n", plain(doubt))
		for _, object := range objects {
			fleet.Distrust(object, doubt)
		}
	}
}

func pointersTo[T any](items []T) (pointers []*T) {
	for i := range items {
		pointers = append(pointers, &items[i])
	}
	return pointers
}

// requireReplica keeps a wait from succeeding on a status that nobody stands behind.
func requireReplica(ctx context.Context, hub *hubFlags, object client.Object) error {
	var doubt string
	err := wait.PollUntilContextTimeout(ctx, time.Second, restartTimeout, true, func(context.Context) (bool, error) {
		doubt = statusDoubt(ctx, hub, object)
		return doubt == "", nil
	})
	if err != nil {
		return errors.New(plain(fmt.Sprintf("the status of %s may be stale: %s", object.GetName(), doubt)))
	}
	return nil
}
