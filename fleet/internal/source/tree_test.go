package source

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"flotilla.dev/flotilla/fleet/internal/source/snapshot"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/ociserver"
)

func TestATreeBehavesAsAFileSystem(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	must(repo.Apply(gitserver.Change{Files: files{"a/b": "1", "a.b": "", "a-b/ü c": "2"}, Symlinks: keys{"a/link": "../a.b"}}))
	for _, url := range []string{repo.URL, "file://" + repo.Dir} {
		if err := fstest.TestFS(must(open(t, newStore(t, Options{AllowFile: true}), Ref{RepoURL: url})), "a/b", "a.b", "a-b/ü c", "a/link"); err != nil {
			t.Error(err)
		}
	}
}

func TestLinksAreFollowedInsideTheSourceOnly(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	must(repo.Apply(gitserver.Change{Files: files{"shared/deep/v": "1", "shared/w": "2"}, Symlinks: keys{
		"app/dir": "../shared/deep/", "app/via": "dir/../w", "app/up": "../../x", "app/absolute": "/x", "app/loop": "loop", "app/gone": "x", "app/top": "..",
	}}))
	tree := must(open(t, storeWith(t), Ref{RepoURL: repo.URL}))
	for name, want := range (files{"app/dir/v": "1", "app/via": "2", "app/top/app/top/shared/w": "2"}) {
		if got, err := tree.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
		}
	}
	for name, phrase := range (keys{"app/up": `app/up is a symbolic link to "../../x": it leads outside`, "app/absolute/y": "leads outside", "app/loop": "too many levels", "../x": "invalid"}) {
		wantRefusal(t, errorOf(tree.ReadFile(name)), phrase)
	}
	for _, name := range []string{"app/gone", "nothing", "shared/w/x"} {
		if _, err := tree.Digest(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the digest of %s: %v, want no such file", name, err)
		}
	}
	must(tree.Digest("app"))
}

func TestADigestChangesOnlyWithWhatCanBeRead(t *testing.T) {
	t.Parallel()
	repo, s := newRepo(t), storeWith(t)
	digest := func(change gitserver.Change) string {
		must(repo.Apply(change))
		return must(must(open(t, s, Ref{RepoURL: repo.URL})).Digest("app"))
	}
	last := digest(gitserver.Change{
		Files:    files{"app/a": "1", "shared/b": "1", "far": "1"},
		Symlinks: keys{"app/sub/shared": "../../shared", "shared/far": "../far", "app/later": "../later"},
	})
	for name, changes := range map[string]bool{"app/a": true, "shared/b": true, "far": true, "later": true, "other/c": false, "README": false} {
		next := digest(gitserver.Change{Files: files{name: "2"}})
		if (next != last) != changes {
			t.Errorf("writing %s changed the digest: %t, want %t", name, !changes, changes)
		}
		last = next
	}
}

// tarOf packs headers whose files hold their size in zeros, or are cut off if that is over a megabyte.
func tarOf(headers ...tar.Header) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, header := range headers {
		check(archive.WriteHeader(&header))
		must(archive.Write(make([]byte, min(header.Size, 1<<20))))
	}
	_ = archive.Close()
	return out.Bytes()
}

func TestArchivesStayInsideAndWithinTheLimits(t *testing.T) {
	t.Parallel()
	registry, s := newRegistry(t), storeWith(t)
	s.limits.archive.Entries, s.limits.archive.Download = 200, 2<<20
	unpack := func(headers ...tar.Header) (Tree, error) {
		digest := must(registry.PushLayers("shop", "latest", ociserver.Layer{MediaType: "application/vnd.oci.image.layer.v1.tar", Content: tarOf(headers...)}))
		return open(t, s, Ref{RepoURL: "oci://" + registry.Host + "/shop", Revision: digest})
	}
	out := tar.Header{Name: "out", Typeflag: tar.TypeSymlink, Linkname: "../x"}
	var many []tar.Header
	for i := range 201 {
		many = append(many, tar.Header{Name: fmt.Sprint(i)})
	}
	for phrase, headers := range map[string][]tar.Header{
		`"a/../../x", which leads outside`:            {{Name: "a/../../x"}},
		`"/x", which leads outside`:                   {{Name: "/x"}},
		"is a file or a link":                         {out, {Name: "out/y"}},
		"which is not a file in it":                   {{Name: "hard", Typeflag: tar.TypeLink, Linkname: "../x"}},
		"unpacked source is larger than the limit of": {{Name: "huge", Size: 1 << 40}},
		"download is larger than the limit of 2 MiB":  {{Name: "a", Size: 1 << 20}, {Name: "b", Size: 1 << 20}},
		"limit of 200 files":                          many,
		"nest deeper":                                 {{Name: strings.Repeat("d/", 150) + "f"}},
	} {
		wantRefusal(t, errorOf(unpack(headers...)), phrase)
	}
	if s.snapshots.Bytes() != 0 {
		t.Error("a refused archive left a file behind")
	}
	tree := must(unpack(tar.Header{Name: "./", Typeflag: tar.TypeDir}, tar.Header{Name: "./a", Size: 1}, tar.Header{Name: "b", Typeflag: tar.TypeLink, Linkname: "./a"}, out))
	if content, err := tree.ReadFile("b"); len(content) != 1 {
		t.Errorf("a hard link holds %q, %v", content, err)
	}
	wantRefusal(t, errorOf(tree.ReadFile("out")), "leads outside")
}

func TestRepositoriesBeyondTheLimitsAreRefused(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	ref := Ref{RepoURL: repo.URL}
	must(repo.Commit("", files{"large": noise(rand.New(rand.NewPCG(5, 6)), 1<<20), "small": "1"}))
	limited := func(edit func(*snapshot.Limits)) (Tree, error) {
		s := storeWith(t)
		edit(&s.limits.git)
		return open(t, s, ref)
	}
	wantRefusal(t, errorOf(limited(func(l *snapshot.Limits) { l.Download = 1 << 18 })), "download is larger than the limit of 0.25 MiB")
	wantRefusal(t, errorOf(limited(func(l *snapshot.Limits) { l.Unpacked = 1 << 19 })), "unpacked source is larger")
	wantRefusal(t, errorOf(limited(func(l *snapshot.Limits) { l.Entries = 3 })), "4 Git objects")
	tree := must(limited(func(l *snapshot.Limits) { l.File = 1 << 19 }))
	must(tree.ReadFile("small"))
	wantRefusal(t, errorOf(tree.ReadFile("large")), "large: the file is larger")

	// Thirty directories that each hold the one before twice stand for a billion files.
	must(repo.Apply(gitserver.Change{Remove: []string{"large"}}))
	dir := must(repo.Git("rev-parse", "main^{tree}"))
	for range 30 {
		dir = must(repo.GitWithInput(fmt.Appendf(nil, "040000 tree %s\ta\n040000 tree %[1]s\tb\n", dir), "mktree"))
	}
	check(repo.Branch("main", must(repo.Git("commit-tree", "-m", "many", dir))))
	wantRefusal(t, errorOf(open(t, storeWith(t), ref)), "limit of 1000000 files")
}
