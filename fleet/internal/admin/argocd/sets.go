package argocd

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
)

func (im *Import) set(k key, from *object) {
	to := im.manifest(k, from, "FleetSet", "spec")
	spec, _ := to.Object["spec"].(map[string]any)
	im.adaptTemplate(k, spec)
	im.adaptStrategy(k, spec)
	im.adaptPolicy(spec)
	needs := im.adaptGenerators(k, spec, false)

	var typed v1alpha1.FleetSet
	err := generator.Decode(to.Object, &typed)
	if err == nil {
		err = generator.Validate(&typed)
	}
	if err == nil && len(k.name) > validation.LabelValueMaxLength {
		err = errors.New("its name is longer than 63 characters")
	}
	if err != nil {
		im.leaveOut(k, err, adviceFor(err))
		return
	}
	if preserved := typed.Spec.PreservedFields; preserved != nil && slices.Contains(preserved.Annotations, annotationStopped) {
		im.note(k, "a cutover has given it preserveResourcesOnDeletion, and removed its template's finalizers", adviceDisarmed)
	}
	im.noteAnnotations(k, typed.Spec.Template.Metadata.Annotations)
	if template, _ := spec["template"].(map[string]any); usesHelm(template) && !im.readAppOf(k) {
		im.note(k, "none of its apps was read, so it is not known whether their charts have hooks: "+helmLifecycle, adviceHelmHooks)
	}
	for _, need := range needs {
		im.bring(k, need)
	}
	im.written[k] = to
}

func (im *Import) adaptTemplate(k key, holder map[string]any) {
	value, _, _ := unstructured.NestedFieldNoCopy(holder, "template", "spec")
	spec, _ := value.(map[string]any)
	im.adaptAppSpec(k, spec)
}

func (im *Import) adaptStrategy(k key, spec map[string]any) {
	strategy, _ := spec["strategy"].(map[string]any)
	if strategy["type"] != string(v1alpha1.StrategyRollingSync) {
		if strategy["rollingSync"] != nil {
			delete(strategy, "rollingSync")
			im.note(k, "strategy.rollingSync was removed: without type RollingSync, Argo CD ignores it", "put it back with that type, to roll out in steps")
		}
		return
	}
	if params := im.read[paramsKey]; params != nil && im.param("applicationsetcontroller.enable.progressive.syncs") != "true" {
		im.note(k, "argocd-cmd-params-cm does not turn on progressive syncs, and flotilla always follows RollingSync",
			"check that a step matches every app, or remove the strategy")
	}
}

// adaptPolicy writes into a set the policy that Argo CD's controller imposes on it.
func (im *Import) adaptPolicy(spec map[string]any) {
	policy := im.param("applicationsetcontroller.policy")
	ownWins := text(spec, "syncPolicy", "applicationsSync") != "" && im.param("applicationsetcontroller.enable.policy.override") == "true"
	if policy == "" || ownWins || spec == nil {
		return
	}
	syncPolicy, ok := spec["syncPolicy"].(map[string]any)
	if !ok {
		syncPolicy = map[string]any{}
	}
	syncPolicy["applicationsSync"], spec["syncPolicy"] = policy, syncPolicy
}

// adaptGenerators changes the generators of a set, a matrix or a merge, and returns the objects that they name.
func (im *Import) adaptGenerators(k key, parent map[string]any, nested bool) (needs []key) {
	for _, entry := range items(parent, "generators") {
		for _, kind := range slices.Sorted(maps.Keys(entry)) {
			body, ok := entry[kind].(map[string]any)
			if !ok {
				continue
			}
			if nested {
				im.dropTemplate(k, body)
			}
			im.adaptTemplate(k, body)
			if body["files"] != nil && im.param("applicationsetcontroller.enable.new.git.file.globbing") == "true" {
				body["strictGlobs"] = true
			}
			needs = slices.Concat(needs, namedObjects(k, body), im.adaptGenerators(k, body, true))
		}
	}
	return needs
}

func (im *Import) dropTemplate(k key, child map[string]any) {
	var template v1alpha1.AppTemplate
	if err := generator.Decode(child["template"], &template); err != nil || !reflect.ValueOf(template).IsZero() {
		im.note(k, "a template inside a matrix or a merge was removed: Argo CD ignores it", "if it should count, move it to the outermost generator")
	}
	delete(child, "template")
}

// namedObjects lists the Secrets and ConfigMaps that one generator of a set names.
func namedObjects(set key, body map[string]any) []key {
	named := []key{{kind: "ConfigMap", name: text(body, "configMapRef")}, {kind: "ConfigMap", name: text(body, "configMapRef", "name")}}
	for _, provider := range []string{"github", "gitlab", "gitea"} {
		named = append(named,
			key{"Secret", set.namespace, text(body, provider, "tokenRef", "secretName")},
			key{"Secret", set.namespace, text(body, provider, "appSecretName")},
			key{"ConfigMap", set.namespace, text(body, provider, "caRef", "configMapName")},
		)
	}
	return slices.DeleteFunc(named, func(k key) bool { return k.name == "" })
}

// bring copies an object that a set names.
func (im *Import) bring(set, need key) {
	from := im.read[need]
	switch {
	case from == nil:
		im.note(set, "it names "+need.String()+", which is not among what was read", "copy that to flotilla's namespace")
	case need == argoSecret:
		im.note(set, "it takes a token from argocd-secret, which also holds Argo CD's own keys and was not copied",
			"put the token in a Secret of its own, and name that in tokenRef")
	default:
		im.keep(need, from)
	}
	if from == nil || need.kind != "ConfigMap" {
		return
	}
	if resource := text(from.Object, "data", "kind"); resource != "" {
		im.note(set, "it reads "+resource+" in the controller's namespace", "have them made in flotilla's namespace, and let flotilla's ServiceAccount list them")
	}
	if secret, field, ok := generator.PluginToken(text(from.Object, "data", "token")); ok {
		im.bringToken(set, key{kind: "Secret", name: secret}, field)
	}
}

// bringToken copies a plugin's token. Of argocd-secret it copies nothing else.
func (im *Import) bringToken(set, secret key, field string) {
	from := im.read[secret]
	if from == nil || secret != argoSecret {
		im.bring(set, secret)
		return
	}
	if im.written[secret] == nil {
		im.written[secret] = im.manifest(secret, from, "Secret", "type")
	}
	for _, section := range []string{"data", "stringData"} {
		if value := text(from.Object, section, field); value != "" {
			// The manifest was made above, so each section is a mapping or absent.
			_ = unstructured.SetNestedField(im.written[secret].Object, value, section, field)
		}
	}
}
