package scan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/render/plugin"
)

// GeneratePaths is Argo CD's annotation that lists the paths whose change can change an app.
const GeneratePaths = "argocd.argoproj.io/manifest-generate-paths"

// pluginCall returns nil unless a plugin renders the source. As in Argo CD, a rule of discovery comes before
// Chart.yaml and kustomization.yaml, but after a tool's options.
func (s *scan) pluginCall() (*plugin.Call, error) {
	asked, hasOptions := s.source.Plugin != nil, isSet(s.source.Helm) || isSet(s.source.Kustomize) || isSet(s.source.Directory)
	if asked && hasOptions {
		return nil, errors.New("set only one of plugin, helm, kustomize and directory")
	} else if !asked && (s.app.Plugins == nil || hasOptions) {
		return nil, nil
	}
	call := &plugin.Call{Files: s.repo.Tree, Dir: s.dir, Project: s.plan.Project, Source: s.plan.Source, Options: s.source.Plugin, Variables: s.variables()}
	if asked {
		return call, nil
	}
	if found, err := s.app.Plugins.Discovers(s.ctx, call); err != nil || !found {
		return nil, err
	}
	return call, nil
}

// planPlugin digests what the plugin gets: the revision, unless the app says which paths matter. The plugin
// itself is no part of that, or a new image would reach every step at once.
func (s *scan) planPlugin(call *plugin.Call) error {
	read := struct {
		Dir       string
		Options   *v1alpha1.PluginSource
		Expanded  []string
		Variables map[string]string
		Files     map[string]string
	}{Dir: s.dir, Options: call.Options, Variables: maps.Clone(call.Variables), Files: map[string]string{}}
	if call.Options != nil {
		for _, variable := range call.Options.Env {
			read.Expanded = append(read.Expanded, s.expand(variable.Value))
		}
	}
	paths, err := s.generatePaths(call)
	if err != nil {
		return fmt.Errorf("the annotation %s: %w", GeneratePaths, err)
	}
	if call.Paths = paths; len(paths) == 0 {
		paths = []string{"."}
	} else {
		maps.DeleteFunc(read.Variables, func(name, _ string) bool { return strings.HasPrefix(name, "ARGOCD_APP_REVISION") })
	}
	for _, name := range paths {
		if read.Files[name], err = s.repo.Digest(name); err != nil {
			return err
		}
	}
	if err := s.noteBlankForPlugin(paths); err != nil {
		return err
	}
	data, err := json.Marshal(read)
	sum := sha256.Sum256(data)
	s.plan.Plugin, s.plan.Digest = call, hex.EncodeToString(sum[:])
	s.plan.pluginReads = map[string]string{}
	for name, digest := range read.Files {
		s.plan.pluginReads[path.Join(s.repo.URL, s.repo.Chart, name)] = digest
	}
	return err
}

// generatePaths returns the source's own directory and what the annotation matches, or nothing without one.
func (s *scan) generatePaths(call *plugin.Call) (paths []string, err error) {
	for pattern := range strings.SplitSeq(s.app.GeneratePaths, ";") {
		if pattern = strings.TrimSpace(pattern); pattern == "" {
			continue
		}
		from := *call
		if path.IsAbs(pattern) {
			from.Dir = "."
		}
		found, err := from.Glob(pattern)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
		paths = append(append(paths, s.dir), found...)
	}
	return paths, nil
}
