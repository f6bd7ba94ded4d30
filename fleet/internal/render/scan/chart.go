package scan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"flotilla.dev/flotilla/fleet/internal/render/build"
)

const chartFile = "Chart.yaml"

// chartDir is a chart's directory.
type chartDir struct {
	name, version string
	// core is what every render reads. The rest of all is read only through .Files, which few charts
	// use. So one environment's value file can lie in the chart without being an input of the others.
	all, core fileList
	calls     calls
	// missing are the dependencies that charts/ does not hold.
	missing []dependency
	// blank are the manifests that hold nothing, unless the chart is packaged.
	blank names
}

func (c *chartDir) size() int { return c.all.size() + c.core.size() + c.blank.size() }

// mountedChart is the app's chart, or a dependency with its place in that chart.
type mountedChart struct {
	part
	*chartDir
}

// chartParts returns the files of a chart and of its dependencies. valuesReadFiles is asked of a chart
// that runs its values as templates.
func (s *scan) chartParts(repo *Repo, dir string, passCredentials bool, valuesReadFiles func() (bool, error)) (parts []part, err error) {
	top, err := s.readChart(repo, dir)
	if err != nil {
		return nil, err
	}
	charts := []mountedChart{{part{repo: repo, dir: dir}, top}}
	used := top.calls
	for i, d := range top.missing {
		sub, err := s.openDependency(repo, dir, d, passCredentials)
		if omitted(err) {
			// Its templates may read any of the chart's files.
			parts, used.files = append(parts, part{mount: d.name + " " + d.version}), true
			continue
		} else if err != nil {
			return nil, faultAt(repo, path.Join(dir, d.file), fmt.Sprintf("dependencies[%d]", d.index), fmt.Errorf("dependency %s: %w", d.name, err))
		}
		sub.mount = fmt.Sprint(build.DependencyMount, i)
		charts, used = append(charts, sub), used.or(sub.calls)
	}
	if used.tpl && !used.files {
		if used.files, err = valuesReadFiles(); err != nil {
			return nil, err
		}
	}
	for _, c := range charts {
		if c.fileList = c.core; used.files {
			c.fileList = c.all
		}
		parts = append(parts, c.part)
		s.noteBlankInChart(c, used.files)
	}
	s.schemasRefer = s.schemasRefer || used.schema
	return parts, nil
}

func (s *scan) readChart(repo *Repo, dir string) (*chartDir, error) {
	// A packaged chart has been through its .helmignore already.
	what, packaged := "chart", repo.Chart != ""
	if packaged {
		what = "packaged chart"
	}
	return learn(s, what, repo, dir, func() (c *chartDir, err error) {
		walk := chartWalk{repo: repo, root: dir, rules: &build.IgnoreRules{}}
		if !packaged {
			if walk.rules, err = ignoreRules(repo, dir); err != nil {
				return nil, err
			}
		}
		if err := walk.dir("."); err != nil {
			return nil, err
		}
		if !slices.Contains(walk.files, chartFile) {
			return nil, fmt.Errorf("%s has no %s", dir, chartFile)
		}
		return s.describeChart(repo, dir, walk.files)
	})
}

func (s *scan) describeChart(repo *Repo, dir string, files []string) (*chartDir, error) {
	metadata, err := readMetadata(repo, path.Join(dir, chartFile))
	if err != nil {
		return nil, err
	}
	c := &chartDir{name: metadata.Name, version: metadata.Version}
	core := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !isCore(name) })
	for _, name := range core {
		if strings.HasPrefix(name, "crds/") {
			continue
		}
		found, err := s.callsIn(repo, path.Join(dir, name))
		if err != nil {
			return nil, err
		}
		c.calls = c.calls.or(found)
	}
	if c.all, err = listFiles(repo, dir, files); err != nil {
		return nil, err
	}
	if c.core, err = listFiles(repo, dir, core); err != nil {
		return nil, err
	}
	if repo.Chart == "" {
		if c.blank, err = blankManifests(repo, dir, files); err != nil {
			return nil, err
		}
	}
	c.missing, err = missingDependencies(repo, dir, core)
	return c, err
}

func isCore(name string) bool {
	if first, _, inDir := strings.Cut(name, "/"); inDir {
		return first == "templates" || first == "crds" || first == "charts"
	}
	return slices.Contains([]string{chartFile, "Chart.lock", "values.yaml", "values.schema.json", "requirements.yaml", "requirements.lock"}, name)
}
