package worker

import (
	"runtime"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// The range of a worker's memory. Below ampleMemory, fewer workers are better than smaller ones.
	minMemory, ampleMemory, maxMemory = 64 << 20, 384 << 20, 1 << 30
	// overshoot is how far a worker can get past its memory: Go maps its heap in pieces of this size.
	overshoot = 64 << 20
)

// Limits bound a Pool.
type Limits struct {
	Workers int
	// Time and Memory, in bytes, bound each render.
	Time   time.Duration
	Memory int64
	// Idle is how long a worker waits for its next job.
	Idle time.Duration
	// Container is the memory that this process and its workers may use together, or 0 if there is no limit.
	Container int64
}

// DefaultLimits fits the workers to the cores and the memory that this process is given.
func DefaultLimits() Limits {
	// Outside a cgroup with a limit, this is 0.
	container, _ := memlimit.FromCgroup()
	return limitsFor(int64(container), runtime.GOMAXPROCS(0))
}

// limitsFor gives the workers at most half of a container. They must stop before it is full, because
// under cgroup v2 the kernel then ends all of its processes.
func limitsFor(container int64, cores int) Limits {
	// At least two, so that one render that runs away does not hold up all others.
	l := Limits{Workers: min(max(cores, 2), 4), Time: 90 * time.Second, Memory: maxMemory, Idle: time.Minute, Container: container}
	if container == 0 {
		return l
	}
	for l.Workers > 2 && l.share(container/2) < ampleMemory {
		l.Workers--
	}
	l.Memory = l.share(container / 2)
	return l
}

// Reserved is the most memory that the workers take together.
func (l Limits) Reserved() int64 { return int64(l.Workers) * (l.Memory + overshoot) }

// memoryBeside is a worker's memory while the parent uses this much, which may be more than its half.
func (l Limits) memoryBeside(parent int64) int64 {
	if l.Container == 0 {
		return l.Memory
	}
	return l.share(l.Container - l.Container/32 - parent)
}

// share is a worker's part of some memory. It is coarse, because a worker is replaced when it falls.
func (l Limits) share(total int64) int64 {
	const step = 32 << 20
	return min(l.Memory, max(minMemory, (total/int64(l.Workers)-overshoot)/step*step))
}
