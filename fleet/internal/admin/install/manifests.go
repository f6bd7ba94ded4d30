// Package install puts flotilla on a hub, and checks an installation.
package install

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/config"
	"flotilla.dev/flotilla/fleet/internal/manifest"
)

const chartDir = "helm/flotilla"

// Definitions returns the objects of config/crd.
func Definitions() ([]*unstructured.Unstructured, error) {
	files, err := readAll("crd")
	if err != nil {
		return nil, err
	}
	return parse(files)
}

// Chart renders the Helm chart. Later values win, and each of settings is as Helm's --set.
func Chart(namespace string, values []manifest.File, settings []string) ([]*unstructured.Unstructured, error) {
	files, err := readAll(chartDir)
	if err != nil {
		return nil, err
	}
	var buffered []*loader.BufferedFile
	for name, text := range files {
		buffered = append(buffered, &loader.BufferedFile{Name: name, Data: []byte(text)})
	}
	chart, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, err
	}
	given := chartutil.Values{}
	for _, file := range values {
		later, err := chartutil.ReadValues(manifest.Clean(file.Data))
		if err != nil {
			return nil, fmt.Errorf("read the values in %s: %w", file.Name, err)
		}
		given = chartutil.MergeTables(later, given)
	}
	for _, setting := range settings {
		if err := strvals.ParseInto(setting, given); err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
	}
	scope, err := chartutil.ToRenderValues(chart, given, chartutil.ReleaseOptions{Name: "flotilla", Namespace: namespace}, nil)
	if err != nil {
		return nil, err
	}
	rendered, err := engine.Render(chart, scope)
	if err != nil {
		return nil, err
	}
	return parse(rendered)
}

func readAll(dir string) (map[string]string, error) {
	files := map[string]string{}
	return files, fs.WalkDir(config.Files, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := config.Files.ReadFile(name)
		files[strings.TrimPrefix(name, dir+"/")] = string(data)
		return err
	})
}

func parse(files map[string]string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, name := range slices.Sorted(maps.Keys(files)) {
		objects, err := manifest.Objects(name, []byte(files[name]))
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}
