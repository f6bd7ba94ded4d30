package chaos

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/e2e/shard/rig"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/process"
	"flotilla.dev/flotilla/test/sandbox/proxy"
)

// veteran is never ended, so that it keeps whatever it leaks.
const veteran = "r0"

var (
	mortals  = []string{"r1", "r2"}
	replicas = append([]string{veteran}, mortals...)
)

// replica is a controller with the links and the disk that faults strike. A guest has neither.
type replica struct {
	*sandbox.Replica
	hub    *proxy.Proxy
	gossip *rig.GossipLink
	disk   *disk
	// pid is for the faults that overlap a restart. It is 0 between two processes.
	pid atomic.Int64
}

// start returns once the replica is ready. A controller that cannot read the hub as it starts says
// so and exits, and is then started again, as a kubelet would.
func (r *replica) start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, e2e.Patience)
	defer cancel()
	for {
		if err := r.Launch(); err != nil {
			return err
		}
		err := r.AwaitReady(ctx)
		if err == nil {
			r.pid.Store(int64(r.Pid()))
			return nil
		}
		if ctx.Err() != nil || r.Wait().ExitCode() != 1 || !strings.Contains(process.Tail(r.LogFile, 1), "the hub") {
			return fmt.Errorf("start %s: %w", r.ID, err)
		}
		sleep(ctx, time.Second)
	}
}

// end sends SIGKILL or SIGTERM, and waits.
func (r *replica) end(kill bool) error {
	r.pid.Store(0)
	if err := r.crash(); err != nil {
		return err
	}
	if kill {
		r.Kill()
		return nil
	}
	return r.Stop()
}

// crash fails if the replica has ended by itself.
func (r *replica) crash() error {
	if !r.Crashed() {
		return nil
	}
	return fmt.Errorf("the replica %s ended by itself (%s); its log ends:\n%s", r.ID, r.Wait(), process.Tail(r.LogFile, 20))
}
