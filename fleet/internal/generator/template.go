package generator

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator/expand"
)

// appTemplate makes an app of a set of parameters.
type appTemplate struct{ body, patch expand.Template }

func (c compiler) compileTemplate(n *node) (t appTemplate, err error) {
	body, err := toObject(c.set.Spec.Template)
	if err != nil {
		return t, err
	}
	path := "spec.template"
	if n.template != nil {
		path, body = "("+n.path+".template over spec.template)", overrideTemplate(body, n.template)
	}
	if t.body, err = c.engine.Compile(path, body); err != nil {
		return t, err
	}
	if patch := c.set.Spec.TemplatePatch; patch != nil {
		t.patch, err = c.engine.Compile("spec.templatePatch", *patch)
	}
	return t, err
}

// overrideTemplate lays a generator's template over the set's. Argo CD takes valuesObject as one value.
func overrideTemplate(base, top map[string]any) map[string]any {
	merged := maps.Clone(base)
	for key, value := range top {
		below, belowOK := base[key].(map[string]any)
		if above, aboveOK := value.(map[string]any); belowOK && aboveOK && key != "valuesObject" {
			value = overrideTemplate(below, above)
		}
		merged[key] = value
	}
	return merged
}

// appRenderer makes a set's apps from their parameters.
type appRenderer struct {
	set *v1alpha1.FleetSet
	// bytes counts towards maxBytes.
	bytes int
}

// fill expands the template and its patch.
func (r *appRenderer) fill(t appTemplate, row params) (filled v1alpha1.AppTemplate, err error) {
	body, err := t.body.Render(row)
	if err != nil {
		return filled, err
	}
	patch, err := t.patch.Render(row)
	if err != nil {
		return filled, err
	}
	patchText, _ := patch.(string)
	data, err := json.Marshal(body)
	if r.bytes += len(data) + len(patchText); r.bytes > maxBytes {
		err = fmt.Errorf("the apps together are larger than the limit of %d MiB; move inline values to files, or split the set", maxBytes>>20)
	}
	if err == nil {
		err = json.Unmarshal(data, &filled)
	}
	if err != nil {
		return filled, fmt.Errorf("spec.template: %w", err)
	}
	policy := r.set.Spec.SyncPolicy
	if len(filled.Metadata.Finalizers) == 0 && (policy == nil || !policy.PreserveResourcesOnDeletion) {
		filled.Metadata.Finalizers = []string{v1alpha1.FinalizerResources}
	}
	if filled, err = applyPatch(filled, patchText); err != nil {
		return filled, fmt.Errorf("spec.templatePatch: %w", err)
	}
	return filled, nil
}

func (r *appRenderer) render(t appTemplate, row params) (v1alpha1.FleetApp, error) {
	filled, err := r.fill(t, row)
	if err != nil {
		return v1alpha1.FleetApp{}, err
	}
	app := v1alpha1.FleetApp{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "FleetApp"},
		// As in Argo CD, the template's namespace has no say: a set cannot put apps anywhere else.
		ObjectMeta: metav1.ObjectMeta{
			Name: filled.Metadata.Name, Namespace: r.set.Namespace,
			Labels: filled.Metadata.Labels, Annotations: filled.Metadata.Annotations, Finalizers: filled.Metadata.Finalizers,
		},
		Spec: filled.Spec,
	}
	return app, validateApp(&app)
}

// validateApp refuses what the hub would, so that a set's apps are all written or none.
func validateApp(app *v1alpha1.FleetApp) error {
	metadata := field.NewPath("spec", "template", "metadata")
	if len(validation.NameIsDNSSubdomain(app.Name, false)) > 0 {
		hint := "the function normalize makes text fit"
		if strings.Contains(app.Name, "{{") || strings.Contains(app.Name, "<no value>") {
			hint = "check the parameters' names, and spec.goTemplate"
		}
		return fmt.Errorf("%s: %.300q is no valid name (at most 253 lower-case letters, digits, '-' and '.'); %s", metadata.Child("name"), app.Name, hint)
	}
	problems := slices.Concat(
		metavalidation.ValidateLabels(app.Labels, metadata.Child("labels")),
		validation.ValidateAnnotations(app.Annotations, metadata.Child("annotations")),
		validation.ValidateFinalizers(app.Finalizers, metadata.Child("finalizers")),
	)
	if len(problems) > 0 {
		return slices.MinFunc(problems, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	}
	return ValidateSpec("spec.template.spec", &app.Spec)
}

// ValidateSpec refuses the spec of an app that has no source, or not one destination. Errors start with path.
func ValidateSpec(path string, spec *v1alpha1.FleetAppSpec) error {
	switch {
	case len(spec.AllSources()) == 0:
		return fmt.Errorf("%s: the app has no source; set source or sources", path)
	case (spec.Destination.Server == "") == (spec.Destination.Name == ""):
		return fmt.Errorf("%s.destination: set exactly one of server and name", path)
	case spec.Release != nil:
		return fmt.Errorf("%s.release: it is written by the set; leave it out", path)
	}
	return nil
}
