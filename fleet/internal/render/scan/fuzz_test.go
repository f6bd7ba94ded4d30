package scan

import (
	"io/fs"
	"testing"
)

func FuzzARemoteBaseStaysInsideItsRepository(f *testing.F) {
	for _, text := range []string{"git::https://git.example/a/b.git/base?ref=v1", "git@git.example:a/_git/b/c", "github.com/a/b//../c", "file:///a//b/./c"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ref, dir, err := parseRemote(text)
		if err == nil && (!isRemote(text) || !fs.ValidPath(dir) || !isRemote(ref.RepoURL)) {
			t.Errorf("got %+v, %q", ref, dir)
		}
	})
}
