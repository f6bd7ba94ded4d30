package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Digest changes whenever anything that can be read at or below name does, through symbolic links too.
// It reads no file, and fetches no submodule that lies below name.
func (t *FS) Digest(name string) (string, error) {
	return at(t, "digest", name, true, func(n *node) (string, error) {
		sum := sha256.New()
		err := n.digest(sum, map[place]bool{})
		return hex.EncodeToString(sum.Sum(nil)), err
	})
}

// place is a directory. The same content at another path may have links that lead elsewhere.
type place struct {
	root plumbing.Hash
	path string
}

func (n *node) digest(sum io.Writer, seen map[place]bool) error {
	fmt.Fprintln(sum, n.isDir(), n.Hash)
	if n.Mode == filemode.Submodule {
		// Without an entry there, a submodule reads as empty.
		if modules, err := n.tree.top().child(Modules); err == nil {
			fmt.Fprintln(sum, modules.Hash)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if n.Mode != filemode.Dir {
		return nil
	}
	links, err := n.tree.linksBelow(n.Hash)
	if err != nil || len(links) == 0 {
		return err
	}
	here := place{n.tree.root, n.path()}
	if seen[here] {
		return nil
	}
	seen[here] = true
	for _, link := range links {
		target, err := n.walk(link, true, new(int))
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, errOutside), errors.Is(err, errLinkLoop):
			fmt.Fprintln(sum, "broken")
		case err != nil:
			return err
		default:
			if err := target.digest(sum, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

// linksBelow returns the paths of the symbolic links and submodules in a directory, at any depth.
func (t *FS) linksBelow(dir plumbing.Hash) ([]string, error) {
	if cached, ok := t.cache.links.Get(dir); ok {
		return cached, nil
	}
	entries, err := t.entries(dir)
	if err != nil {
		return nil, err
	}
	var links []string
	for _, e := range entries {
		switch e.Mode {
		case filemode.Symlink, filemode.Submodule:
			links = append(links, e.Name)
		case filemode.Dir:
			below, err := t.linksBelow(e.Hash)
			if err != nil {
				return nil, err
			}
			for _, link := range below {
				links = append(links, e.Name+"/"+link)
			}
		}
	}
	t.cache.links.Put(dir, links)
	return links, nil
}
