package chaos

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"flotilla.dev/flotilla/test/sandbox/process"
)

// disk is where a replica keeps its data.
type disk struct {
	// data is the data directory.
	data string
	// volume is a small file system that holds data and nothing else. It is empty if none could be mounted.
	volume string
	holder *process.Process
	// full is held while the disk is.
	full sync.Mutex
}

const mountVolume = `mount -t tmpfs -o size=32m tmpfs "$1" && mkdir "$1/data" && exec tail -f /dev/null`

// newDisk mounts a tmpfs in the namespaces of a process that only holds it, and reaches it through
// /proc. That needs no root, and the mount ends with the process. Where the system does not allow
// it, the disk is a plain directory.
func newDisk(ctx context.Context) (*disk, error) {
	dir, err := process.Dir("disk")
	if err != nil {
		return nil, err
	}
	plain := &disk{data: filepath.Join(dir, "plain")}
	cmd := exec.Command("unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mountVolume, "volume", dir)
	holder, err := process.Start(cmd, filepath.Join(dir, "mount.log"))
	if err != nil {
		return plain, nil
	}
	volume := fmt.Sprintf("/proc/%d/root%s", holder.Pid(), dir)
	d := &disk{data: filepath.Join(volume, "data"), volume: volume, holder: holder}
	if holder.Await(ctx, func(context.Context) error { _, err := os.Stat(d.data); return err }) != nil {
		holder.Kill()
		return plain, ctx.Err()
	}
	return d, nil
}

func (d *disk) close() { d.holder.Kill() }

// fullError is what a write gets while the disk is full. It is 0 if this system cannot fill one.
func (d *disk) fullError() syscall.Errno {
	switch {
	case d.volume != "":
		return syscall.ENOSPC
	case canLimitFiles:
		return syscall.EFBIG
	}
	return 0
}

// fill leaves no room for a while. Without a volume, it limits the size of the files of the process pid.
func (d *disk) fill(ctx context.Context, while time.Duration, pid int) error {
	d.full.Lock()
	defer d.full.Unlock()
	ctx, cancel := context.WithTimeout(ctx, while)
	defer cancel()
	if d.volume == "" {
		return limitFiles(ctx, pid)
	}
	ballast, err := os.Create(filepath.Join(d.volume, "ballast"))
	if err != nil {
		return err
	}
	defer os.Remove(ballast.Name())
	defer ballast.Close()
	// Whatever the replica frees is taken too.
	for block := make([]byte, 256<<10); ; {
		switch _, err := ballast.Write(block); {
		case err == nil:
		case !errors.Is(err, syscall.ENOSPC):
			return err
		case ctx.Err() != nil:
			return nil
		default:
			sleep(ctx, 100*time.Millisecond)
		}
	}
}

// wipe is a new, empty disk, for a replica that does not run.
func (d *disk) wipe() error {
	d.full.Lock()
	defer d.full.Unlock()
	return os.RemoveAll(d.data)
}

// files returns the size of each file.
func (d *disk) files() map[string]int64 {
	sizes := map[string]int64{}
	// Files come and go meanwhile.
	_ = filepath.WalkDir(d.data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				sizes[path] = info.Size()
			}
		}
		return nil
	})
	return sizes
}
