// Package e2e gives a test its own flotilla on real clusters. The clusters and the Git server are
// shared by a package's tests, and each starts when the first test asks for it.
package e2e

import (
	"context"
	"os"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/process"
)

const hubName = "hub"

var shared struct {
	sandbox sandbox.Sandbox
	members sandbox.ClusterOptions
	// clusters maps a name to the function that starts it once.
	clusters sync.Map
}

// Main is a package's whole TestMain. Its shared members get the options.
func Main(m *testing.M, members sandbox.ClusterOptions) {
	shared.members = members
	code := m.Run()
	shared.sandbox.Close()
	os.Exit(code)
}

func sharedCluster(name string) (*sandbox.Cluster, error) {
	options := shared.members
	if name == hubName {
		options = sandbox.ClusterOptions{Hub: true, BriefAudit: options.BriefAudit}
	}
	start, _ := shared.clusters.LoadOrStore(name, sync.OnceValues(func() (*sandbox.Cluster, error) {
		return shared.sandbox.StartCluster(context.Background(), name, options)
	}))
	return start.(func() (*sandbox.Cluster, error))()
}

// Shared returns the package's cluster of that name. "hub" has flotilla's CRDs, and runs no
// workloads. A test must not stop a shared cluster, and keeps to its own namespaces there.
func Shared(t testing.TB, name string) *sandbox.Cluster {
	t.Helper()
	skipIfShort(t)
	cluster, err := sharedCluster(name)
	Must(t, err)
	return cluster
}

// Own starts a cluster that ends with the test, which may stop, restart or restore it.
func Own(t testing.TB, name string, options sandbox.ClusterOptions) *sandbox.Cluster {
	t.Helper()
	skipIfShort(t)
	var box sandbox.Sandbox
	t.Cleanup(box.Close)
	cluster, err := box.StartCluster(t.Context(), name, options)
	Must(t, err)
	return cluster
}

func skipIfShort(t testing.TB) {
	if testing.Short() {
		t.Skip("it needs an API server")
	}
}

// startShared starts clusters side by side.
func startShared(t testing.TB, names []string) {
	t.Helper()
	skipIfShort(t)
	var group errgroup.Group
	for _, name := range names {
		group.Go(func() error {
			_, err := sharedCluster(name)
			return err
		})
	}
	Must(t, group.Wait())
}

var sharedGit = sync.OnceValues(func() (*gitserver.Server, error) {
	dir, err := process.Dir("git")
	if err != nil {
		return nil, err
	}
	return gitserver.Start(dir)
})
