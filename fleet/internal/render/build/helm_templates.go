package build

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

// parsedTemplates executes a chart's templates as Helm's engine does, for any number of renders. That
// engine parses them anew in every call, and lets nobody replace a function. In BenchmarkTemplates this
// saves 54% for a small chart (0.18 ms against 0.38 ms), and 68% for Bitnami's redis (14 ms against 43 ms).
type parsedTemplates struct {
	set *template.Template
	// files holds the .Files of each chart, in the order of withSubcharts.
	files []any
	size  int
}

// templateFile is a template with the scope of its chart.
type templateFile struct {
	text     []byte
	scope    chartutil.Values
	basePath string
}

// parseTemplates takes a chart that holds only the subcharts which its values turn on.
func parseTemplates(c *chart.Chart) (*parsedTemplates, error) {
	// The functions alone take this much.
	p := &parsedTemplates{set: template.New("gotpl").Funcs(helmFunctions()).Funcs(new(execution).funcs(nil)).Funcs(new(noCluster).Funcs()), size: 64 << 10}
	for each := range withSubcharts(c) {
		files, err := helmFiles(each)
		if err != nil {
			return nil, err
		}
		p.files = append(p.files, files)
	}
	templates := p.templateFiles(c, nil)
	for _, name := range inHelmsOrder(templates) {
		const bytesPerAction = 600
		text := templates[name].text
		p.size += 2*len(text) + bytesPerAction*bytes.Count(text, []byte("{{"))
		if _, err := p.set.New(name).Parse(string(text)); err != nil {
			place, cause := splitTemplateError(err)
			return nil, fmt.Errorf("parse error at (%s): %s", place, cause)
		}
	}
	return p, nil
}

// filesTaker is handed a chart's .Files by a template.
type filesTaker struct{ files any }

// Take is called by that template.
func (t *filesTaker) Take(files any) string {
	t.files = files
	return ""
}

// helmFiles gets a chart's .Files from Helm's engine, which does not export their type.
func helmFiles(c *chart.Chart) (any, error) {
	taker := &filesTaker{}
	_, err := engine.Render(&chart.Chart{
		Metadata: &chart.Metadata{Name: "files"}, Files: c.Files,
		Templates: []*chart.File{{Name: "take", Data: []byte("{{ .Release.Take .Files }}")}},
	}, chartutil.Values{"Release": taker})
	return taker.files, err
}

// inHelmsOrder matters, because the last definition of a name wins, and a template can change the values.
func inHelmsOrder(templates map[string]templateFile) []string {
	return slices.SortedFunc(maps.Keys(templates), func(a, b string) int {
		return cmp.Or(strings.Count(b, "/")-strings.Count(a, "/"), strings.Compare(b, a))
	})
}

// splitTemplateError takes apart an error of text/template, which reads "template: PLACE: CAUSE".
func splitTemplateError(err error) (place, cause string) {
	place, cause, _ = strings.Cut(strings.TrimPrefix(err.Error(), "template: "), ": ")
	return place, cause
}

// render returns the text of each template, for a chart with the subcharts of the one that was parsed.
func (p *parsedTemplates) render(c *chart.Chart, scope chartutil.Values, interceptor generated.Interceptor) (map[string]string, error) {
	e := &execution{interceptor: interceptor, depths: map[string]int{}}
	set, err := e.bind(p.set)
	if err != nil {
		return nil, err
	}
	set.Funcs(interceptor.Funcs())
	templates, texts := p.templateFiles(c, scope), map[string]string{}
	for _, name := range inHelmsOrder(templates) {
		if isPartial(name) {
			continue
		}
		file := templates[name]
		file.scope["Template"] = chartutil.Values{"Name": name, "BasePath": file.basePath}
		text, err := e.include(set, name, file.scope)
		if failure, ok := errors.AsType[chartFailure](err); ok {
			place, _ := splitTemplateError(err)
			return nil, fmt.Errorf("execution error at (%s): %w", place, failure)
		} else if err != nil {
			return nil, err
		}
		texts[name] = withoutNoValue(text)
	}
	return texts, nil
}

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

func withoutNoValue(text string) string { return strings.ReplaceAll(text, "<no value>", "") }

// templateFiles returns the templates of c and its subcharts by name.
func (p *parsedTemplates) templateFiles(c *chart.Chart, top chartutil.Values) map[string]templateFile {
	files := map[*chart.Chart]any{}
	for each := range withSubcharts(c) {
		files[each] = p.files[len(files)]
	}
	templates := map[string]templateFile{}
	addTemplateFiles(templates, c, top, files)
	return templates
}

// addTemplateFiles returns the scope of c.
func addTemplateFiles(to map[string]templateFile, c *chart.Chart, parent chartutil.Values, files map[*chart.Chart]any) map[string]any {
	values, subcharts := parent["Values"], map[string]any{}
	if !c.IsRoot() {
		values = chartutil.Values{}
		if own, err := parent.Table("Values." + c.Name()); err == nil {
			values = own
		}
	}
	scope := map[string]any{
		"Values": values, "Subcharts": subcharts, "Files": files[c],
		"Release": parent["Release"], "Capabilities": parent["Capabilities"],
		"Chart": struct {
			chart.Metadata
			IsRoot bool
		}{*c.Metadata, c.IsRoot()},
	}
	for _, subchart := range c.Dependencies() {
		subcharts[subchart.Name()] = addTemplateFiles(to, subchart, scope, files)
	}
	dir := c.ChartFullPath()
	for _, file := range c.Templates {
		if isPartial(file.Name) || !strings.EqualFold(c.Metadata.Type, "library") {
			to[path.Join(dir, file.Name)] = templateFile{file.Data, scope, path.Join(dir, "templates")}
		}
	}
	return scope
}

// execution is one run of a chart's templates.
type execution struct {
	interceptor generated.Interceptor
	// depths counts how often each template is within itself.
	depths map[string]int
}

// maxDepth is Helm's.
const maxDepth = 1000

// bind returns a copy of a set in which include and tpl see that copy, with all that is defined in it later.
func (e *execution) bind(parent *template.Template) (*template.Template, error) {
	set, err := parent.Clone()
	if err != nil {
		return nil, err
	}
	return set.Option("missingkey=zero").Funcs(e.funcs(set)), nil
}

func (e *execution) funcs(set *template.Template) template.FuncMap {
	return template.FuncMap{
		"include": func(name string, scope any) (string, error) { return e.include(set, name, scope) },
		"tpl":     func(text string, scope any) (string, error) { return e.tpl(set, text, scope) },
	}
}

func (e *execution) include(set *template.Template, name string, scope any) (string, error) {
	if e.depths[name] > maxDepth {
		return "", chartFailure(fmt.Sprintf("the template %s has more than %d nested references to itself", name, maxDepth))
	}
	e.depths[name]++
	defer func() { e.depths[name]-- }()
	defer e.interceptor.Enter(name)()
	var text strings.Builder
	err := set.ExecuteTemplate(&text, name, scope)
	return text.String(), err
}

func (e *execution) tpl(parent *template.Template, source string, scope any) (string, error) {
	if !strings.Contains(source, "{{") {
		return withoutNoValue(source), nil
	}
	set, err := e.bind(parent)
	if err != nil {
		return "", err
	}
	inline, err := set.New(parent.Name()).Parse(source)
	if err != nil {
		return "", fmt.Errorf("cannot parse template %q: %w", source, err)
	}
	defer e.interceptor.Enter("tpl")()
	var text strings.Builder
	if err := inline.Execute(&text, scope); err != nil {
		return "", fmt.Errorf("error during tpl function execution for %q: %w", source, err)
	}
	return withoutNoValue(text.String()), nil
}

// noCluster is the Interceptor of a render whose lookups find nothing.
type noCluster struct {
	lookedUp bool
	// lookups holds the first few.
	lookups []generated.Query
	// probes is the most that probesFor gives for a function that was called.
	probes int
}

func (*noCluster) Enter(string) func() { return func() {} }

var plainFunctions = sync.OnceValue(helmFunctions)

func (n *noCluster) Funcs() template.FuncMap {
	funcs := template.FuncMap{"lookup": func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		const keptLookups = 32
		q := generated.Query{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}
		if n.lookedUp = true; len(n.lookups) < keptLookups && !slices.Contains(n.lookups, q) {
			n.lookups = append(n.lookups, q)
		}
		return map[string]any{}, nil
	}}
	for name, probes := range probesFor {
		plain := reflect.ValueOf(plainFunctions()[name])
		funcs[name] = reflect.MakeFunc(plain.Type(), func(args []reflect.Value) []reflect.Value {
			n.probes = max(n.probes, probes)
			return plain.Call(args)
		}).Interface()
	}
	return funcs
}

// composition is equal for two copies of a chart that hold the same subcharts.
func composition(c *chart.Chart) string {
	text := c.Name() + " " + c.Metadata.Version + "("
	for _, subchart := range c.Dependencies() {
		text += composition(subchart)
	}
	return text + ")"
}

func withSubcharts(c *chart.Chart) iter.Seq[*chart.Chart] {
	return func(yield func(*chart.Chart) bool) {
		for queue := []*chart.Chart{c}; len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].Dependencies()...)
		}
	}
}
