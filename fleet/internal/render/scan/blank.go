package scan

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// maxBlankBytes is more white space than a failed command leaves. A larger file is not read to tell.
const maxBlankBytes = 64 << 10

func isBlank(repo *Repo, name string) (bool, error) {
	data, err := readFile(repo, name, maxBlankBytes)
	if errors.Is(err, errFileTooLarge) {
		return false, nil
	}
	return err == nil && build.HoldsNothing(data), err
}

// blankManifests returns those of a directory's files that are named like manifests and hold nothing.
func blankManifests(repo *Repo, dir string, files []string) (blank names, err error) {
	for _, name := range files {
		if !build.IsManifestName(name) {
			continue
		}
		if is, err := isBlank(repo, path.Join(dir, name)); err != nil {
			return nil, err
		} else if is {
			blank = append(blank, name)
		}
	}
	return blank, nil
}

// givesObjects matches the files that decide which objects a chart and its unpacked subcharts have.
var givesObjects = regexp.MustCompile(`^(charts/[^/]+/)*(templates/|crds/|values\.yaml$)`)

// noteBlankInChart puts the repository's name before the files of a remote base's chart.
func (s *scan) noteBlankInChart(c mountedChart, readsFiles bool) {
	dir := c.dir
	if c.repo != s.repo {
		dir = path.Join(path.Base(c.repo.URL), dir)
	}
	for _, name := range c.blank {
		if readsFiles || givesObjects.MatchString(name) {
			s.plan.Blank = append(s.plan.Blank, path.Join(dir, name))
		}
	}
}

// noteBlankForPlugin takes the paths that a plugin may read. Its language is not known, so in the source's own
// directory a file of any name counts. Elsewhere only manifests do.
func (s *scan) noteBlankForPlugin(paths []string) error {
	if s.repo.Chart != "" {
		return nil
	}
	for _, root := range paths {
		info, err := s.repo.Stat(root)
		if errors.Is(err, fs.ErrNotExist) && !errors.Is(err, source.ErrUnavailable) {
			continue
		} else if err != nil {
			return err
		}
		blank, err := s.blankAt(root, info.Mode().Type())
		if err != nil {
			return err
		}
		for _, name := range blank {
			if name = path.Join(root, name); s.dir == "." || strings.HasPrefix(name, s.dir+"/") || build.IsManifestName(name) {
				s.plan.Blank = append(s.plan.Blank, name)
			}
		}
	}
	return nil
}

// blankAt returns the files at or below a path that hold nothing, relative to it. Hidden ones, such as .gitkeep, are left out.
func (s *scan) blankAt(name string, kind fs.FileMode) (names, error) {
	if !kind.IsDir() {
		is, err := isBlank(s.repo, name)
		switch {
		case is:
			return names{"."}, nil
		case kind == fs.ModeSymlink && !errors.Is(err, source.ErrUnavailable):
			// It may lead to a directory, or to a file that a command makes.
			return nil, nil
		}
		return nil, err
	}
	return learn(s, "blank", s.repo, name, func() (blank names, err error) {
		entries, err := s.repo.ReadDir(name)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			below, err := s.blankAt(path.Join(name, entry.Name()), entry.Type())
			if err != nil {
				return nil, err
			}
			for _, file := range below {
				blank = append(blank, path.Join(entry.Name(), file))
			}
		}
		return blank, err
	})
}
