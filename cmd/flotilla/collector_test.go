package main

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestTheCollectorsPaceFollowsTheHeap(t *testing.T) {
	await := func(what string, wanted func(percent uint64) bool) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for deadline := time.Now().Add(time.Minute); ; {
			runtime.GC()
			if metrics.Read(percent); wanted(percent[0].Value.Uint64()) {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("%s may grow by %d%%", what, percent[0].Value.Uint64())
			}
		}
	}
	paceCollector()
	large := make([]byte, 1<<30)
	await("a large heap", func(percent uint64) bool { return percent == 15 })
	runtime.KeepAlive(large)
	await("a small heap", func(percent uint64) bool { return percent > 30 })
}
