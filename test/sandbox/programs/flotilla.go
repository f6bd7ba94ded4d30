package programs

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"flotilla.dev/flotilla/test/sandbox/process"
)

// Flotilla builds cmd/flotilla and returns the file. Test processes share one build, which the go
// command repeats only after a change, and each keeps the file that it began with.
// A test that has the race detector gets a build with it. FLOTILLA_BINARY names a file to use instead.
var Flotilla = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("FLOTILLA_BINARY"); path != "" {
		return path, nil
	}
	return buildFlotilla("flotilla", "")
})

// NextHelm is the version of Helm that NextFlotilla reports to charts.
const NextHelm = "v3.999.0"

// NextFlotilla is a second build, for upgrades. Charts that read Helm's version render differently in it.
var NextFlotilla = sync.OnceValues(func() (string, error) {
	return buildFlotilla("flotilla-next", " -X helm.sh/helm/v3/internal/version.version="+NextHelm)
})

func buildFlotilla(name, linkerFlags string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	dependOnSources(root)
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w" + linkerFlags}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		name, args = name+"-race", append(args, "-race")
	}
	shared := filepath.Join(root, "bin", "sandbox", name)
	unlock, err := lock(shared)
	if err != nil {
		return "", err
	}
	defer unlock()
	cmd := exec.Command("go", append(args, "-o", shared, "./cmd/flotilla")...)
	cmd.Dir = root
	if err := process.Adopt(cmd); err != nil {
		return "", err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build flotilla: %w\n%s", err, out)
	}
	dir, err := process.Dir("bin")
	if err != nil {
		return "", err
	}
	own := filepath.Join(dir, "flotilla")
	// cp writes the file, because a descriptor open here could leak into a fork and make it "busy".
	if out, err := exec.Command("cp", shared, own).CombinedOutput(); err != nil {
		return "", fmt.Errorf("copy flotilla: %w\n%s", err, out)
	}
	return own, nil
}

// dependOnSources lists the product's folders. go test records that, and so does not answer from
// its cache once a file in them has changed.
func dependOnSources(root string) {
	for _, dir := range []string{"api", "clusters", "cmd", "fleet", "rollout", "shard"} {
		_ = fs.WalkDir(os.DirFS(filepath.Join(root, dir)), ".", func(string, fs.DirEntry, error) error { return nil })
	}
}
