package build

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v3/pkg/chart"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"flotilla.dev/flotilla/fleet/internal/manifest"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
	"flotilla.dev/flotilla/fleet/internal/render/sops"
)

// Kustomize runs the program helm for a kustomization's charts, and offers no other way. So each chart
// is rendered here, and Kustomize is given its objects as one more file of resources.

// The ways in which a chart's valuesInline meet its valuesFile.
const (
	MergeBelow   = "merge"
	MergeOver    = "override"
	MergeReplace = "replace"
)

// inflated is a chart of a kustomization, ready to be executed.
type inflated struct {
	*helmRender
	spec   *Inflation
	values map[string]any
}

// chartUse is a chart in one namespace. Two overlays can give the chart of one base two.
type chartUse struct {
	spec      *Inflation
	namespace string
}

// chartTexts is what a chart's templates printed.
type chartTexts struct {
	chart *chart.Chart
	texts map[string]string
}

// chartsRender is a Kustomize job that has charts.
type chartsRender struct {
	builder *Builder
	job     *Job
	charts  map[*Inflation]*inflated
	// printed holds the texts of the last build's charts.
	printed map[chartUse]chartTexts
}

func (b *Builder) kustomizeCharts(job *Job) (*Output, error) {
	r := &chartsRender{builder: b, job: job, charts: map[*Inflation]*inflated{}}
	if job.State != nil {
		return renderInCluster(r.build, job.State, func() (*Output, error) { return &Output{}, nil })
	}
	var offline noCluster
	objects, err := r.build(&offline)
	if err != nil && offline.lookedUp {
		return &Output{LooksUp: true, Failure: err.Error(), ReadsCapabilities: true}, nil
	} else if err != nil {
		return nil, err
	}
	out := &Output{LooksUp: offline.lookedUp, Lookups: offline.lookups}
	var all uses
	for _, c := range r.charts {
		own := c.chart.uses
		own.addValue(c.values)
		all.capabilities = all.capabilities || own.capabilities || c.chart.Metadata.KubeVersion != ""
	}
	out.Varying = r.varying(objects, offline.probes)
	err = out.add(objects...)
	out.ReadsCapabilities = all.capabilities || out.prints("HelmVersion")
	return out, err
}

// build runs Kustomize, and each chart as Kustomize comes to it.
func (r *chartsRender) build(interceptor generated.Interceptor) ([]*unstructured.Unstructured, error) {
	r.printed = map[chartUse]chartTexts{}
	return r.builder.kustomize(r.job, func(use chartUse) (data []byte, err error) {
		if r.printed[use], err = r.execute(use, interceptor); err != nil {
			return nil, err
		}
		return r.charts[use.spec].resources(r.printed[use])
	})
}

func (r *chartsRender) execute(use chartUse, interceptor generated.Interceptor) (printed chartTexts, err error) {
	c := r.charts[use.spec]
	if c == nil {
		if c, err = r.builder.inflate(r.job, use.spec); err != nil {
			return printed, err
		}
		r.charts[use.spec] = c
	}
	// Two releases of one chart must not be taken for one template that is included twice.
	defer interceptor.Enter(use.namespace + "/" + c.Options.ReleaseName)()
	c.Options.Namespace = use.namespace
	if printed.chart, printed.texts, err = c.print(c.values, interceptor); err != nil {
		return printed, errors.New(c.shown(err.Error()))
	}
	return printed, nil
}

// varying is markVarying for the objects that Kustomize makes of the charts'. Kustomize is slow, so it
// runs again only for a probe in which a template varies that none has varied in before.
func (r *chartsRender) varying(objects []*unstructured.Unstructured, probes int) map[int][][]string {
	type file struct {
		chartUse
		name string
	}
	paths, known := map[int][][]string{}, map[file]bool{}
	for range probes {
		later, before := map[chartUse]chartTexts{}, len(known)
		for use, first := range r.printed {
			again, err := r.execute(use, &laterClock{})
			if err != nil {
				again = first
			}
			for name, text := range again.texts {
				if text != first.texts[name] && !isNotes(name) {
					known[file{use, name}] = true
				}
			}
			later[use] = again
		}
		if len(known) == before {
			continue
		}
		others, err := r.builder.kustomize(r.job, func(use chartUse) ([]byte, error) { return r.charts[use.spec].resources(later[use]) })
		if err != nil {
			continue
		}
		for i, other := range counterparts(objects, others) {
			if found := appendDifferences(paths[i], nil, objects[i].Object, other); len(found) > 0 {
				paths[i] = found
			}
		}
	}
	return paths
}

// counterparts returns for each object the content of the other with its identity, or else of the next
// of its kind that is left over, or nil. Kustomize sorts objects by name, and a name may be random.
func counterparts(objects, others []*unstructured.Unstructured) []any {
	found, left := make([]any, len(objects)), slices.Clone(others)
	at := map[string]int{}
	id := func(o *unstructured.Unstructured) string { return fmt.Sprint(generated.IDOf(o, "")) }
	for i, other := range others {
		at[id(other)] = i
	}
	for i, object := range objects {
		if j, ok := at[id(object)]; ok {
			found[i], left[j] = others[j].Object, nil
		}
	}
	for i, object := range objects {
		if found[i] != nil {
			continue
		}
		if j := slices.IndexFunc(left, func(o *unstructured.Unstructured) bool { return o != nil && o.GetKind() == object.GetKind() }); j >= 0 {
			found[i], left[j] = left[j].Object, nil
		}
	}
	return found
}

// inflate loads a chart of a kustomization and reads its values.
func (b *Builder) inflate(job *Job, spec *Inflation) (*inflated, error) {
	h, err := b.newHelmRender(job, new(spec.Helm), spec.Dir, func() Files { return job.Files.below(path.Join(ChartMount, spec.ChartDigest)) })
	if err != nil {
		return nil, err
	}
	c := &inflated{helmRender: h, spec: spec}
	if c.Options.ReleaseName, err = spec.releaseName(); err != nil {
		return nil, err
	}
	if c.values, err = c.firstValues(); err != nil {
		return nil, err
	}
	for _, file := range spec.ValueFiles {
		layer, err := parsePlainValues(file.Name, job.Files[file.Name])
		if err != nil {
			return nil, err
		}
		merge(c.values, layer)
	}
	return c, nil
}

func (f Files) below(dir string) Files {
	below := Files{}
	for name, data := range f {
		if rest, found := strings.CutPrefix(name, dir+"/"); found {
			below[rest] = data
		}
	}
	return below
}

// releaseName is the one that helm template takes.
func (i *Inflation) releaseName() (string, error) {
	name := i.Options.ReleaseName
	switch {
	case name != "" && i.NameTemplate != "":
		return "", errors.New("set only one of releaseName and nameTemplate")
	case i.NameTemplate != "":
		var used uses
		if used.addText(i.NameTemplate); used.chance {
			return "", errors.New("nameTemplate gives another name each time, and so other objects; set releaseName")
		}
		var text strings.Builder
		parsed, err := template.New("nameTemplate").Funcs(helmFunctions()).Parse(i.NameTemplate)
		if err == nil {
			err = parsed.Execute(&text, nil)
		}
		if err != nil {
			return "", err
		}
		name = text.String()
	case name == "":
		name = "release-name"
	}
	return name, checkReleaseName(name, "releaseName")
}

func parsePlainValues(name string, text []byte) (map[string]any, error) {
	values, err := parseOwnValues(name, text)
	if err == nil && sops.IsEncrypted(values) {
		return nil, fmt.Errorf("%s is encrypted with SOPS, which Kustomize does not decrypt; make the chart one of the app's sources", name)
	}
	return values, err
}

// firstValues is the file that Kustomize gives Helm first: valuesFile or else the chart's own, with valuesInline.
func (c *inflated) firstValues() (map[string]any, error) {
	name, text, parse := c.spec.ValuesFile, c.job.Files[c.spec.ValuesFile], parsePlainValues
	if name == "" {
		name, parse = path.Join(c.dir, "values.yaml"), parseValues
		text = c.job.Files[path.Join(ChartMount, c.ChartDigest, "values.yaml")]
	}
	values, err := parse(name, text)
	switch {
	case len(c.spec.Inline) == 0:
		return values, err
	case c.spec.Merge == MergeReplace || err == nil && len(values) == 0:
		return parseValues("valuesInline", c.spec.Inline)
	case err != nil:
		return nil, err
	}
	// Kustomize's merge is not Helm's: a null takes a key out of the file, and so brings the chart's default back.
	below, err := kyaml.Parse(string(manifest.Clean(text)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	above, err := kyaml.ConvertJSONToYamlNode(string(c.spec.Inline))
	if err != nil {
		return nil, fmt.Errorf("valuesInline: %w", err)
	}
	if c.spec.Merge == MergeBelow {
		below, above = above, below
	}
	merged, err := merge2.Merge(above, below.Copy(), kyaml.MergeOptions{})
	if err != nil {
		// The error quotes the values.
		return nil, fmt.Errorf("valuesInline and %s do not merge: a key is a mapping or a list in one, and something else in the other", name)
	}
	fields, err := merged.Map()
	if err == nil {
		text, err = kyaml.Marshal(fields)
	}
	if err != nil {
		return nil, fmt.Errorf("valuesInline and %s do not merge: one of them has a key twice, or one that is no text", name)
	}
	return parseValues(name, text)
}

// resources returns what helm template prints, with the mark by which Kustomize leaves its namespaces alone.
// It keeps the templates' own text, since Kustomize and Helm do not read all YAML alike.
func (c *inflated) resources(printed chartTexts) ([]byte, error) {
	var all bytes.Buffer
	factory := provider.NewDefaultDepProvider().GetResourceFactory()
	add := func(text string, isTemplate bool) error {
		if mayHaveAliases([]byte(text)) {
			if _, err := manifest.Documents("", []byte(text)); errors.Is(err, manifest.ErrTooLarge) {
				return manifest.ErrTooLarge
			}
		}
		nodes, err := factory.RNodesFromBytes([]byte(text))
		if err != nil {
			return errors.New("it is not YAML that Kustomize reads")
		}
		for _, node := range nodes {
			if fields, _ := node.Fields(); len(slices.Compact(slices.Sorted(slices.Values(fields)))) < len(fields) {
				return errors.New("an object has a field twice")
			}
			if events, isHook := node.GetAnnotations(hookAnnotation)[hookAnnotation]; isTemplate && isHook && (c.spec.SkipHooks || !c.keepsHook(events)) {
				continue
			}
			if err := node.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err != nil {
				return errors.New("metadata.annotations is not a mapping")
			}
			text, err := node.String()
			if err != nil {
				return err
			}
			if all.WriteString("---\n" + text); all.Len() > 2*MaxOutputBytes {
				return errTooLarge
			}
		}
		return nil
	}
	// Reading the objects as for any chart finds the line.
	fault := func(file string, err error) error {
		_, located := c.crdOutput(printed.chart)
		if located == nil {
			_, located = c.objects(printed.texts)
		}
		if located != nil {
			return errors.New(c.shown(located.Error()))
		}
		return fmt.Errorf("%s: %w", c.shown(file), err)
	}
	for _, crd := range c.crds(printed.chart) {
		if err := add(string(manifest.Clean(crd.File.Data)), false); err != nil {
			return nil, fault(crd.Filename, err)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(printed.texts)) {
		for _, doc := range templateDocuments(file, printed.texts[file]) {
			if err := add(doc+"\n", true); err != nil {
				return nil, fault(file, err)
			}
		}
	}
	return all.Bytes(), nil
}
