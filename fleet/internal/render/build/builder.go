package build

import (
	"context"
	"errors"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/fleet/internal/memo"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

// ErrNeedChart asks for the job again, with its Chart.
var ErrNeedChart = errors.New("the chart's files are needed")

// What a Builder keeps: the text of charts, and the estimated memory of their parsed templates.
const (
	chartBudget    = 32 << 20
	templateBudget = 64 << 20
)

// Builder runs jobs, one at a time.
type Builder struct {
	charts    *memo.Cache[string, *loadedChart]
	templates *memo.Cache[templatesKey, *parsedTemplates]
	effort    Effort
	// overlay is what Kustomize is reading, or nil.
	overlay *overlayFS
}

// templatesKey tells apart the sets of templates that one chart can give.
type templatesKey struct{ chartDigest, composition string }

// Effort counts the work of a job that later ones with the same chart are spared.
type Effort struct{ ChartLoads, TemplateParses int }

// NewBuilder returns a Builder.
func NewBuilder() *Builder {
	return &Builder{
		charts:    memo.New[string](chartBudget, func(c *loadedChart) int { return c.size }),
		templates: memo.New[templatesKey](templateBudget, func(p *parsedTemplates) int { return p.size }),
	}
}

// Run renders a job.
func (b *Builder) Run(job *Job) (out *Output, effort Effort, err error) {
	b.effort = Effort{}
	switch {
	case job.FindSchemas:
		out, err = b.findSchemas(job)
	case job.Helm != nil:
		out, err = b.helm(job)
	case job.HasCharts():
		out, err = b.kustomizeCharts(job)
	case job.Kustomize != nil:
		var objects []*unstructured.Unstructured
		if objects, err = b.kustomize(job, nil); err == nil {
			out = &Output{}
			err = out.add(objects...)
		}
	default:
		out, err = RunDirectory(job)
	}
	if err == nil && job.Kustomize != nil {
		out.noteBlankInOverlay(job.Files)
	}
	return out, b.effort, err
}

// chartOf calls read only for a chart that it has not kept. That gives nil if the job came without the files.
func (b *Builder) chartOf(digest, dir string, read func() Files) (*loadedChart, error) {
	return b.charts.Do(context.Background(), digest, func() (*loadedChart, error) {
		files := read()
		if files == nil {
			return nil, ErrNeedChart
		}
		b.effort.ChartLoads++
		return loadChart(dir, files)
	})
}

// execute renders with templates that are parsed once. It may change the scope.
func (b *Builder) execute(chartDigest string, c *chart.Chart, scope chartutil.Values, interceptor generated.Interceptor) (map[string]string, error) {
	parsed, err := b.templates.Do(context.Background(), templatesKey{chartDigest, composition(c)}, func() (*parsedTemplates, error) {
		b.effort.TemplateParses++
		return parseTemplates(c)
	})
	if err != nil {
		return nil, err
	}
	return parsed.render(c, scope, interceptor)
}
