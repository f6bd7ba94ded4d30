package programs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKubebuilderAssetsComeFirstAndMustHoldTheServers(t *testing.T) {
	assets := t.TempDir()
	t.Setenv("KUBEBUILDER_ASSETS", assets)
	want := filepath.Join(assets, "etcd")
	if err := os.WriteFile(want, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	if got, err := Etcd.Path(t.Context()); got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	if _, err := APIServer.Path(t.Context()); err == nil || !strings.Contains(err.Error(), "holds no kube-apiserver") {
		t.Errorf("got %v", err)
	}
}

func TestEveryProgramIsPinnedForABuildFromSource(t *testing.T) {
	for _, p := range []Program{Etcd, APIServer, ControllerManager, Prometheus} {
		if version, err := p.version(); err != nil || !strings.HasPrefix(version, "v") {
			t.Errorf("%s: got %q, %v", p.Name, version, err)
		}
	}
}
