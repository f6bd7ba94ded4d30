package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"

	"flotilla.dev/flotilla/fleet/internal/source/remote"
	"flotilla.dev/flotilla/fleet/internal/source/tree"
)

// submodules fetches one tree's submodules as they are read, so that one which no app reads costs
// nothing and fails nothing.
func (o *origin) submodules(owner Ref, depth int) tree.Mount {
	type mount struct {
		files   *tree.FS
		repoURL string
	}
	var mounted sync.Map
	return func(parent *tree.FS, at string, commit plumbing.Hash) (*tree.FS, error) {
		if sub, ok := mounted.Load(at); ok {
			return sub.(mount).files, o.store.permit(owner, sub.(mount).repoURL)
		}
		if depth >= o.store.limits.submoduleDepth {
			return nil, fmt.Errorf("submodules nest deeper than the limit of %d", o.store.limits.submoduleDepth)
		}
		location, err := submoduleURL(parent, at)
		if location == "" || err != nil {
			return nil, err
		}
		ref := Ref{RepoURL: relativeTo(o.address, location), Revision: commit.String(), Project: owner.Project, Exempt: owner.Exempt}
		child, err := o.store.origin(o.store.life, ref, o)
		if err != nil {
			return nil, err
		}
		if child.kind != typeGit || child.address.Scheme == remote.File && o.address.Scheme != remote.File {
			return nil, fmt.Errorf("%s is not a Git repository that %s may include", child.address, o.address)
		}
		sub, err := child.source.open(o.store.life, ref, depth+1)
		if err != nil {
			return nil, fmt.Errorf("%s at %s: %w", child.address, commit, err)
		}
		mounted.Store(at, mount{sub, ref.RepoURL})
		return sub, nil
	}
}

// errNoModule keeps a submodule from reading as an empty directory, whose objects would be pruned.
var errNoModule = errors.New(tree.Modules + " gives no url for it; add one, set update = none there to leave it empty, or remove it with git rm")

// submoduleURL returns "" for a submodule that is meant to stay empty.
func submoduleURL(parent *tree.FS, at string) (string, error) {
	const name = tree.Modules
	// A link might lead into the very submodule that is being mounted.
	info, err := parent.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return "", errNoModule
	}
	text, err := parent.ReadFile(name)
	if err != nil {
		return "", err
	}
	var modules config.Config
	if err := config.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))).Decode(&modules); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	for _, module := range modules.Section("submodule").Subsections {
		switch {
		case path.Clean(module.Option("path")) != at:
		case module.Option("update") == "none":
			return "", nil
		case module.Option("url") != "":
			return module.Option("url"), nil
		}
	}
	return "", errNoModule
}

// relativeTo resolves a submodule's "../name" against the URL of the repository that holds it.
func relativeTo(parent remote.Address, location string) string {
	if !strings.HasPrefix(location, "../") && !strings.HasPrefix(location, "./") {
		return location
	}
	u := url.URL{Scheme: parent.Scheme, Host: parent.Host, Path: path.Join(parent.Path, location)}
	if parent.Scheme == remote.SSH && parent.User != "" {
		if !path.IsAbs(u.Path) {
			return parent.User + "@" + parent.Host + ":" + u.Path
		}
		u.User = url.User(parent.User)
	}
	return u.String()
}
