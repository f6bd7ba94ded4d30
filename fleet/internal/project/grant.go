package project

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Grant is what a project allows one app on one cluster.
type Grant struct {
	*Project
	// User is whom the app acts as on the cluster. Empty means flotilla itself.
	User string

	cluster *v1alpha1.FleetCluster
	// namespace is the app's own on the hub.
	namespace string
	windows   windows
}

// Reaches returns why an app may not have its destination, whose cluster is nil if it is not
// registered. The two read alike, so that a team cannot find out which clusters exist.
func (p *Project) Reaches(cluster *v1alpha1.FleetCluster, to v1alpha1.Destination) error {
	if cluster == nil || !p.permits(cluster, to.Namespace) {
		return refuse("project %s has no destination for namespace %q of cluster %q: see its spec.destinations, and the cluster's spec.project",
			p.Name, to.Namespace, cmp.Or(to.Name, to.Server))
	}
	return nil
}

// Grant returns what the project allows an app on a cluster, or why it allows nothing.
func (p *Project) Grant(app types.NamespacedName, to v1alpha1.Destination, cluster *v1alpha1.FleetCluster) (*Grant, error) {
	if err := p.Reaches(cluster, to); err != nil {
		return nil, err
	}
	g := &Grant{Project: p, cluster: cluster, namespace: app.Namespace, windows: p.windows.of(app.Name, to.Namespace, cluster)}
	if len(p.accounts) == 0 {
		return g, nil
	}
	i := slices.IndexFunc(p.accounts, func(a account) bool {
		return a.server.matches(trimServer(cluster.Spec.Server)) && a.namespace.matches(to.Namespace)
	})
	if i < 0 {
		return nil, refuse("project %s names no ServiceAccount for namespace %q of cluster %s (spec.destinationServiceAccounts)", p.Name, to.Namespace, cluster.DisplayName())
	}
	name := p.accounts[i].name
	if !strings.Contains(name, ":") {
		name = cmp.Or(to.Namespace, app.Namespace) + ":" + name
	}
	g.User = "system:serviceaccount:" + name
	return g, nil
}

// Equal reports whether two grants for one spec allow the same. Either may be nil.
func (g *Grant) Equal(other *Grant) bool {
	if g == nil || other == nil {
		return g == other
	}
	return g.Project == other.Project && g.cluster.UID == other.cluster.UID && g.cluster.Generation == other.cluster.Generation
}

// Trusted holds for the apps of whoever runs flotilla.
func (g *Grant) Trusted() bool {
	return g.namespace == g.controllerNamespace && (g.spec.Trusted || g.Name == v1alpha1.DefaultProject)
}

// Apps returns the project of an app on the hub, or "" if there is no such app. known is false
// where that cannot be told.
type Apps func(types.NamespacedName) (project string, known bool)

// unreadApp stands for the project of an app that could not be read. No project has such a name.
const unreadApp = "?"

// Permit returns why the app may not touch an object. manifest is nil for one that is not applied.
func (g *Grant) Permit(ref v1alpha1.ObjectRef, manifest *unstructured.Unstructured, apps Apps) error {
	kinds, lists := g.namespacedKinds, "spec.namespaceResourceWhitelist and Blacklist"
	if ref.Namespace == "" {
		kinds, lists = g.clusterKinds, "spec.clusterResourceWhitelist and Blacklist"
	}
	if !kinds.allows(ref) {
		return refuse("project %s does not allow this %s (%s)", g.Name, ref.Kind, lists)
	}
	namespace := ref.Namespace
	if ref.Group == "" && ref.Kind == "Namespace" {
		namespace = ref.Name
	}
	switch {
	case namespace != "" && !g.permits(g.cluster, namespace) && !g.standsForArgo(ref):
		return refuse("project %s does not allow namespace %s of cluster %s (spec.destinations)", g.Name, namespace, g.cluster.DisplayName())
	case g.Trusted():
		return nil
	case ref.Group == v1alpha1.GroupVersion.Group:
		return g.permitChild(ref, manifest, apps)
	case namespace == g.controllerNamespace:
		// The hub may be registered under any name and address, so this holds on every cluster.
		return refuse("namespace %s is flotilla's own, and only the apps of a trusted project that live there may write to it", namespace)
	}
	return nil
}

// standsForArgo reports whether an object is where conversion puts what was in Argo CD's namespace, and
// the project allows that namespace. The rules for an app that is not trusted still follow.
func (g *Grant) standsForArgo(ref v1alpha1.ObjectRef) bool {
	moved := ref.Group == v1alpha1.GroupVersion.Group || g.namespace == g.controllerNamespace && ref.Group == "" && (ref.Kind == "Secret" || ref.Kind == "ConfigMap")
	return moved && ref.Namespace == g.namespace && trimServer(g.cluster.Spec.Server) == v1alpha1.InClusterServer &&
		g.argoNamespace != "" && g.permits(g.cluster, g.argoNamespace) &&
		!slices.ContainsFunc(g.destinations, func(d destination) bool { return d.namespace.excludes(ref.Namespace) && d.matchesCluster(g.cluster) })
}

// permitChild keeps an app of apps from making anything that may do more than it may itself. A set
// in the controller's namespace may: it reads the Secrets there, and its apps may be of any project.
func (g *Grant) permitChild(ref v1alpha1.ObjectRef, manifest *unstructured.Unstructured, apps Apps) error {
	field := []string{"spec", "project"}
	switch withController := ref.Namespace == g.controllerNamespace; {
	case ref.Kind == "FleetApp" && (!withController || g.namespace == g.controllerNamespace):
		if existing, _ := apps(types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}); existing == unreadApp {
			return refuse("the hub did not answer whether an app of that name belongs to another project; sync again")
		} else if existing != "" && existing != g.Name {
			return refuse("an app of that name belongs to another project than %s", g.Name)
		}
	case ref.Kind == "FleetSet" && !withController:
		field = []string{"spec", "template", "spec", "project"}
	default:
		return refuse("only the apps of a trusted project that live in namespace %s may write a %s to namespace %s", g.controllerNamespace, ref.Kind, ref.Namespace)
	}
	if manifest == nil {
		return nil
	}
	if child, _, _ := unstructured.NestedString(manifest.Object, field...); cmp.Or(child, v1alpha1.DefaultProject) != g.Name {
		return refuse("an app of project %s may make only apps of that project: set %s", g.Name, strings.Join(field, "."))
	}
	return nil
}

// MayTake returns why an app that is not trusted may not take over an object that another
// app applied. other is "namespace/name", followed by more words for an app of another hub.
func (g *Grant) MayTake(other string, apps Apps) error {
	namespace, name, _ := strings.Cut(other, "/")
	if !strings.Contains(name, " ") {
		if project, known := apps(types.NamespacedName{Namespace: namespace, Name: name}); known && (project == "" || project == g.Name) {
			return nil
		}
	}
	return refuse("it belongs to an app outside project %s", g.Name)
}
