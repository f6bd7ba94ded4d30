//go:build !linux || race

package lua

import "time"

var started = time.Now()

func processorTime() time.Duration { return time.Since(started) }
