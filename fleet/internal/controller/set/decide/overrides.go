package decide

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/jq"
)

// keepLive removes the paths $own, and puts in what $live has at the paths $kept. An element of a
// list is put back at its place, since the template may have others there.
const keepLive = `delpaths($own)
	| reduce ($kept | unique[]) as $p (.; ($live | getpath($p)) as $value
		| if $value == null then .
			elif ($p[-1] | type) == "number"
			then setpath($p[:-1]; (getpath($p[:-1]) // []) | .[:$p[-1]] + [$value] + .[$p[-1]:])
			else setpath($p; $value) end)`

var keepLiveCode, errKeepLive = compileKeepLive()

func compileKeepLive() (*gojq.Code, error) {
	query, err := gojq.Parse(keepLive)
	if err != nil {
		return nil, err
	}
	return gojq.Compile(query, gojq.WithVariables([]string{"$live", "$own", "$kept"}))
}

// Overrides are the fields in which a live app wins over the template.
type Overrides []override

type override struct {
	// app is empty for all apps.
	app       string
	selectors []*jq.Selector
}

// NewOverrides compiles a set's.
func NewOverrides(spec *v1alpha1.FleetSetSpec) (Overrides, error) {
	rules := spec.IgnoreApplicationDifferences
	if policy := appsPolicy(spec); policy == v1alpha1.AppsCreateOnly || policy == v1alpha1.AppsCreateDelete {
		rules = []v1alpha1.IgnoreAppDifference{{JSONPointers: []string{"/spec", "/metadata/labels", "/metadata/annotations"}}}
	}
	var all Overrides
	for i, rule := range rules {
		selectors, err := compileOverride(rule)
		if err != nil {
			return nil, fmt.Errorf("spec.ignoreApplicationDifferences[%d]: %w", i, err)
		}
		all = append(all, override{rule.Name, selectors})
	}
	return all, errKeepLive
}

// Retained returns the apps as a generator would, if the set may not delete them. In a release they
// go on following their sources.
func Retained(spec *v1alpha1.FleetSetSpec, apps Apps) (all []v1alpha1.FleetApp) {
	if deletesApps(spec) {
		return nil
	}
	for _, live := range apps {
		if live.DeletionTimestamp != nil {
			continue
		}
		app := v1alpha1.FleetApp{Spec: live.Spec}
		app.Namespace, app.Name, app.Finalizers = live.Namespace, live.Name, live.Finalizers
		app.Labels, app.Annotations = maps.Clone(live.Labels), maps.Clone(live.Annotations)
		for _, keys := range []map[string]string{app.Labels, app.Annotations} {
			maps.DeleteFunc(keys, func(key, _ string) bool { return alwaysPreserved(key) })
		}
		all = append(all, app)
	}
	return all
}

func deletesApps(spec *v1alpha1.FleetSetSpec) bool {
	policy := appsPolicy(spec)
	return policy == v1alpha1.AppsSync || policy == v1alpha1.AppsCreateDelete
}

func appsPolicy(spec *v1alpha1.FleetSetSpec) v1alpha1.AppsSyncPolicy {
	if spec.SyncPolicy == nil || spec.SyncPolicy.ApplicationsSync == "" {
		return v1alpha1.AppsSync
	}
	return spec.SyncPolicy.ApplicationsSync
}

func compileOverride(rule v1alpha1.IgnoreAppDifference) ([]*jq.Selector, error) {
	var expressions []string
	for _, pointer := range rule.JSONPointers {
		if !strings.HasPrefix(pointer, "/") {
			return nil, fmt.Errorf("the JSON pointer %q does not begin with /", pointer)
		}
		var steps []string
		for token := range strings.SplitSeq(pointer[1:], "/") {
			key, _ := json.Marshal(strings.NewReplacer("~1", "/", "~0", "~").Replace(token))
			step := fmt.Sprintf(".[%s]", key)
			if index, err := strconv.Atoi(token); err == nil {
				step = fmt.Sprintf(`if type == "array" then .[%d] else %s end`, index, step)
			}
			steps = append(steps, step)
		}
		expressions = append(expressions, strings.Join(steps, " | "))
	}
	var selectors []*jq.Selector
	for _, expression := range append(expressions, rule.JQPathExpressions...) {
		selector, err := jq.Compile(expression)
		if err != nil {
			return nil, fmt.Errorf("the jq expression %.200q: %w", expression, err)
		}
		selectors = append(selectors, selector)
	}
	return selectors, nil
}

// Adjust gives a generated app the live one's values. live may be nil.
func (all Overrides) Adjust(app *v1alpha1.FleetApp, live *v1alpha1.AppSummary) error {
	for _, o := range all {
		if live == nil || o.app != "" && o.app != app.Name {
			continue
		}
		adjusted, err := o.run(app, live.WithoutStatus())
		if err != nil {
			return fmt.Errorf("spec.ignoreApplicationDifferences: %w", err)
		}
		// What flotilla and people note on an app is no part of a release.
		for _, kept := range [][2]map[string]string{{adjusted.Metadata.Labels, app.Labels}, {adjusted.Metadata.Annotations, app.Annotations}} {
			maps.DeleteFunc(kept[0], func(key, _ string) bool { _, templated := kept[1][key]; return alwaysPreserved(key) && !templated })
		}
		adjusted.Spec.Release = app.Spec.Release
		app.Labels, app.Annotations, app.Spec = adjusted.Metadata.Labels, adjusted.Metadata.Annotations, adjusted.Spec
	}
	return nil
}

func (o override) run(app, live *v1alpha1.FleetApp) (adjusted v1alpha1.AppTemplate, err error) {
	var values [2]any
	for i, from := range []*v1alpha1.FleetApp{app, live} {
		template := v1alpha1.AppTemplate{Metadata: v1alpha1.TemplateMeta{Name: from.Name, Labels: from.Labels, Annotations: from.Annotations}, Spec: from.Spec}
		if err := convert(template, &values[i]); err != nil {
			return adjusted, err
		}
	}
	for _, selector := range o.selectors {
		if values[0], err = keepSelected(selector, values[0], values[1]); err != nil {
			return adjusted, err
		}
	}
	return adjusted, convert(values[0], &adjusted)
}

// keepSelected replaces what a selector finds in a generated app with what it finds in the live one.
func keepSelected(selector *jq.Selector, generated, live any) (any, error) {
	var selected [2][]any
	for i, value := range []any{generated, live} {
		paths, err := selector.Paths(value)
		if err != nil {
			return nil, fmt.Errorf("a jq expression fails: %w", err)
		}
		for _, path := range paths {
			selected[i] = append(selected[i], path)
		}
	}
	result, _ := keepLiveCode.Run(generated, live, selected[0], selected[1]).Next()
	if err, failed := result.(error); failed {
		return nil, err
	}
	return result, nil
}

func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}
