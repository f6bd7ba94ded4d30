package render

import (
	"errors"
	"testing"

	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

const modules = "[submodule \"lib\"]\n\tpath = app/lib\n\turl = ../lib.git\n"

// withSubmodule holds the object "lib" in the submodule app/lib, which .gitmodules does not name yet.
func withSubmodule(t *testing.T) (*fixture, *gitserver.Repo) {
	f := newFixture(t, files{"app/a.yaml": configMap("a"), "overlay/kustomization.yaml": "resources: [../app/lib/b.yaml]"})
	lib := must(f.server.Create("lib"))
	must(f.repo.Apply(gitserver.Change{Submodules: map[string]string{"app/lib": must(lib.Commit("lib", files{"b.yaml": configMap("lib")}))}}))
	return f, lib
}

func TestSubmoduleAppearsOnceGitmodulesNamesIt(t *testing.T) {
	t.Parallel()
	f, _ := withSubmodule(t)
	app := f.app("web", "{path: app, directory: {recurse: true}}")
	f.refused(app, "submodule app/lib", ".gitmodules gives no url")
	f.commit(files{".gitmodules": modules + "\tupdate = none\n"})
	f.wantNames(f.result(app), "a")
	f.commit(files{".gitmodules": modules})
	f.wantNames(f.result(app), "a lib")
}

func TestOneProjectsRenderOfASubmoduleIsNotServedToAnother(t *testing.T) {
	t.Parallel()
	f, lib := withSubmodule(t)
	f.commit(files{".gitmodules": modules})
	f.options.Sources = must(source.New(source.Options{Dir: t.TempDir(), Permit: func(project, url string) error {
		if project == "guests" && source.Normalize(url) == source.Normalize(lib.URL) {
			return errors.New("not for guests")
		}
		return nil
	}}))
	for src, want := range map[string]string{"{path: app, directory: {recurse: true}}": "a lib", "path: overlay": "lib"} {
		f.wantNames(f.result(f.app("ours", src)), want)
		theirs := f.app("theirs", src)
		theirs.Spec.Project = "guests"
		f.refused(theirs, "not for guests")
	}
}
