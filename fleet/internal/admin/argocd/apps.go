package argocd

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
)

const advicePlugin = "render in CI and commit the output, or use Helm, Kustomize or Jsonnet"

// adviceFor says what to do about a field that is refused.
func adviceFor(err error) string {
	for _, known := range [][2]string{
		{"plugin is not supported", advicePlugin},
		{"sourceHydrator", "keep the hydrated branch up to date in CI, and point source at it"},
		{"bitbucket", "list the repositories in a plugin generator, or in files for a git generator"},
		{"azuredevops", "list the repositories in a plugin generator, or in files for a git generator"},
		{"awscodecommit", "list the repositories in a plugin generator, or in files for a git generator"},
	} {
		if strings.Contains(strings.ToLower(err.Error()), strings.ToLower(known[0])) {
			return known[1]
		}
	}
	return "change or remove that, and import again"
}

func (im *Import) app(k key, from *object) {
	usesPlugin := text(from.Object, "status", "sourceType") == "Plugin"
	types, _, _ := unstructured.NestedStringSlice(from.Object, "status", "sourceTypes")
	usesPlugin = usesPlugin || slices.Contains(types, "Plugin")
	im.noteChildren(k, from)
	if problem := helmDifference(from.Object); problem != "" && !usesPlugin {
		im.note(k, problem, adviceHelmHooks)
	}

	for _, owner := range from.GetOwnerReferences() {
		set := key{"ApplicationSet", k.namespace, owner.Name}
		switch {
		case owner.Kind != set.kind:
			continue
		case im.read[set] == nil:
			im.leaveOut(k, fmt.Errorf("%s makes it, and is not among what was read", set), "import that set, which makes the app anew")
		case usesPlugin && im.written[set] != nil:
			delete(im.written, set)
			im.leaveOut(set, fmt.Errorf("a config management plugin renders its app %s", k.name), advicePlugin)
		}
		return
	}
	if usesPlugin {
		im.leaveOut(k, errors.New("a config management plugin renders it"), advicePlugin)
		return
	}

	to := im.manifest(k, from, "FleetApp", "spec")
	// Argo CD's other finalizers are added and removed by its controller.
	to.SetFinalizers(slices.DeleteFunc(from.GetFinalizers(), func(f string) bool { return !strings.HasPrefix(f, v1alpha1.FinalizerResources) }))
	if len(to.GetFinalizers()) == 0 {
		to.SetFinalizers(nil)
	}
	spec, _ := to.Object["spec"].(map[string]any)
	im.adaptAppSpec(k, spec)
	var typed v1alpha1.FleetApp
	err := generator.Decode(to.Object, &typed)
	if err == nil {
		err = generator.ValidateSpec("spec", &typed.Spec)
	}
	if err != nil {
		im.leaveOut(k, err, adviceFor(err))
		return
	}
	im.noteAnnotations(k, typed.Annotations)
	im.written[k] = to
}

// adaptAppSpec removes the fields that choose among programs which flotilla does not run.
func (im *Import) adaptAppSpec(k key, spec map[string]any) {
	sources := items(spec, "sources")
	if source, ok := spec["source"].(map[string]any); ok {
		sources = append(sources, source)
	}
	for _, source := range sources {
		kustomize, _ := source["kustomize"].(map[string]any)
		for _, field := range []string{"version", "kubeVersion", "apiVersions"} {
			if _, ok := kustomize[field]; ok {
				delete(kustomize, field)
				im.note(k, "kustomize."+field+" was removed: flotilla has one Kustomize, built in, without helmCharts",
					"compare the output of flotilla render with that of argocd app manifests")
			}
		}
	}
}

// noteChildren finds an app of apps by what it holds, or failing a status by where it deploys.
func (im *Import) noteChildren(k key, app *object) {
	const advice = "convert those manifests in its source with flotilla import argocd -f, on a branch that only flotilla reads; else it goes on making objects for Argo CD"
	resources := items(app.Object, "status", "resources")
	var children []string
	for _, resource := range resources {
		if kind := text(resource, "kind"); text(resource, "group") == argoVersion.Group && slices.Contains(kinds, kind) {
			children = append(children, kind+" "+text(resource, "name"))
		}
	}
	toHub := text(app.Object, "spec", "destination", "server") == v1alpha1.InClusterServer ||
		text(app.Object, "spec", "destination", "name") == v1alpha1.InClusterName
	if project := text(app.Object, "spec", "project"); len(children) > 0 && project != "" && project != v1alpha1.DefaultProject {
		im.note(k, "an app of project "+project+" may make only apps of that project, and no sets in flotilla's namespace",
			"if it is the operator's own, set spec.trusted in that FleetProject")
	}
	switch {
	case len(children) > 0:
		im.note(k, "it is an app of apps whose children are still Argo CD's kinds: "+some(children), advice)
	case len(resources) == 0 && toHub && text(app.Object, "spec", "destination", "namespace") == im.Namespace:
		im.note(k, "it deploys to Argo CD's namespace, so it may be an app of apps whose children are still Argo CD's kinds", advice)
	}
}

func (im *Import) noteAnnotations(k key, annotations map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(annotations)) {
		switch {
		case strings.HasPrefix(name, "notifications.argoproj.io/"):
			im.note(k, "its subscriptions to Argo CD's notifications have no effect", adviceNotifications)
		case strings.HasPrefix(name, "argocd-image-updater.argoproj.io/"):
			im.note(k, "Argo CD Image Updater does not see FleetApps", "have CI commit new image tags to Git")
		case name == annotationSkip && annotations[name] == "true":
			im.note(k, "Argo CD is told to skip it, so flotilla takes it as suspended", "run flotilla resume app once it should be deployed")
		}
	}
}

// projectAdvice holds the fields of an AppProject that a FleetProject does not have.
var projectAdvice = map[string]string{
	"roles":             "grant access to FleetSets and FleetApps with Kubernetes RBAC",
	"signatureKeys":     "commit signatures are not checked: require signed commits at the Git host",
	"sourceIntegrity":   "commit signatures are not checked: require signed commits at the Git host",
	"orphanedResources": "flotilla watches only what it applied: find orphans with another tool",
}

func (im *Import) project(k key, from *object) {
	to := im.manifest(k, from, "FleetProject", "spec")
	spec, _ := to.Object["spec"].(map[string]any)
	for _, field := range slices.Sorted(maps.Keys(spec)) {
		if advice, ok := projectAdvice[field]; ok {
			delete(spec, field)
			im.note(k, "spec."+field+" was removed", advice)
		}
	}
	if spec["destinationServiceAccounts"] != nil {
		im.note(k, "flotilla impersonates its destinationServiceAccounts, even if Argo CD's impersonation is off",
			"check that each account exists and that the clusters' credentials may impersonate it, or remove the field")
	}
	if spec["sourceNamespaces"] != nil {
		im.note(k, "the sets in its sourceNamespaces reach no SCM provider or plugin", "list those servers in spec.hosts")
	}
	im.noteAnnotations(k, to.GetAnnotations())
	im.written[k] = to
}
