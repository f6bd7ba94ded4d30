package health

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// ConfigMap is the name of the ConfigMap on the hub that holds users' rules.
const ConfigMap = "flotilla-health-rules"

// Source is the data of a ConfigMap of rules, or the like of it.
type Source struct {
	// Origin says where the data is, such as "the ConfigMap x". It is empty if the keys are files' names.
	Origin string
	Data   map[string]string
}

func (s Source) place(key string) string {
	return strings.TrimSuffix(key+" of "+s.Origin, " of ")
}

// ruleFile is one entry of the ConfigMap.
type ruleFile struct {
	Version int     `json:"version"`
	Rules   []*rule `json:"rules"`
}

type rule struct {
	// Group and Kinds are glob patterns.
	Group  string   `json:"group"`
	Kinds  []string `json:"kinds"`
	Checks []check  `json:"checks"`
	// Conventions leaves an object for which no check holds to the conventions, once it has a status.
	Conventions bool `json:"conventions"`

	name string
	// compile runs on first use, so that a kind which no app has costs nothing.
	compile func() ([]compiledCheck, error)
}

type check struct {
	When    string              `json:"when"`
	Status  v1alpha1.HealthCode `json:"status"`
	Message string              `json:"message"`
}

// New returns the Assessor for the user's rules. It returns one even with an error: the objects that
// a faulty rule may be for then read Unknown, with that error as the cause.
func New(sources ...Source) (*Assessor, error) {
	a := &Assessor{}
	var faults []error
	for _, source := range sources {
		for _, key := range slices.Sorted(maps.Keys(source.Data)) {
			var err error
			if holdsScripts(key) {
				err = a.scripts.add(source.place(key), key, source.Data[key])
			} else {
				var rules []*rule
				rules, err = parseRules(source.place(key), source.Data[key])
				a.rules = append(a.rules, rules...)
			}
			if err != nil {
				a.unreadable = err
				faults = append(faults, err)
			}
		}
	}
	for _, r := range a.rules {
		_, err := r.compile()
		faults = append(faults, err)
	}
	return a, errors.Join(append(faults, a.scripts.arrange())...)
}

func parseRules(origin, content string) ([]*rule, error) {
	var file *ruleFile
	if err := yaml.UnmarshalStrict([]byte(content), &file); err != nil {
		return nil, fmt.Errorf("the health rules in %s: %w", origin, err)
	}
	if file == nil {
		return nil, nil
	}
	if file.Version != 1 {
		return nil, fmt.Errorf("the health rules in %s must start with version: 1", origin)
	}
	// The parser would drop a second document without a word.
	if strings.Count("\n"+content, "\nrules:") > 1 {
		return nil, fmt.Errorf("the health rules in %s are several documents: give each its own key", origin)
	}
	for i, r := range file.Rules {
		name := fmt.Sprintf("health rule %d in %s", i+1, origin)
		if r == nil || len(r.Kinds) == 0 {
			return nil, fmt.Errorf("%s names no kinds", name)
		}
		for _, pattern := range append([]string{r.Group}, r.Kinds...) {
			if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, "/") {
				return nil, fmt.Errorf("%s: %q is not a group without its version, a kind, or a pattern of either", name, pattern)
			}
		}
		r.name, r.compile = name, sync.OnceValues(r.compileChecks)
	}
	return file.Rules, nil
}

// ruleFor returns the first rule that matches.
func ruleFor(rules []*rule, kind schema.GroupKind) *rule {
	matches := func(pattern, name string) bool {
		ok, _ := path.Match(pattern, name) // parseRules has checked the pattern.
		return ok
	}
	for _, r := range rules {
		if matches(r.Group, kind.Group) && slices.ContainsFunc(r.Kinds, func(pattern string) bool { return matches(pattern, kind.Kind) }) {
			return r
		}
	}
	return nil
}

// basis is whose, unless the rule reads no status.
func (r *rule) basis(whose basis) basis {
	if r.Conventions || slices.ContainsFunc(r.Checks, func(c check) bool {
		return strings.Contains(c.When, "status") || strings.Contains(c.When, "condition(")
	}) {
		return whose
	}
	return byKind
}

func (r *rule) judge(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	checks, err := r.compile()
	if err != nil {
		return unknown(err)
	}
	state := r.firstMatch(checks, obj)
	if behind(field[map[string]any](obj.Object, "status"), obj) {
		return unlessOutdated(obj, state)
	}
	return state
}

func (r *rule) firstMatch(checks []compiledCheck, obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	for i, c := range checks {
		state, applies, err := c.run(obj)
		if key, missing := strings.CutPrefix(fmt.Sprint(err), "no such key: "); missing {
			return progressing(fmt.Sprintf("waiting for the field %q, which %s reads", key, r.name))
		} else if err != nil {
			return unknown(fmt.Errorf("%s, check %d: %w", r.name, i+1, err))
		} else if applies {
			return state
		}
	}
	switch {
	case r.Conventions && HasStatus(obj):
		return conventional(obj)
	case r.Conventions:
		return progressing("no controller has given it a status yet")
	}
	return progressing("no check of " + r.name + " holds yet")
}

//go:embed rules/*.yaml
var shippedFiles embed.FS

var shipped = sync.OnceValue(func() (all []*rule) {
	entries, _ := shippedFiles.ReadDir("rules")
	for _, entry := range entries {
		content, _ := shippedFiles.ReadFile("rules/" + entry.Name())
		rules, err := parseRules("flotilla's "+entry.Name(), string(content))
		if err != nil {
			panic(err)
		}
		all = append(all, rules...)
	}
	return all
})
