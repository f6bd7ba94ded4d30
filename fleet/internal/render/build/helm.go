package build

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

// defaultKubeVersion stands in where no cluster is known. It is that of the Kubernetes libraries.
const defaultKubeVersion = "v1.37.0"

// DependencyMount begins the directory of each dependency that a chart does not hold itself.
const DependencyMount = "charts/dependency-"

// helmRender is a job with its chart loaded.
type helmRender struct {
	*Helm
	job          *Job
	builder      *Builder
	dir          string
	chart        *loadedChart
	capabilities *chartutil.Capabilities
	offline      noCluster
}

func (b *Builder) newHelmRender(job *Job, helm *Helm, dir string, chartFiles func() Files) (h *helmRender, err error) {
	h = &helmRender{Helm: helm, job: job, builder: b, dir: dir}
	if h.chart, err = b.chartOf(helm.ChartDigest, dir, chartFiles); err != nil {
		return nil, err
	}
	h.capabilities = chartutil.DefaultCapabilities
	if !job.FindSchemas {
		h.capabilities, err = h.clusterCapabilities()
	}
	return h, err
}

func (b *Builder) helm(job *Job) (*Output, error) {
	h, err := b.newHelmRender(job, job.Helm, job.Dir, func() Files { return job.Helm.Chart })
	if err != nil {
		return nil, err
	}
	values, err := readValues(job)
	if err != nil {
		return nil, err
	}
	out, err := h.render(values.plain)
	if err != nil {
		if values.masked != nil {
			err = h.withoutSecrets(err, values.masked)
		}
		if !h.offline.lookedUp {
			return nil, errors.New(h.shown(err.Error()))
		}
		out = &Output{Failure: h.shown(err.Error()), ReadsAppName: true, ReadsCapabilities: true}
	}
	out.LooksUp, out.Lookups, out.Secrets = h.offline.lookedUp, h.offline.lookups, values.secrets
	h.noteBlankValues(out)
	return out, nil
}

func (h *helmRender) noteBlankValues(out *Output) {
	for _, file := range h.ValueFiles {
		data, read := h.job.Files[file.Name]
		switch name, fetched := strings.CutPrefix(file.Name, RemoteMount+"/"); {
		case !read || !HoldsNothing(data):
		case fetched || strings.HasPrefix(name, "$"):
			out.BlankElsewhere = append(out.BlankElsewhere, name)
		default:
			out.Blank = append(out.Blank, name)
		}
	}
}

func (h *helmRender) clusterCapabilities() (*chartutil.Capabilities, error) {
	text := cmp.Or(h.Options.KubeVersion, h.job.Capabilities.KubeVersion, defaultKubeVersion)
	version, err := chartutil.ParseKubeVersion(text)
	if err != nil {
		return nil, fmt.Errorf("the Kubernetes version %q is not of the form 1.33 or v1.33.2", text)
	}
	if wanted := h.chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version.Version) {
		return nil, fmt.Errorf("chart %s requires Kubernetes %s, and this is %s", h.chart.Name(), wanted, version.Version)
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	switch served := h.job.Capabilities.APIVersions; {
	case len(h.Options.APIVersions) > 0:
		capabilities.APIVersions = slices.Concat(capabilities.APIVersions, h.Options.APIVersions)
	case h.job.Capabilities.Partial || len(served) == 0:
		capabilities.APIVersions = slices.Concat(capabilities.APIVersions, served)
	default:
		capabilities.APIVersions = served
	}
	if k := h.job.Kustomize; k != nil {
		capabilities.APIVersions = slices.Concat(capabilities.APIVersions, k.Options.APIVersions)
	}
	return capabilities, nil
}

func (h *helmRender) releaseName() string { return cmp.Or(h.Options.ReleaseName, h.AppName) }

func (h *helmRender) render(values map[string]any) (*Output, error) {
	if h.job.State != nil {
		return h.renderInCluster(values)
	}
	c, texts, err := h.print(values, &h.offline)
	if err != nil {
		return nil, err
	}
	out, err := h.crdOutput(c)
	if err != nil {
		return nil, err
	}
	objects, err := h.objects(texts)
	if err != nil {
		return nil, err
	}
	h.markVarying(objects, texts, values)
	if err := out.addFromChart(objects); err != nil {
		return nil, err
	}
	uses := h.chart.uses
	uses.addValue(values)
	// A template can also print its whole scope, without naming any part of it.
	if uses.releaseName || out.prints("IsInstall") {
		if err := checkReleaseName(h.releaseName(), "helm.releaseName"); err != nil {
			return nil, err
		}
		out.ReadsAppName = h.Options.ReleaseName == ""
	}
	out.ReadsCapabilities = uses.capabilities || h.chart.Metadata.KubeVersion != "" || out.prints("HelmVersion")
	return out, nil
}

func checkReleaseName(name, field string) error {
	if chartutil.ValidateReleaseName(name) != nil {
		return fmt.Errorf("%q cannot name a Helm release, which takes at most 53 lower-case letters, digits, '-' and '.'; set %s", name, field)
	}
	return nil
}

// renderInCluster renders with what is known of the app's cluster and past. The objects follow those of start.
func renderInCluster(chart generated.Chart, state *generated.State, start func() (*Output, error)) (*Output, error) {
	objects, outcome, err := generated.Render(chart, state)
	if err != nil {
		return nil, errors.New(Redact(err.Error(), outcome.Secrets))
	}
	if len(outcome.Needs) > 0 {
		return &Output{Generated: outcome}, nil
	}
	out, err := start()
	if err != nil {
		return nil, err
	}
	out.Generated = outcome
	return out, out.add(objects...)
}

func (h *helmRender) renderInCluster(values map[string]any) (*Output, error) {
	var executed *chart.Chart
	return renderInCluster(func(interceptor generated.Interceptor) ([]*unstructured.Unstructured, error) {
		c, texts, err := h.print(values, interceptor)
		if err != nil {
			return nil, err
		}
		executed = c
		objects, err := h.objects(texts)
		plain := make([]*unstructured.Unstructured, len(objects))
		for i, object := range objects {
			plain[i] = object.Unstructured
		}
		return plain, err
	}, h.job.State, func() (*Output, error) { return h.crdOutput(executed) })
}

// print returns the chart with the subcharts that the values turn on, and the text of each template.
func (h *helmRender) print(values map[string]any, interceptor generated.Interceptor) (*chart.Chart, map[string]string, error) {
	c, scope, err := h.scope(values)
	if err != nil {
		return nil, nil, err
	}
	if !h.Options.SkipSchemaValidation {
		if err := h.chart.validate(c, scope["Values"].(chartutil.Values), h.job); err != nil {
			return nil, nil, err
		}
	}
	texts, err := h.builder.execute(h.ChartDigest, c, scope, interceptor)
	return c, texts, err
}

// scope returns a copy of the chart without the subcharts that the values turn off, and what its templates see.
func (h *helmRender) scope(values map[string]any) (*chart.Chart, chartutil.Values, error) {
	c := copyChart(h.chart.Chart)
	if err := chartutil.ProcessDependenciesWithMerge(c, values); err != nil {
		return nil, nil, err
	}
	if h.job.KeepNulls {
		markNulls(c)
	} else {
		dropNulls(c, values)
	}
	// Every render is an install, as in Argo CD. A release then renders alike on every cluster, and no
	// chart drops its Secret, or demands its passwords, for being rendered a second time.
	release := chartutil.ReleaseOptions{Name: h.releaseName(), Namespace: h.Options.Namespace, Revision: 1, IsInstall: true}
	// Helm's own validation would follow a schema's $ref to any file or URL.
	scope, err := chartutil.ToRenderValuesWithSchemaValidation(c, values, release, h.capabilities, true)
	if err == nil && h.job.KeepNulls {
		replaceValues(scope["Values"].(chartutil.Values), keptNull, nil)
	}
	return c, scope, err
}

var templatePlace = regexp.MustCompile(`[\w./-]+/templates/[\w./-]+(:\d+)?`)

// withoutSecrets replaces an error that may hold decrypted values in any form, by that of a render
// which never saw them. If that one does not fail in the same place, only the place is told.
func (h *helmRender) withoutSecrets(err error, masked map[string]any) error {
	if _, ok := errors.AsType[schemaError](err); ok {
		return err
	}
	place := templatePlace.FindString(err.Error())
	if _, other := h.render(masked); other != nil && templatePlace.FindString(other.Error()) == place {
		return other
	}
	if !strings.HasPrefix(place, h.chart.Name()+"/") {
		place = "chart " + h.chart.Name()
	}
	return fmt.Errorf("%s fails with the decrypted values; the message is withheld, because it may hold one", place)
}

// shown names a chart's files by their directory in the repository. Helm names them by the chart.
func (h *helmRender) shown(message string) string {
	if h.dir == "." {
		return message
	}
	files := regexp.MustCompile(`(^|[\s("])` + regexp.QuoteMeta(h.chart.Name()) + `/((templates|charts|crds)/|values\.)`)
	return files.ReplaceAllString(message, "${1}"+strings.ReplaceAll(h.dir, "$", "$$")+"/${2}")
}
