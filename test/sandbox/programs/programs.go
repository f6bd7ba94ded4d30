// Package programs finds, installs or builds the programs that the sandbox runs.
package programs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// Program is a server that the sandbox can run.
type Program struct {
	Name string
	// conda is the conda-forge package that holds the program.
	conda string
	// dir is the folder under test/ whose go.mod pins module, which holds the main package.
	dir, module, main string
	pinned            bool
}

// Pinned returns the program as it is built from source, whatever else is at hand.
func (p Program) Pinned() Program {
	p.pinned = true
	return p
}

// The servers.
var (
	Etcd              = Program{"etcd", "etcd", "servers", "go.etcd.io/etcd/server/v3", "", false}
	APIServer         = Program{"kube-apiserver", "kubernetes-server", "servers", kubernetes, "/cmd/kube-apiserver", false}
	ControllerManager = Program{"kube-controller-manager", "kubernetes-server", "servers", kubernetes, "/cmd/kube-controller-manager", false}
	Prometheus        = Program{"prometheus", "prometheus", "prometheus", "github.com/prometheus/prometheus", "/cmd/prometheus", false}
)

// SourceVariable names the environment variable that, when set, passes over conda-forge.
const SourceVariable = "FLOTILLA_SERVERS_FROM_SOURCE"

// Path returns the program's file: from $KUBEBUILDER_ASSETS if it is there, else from conda-forge
// if micromamba is on PATH, else built from source. The last two happen once, into the user's
// cache directory, with progress on standard error.
func (p Program) Path(ctx context.Context) (string, error) {
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" && !p.pinned {
		path := filepath.Join(assets, p.Name)
		if exists(path) {
			return filepath.Abs(path)
		}
		// setup-envtest's folders hold only etcd and the API server.
		if p == Etcd || p == APIServer {
			return "", fmt.Errorf("KUBEBUILDER_ASSETS is %s, which holds no %s: correct or unset it", assets, p.Name)
		}
	}
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	built, err := p.builtPath(cache)
	if err != nil {
		return "", err
	}
	if !p.pinned && os.Getenv(SourceVariable) == "" {
		if path, ok := p.installed(cache); ok {
			return path, nil
		}
		if _, err := exec.LookPath("micromamba"); err == nil && !exists(built) {
			path, err := p.install(ctx, cache)
			if err == nil || ctx.Err() != nil {
				return path, err
			}
			progress("%v", err)
		}
	}
	return built, p.build(ctx, built)
}

func cacheDir() (string, error) {
	cache := os.Getenv("FLOTILLA_CACHE")
	if cache == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("choose a directory for the servers; set FLOTILLA_CACHE: %w", err)
		}
		cache = filepath.Join(user, "flotilla")
	}
	return filepath.Abs(filepath.Join(cache, "servers"))
}

// Root returns the top folder of the clone that the working directory is in.
var Root = sync.OnceValues(func() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for !exists(filepath.Join(dir, "test", "servers", "go.mod")) {
		if dir == filepath.Dir(dir) {
			return "", errors.New("the sandbox must be run from inside a clone of flotilla")
		}
		dir = filepath.Dir(dir)
	}
	return dir, nil
})

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "sandbox: "+format+"\n", args...)
}
