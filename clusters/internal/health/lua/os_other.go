//go:build !linux || race

package lua

import (
	"os"
	"time"
)

func executable() (string, error) { return os.Executable() }

// confine leaves memory to enforceLimits: these systems do not bound mapped memory, and the race
// detector maps several times what is used.
func confine() {}

var started = time.Now()

func processorTime() time.Duration { return time.Since(started) }
