package convert

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/settings"
)

// AnnotationArgoKinds on an app is "convert" or "keep". It says what becomes of the Applications,
// ApplicationSets and AppProjects that the app renders. "convert" also says that its cluster is the hub.
const AnnotationArgoKinds = "flotilla.dev/argocd-kinds"

// NotOnHub begins the warning of an app that renders Argo CD's kinds for another cluster, and AdviceNotOnHub ends it.
const (
	NotOnHub       = "it applies Argo CD's kinds as they are, since its destination is not known to be the hub"
	AdviceNotOnHub = "if that cluster is the hub, give the app the annotation " + AnnotationArgoKinds + ": convert, and else keep"
)

// Hub is what the Adapters of a hub depend on.
type Hub struct {
	// Namespace is the controller's, or empty where that is not known.
	Namespace string
	Settings  *settings.Settings
	Clusters  *destination.Index
	// Projects is called only for an app that deploys to the hub. It may be nil.
	Projects func() []v1alpha1.FleetProject
}

// Adapter turns what an app's sources give into what the app applies. Equal ones give equal results,
// and the zero value changes nothing.
type Adapter struct {
	settings *settings.Settings
	// namespace is the controller's, and server is the URL of the app's cluster.
	namespace, server string
	onHub, converts   bool
	// warns says that nothing is converted only because of the destination.
	warns bool
	// teams holds the patterns of the projects' sourceNamespaces, one a line.
	teams string
}

// Adapter returns that of an app. status is the app's on the hub, and nil for an app that is not there.
func (h Hub) Adapter(app *v1alpha1.FleetApp, status *v1alpha1.AppSummaryStatus) (Adapter, error) {
	a := Adapter{settings: h.Settings, namespace: h.Namespace, server: strings.TrimRight(app.Spec.Destination.Server, "/")}
	cluster, _ := h.Clusters.Find(app.Spec.Destination)
	if cluster != nil {
		a.server = strings.TrimRight(cluster.Spec.Server, "/")
	} else if app.Spec.Destination.Name == v1alpha1.InClusterName {
		a.server = v1alpha1.InClusterServer
	}
	choice := app.Annotations[AnnotationArgoKinds]
	if a.onHub = a.server == v1alpha1.InClusterServer || cluster != nil && h.Clusters.IsHub(cluster) || choice == "convert"; !a.onHub {
		a.warns = choice != "keep"
		return a, nil
	}
	switch choice {
	case "convert", "keep":
		a.converts = choice == "convert"
	case "":
		// An app that has applied such objects feeds a running Argo CD, and its children would get two writers.
		a.converts = status == nil || cluster == nil || status.Cluster != cluster.Name ||
			!slices.ContainsFunc(status.Kinds, func(k v1alpha1.KindCount) bool { return IsArgoKind(k.Kind) })
	default:
		return a, fmt.Errorf("the annotation %s is %q: set it to convert or keep", AnnotationArgoKinds, choice)
	}
	if a.converts && h.Projects != nil {
		var patterns []string
		for _, project := range h.Projects() {
			patterns = append(patterns, project.Spec.SourceNamespaces...)
		}
		slices.Sort(patterns)
		a.teams = strings.Join(slices.Compact(patterns), "\n")
	}
	return a, nil
}

// SettingsAlone returns an Adapter that leaves Argo CD's kinds as the sources have them.
func SettingsAlone(global *settings.Settings, app *v1alpha1.FleetApp) Adapter {
	return Adapter{settings: global, server: strings.TrimRight(app.Spec.Destination.Server, "/")}
}

// Adapted is an app's objects as it applies them.
type Adapted struct {
	// Objects has an entry for each that was given, which is nil if the settings exclude it.
	Objects []*object
	// Ignored is what the app ignores of these objects besides its own ignoreDifferences.
	Ignored  []v1alpha1.IgnoreDifference
	Notes    []Note
	Warnings []string
}

// Adapt changes neither the list nor its objects.
func (a Adapter) Adapt(app *v1alpha1.FleetApp, objects []*object) (Adapted, error) {
	objects = withoutShards(objects)
	out := Adapted{Objects: objects}
	if a.warns && slices.ContainsFunc(objects, func(o *object) bool { return IsArgoKind(o.GroupVersionKind().GroupKind()) }) {
		out.Warnings = []string{NotOnHub + ": " + AdviceNotOnHub}
	}
	if a.settings == nil && !a.converts {
		return out, nil
	}
	out.Objects = slices.Clone(objects)
	if a.converts {
		if err := a.convertChildren(app, &out); err != nil {
			return Adapted{}, err
		}
	}
	// A child is judged as what it has become, as it is in the inventory. Else an exclusion would have it pruned.
	var excluded []string
	for i, o := range out.Objects {
		if a.excludes(o.GroupVersionKind().GroupKind()) {
			out.Objects[i], excluded = nil, append(excluded, o.GetKind()+" "+o.GetName())
		}
	}
	if len(excluded) > 0 {
		out.Warnings = append(out.Warnings, "the ConfigMap "+settings.ConfigMap+" excludes "+excerpt.List(excluded, 5))
	}
	label := a.settings.TrackingLabel()
	for i, o := range out.Objects {
		if o == nil {
			continue
		}
		kind := o.GroupVersionKind().GroupKind()
		// An Argo CD that still runs would take a labelled child for its own, and prune it.
		if label != "" && o == objects[i] && kind.Group != v1alpha1.GroupVersion.Group && kind.Kind != "CustomResourceDefinition" {
			out.Objects[i] = labelled(o, label, a.instance(app))
		}
	}
	out.Ignored = a.Ignored(&app.Spec, out.Objects)
	return out, nil
}

// excludes judges flotilla's kinds as Argo CD's, since a list of inclusions was written without them.
func (a Adapter) excludes(kind schema.GroupKind) bool {
	return a.settings.Excludes(kind, a.server) && a.settings.Excludes(ArgoKind(kind), a.server)
}

// Included returns objects that were adapted earlier, without those that the settings have excluded since.
func (a Adapter) Included(objects []*object) []*object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return a.excludes(o.GroupVersionKind().GroupKind()) })
}

// Manages returns an inventory without the objects that the app now leaves alone, so that it does not prune them.
// renders tells what the app now applies, and takes a reference with no namespace for one in any.
func (a Adapter) Manages(inventory []v1alpha1.InventoryEntry, renders func(v1alpha1.ObjectRef) bool) []v1alpha1.InventoryEntry {
	left := func(entry v1alpha1.InventoryEntry) bool {
		kind := schema.GroupKind{Group: entry.Group, Kind: entry.Kind}
		if a.converts && IsArgoKind(kind) || a.excludes(kind) {
			return true
		}
		// Its manifest is still in the source: only the conversion has begun or ended.
		other, has := a.otherForm(entry.ObjectRef)
		return a.onHub && has && renders(other) && !renders(entry.ObjectRef)
	}
	if a.settings == nil && !a.onHub || !slices.ContainsFunc(inventory, left) {
		return inventory
	}
	return slices.DeleteFunc(slices.Clone(inventory), left)
}

// otherForm returns what a child is without conversion, and where a credential is with or without it.
func (a Adapter) otherForm(ref v1alpha1.ObjectRef) (v1alpha1.ObjectRef, bool) {
	if argo := ArgoKind(schema.GroupKind{Group: ref.Group, Kind: ref.Kind}); argo.Group != ref.Group {
		return v1alpha1.ObjectRef{Group: argo.Group, Kind: argo.Kind, Name: ref.Name}, true
	}
	switch argo := a.settings.ArgoNamespace(); {
	case ref.Group != "" || ref.Kind != "Secret" && ref.Kind != "ConfigMap":
		return ref, false
	case ref.Namespace == argo:
		ref.Namespace = a.namespace
	case ref.Namespace == a.namespace:
		ref.Namespace = argo
	default:
		return ref, false
	}
	return ref, true
}

// Ignored returns the global rules for the kinds that are present, and the rules for Argo CD's kinds as rules for flotilla's.
func (a Adapter) Ignored(spec *v1alpha1.FleetAppSpec, objects []*object) (rules []v1alpha1.IgnoreDifference) {
	if a.settings == nil && !a.converts {
		return nil
	}
	present := map[schema.GroupKind]bool{}
	for _, o := range objects {
		if o != nil {
			present[o.GroupVersionKind().GroupKind()] = true
		}
	}
	selects := func(rule v1alpha1.IgnoreDifference, kind schema.GroupKind) bool {
		group, _ := path.Match(rule.Group, kind.Group)
		named, _ := path.Match(rule.Kind, kind.Kind)
		return group && named
	}
	global := a.settings.IgnoreDifferences()
	all := slices.SortedFunc(maps.Keys(present), func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) })
	for i, rule := range slices.Concat(global, spec.IgnoreDifferences) {
		if i < len(global) && slices.ContainsFunc(all, func(kind schema.GroupKind) bool { return selects(rule, kind) }) {
			rules = append(rules, rule)
		}
		for _, kind := range all {
			if selects(rule, ArgoKind(kind)) && (!selects(rule, kind) || rule.Namespace != "" && kind != ArgoKind(kind)) {
				twin := rule
				if twin.Group, twin.Kind = kind.Group, kind.Kind; !a.isTeams(rule.Namespace, nil) {
					twin.Namespace = ""
				}
				rules = append(rules, twin)
			}
		}
	}
	return rules
}

// instance is Argo CD's name for an app in a tracking label.
func (a Adapter) instance(app metav1.Object) string {
	name := app.GetName()
	if namespace := app.GetNamespace(); namespace != "" && a.namespace != "" && namespace != a.namespace {
		name = namespace + "_" + name
	}
	return strings.TrimRight(name[:min(len(name), validation.LabelValueMaxLength)], "-_.")
}

// legacyLabel is the one tracking label that Argo CD also puts on pod templates.
const legacyLabel = "applications.argoproj.io/app-name"

// labelled returns a copy with the label, which shares all that it does not change.
func labelled(o *object, key, value string) *object {
	fields := with(o.Object, value, "metadata", "labels", key)
	if kind := o.GroupVersionKind(); key == legacyLabel && (kind.Group == "apps" || kind.Group == "batch") {
		if _, found, _ := unstructured.NestedFieldNoCopy(fields, "spec", "template"); found {
			fields = with(fields, value, "spec", "template", "metadata", "labels", key)
		}
	}
	return &object{Object: fields}
}

// with returns fields with a value at a path. It copies only the mappings on the way.
func with(fields map[string]any, value any, path ...string) map[string]any {
	if len(path) > 1 {
		inner, isMapping := fields[path[0]].(map[string]any)
		if !isMapping && fields[path[0]] != nil {
			// The manifest is wrong, and its cluster is to say so.
			return fields
		}
		value = with(inner, value, path[1:]...)
	}
	changed := make(map[string]any, len(fields)+1)
	maps.Copy(changed, fields)
	changed[path[0]] = value
	return changed
}

// withoutShards drops a label that comes along when an app is copied from a hub. It is the replicas' to set,
// and a parent that restored it would undo their work for ever.
func withoutShards(objects []*object) []*object {
	out := slices.Clone(objects)
	for i, o := range objects {
		if _, has, _ := unstructured.NestedFieldNoCopy(o.Object, "metadata", "labels", destination.LabelShard); has && o.GroupVersionKind() == v1alpha1.GroupVersion.WithKind("FleetApp") {
			out[i] = o.DeepCopy()
			unstructured.RemoveNestedField(out[i].Object, "metadata", "labels", destination.LabelShard)
		}
	}
	return out
}
