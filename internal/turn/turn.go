// Package turn lets a burst of work begin no faster than the process gets it done. Go's scheduler has
// no priorities, so thousands of runnable goroutines would delay the renewal of the replica's Lease.
package turn

import (
	"runtime"
	"sync"
)

var line sync.Mutex

// Wait lets its callers go one at a time, each after the goroutines that are runnable. Work that is
// blocked on a slow server is not runnable, so unlike a bound on concurrency this makes nobody wait for it.
func Wait() {
	line.Lock()
	defer line.Unlock()
	runtime.Gosched()
}
