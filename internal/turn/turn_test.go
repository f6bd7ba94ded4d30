package turn

import (
	"crypto/sha256"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

const burst = 2000

func TestFewOfABurstAreRunnableAtOnce(t *testing.T) {
	// With one processor, the operating system has no say in the order.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var begun, crowded atomic.Int64
	var all sync.WaitGroup
	released := make(chan struct{})
	for range burst {
		all.Go(func() {
			<-released
			Wait()
			if begun.Add(1) > burst/10 {
				crowded.Add(1)
			}
			for range 10 {
				sha256.Sum256(make([]byte, 4096))
				runtime.Gosched()
			}
			begun.Add(-1)
		})
	}
	close(released)
	all.Wait()
	if n := crowded.Load(); n > 0 {
		t.Errorf("%d pieces of work began while more than %d were runnable", n, burst/10)
	}
}
