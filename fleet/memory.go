package fleet

import (
	"github.com/KimMachineGun/automemlimit/memlimit"

	"flotilla.dev/flotilla/fleet/internal/render/worker"
)

// LimitHeap sets the process's GOMEMLIMIT to nine tenths of what its container leaves beside the
// render workers. It does nothing if that variable is set, or if there is no limit.
func LimitHeap() error {
	_, err := memlimit.Set(memlimit.WithProvider(func() (uint64, error) {
		workers := worker.DefaultLimits()
		if workers.Container == 0 {
			return 0, memlimit.ErrNoLimit
		}
		return uint64(max(workers.Container-workers.Reserved(), workers.Container/2)), nil
	}))
	return err
}
