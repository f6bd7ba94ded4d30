package process

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// KeepVariable names the environment variable that, when set, keeps logs and data for inspection.
const KeepVariable = "FLOTILLA_KEEP"

// A reaper is a shell that waits on a pipe from this program. The kernel closes the pipe however
// the program ends, and the shell then kills the children's process group and removes their
// directory. Unlike a parent-death signal, this works on macOS and reaches grandchildren.
type reaper struct {
	group int
	dir   string
	// pipe is held so that its finalizer does not close it.
	pipe *os.File
}

const reap = `read _; kill -s KILL -- "-$1"; [ -n "$3" ] || rm -rf "$2" || { sleep 1; chmod -R u+rwx "$2"; rm -rf "$2"; }`

var theReaper = sync.OnceValues(func() (*reaper, error) {
	dir, err := os.MkdirTemp("", "flotilla-sandbox-")
	if err != nil {
		return nil, err
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer read.Close()
	shell := func(args ...string) (int, error) {
		cmd := exec.Command("/bin/sh", append([]string{"-c"}, args...)...)
		cmd.Stdin = read
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if err := cmd.Start(); err != nil {
			return 0, fmt.Errorf("start the shell that cleans up after the sandbox: %w", err)
		}
		return cmd.Process.Pid, nil
	}
	// The first shell only keeps the group in being. The second stays outside, to survive it.
	group, err := shell("read _")
	if err != nil {
		return nil, err
	}
	keep := os.Getenv(KeepVariable)
	if _, err := shell(reap, "reaper", strconv.Itoa(group), dir, keep); err != nil {
		return nil, err
	}
	if keep != "" {
		fmt.Fprintln(os.Stderr, "sandbox: keeping", dir)
	}
	return &reaper{group: group, dir: dir, pipe: write}, nil
})

// Adopt makes cmd, once started, end with this program. It also keeps the terminal's Ctrl-C from it.
// A cmd with an environment of its own gets GORACE too, which says where its races are reported.
func Adopt(cmd *exec.Cmd) error {
	r, err := theReaper()
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: r.group}
	if settings, ok := os.LookupEnv("GORACE"); ok && cmd.Env != nil {
		cmd.Env = append(cmd.Env, "GORACE="+settings)
	}
	return nil
}

// Dir makes a directory that is removed when this program ends.
func Dir(name string) (string, error) {
	r, err := theReaper()
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(r.dir, name+"-")
}

// RemoveDir removes a directory from Dir early.
func RemoveDir(dir string) {
	if os.Getenv(KeepVariable) == "" {
		_ = os.RemoveAll(dir) // the reaper tries again
	}
}
