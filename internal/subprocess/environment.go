package subprocess

import (
	"os"
	"runtime/debug"
	"slices"
)

// DetectsRaces reports whether the program was built with the race detector.
func DetectsRaces() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// environment holds nothing of the parent's, but for the race detector's settings: a worker's output
// is never passed on, so its reports are lost unless they go to a file.
func environment() []string {
	// In a build with cgo, the C library would reserve 64 MiB of the worker's addresses for each thread.
	variables := []string{"MALLOC_ARENA_MAX=1"}
	if DetectsRaces() {
		return append(variables, "GORACE="+os.Getenv("GORACE"))
	}
	return variables
}
