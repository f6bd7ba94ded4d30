package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector sets, after each collection, how far the heap may grow before the next. Go would let
// it double, and a replica's heap is mostly caches that stay.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	// The object is garbage at once, so the next collection brings the next call.
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}

// growthPercent leaves a small heap as Go would, because collecting it more often saves next to nothing.
func growthPercent(live uint64) int {
	const share, spare = 15, 10 << 20
	return int(min(100, share+100*spare/max(live, 1)))
}
