//go:build !race

package lua

import (
	"os"
	"syscall"
	"time"
)

// executable stays the running program when its file is replaced.
func executable() (string, error) { return "/proc/self/exe", nil }

// confine has the kernel refuse one huge allocation, which enforceLimits would see too late.
func confine() {
	// Go maps some memory that it never touches.
	const most = memoryLimit + 192<<20
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: most, Max: most})
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on a wrong argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
