package generator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator/expand"
	"flotilla.dev/flotilla/fleet/internal/manifest"
)

// maxFileBytes bounds a file of parameters.
const maxFileBytes = 4 << 20

func (p *evaluation) git(ctx context.Context, spec *v1alpha1.GitGenerator) ([]params, error) {
	wantFiles := len(spec.Files) > 0
	if wantFiles == (len(spec.Directories) > 0) {
		return nil, errors.New("set exactly one of directories and files")
	}
	filter, err := newPathFilter(spec)
	if err != nil {
		return nil, err
	}
	tree, err := p.tree(ctx, spec.RepoURL, cmp.Or(spec.Revision, "HEAD"))
	if err != nil {
		return nil, err
	}
	var rows []params
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return cmp.Or(err, ctx.Err())
		case entry.IsDir() && !wantFiles && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir():
			if !wantFiles && filter.matches(name) {
				rows = append(rows, p.pathParams(spec.PathParamPrefix, name, ""))
			}
			if !filter.enters(name) {
				return fs.SkipDir
			}
			return ctx.Err()
		case !wantFiles || !filter.matches(name):
			return cmp.Or(refuseNearMiss(tree, filter, name, entry, wantFiles), ctx.Err())
		}
		more, err := p.fileParams(tree, spec.PathParamPrefix, name)
		if rows = append(rows, more...); len(rows) > maxApps {
			return fs.SkipAll
		}
		return err
	})
	return rows, err
}

// refuseNearMiss fails for an entry that seems meant to match and does not, since its app would be deleted.
func refuseNearMiss(tree fs.FS, filter pathFilter, name string, entry fs.DirEntry, wantFiles bool) error {
	if wantFiles {
		if intended := manifest.IntendedName(name); intended != "" && intended != name && filter.matches(intended) && !filter.excludes(name) {
			return fmt.Errorf("%q matches no pattern under that name; rename it to %s, or exclude it", name, path.Base(intended))
		}
		return nil
	}
	if entry.Type()&fs.ModeSymlink == 0 || strings.HasPrefix(entry.Name(), ".") || !filter.matches(name) {
		return nil
	}
	target, err := fs.Stat(tree, name)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && target.IsDir()) {
		return fmt.Errorf("%s is a symbolic link, which gives no app; make it a directory, or exclude it", name)
	}
	return err
}

func (p *evaluation) tree(ctx context.Context, repoURL, revision string) (fs.FS, error) {
	key := [2]string{repoURL, revision}
	if tree, ok := p.trees[key]; ok {
		return tree, nil
	}
	tree, err := p.Tree(ctx, repoURL, revision)
	if err != nil {
		return nil, err
	}
	p.trees[key] = tree
	return tree, nil
}

func (p *evaluation) fileParams(tree fs.FS, prefix, name string) ([]params, error) {
	info, err := fs.Stat(tree, name)
	// A link to a directory is no file.
	if err != nil || info.IsDir() {
		return nil, err
	}
	if info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxFileBytes>>20)
	}
	data, err := fs.ReadFile(tree, name)
	if err != nil {
		return nil, err
	}
	rows, found, err := readRows(name, data)
	if err != nil {
		return nil, err
	}
	if !found {
		rows = []params{{}}
	}
	where := p.pathParams(prefix, path.Dir(name), path.Base(name))
	if rows, err = p.shapeAll(rows); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, row := range rows {
		maps.Copy(row, where)
	}
	return rows, nil
}

// pathParams describes a directory and, unless filename is empty, a file in it.
func (p *evaluation) pathParams(prefix, directory, filename string) params {
	fields := params{"basename": path.Base(directory), "basenameNormalized": expand.Normalize(path.Base(directory))}
	if filename != "" {
		fields["filename"], fields["filenameNormalized"] = filename, expand.Normalize(filename)
	}
	segments := strings.Split(directory, "/")
	if p.set.Spec.GoTemplate {
		fields["path"], fields["segments"] = directory, segments
		if prefix != "" {
			return params{prefix: params{"path": fields}}
		}
		return params{"path": fields}
	}
	key := "path"
	if prefix != "" {
		key = prefix + ".path"
	}
	flat := flatten(params{key: fields})
	flat[key] = directory
	for i, segment := range segments {
		flat[fmt.Sprintf("%s[%d]", key, i)] = segment
	}
	return flat
}
