package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"flotilla.dev/flotilla/test/sandbox/process"
	"flotilla.dev/flotilla/test/sandbox/programs"
)

// etcd is one process. Clusters share it, each under a prefix of its own.
type etcd struct {
	program           programs.Program
	dir, url, peerURL string
	process           *process.Process
}

func (s *Sandbox) startEtcd(ctx context.Context) (*etcd, error) {
	dir, dirErr := s.dir("etcd")
	address, addressErr := process.Address()
	peer, peerErr := process.Address()
	if err := errors.Join(dirErr, addressErr, peerErr); err != nil {
		return nil, err
	}
	e := &etcd{dir: dir, url: "http://" + address, peerURL: "http://" + peer, program: programs.Etcd}
	if s.PinnedEtcd {
		e.program = programs.Etcd.Pinned()
	}
	s.onClose(func() { e.process.Kill() })
	if err := e.start(ctx); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *etcd) dataDir() string { return filepath.Join(e.dir, "data") }

func (e *etcd) start(ctx context.Context) error {
	path, err := e.program.Path(ctx)
	if err != nil {
		return err
	}
	cmd := exec.Command(path, "--data-dir="+e.dataDir(), "--unsafe-no-fsync", "--quota-backend-bytes=8000000000",
		"--listen-client-urls="+e.url, "--advertise-client-urls="+e.url,
		"--listen-peer-urls="+e.peerURL, "--initial-advertise-peer-urls="+e.peerURL, "--initial-cluster=default="+e.peerURL)
	// kubeadm's interval. The flag was renamed in etcd 3.6, and an unknown variable is only a warning.
	cmd.Env = []string{"GOGC=200", "ETCD_WATCH_PROGRESS_NOTIFY_INTERVAL=5s", "ETCD_EXPERIMENTAL_WATCH_PROGRESS_NOTIFY_INTERVAL=5s"}
	if e.process, err = process.Start(cmd, filepath.Join(e.dir, "etcd.log")); err != nil {
		return err
	}
	return e.process.Await(ctx, answers(plain, e.url+"/health"))
}

// call uses etcd's JSON gateway, and returns the store's revision.
func (e *etcd) call(ctx context.Context, method, request string) (revision string, err error) {
	data, err := fetch(ctx, plain, http.MethodPost, e.url+"/v3/kv/"+method, strings.NewReader(request))
	if err != nil {
		return "", err
	}
	var response struct{ Header struct{ Revision string } }
	err = json.Unmarshal(data, &response)
	return response.Header.Revision, err
}

// Compact discards etcd's history, for every cluster that shares it. The API server's watch cache
// has a history of its own: to expire old watches, also Restart, or pass --watch-cache=false.
func (c *Cluster) Compact(ctx context.Context) error {
	// The write makes every revision that a client has seen older than the compaction.
	revision, err := c.etcd.call(ctx, "put", `{"key": "c2FuZGJveA=="}`)
	if err == nil {
		revision, err = c.etcd.call(ctx, "put", `{"key": "c2FuZGJveA=="}`)
	}
	if err == nil {
		_, err = c.etcd.call(ctx, "compaction", fmt.Sprintf(`{"revision": %q, "physical": true}`, revision))
	}
	if err != nil {
		return fmt.Errorf("compact the etcd of %s: %w", c.Name, err)
	}
	return nil
}

// Snapshot is a copy of a cluster's etcd.
type Snapshot struct{ dir string }

// Snapshot copies the cluster's etcd, which must be its own.
func (c *Cluster) Snapshot() (Snapshot, error) {
	if !c.options.OwnEtcd {
		return Snapshot{}, fmt.Errorf("a snapshot of %s needs ClusterOptions.OwnEtcd", c.Name)
	}
	dir, err := os.MkdirTemp(c.etcd.dir, "snapshot-")
	if err != nil {
		return Snapshot{}, err
	}
	// The files of a frozen etcd are those of a crashed one, from which it recovers.
	c.etcd.process.Signal(syscall.SIGSTOP)
	defer c.etcd.process.Signal(syscall.SIGCONT)
	return Snapshot{dir}, os.CopyFS(dir, os.DirFS(c.etcd.dataDir()))
}

// Restore restarts the cluster on a snapshot, so that its resourceVersions go back.
func (c *Cluster) Restore(ctx context.Context, snapshot Snapshot) error {
	c.Stop()
	c.etcd.process.Kill()
	if err := os.RemoveAll(c.etcd.dataDir()); err != nil {
		return err
	}
	if err := os.Mkdir(c.etcd.dataDir(), 0o700); err != nil {
		return err
	}
	if err := os.CopyFS(c.etcd.dataDir(), os.DirFS(snapshot.dir)); err != nil {
		return err
	}
	if err := c.etcd.start(ctx); err != nil {
		return err
	}
	return c.Start(ctx)
}
