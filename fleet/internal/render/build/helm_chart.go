package build

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"flotilla.dev/flotilla/fleet/internal/manifest"
)

// loadedChart is a parsed chart, which renders copy and never change.
type loadedChart struct {
	*chart.Chart
	uses uses
	size int
	// schemas holds each chart's compiled schema, by the address of its text.
	schemas map[*byte]compiledSchema
	// crds holds the objects of each file of crds/ that a render has needed.
	crds map[*chart.File]*Output
}

func loadChart(dir string, files Files) (*loadedChart, error) {
	var buffered []*loader.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(files)) {
		buffered = append(buffered, &loader.BufferedFile{Name: name, Data: withoutBOM(files[name])})
	}
	c, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, loadError(dir, files, err)
	}
	if c.Metadata.Type == "library" {
		return nil, fmt.Errorf("%s: %s is a library chart, which has no objects of its own", path.Join(dir, "Chart.yaml"), c.Name())
	}
	loaded := &loadedChart{Chart: c, schemas: map[*byte]compiledSchema{}, crds: map[*chart.File]*Output{}}
	if err := mergeValueDocuments(c); err != nil {
		return nil, err
	}
	loaded.prepare(c)
	return loaded, nil
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// loadError looks for the line that Helm's error lacks.
func loadError(dir string, files Files, err error) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.Contains(err.Error(), "cannot load "+path.Base(name)) {
			if _, fault := manifest.Documents(path.Join(dir, name), files[name]); fault != nil {
				return fault
			}
		}
	}
	return fmt.Errorf("load the chart in %s: %w", dir, err)
}

// mergeValueDocuments gives a chart and its subcharts all of their values.yaml. Helm 3 reads only the first document.
func mergeValueDocuments(whole *chart.Chart) (err error) {
	for c := range withSubcharts(whole) {
		for _, file := range c.Raw {
			if file.Name == chartutil.ValuesfileName && bytes.Contains(file.Data, []byte("\n---")) {
				if c.Values, err = parseValues(path.Join(c.ChartFullPath(), file.Name), file.Data); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *loadedChart) prepare(c *chart.Chart) {
	for _, file := range c.Raw {
		l.size += len(file.Data)
	}
	// Files and values can be run as templates too, by tpl.
	for _, file := range slices.Concat(c.Templates, c.Files) {
		l.uses.addText(string(file.Data))
	}
	l.uses.addValue(c.Values)
	// Helm holds subcharts in random order, and their CRDs come out in that order.
	slices.SortFunc(c.Dependencies(), func(a, b *chart.Chart) int {
		return strings.Compare(a.Name()+" "+a.Metadata.Version, b.Name()+" "+b.Metadata.Version)
	})
	for _, subchart := range c.Dependencies() {
		l.prepare(subchart)
	}
}

// copyChart copies what Helm changes as it renders.
func copyChart(c *chart.Chart) *chart.Chart {
	metadata := *c.Metadata
	// A template's sortAlpha sorts these in place.
	metadata.Keywords, metadata.Sources = slices.Clone(metadata.Keywords), slices.Clone(metadata.Sources)
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	copied := &chart.Chart{Metadata: &metadata, Lock: c.Lock, Templates: c.Templates, Values: c.Values, Schema: c.Schema, Files: c.Files}
	for _, subchart := range c.Dependencies() {
		copied.AddDependency(copyChart(subchart))
	}
	separateAliases(copied)
	return copied
}

// separateAliases gives each alias of a subchart a copy of its own, as Helm 4 does. In Helm 3 they share
// that subchart's own subcharts, of which all but one alias then render nothing.
func separateAliases(c *chart.Chart) {
	for _, subchart := range c.Dependencies() {
		used := false
		for _, d := range c.Metadata.Dependencies {
			if len(subchart.Dependencies()) == 0 || d.Name != subchart.Name() || !chartutil.IsCompatibleRange(d.Version, subchart.Metadata.Version) {
				continue
			}
			if d.Alias != "" && d.Alias != d.Name && (used || slices.ContainsFunc(c.Metadata.Dependencies, func(o *chart.Dependency) bool { return o.Name == d.Name && o.Alias == "" })) {
				own := copyChart(subchart)
				own.Metadata.Name, d.Name = d.Alias, d.Alias
				c.AddDependency(own)
			}
			used = true
		}
	}
}
