package build

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
)

// parsedTemplates executes a chart's templates for any number of renders.
//
// Helm's engine parses them anew in every call, and exports neither them nor its functions. So one
// call is kept open: the first template that it executes is driver, which includes whatever it is handed.
type parsedTemplates struct {
	// helmScope is the scope that Helm made for the chart, which holds the only .Files of its type.
	helmScope map[string]any
	batch     []*execution
	// resume runs the driver until it has done the batch. It returns false if the call has ended.
	resume func() (struct{}, bool)
	close  func()
	pause  func(struct{}) bool
	size   int
}

// The driver finds its parsedTemplates as .Release. It fails at the end, so that the engine executes no more.
const driver = `{{ range .Release.Executions . }}{{ .Done (include .Name .Scope) }}{{ end }}{{ fail "closed" }}`

// execution is one template in one render.
type execution struct {
	Name     string
	Scope    chartutil.Values
	basePath string
	text     string
}

// errTemplates has no details, since the engine's would name the driver as the place.
var errTemplates = errors.New("a template fails")

// parseTemplates takes a chart that holds only the subcharts which its values turn on.
func parseTemplates(c *chart.Chart) (*parsedTemplates, error) {
	// The functions alone take this much.
	p, depth := &parsedTemplates{size: 64 << 10}, 0
	for each := range withSubcharts(c) {
		for _, template := range each.Templates {
			const bytesPerAction = 600
			p.size += 2*len(template.Data) + bytesPerAction*bytes.Count(template.Data, []byte("{{"))
			depth = max(depth, strings.Count(path.Join(each.ChartFullPath(), template.Name), "/"))
		}
	}
	driven := *c
	driven.Templates = append(slices.Clip(c.Templates), &chart.File{Name: strings.Repeat("driver/", depth) + "driver", Data: []byte(driver)})
	p.resume, p.close = iter.Pull(func(pause func(struct{}) bool) {
		p.pause = pause
		_, _ = engine.Render(&driven, chartutil.Values{"Release": p})
	})
	if _, parsed := p.resume(); !parsed {
		return nil, errTemplates
	}
	return p, nil
}

// Executions is called by the driver.
func (p *parsedTemplates) Executions(scope chartutil.Values) iter.Seq[*execution] {
	p.helmScope = scope
	return func(yield func(*execution) bool) {
		for p.pause(struct{}{}) {
			for _, e := range p.batch {
				e.Scope["Template"] = chartutil.Values{"Name": e.Name, "BasePath": e.basePath}
				if !yield(e) {
					return
				}
			}
		}
	}
}

// Done is called by the driver.
func (e *execution) Done(text string) string {
	e.text = strings.ReplaceAll(text, "<no value>", "")
	return ""
}

// render returns what engine.Render would, for a chart with the subcharts of the one that was parsed.
// After an error, p can render no more.
func (p *parsedTemplates) render(c *chart.Chart, scope chartutil.Values) (map[string]string, error) {
	executions := map[string]*execution{}
	addExecutions(executions, c, scope, p.helmScope)
	// The order matters, because a template can change the values.
	p.batch = slices.SortedFunc(maps.Values(executions), func(a, b *execution) int {
		return cmp.Or(strings.Count(b.Name, "/")-strings.Count(a.Name, "/"), strings.Compare(b.Name, a.Name))
	})
	_, ok := p.resume()
	if p.batch = nil; !ok {
		return nil, errTemplates
	}
	texts := make(map[string]string, len(executions))
	for name, e := range executions {
		texts[name] = e.text
	}
	return texts, nil
}

// addExecutions adds the templates of c and its subcharts that give output, and returns their scope.
func addExecutions(to map[string]*execution, c *chart.Chart, parent chartutil.Values, helmScope map[string]any) map[string]any {
	values, subcharts := parent["Values"], map[string]any{}
	if !c.IsRoot() {
		values = chartutil.Values{}
		if own, err := parent.Table("Values." + c.Name()); err == nil {
			values = own
		}
	}
	scope := map[string]any{
		"Values": values, "Subcharts": subcharts, "Files": helmScope["Files"],
		"Release": parent["Release"], "Capabilities": parent["Capabilities"],
		"Chart": struct {
			chart.Metadata
			IsRoot bool
		}{*c.Metadata, c.IsRoot()},
	}
	for _, subchart := range c.Dependencies() {
		below := helmScope["Subcharts"].(map[string]any)[subchart.Name()].(map[string]any)
		subcharts[subchart.Name()] = addExecutions(to, subchart, scope, below)
	}
	dir := c.ChartFullPath()
	for _, template := range c.Templates {
		if !strings.HasPrefix(path.Base(template.Name), "_") && !strings.EqualFold(c.Metadata.Type, "library") {
			name := path.Join(dir, template.Name)
			to[name] = &execution{Name: name, Scope: scope, basePath: path.Join(dir, "templates")}
		}
	}
	return scope
}

// composition is equal for two copies of a chart that hold the same subcharts. It is false if two
// subcharts of one chart have the same name: Helm's scope then shows the files of only one.
func composition(c *chart.Chart) (string, bool) {
	text, seen := c.Name()+" "+c.Metadata.Version+"(", map[string]bool{}
	for _, subchart := range c.Dependencies() {
		below, distinct := composition(subchart)
		if !distinct || seen[subchart.Name()] {
			return "", false
		}
		text, seen[subchart.Name()] = text+below, true
	}
	return text + ")", true
}

func withSubcharts(c *chart.Chart) iter.Seq[*chart.Chart] {
	return func(yield func(*chart.Chart) bool) {
		for queue := []*chart.Chart{c}; len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].Dependencies()...)
		}
	}
}
