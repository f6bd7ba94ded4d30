package build

import (
	"bytes"
	"fmt"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/ignore"
	"helm.sh/helm/v3/pkg/strvals"

	"flotilla.dev/flotilla/fleet/internal/manifest"
)

// This file offers other packages what they need of Helm, so that only this one imports it.

// HelmVersion is that of the library.
func HelmVersion() string { return chartutil.DefaultCapabilities.HelmVersion.Version }

// InVersionRange reports whether a version meets the constraint of a chart's dependency.
func InVersionRange(constraint, version string) bool {
	return chartutil.IsCompatibleRange(constraint, version)
}

// HelmIgnore is the file that says which of a chart's files are left out.
const HelmIgnore = ignore.HelmIgnore

// IgnoreRules say which of a chart's files are left out. The zero value leaves out none.
type IgnoreRules = ignore.Rules

// ParseIgnoreRules reads a HelmIgnore, and adds Helm's own rules.
func ParseIgnoreRules(data []byte) (*IgnoreRules, error) {
	rules, err := ignore.Parse(bytes.NewReader(data))
	if err == nil {
		rules.AddDefaults()
	}
	return rules, err
}

// TemplateTrusted renders a chart that is part of the program, in this process and without limits.
// It returns the text of each template. Later values win, and each of settings is as Helm's --set.
func TemplateTrusted(files Files, release, namespace string, values []manifest.File, settings []string) (map[string]string, error) {
	loaded, err := loadChart(".", files)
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
	scope, err := chartutil.ToRenderValues(loaded.Chart, given, chartutil.ReleaseOptions{Name: release, Namespace: namespace}, nil)
	if err != nil {
		return nil, err
	}
	return engine.Render(loaded.Chart, scope)
}
