package source

import (
	"time"

	"flotilla.dev/flotilla/fleet/internal/source/snapshot"
)

// limits are stated in docs/reference/sources.md.
type limits struct {
	git, archive snapshot.Limits
	// silence is how long a server may send nothing. list and fetch bound whole requests.
	silence, list, fetch time.Duration
	// failure is how long a failed listing or a refused fetch answers for later callers, and recent how long Secrets that were read do.
	failure, recent time.Duration
	// unusedCopy, unusedAnswer and disk say what a sweep removes.
	unusedCopy, unusedAnswer time.Duration
	disk                     int64
	submoduleDepth           int
}

const minRetention = 10 * time.Second

var defaultLimits = limits{
	git:     snapshot.Limits{Download: 1 << 30, Unpacked: 4 << 30, File: 100 << 20, Entries: 1_000_000},
	archive: snapshot.Limits{Download: 256 << 20, Unpacked: 1 << 30, File: 100 << 20, Entries: 100_000},
	silence: 30 * time.Second, list: 2 * time.Minute, fetch: 10 * time.Minute,
	failure: 2 * time.Second, recent: time.Second,
	unusedCopy: 7 * 24 * time.Hour, unusedAnswer: time.Hour, disk: 4 << 30,
	submoduleDepth: 8,
}
