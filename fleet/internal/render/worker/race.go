package worker

import (
	"os"
	"runtime/debug"
	"slices"
)

// detectsRaces reports whether the program was built with the race detector.
func detectsRaces() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// environment is empty, but for the race detector's settings: a worker's output is never passed
// on, so its reports are lost unless they go to a file.
func environment() []string {
	if detectsRaces() {
		return []string{"GORACE=" + os.Getenv("GORACE")}
	}
	return []string{}
}
