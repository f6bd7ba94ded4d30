package chaos_test

import (
	"os"
	"testing"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{Workloads: true}) }

// long marks a test that only make chaos runs.
func long(t *testing.T) {
	t.Helper()
	if os.Getenv("FLOTILLA_CHAOS") == "" {
		t.Skip("run make chaos")
	}
}
