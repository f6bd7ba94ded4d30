package worker

import (
	"os"
	"syscall"
)

// executable stays the running program when its file is replaced or removed.
func executable() (string, error) { return "/proc/self/exe", nil }

// limitProcess has the kernel refuse an allocation too sudden for the worker's own watch, and choose
// the worker first when memory runs out. The watch remains where the system allows neither.
func limitProcess(memory int64) {
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	// A core file would hold decrypted values.
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
	// The race detector maps several times the memory that the program uses.
	if detectsRaces() {
		return
	}
	const runtimeReserve = 512 << 20
	limit := uint64(memory + runtimeReserve)
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit})
}
