// Package tree serves Git objects as a read-only file system, with no checkout.
package tree

import (
	"bytes"
	"io/fs"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"flotilla.dev/flotilla/fleet/internal/memo"
)

// Objects holds Git objects, and is safe for concurrent use.
type Objects interface {
	// Read returns an object's content, which the caller must not change.
	Read(plumbing.Hash) ([]byte, error)
	Size(plumbing.Hash) (int64, error)
}

// Cache remembers directories by their hash, so that revisions share the work for what they have in common.
type Cache struct {
	directories *memo.Cache[plumbing.Hash, []Entry]
	links       *memo.Cache[plumbing.Hash, []string]
}

// NewCache returns an empty Cache. It counts bytes, because every commit below a directory of
// thousands of apps makes that directory anew.
func NewCache(retention time.Duration) *Cache {
	const budget, perDirectory, perName = 4 << 20, 200, 64
	return &Cache{
		directories: memo.New[plumbing.Hash](budget, func(entries []Entry) int {
			size := perDirectory
			for _, e := range entries {
				size += perName + len(e.Name)
			}
			// One directory must not drive out the others on the same path, however large it is.
			return min(size, budget/4)
		}).WithRetention(retention),
		links: memo.New[plumbing.Hash](budget, func(links []string) int { return perDirectory + perName*len(links) }).WithRetention(retention),
	}
}

// Modules is the file that says where a tree's submodules come from.
const Modules = ".gitmodules"

// Mount opens the submodule that a tree holds at a path. With no tree and no error, it reads as empty.
type Mount func(parent *FS, path string, commit plumbing.Hash) (*FS, error)

// FS is the files below one directory object. It is safe for concurrent use.
// It follows symbolic links, and refuses those that lead out of it.
type FS struct {
	objects Objects
	root    plumbing.Hash
	cache   *Cache
	mount   Mount
}

// New returns the files below root. mount is called whenever a path leads into a submodule.
func New(objects Objects, root plumbing.Hash, cache *Cache, mount Mount) *FS {
	return &FS{objects, root, cache, mount}
}

// at finds name and reads it, with errors in the form that package fs asks for.
func at[T any](t *FS, op, name string, followLast bool, read func(*node) (T, error)) (result T, err error) {
	n, err := t.find(name, followLast)
	if err == nil {
		result, err = read(n)
	}
	if err != nil {
		err = &fs.PathError{Op: op, Path: name, Err: err}
	}
	return result, err
}

// Open implements fs.FS.
func (t *FS) Open(name string) (fs.File, error) {
	return at(t, "open", name, true, func(n *node) (fs.File, error) {
		stat, err := n.stat(name)
		if err != nil {
			return nil, err
		}
		if n.isDir() {
			entries, err := n.list()
			return &directory{info: stat, rest: entries}, err
		}
		content, err := n.content()
		return &file{stat, bytes.NewReader(content)}, err
	})
}

// ReadFile implements fs.ReadFileFS.
func (t *FS) ReadFile(name string) ([]byte, error) {
	content, err := at(t, "read", name, true, (*node).content)
	return bytes.Clone(content), err
}

// ReadDir implements fs.ReadDirFS.
func (t *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	return at(t, "read directory", name, true, (*node).list)
}

// Stat implements fs.StatFS.
func (t *FS) Stat(name string) (fs.FileInfo, error) {
	return at(t, "stat", name, true, func(n *node) (fs.FileInfo, error) { return n.stat(name) })
}

// Lstat implements fs.ReadLinkFS.
func (t *FS) Lstat(name string) (fs.FileInfo, error) {
	return at(t, "stat", name, false, func(n *node) (fs.FileInfo, error) { return n.stat(name) })
}

// ReadLink implements fs.ReadLinkFS.
func (t *FS) ReadLink(name string) (string, error) {
	return at(t, "read link", name, false, func(n *node) (string, error) {
		if n.Mode != filemode.Symlink {
			return "", fs.ErrInvalid
		}
		target, err := n.content()
		return string(target), err
	})
}
