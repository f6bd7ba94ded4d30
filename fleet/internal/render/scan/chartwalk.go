package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"flotilla.dev/flotilla/fleet/internal/render/build"
)

func ignoreRules(repo *Repo, dir string) (*build.IgnoreRules, error) {
	name := path.Join(dir, build.HelmIgnore)
	data, err := readFile(repo, name, maxScannedBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := build.ParseIgnoreRules(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rules, nil
}

// chartWalk lists a chart's files, following symbolic links as Helm does.
type chartWalk struct {
	repo  *Repo
	root  string
	rules *build.IgnoreRules
	files []string
	seen  int
}

func (w *chartWalk) dir(dir string) error {
	entries, err := w.repo.ReadDir(path.Join(w.root, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if w.seen++; w.seen > MaxFiles {
			return errTooManyFiles
		}
		name := path.Join(dir, entry.Name())
		info, err := w.repo.Stat(path.Join(w.root, name))
		if err != nil {
			if link, _ := entry.Info(); link != nil && w.rules.Ignore(name, link) {
				continue
			}
			return err
		}
		switch {
		case w.rules.Ignore(name, info):
		case !info.IsDir():
			w.files = append(w.files, name)
		default:
			if err := w.dir(name); err != nil {
				return err
			}
		}
	}
	return nil
}
