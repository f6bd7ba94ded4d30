package agent

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapProgram lets go of the program's pages, most of which only the start-up of other commands' packages
// and the handshakes have touched. Those that the agent uses come back from the file when they are next read.
func unmapProgram() {
	program, _ := os.Executable()
	smaps, _ := os.ReadFile("/proc/self/smaps") // without either, the pages stay
	var from, to uintptr
	readOnly := false
	for line := range strings.Lines(string(smaps)) {
		switch fields := strings.Fields(line); {
		case len(fields) > 1 && !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &from, &to)
			readOnly = err == nil && !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+program+"\n")
		case len(fields) > 1 && fields[0] == "Anonymous:":
			// A page that the loader has relocated would come back without that.
			readOnly = readOnly && fields[1] == "0"
		case len(fields) > 1 && fields[0] == "Swap:" && fields[1] == "0" && readOnly:
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_DONTNEED)
		}
	}
}
