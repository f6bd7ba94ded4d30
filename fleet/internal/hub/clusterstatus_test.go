package hub

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestTheStatusesOfManyClustersWaitTheirTurnWithoutTimingOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent atomic.Int32
		slow := interceptor.NewClient(nil, interceptor.Funcs{
			SubResourceUpdate: func(ctx context.Context, _ client.Client, _ string, _ client.Object, _ ...client.SubResourceUpdateOption) error {
				sent.Add(1)
				time.Sleep(time.Second)
				return ctx.Err()
			},
		})
		f := &Fenced{Client: slow, hub: &Hub{clusterSlots: semaphore.NewWeighted(parallelClusterStatuses)}}
		var all sync.WaitGroup
		for range 300 {
			all.Go(func() {
				if err := f.WriteClusterStatus(t.Context(), &v1alpha1.FleetCluster{}, 2*time.Second); err != nil {
					t.Error(err)
				}
			})
		}
		if synctest.Wait(); sent.Load() != parallelClusterStatuses {
			t.Errorf("%d writes are on the way, want %d", sent.Load(), parallelClusterStatuses)
		}
		all.Wait()
	})
}
