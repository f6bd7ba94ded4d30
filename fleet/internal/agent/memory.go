package agent

import (
	"runtime/debug"
	"sync/atomic"
	"time"
)

// A burst is so many requests, and is over after a pause of settleAfter.
const (
	burst       = 8
	settleAfter = 2 * time.Second
)

// bursts tells when one is over. The start counts as the first.
type bursts struct {
	requests atomic.Int64
	over     *time.Timer
}

func newBursts(settled func()) *bursts {
	b := &bursts{}
	b.over = time.AfterFunc(settleAfter, func() {
		if b.requests.Store(0); settled != nil {
			settled()
		}
	})
	return b
}

func (b *bursts) add(requests int64) {
	if b.requests.Add(requests) >= burst {
		b.over.Reset(settleAfter)
	}
}

// Shrink gives back the memory that an agent at rest does not need. It is for a process that does nothing else.
func Shrink() {
	debug.SetGCPercent(50)
	debug.FreeOSMemory()
	unmapProgram()
}
