package chaos

import (
	"context"

	"golang.org/x/sys/unix"
)

const canLimitFiles = true

// limitFiles fails every write of a process to a file, its log included, until ctx ends.
func limitFiles(ctx context.Context, pid int) error {
	var usual unix.Rlimit
	if pid == 0 || unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &usual) != nil ||
		unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: usual.Max}, nil) != nil {
		return errMissed
	}
	<-ctx.Done()
	_ = unix.Prlimit(pid, unix.RLIMIT_FSIZE, &usual, nil) // Another fault may have ended the process.
	return nil
}
