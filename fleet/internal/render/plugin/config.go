// Package plugin runs Argo CD's config management plugins.
//
// Each connection to a plugin gets a process of its own, the supervisor. That unpacks the source,
// runs the commands, and ends whatever they leave behind. A sidecar starts one for each connection to
// its socket, and a command that is given a plugin.yaml starts them itself.
package plugin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/fleet/internal/manifest"
)

const kind = "ConfigManagementPlugin"

// The defaults of a Config.
const (
	DefaultTimeout  = 90 * time.Second
	DefaultParallel = 4
)

// Config is a plugin.yaml, and what the operator adds to it.
type Config struct {
	Description
	// Init and Find may be empty.
	Init, Generate, Find []string
	PreserveFileMode     bool
	// ShowErrors puts what a failed command printed into the error.
	ShowErrors bool
	// Warnings tell of the parts of the file that have no effect.
	Warnings []string `json:"-"`
}

// Description is what the controller knows of a plugin.
type Description struct {
	// Name ends in the version, if there is one.
	Name string
	// Discovery is by Glob, or else by a command if HasFind is set.
	Glob    string
	HasFind bool
	// OnlyPaths says that a render gets only a Call's Paths, if it has any.
	OnlyPaths bool
	// Projects are those whose apps may use the plugin. Without any, all may.
	Projects []string
	// Timeout bounds the commands of one render together, and Parallel the renders.
	Timeout  time.Duration
	Parallel int
}

func (d *Description) discovers() bool { return d.Glob != "" || d.HasFind }

func (d *Description) serves(project string) bool {
	return len(d.Projects) == 0 || slices.Contains(d.Projects, project)
}

// pluginFile is the form of a plugin.yaml.
type pluginFile struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            struct {
		Version  string  `json:"version"`
		Init     command `json:"init"`
		Generate command `json:"generate"`
		Discover struct {
			FileName string `json:"fileName"`
			Find     struct {
				command
				Glob string `json:"glob"`
			} `json:"find"`
		} `json:"discover"`
		// Parameters fill a form in Argo CD's UI, and never reach the commands.
		Parameters       json.RawMessage `json:"parameters"`
		PreserveFileMode bool            `json:"preserveFileMode"`
		ProvideGitCreds  bool            `json:"provideGitCreds"`
		// UseManifestGeneratePaths is flotilla's own. Argo CD has one such setting for all plugins.
		UseManifestGeneratePaths bool `json:"useManifestGeneratePaths"`
	} `json:"spec"`
}

type command struct {
	Command []string `json:"command"`
	Args    []string `json:"args"`
}

func (c command) words() []string {
	if len(c.Command) == 0 {
		return nil
	}
	return slices.Concat(c.Command, c.Args)
}

// ReadConfigs returns the plugins in some files, bare or in ConfigMaps. A file that the user named must hold one.
func ReadConfigs(files []manifest.File) ([]*Config, error) {
	var all []*Config
	for _, file := range files {
		if file.Found && !strings.Contains(string(manifest.Clean(file.Data)), kind) {
			continue
		}
		configs, err := readConfigs(file.Name, file.Data)
		if err != nil {
			return nil, err
		}
		if len(configs) == 0 && !file.Found {
			return nil, fmt.Errorf("%s: holds no %s; name the plugin's plugin.yaml, or the ConfigMap that holds it", file.Name, kind)
		}
		all = append(all, configs...)
	}
	if len(all) == 0 && len(files) > 0 {
		return nil, fmt.Errorf("none of the %d files holds a %s", len(files), kind)
	}
	return all, nil
}

func readConfigs(name string, data []byte) (configs []*Config, err error) {
	docs, err := manifest.Documents(name, data)
	if err != nil {
		return nil, err
	}
	for _, doc := range docs {
		switch fields, _ := doc.Value.(map[string]any); fields["kind"] {
		case kind:
			config, err := configOf(doc)
			if err != nil {
				return nil, err
			}
			configs = append(configs, config)
		case "ConfigMap":
			values, _ := fields["data"].(map[string]any)
			for _, key := range slices.Sorted(maps.Keys(values)) {
				if text, _ := values[key].(string); strings.Contains(text, kind) {
					held, err := readConfigs(key, []byte(text))
					if err != nil {
						return nil, doc.Errorf("%w", err)
					}
					configs = append(configs, held...)
				}
			}
		}
	}
	return configs, nil
}

func configOf(doc manifest.Document) (*Config, error) {
	// Argo CD passes over the fields that it does not know, and files in use hold some.
	var file pluginFile
	strict := doc.Decode(new(pluginFile))
	if data, err := json.Marshal(doc.Value); err != nil || json.Unmarshal(data, &file) != nil {
		return nil, cmp.Or(strict, doc.Errorf("a field has the wrong type"))
	}
	spec := &file.Spec
	c := &Config{
		Description: Description{Name: file.Metadata.Name, OnlyPaths: spec.UseManifestGeneratePaths, Timeout: DefaultTimeout, Parallel: DefaultParallel},
		Init:        spec.Init.words(), Generate: spec.Generate.words(), PreserveFileMode: spec.PreserveFileMode,
	}
	if spec.Version != "" {
		c.Name += "-" + spec.Version
	}
	switch discover := spec.Discover; {
	case discover.FileName != "":
		c.Glob = oneLevel(discover.FileName)
	case discover.Find.Glob != "":
		c.Glob = discover.Find.Glob
	default:
		c.Find = discover.Find.words()
		c.HasFind = len(c.Find) > 0
	}
	switch {
	case file.Metadata.Name == "":
		return nil, doc.Errorf("the plugin has no metadata.name")
	case len(c.Generate) == 0:
		return nil, doc.At("spec").Errorf("the plugin has no spec.generate.command")
	case !doublestar.ValidatePattern(path.Clean(c.Glob)):
		return nil, doc.At("spec.discover").Errorf("spec.discover has a pattern with a bracket or a brace that is not closed")
	}
	if strict != nil {
		c.Warnings = strings.Split(strict.Error(), "\n")
	}
	if spec.ProvideGitCreds {
		c.Warnings = append(c.Warnings, doc.At("spec.provideGitCreds").Errorf("provideGitCreds has no effect: a plugin gets no credential of the hub, so give it one of its own").Error())
	}
	return c, nil
}

// oneLevel turns a pattern of filepath.Glob, which knows neither ** nor braces, into one of doublestar.
func oneLevel(pattern string) string {
	for strings.Contains(pattern, "**") {
		pattern = strings.ReplaceAll(pattern, "**", "*")
	}
	return strings.NewReplacer("{", `\{`, "}", `\}`).Replace(pattern)
}
