package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/util/version"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Call is a source as a plugin gets it.
type Call struct {
	// Files is the whole repository or chart, and Dir the directory in it where the commands run.
	Files source.Tree
	Dir   string
	// Paths are all that the app says it reads, or nil if it does not say.
	Paths []string
	// Project is the app's, and Source names the directory at any revision.
	Project, Source string
	// Options is nil for a source that does not ask for a plugin.
	Options *v1alpha1.PluginSource
	// Variables are Argo CD's, by names such as ARGOCD_APP_NAME.
	Variables map[string]string
}

func (c *Call) name() string {
	if c.Options == nil {
		return ""
	}
	return c.Options.Name
}

// environment is what Argo CD adds to a sidecar's own. All that an app chooses is under a prefix, so
// that it cannot set PATH or LD_PRELOAD. Discovery has no cluster, and so no caps.
func (c *Call) environment(caps *build.Capabilities) ([]string, error) {
	variables := map[string]string{}
	maps.Copy(variables, c.Variables)
	if caps != nil {
		kube, err := version.ParseGeneric(caps.Version())
		if err != nil {
			return nil, fmt.Errorf("the version of Kubernetes: %w", err)
		}
		variables["KUBE_VERSION"] = kube.String()
		variables["KUBE_API_VERSIONS"] = strings.Join(slices.Sorted(slices.Values(caps.APIVersions)), ",")
	}
	var env []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		env = append(env, name+"="+variables[name])
	}
	if c.Options == nil {
		return env, nil
	}
	variables["$"] = "$"
	for _, v := range c.Options.Env {
		env = append(env, "ARGOCD_ENV_"+v.Name+"="+os.Expand(v.Value, func(name string) string { return variables[name] }))
	}
	parameters, err := parameterVariables(c.Options.Parameters)
	if env = append(env, parameters...); slices.ContainsFunc(env, func(v string) bool { return strings.ContainsRune(v, 0) }) {
		return nil, errors.New("plugin.env and plugin.parameters cannot hold a NUL character")
	}
	return env, err
}

var notInName = regexp.MustCompile(`[^A-Z0-9_]`)

func parameterVariables(parameters []v1alpha1.PluginParameter) ([]string, error) {
	nameOf := func(text string) string { return notInName.ReplaceAllString(strings.ToUpper(text), "_") }
	// The fields are in the order in which Argo CD writes them.
	type written struct {
		Array  []string          `json:"array,omitzero"`
		Map    map[string]string `json:"map,omitzero"`
		Name   string            `json:"name"`
		String *string           `json:"string,omitzero"`
	}
	var all []written
	var env []string
	for _, p := range parameters {
		all = append(all, written{p.Array, p.Map, p.Name, p.String})
		name := "PARAM_" + nameOf(p.Name)
		if p.String != nil {
			env = append(env, name+"="+*p.String)
		}
		for _, key := range slices.Sorted(maps.Keys(p.Map)) {
			env = append(env, name+"_"+nameOf(key)+"="+p.Map[key])
		}
		for i, value := range p.Array {
			env = append(env, fmt.Sprintf("%s_%d=%s", name, i, value))
		}
	}
	data, err := json.Marshal(all)
	return append(env, "ARGOCD_APP_PARAMETERS="+string(data)), err
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// Glob returns the paths in the repository that match a pattern which starts at the call's directory.
func (c *Call) Glob(pattern string) ([]string, error) {
	pattern = path.Join(globEscaper.Replace(c.Dir), pattern)
	if pattern == ".." || strings.HasPrefix(pattern, "../") {
		return nil, nil
	}
	return doublestar.Glob(c.Files, pattern, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
}
