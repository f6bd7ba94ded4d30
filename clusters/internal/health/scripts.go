package health

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/health/lua"
)

// The keys that hold Lua. The first two are argocd-cm's. The last is for a directory's GROUP/KIND/health.lua,
// as GROUP.KIND.lua.
const (
	keyAllScripts = "resource.customizations"
	keyOneScript  = "resource.customizations.health."
	keyFileSuffix = ".lua"
)

// script is a Lua check, and the kinds that it is for.
type script struct {
	*lua.Script
	name string
	// pattern is Argo CD's GROUP/KIND, or KIND alone for the core group.
	pattern string
	// matches is nil for a pattern without wildcards.
	matches glob.Glob
	// fromFile puts it after argocd-cm's, and split before those of the key for all.
	fromFile, split bool
}

// scripts are in the order in which they are tried.
type scripts []script

func holdsScripts(key string) bool {
	return strings.HasPrefix(key, keyAllScripts) || strings.HasSuffix(key, keyFileSuffix)
}

// ArgoCDChecks returns the entries of argocd-cm that hold health checks.
func ArgoCDChecks(data map[string]string) map[string]string {
	checks := map[string]string{}
	for key, value := range data {
		if strings.HasPrefix(key, keyOneScript) || key == keyAllScripts && strings.Contains(value, "health.lua") {
			checks[key] = value
		}
	}
	return checks
}

// ScriptKey returns the key for a script at GROUP/KIND/health.lua or KIND/health.lua. A group has a
// dot in its name, or is the first part of the path.
func ScriptKey(file string) string {
	parts := strings.Split(path.Dir(file), "/")
	kind := parts[len(parts)-1]
	if i := len(parts) - 2; i == 0 || i > 0 && strings.Contains(parts[i], ".") {
		return parts[i] + "." + kind + keyFileSuffix
	}
	return kind + keyFileSuffix
}

// ReadScripts returns the checks of a directory in the layout of Argo CD's resource_customizations,
// as a ConfigMap holds them.
func ReadScripts(dir fs.FS) (map[string]string, error) {
	data := map[string]string{}
	for _, pattern := range []string{"*/health.lua", "*/*/health.lua"} {
		files, err := fs.Glob(dir, pattern)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			content, err := fs.ReadFile(dir, file)
			if err != nil {
				return nil, err
			}
			data[ScriptKey(file)] = string(content)
		}
	}
	if len(data) == 0 {
		return nil, errors.New("it holds no GROUP/KIND/health.lua")
	}
	return data, nil
}

// add passes over argocd-cm's other customizations. Among them is useOpenLibs: every script gets the harmless libraries.
func (s *scripts) add(place, key, value string) error {
	if kinds, ok := strings.CutPrefix(key, keyOneScript); ok {
		if kinds == "" || strings.Count(kinds, "_") > 1 {
			return fmt.Errorf("the key %s must end in GROUP_KIND, or in KIND for the core group", place)
		}
		if kinds == "all" {
			kinds = "*_*"
		}
		return s.addOne(script{name: place, pattern: strings.Replace(kinds, "_", "/", 1), split: true}, value)
	}
	if key == keyAllScripts {
		var entries map[string]struct {
			Source string `json:"health.lua"`
		}
		if err := yaml.Unmarshal([]byte(value), &entries); err != nil {
			return fmt.Errorf("the health checks in %s: %w", place, err)
		}
		var faults []error
		for pattern, entry := range entries {
			faults = append(faults, s.addOne(script{name: pattern + " in " + place, pattern: pattern}, entry.Source))
		}
		return errors.Join(faults...)
	}
	if strings.HasPrefix(key, keyAllScripts) {
		return nil
	}
	pattern := strings.ReplaceAll(strings.TrimSuffix(key, keyFileSuffix), "_", "*")
	kind := pattern[strings.LastIndex(pattern, ".")+1:]
	if pattern == strings.ToLower(kind) && !strings.Contains(kind, "*") {
		return fmt.Errorf("%s names no kind: call it GROUP.KIND.lua, such as example.com.Database.lua", place)
	}
	if group, ok := strings.CutSuffix(pattern, "."+kind); ok {
		pattern = group + "/" + kind
	}
	return s.addOne(script{name: place, pattern: pattern, fromFile: true}, value, '/')
}

func (s *scripts) addOne(one script, source string, separators ...rune) (err error) {
	if strings.TrimSpace(source) == "" {
		return nil
	}
	if strings.ContainsAny(one.pattern, "*?[{") {
		if one.matches, err = glob.Compile(one.pattern, separators...); err != nil {
			return fmt.Errorf("the pattern of the Lua check %s: %w", one.name, err)
		}
	}
	one.Script = lua.New(source)
	*s = append(*s, one)
	return nil
}

// arrange puts the scripts in Argo CD's order, and returns their errors of syntax. Where argocd-cm has
// several patterns for a kind, Argo CD takes any; here it is the longest.
func (s scripts) arrange() error {
	later := func(is bool) int {
		if is {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(s, func(a, b script) int {
		rank := cmp.Or(later(a.fromFile)-later(b.fromFile), later(a.matches != nil)-later(b.matches != nil))
		if rank == 0 && a.fromFile {
			return strings.Compare(strings.ReplaceAll(a.pattern, "*", "_"), strings.ReplaceAll(b.pattern, "*", "_"))
		}
		return cmp.Or(rank, len(b.pattern)-len(a.pattern), strings.Compare(a.pattern, b.pattern), later(b.split)-later(a.split))
	})
	var faults []error
	for _, one := range s {
		if one.Invalid != nil {
			faults = append(faults, one.fault(one.Invalid))
		}
	}
	return errors.Join(faults...)
}

func (s script) fault(err error) error { return fmt.Errorf("the Lua check %s: %w", s.name, err) }

func (s scripts) indexFor(kind schema.GroupKind) int {
	if len(s) == 0 {
		return -1
	}
	name := strings.TrimPrefix(kind.Group+"/"+kind.Kind, "/")
	return slices.IndexFunc(s, func(one script) bool { return one.pattern == name || one.matches != nil && one.matches.Match(name) })
}

// judge gives no status if there is no script for the kind, or if that gives none.
func (s scripts) judge(kind schema.GroupKind, obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	i := s.indexFor(kind)
	if i < 0 {
		return v1alpha1.HealthStatus{}
	}
	result, err := s[i].Run(obj.Object)
	switch status := v1alpha1.HealthCode(result.Status); {
	case err != nil:
		return unknown(s[i].fault(err))
	case result.None:
		return v1alpha1.HealthStatus{}
	case status == v1alpha1.HealthHealthy:
		return healthy
	case !slices.Contains(severity, status):
		return unknown(s[i].fault(fmt.Errorf("it gives the status %q, which is not one of %v", status, severity)))
	default:
		return v1alpha1.HealthStatus{Status: status, Message: cmp.Or(result.Message, "says the Lua check "+s[i].name)}
	}
}
