package install_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/helmserver"
	"flotilla.dev/flotilla/test/sandbox/scmserver"
)

const (
	samples       = "../../../config/samples/"
	sampleRepoURL = "https://git.example.com/platform/deploy.git"
	// ageKey decrypts the sample repository's secret values.
	ageKey = "../../../fleet/internal/render/sops/testdata/key.txt"
)

func sampleFiles(t *testing.T, dir string) gitserver.Files {
	files, err := gitserver.ReadFiles(os.DirFS(samples+dir), "")
	e2e.Must(t, err)
	return files
}

// accepts has the hub check every object of a text, and returns how many there are.
func accepts(t *testing.T, e *e2e.Env, text string) int {
	objects, err := sandbox.Parse(regexp.MustCompile(`\buser: [\w@.-]+`).ReplaceAllString(text, "user: "+sandbox.UserAdmin))
	e2e.Must(t, err)
	for _, object := range objects {
		object.SetNamespace(e.Namespace)
		e2e.Must(t, e.Hub.Client.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict")))
	}
	return len(objects)
}

func TestAServerAcceptsEverySampleAndAllThatItRenders(t *testing.T) {
	t.Parallel()
	e := e2e.New(t)
	commit := e.Commit(sampleFiles(t, "repository"))
	charts := helmserver.Start()
	t.Cleanup(charts.Close)
	e2e.Must(t, charts.Publish(sampleFiles(t, "repository/charts/shop")))
	github := httptest.NewServer(scmserver.New("TOKEN", scmserver.Repo{
		Owner: "platform", Name: "deploy", Branches: []scmserver.Branch{{Name: "main", SHA: commit}},
		Pulls: []scmserver.Pull{{Number: 7, Branch: "tls", Target: "main", SHA: commit, Labels: []string{"preview"}}},
	}))
	t.Cleanup(github.Close)
	local := strings.NewReplacer(sampleRepoURL, e.Repo.URL, "https://charts.example.com", charts.URL, "https://github.example.com", github.URL)
	file := func(name string) string { return e.File(filepath.Base(name), local.Replace(read(t, name))) }
	key, err := filepath.Abs(ageKey)
	e2e.Must(t, err)

	onHub, _ := filepath.Glob(samples + "*.yaml")
	inParent, _ := filepath.Glob(samples + "repository/fleet/*.yaml")
	if len(onHub) < 10 || len(inParent) == 0 {
		t.Fatalf("found only %v and %v", onHub, inParent)
	}
	for _, name := range append(onHub, inParent...) {
		t.Run(strings.TrimPrefix(name, samples), func(t *testing.T) {
			text, apps := read(t, name), file(name)
			accepts(t, e, text)
			if strings.Contains(text, "kind: FleetSet\n") {
				apps = e.File("apps.yaml", e.CLI("generate", "-f", apps, "--clusters", file(samples+"clusters.yaml"), "--objects", file(samples+"credentials.yaml")))
			} else if !strings.Contains(text, "kind: FleetApp\n") {
				return
			}
			if accepts(t, e, e.CLI("render", "-f", apps, "--age-key-file", key)) == 0 {
				t.Error("it renders nothing")
			}
		})
	}
}
