// Package sandbox runs real Kubernetes control planes and flotilla controllers on loopback, for
// tests, benchmarks and the demo. Package e2e wraps it for tests.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/sandbox/process"
)

// Scheme knows Kubernetes' kinds and flotilla's.
var Scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	return scheme
}()

// Sandbox is a group of servers that end together. Its zero value is ready for use.
type Sandbox struct {
	// PinnedEtcd passes over conda-forge's etcd, with which an API server answers no consistent list from its cache.
	PinnedEtcd bool

	etcdMu sync.Mutex
	etcd   *etcd

	mu      sync.Mutex
	closers []func()
}

// Close ends everything that the sandbox started. So does the end of the program.
func (s *Sandbox) Close() {
	s.mu.Lock()
	closers := s.closers
	s.closers = nil
	s.mu.Unlock()
	for _, closer := range slices.Backward(closers) {
		closer()
	}
}

func (s *Sandbox) onClose(closer func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, closer)
}

func (s *Sandbox) dir(name string) (string, error) {
	dir, err := process.Dir(name)
	if err == nil {
		s.onClose(func() { process.RemoveDir(dir) })
	}
	return dir, err
}

func (s *Sandbox) sharedEtcd(ctx context.Context) (_ *etcd, err error) {
	s.etcdMu.Lock()
	defer s.etcdMu.Unlock()
	if s.etcd == nil {
		s.etcd, err = s.startEtcd(ctx)
	}
	return s.etcd, err
}

// Without a logger, controller-runtime's client prints a stack trace after 30 s.
func init() { ctrllog.SetLogger(logr.Discard()) }

// fetch sends a request and returns the body of a 200 answer.
func fetch(ctx context.Context, client *http.Client, method, url string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %s", method, url, response.Status, data)
	}
	return data, err
}

// answers is a readiness check.
func answers(client *http.Client, url string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := fetch(ctx, client, http.MethodGet, url, nil)
		return err
	}
}

// plain keeps no connection, and so no goroutine, after a request.
var plain = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
