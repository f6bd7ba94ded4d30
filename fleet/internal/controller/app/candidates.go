package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// candidateList lists the apps that a survey's cluster has and will have. Parents and sets are read ahead
// too, because the commit that moves an object may also be the one that makes its new app.
type candidateList struct {
	*survey
	pins       []string
	candidates map[types.NamespacedName]candidate
	doubts     []string
	// sets holds those that may add apps, as their parents will leave them.
	sets map[types.NamespacedName]*v1alpha1.FleetSet
	// visited holds the parents that have been read, and says whether their render is known.
	visited map[types.NamespacedName]bool
	// broken holds why the others do not render.
	broken map[types.NamespacedName]error
	// wanted holds the apps that a set or a parent will have on this cluster, and held those of parents on any.
	wanted, held map[types.NamespacedName]bool
}

func newCandidateList(v *survey, pins []string) *candidateList {
	return &candidateList{
		survey: v, pins: pins, candidates: map[types.NamespacedName]candidate{}, sets: map[types.NamespacedName]*v1alpha1.FleetSet{},
		visited: map[types.NamespacedName]bool{}, broken: map[types.NamespacedName]error{},
		wanted: map[types.NamespacedName]bool{}, held: map[types.NamespacedName]bool{},
	}
}

func (r *candidateList) gather(ctx context.Context) {
	c, cluster := r.session.controller, r.session.registration()
	if cluster == nil {
		r.doubts = append(r.doubts, "the cluster is no longer registered")
		return
	}
	for _, app := range c.hub.AppsNear(cluster) {
		if home, _ := c.homes.of(ctx, app); home == r.session.Name && app.DeletionTimestamp == nil {
			r.add(app, false)
		}
	}
	var sets v1alpha1.FleetSetList
	if err := c.hub.Cache.List(ctx, &sets, client.UnsafeDisableDeepCopy); err != nil {
		r.doubts = append(r.doubts, "the sets cannot be listed: "+err.Error())
	}
	// settled holds the sets whose apps are known to be wanted or not.
	settled := map[types.NamespacedName]bool{}
	for i := range sets.Items {
		set := &sets.Items[i]
		key := client.ObjectKeyFromObject(set)
		if set.DeletionTimestamp != nil || set.Annotations[v1alpha1.AnnotationRemovedBy] != "" {
			settled[key] = true
		} else if (key == setKey(r.self) || mayAddApps(set, r.appCount(set), &r.self.Spec)) && r.concerns(set) {
			r.sets[key] = set
		}
	}
	if home, err := c.homes.find(ctx, v1alpha1.Destination{Server: v1alpha1.InClusterServer}); err == nil {
		for _, app := range c.hub.AppsOn(home.Name) {
			if slices.ContainsFunc(c.hub.Kinds(app), func(k hub.KindCount) bool { return k.Kind.Group == v1alpha1.GroupVersion.Group }) {
				r.readParent(ctx, app)
			}
		}
	}
	for key, err := range r.broken {
		// The commit that drops a parent from its own parent may take its directory too.
		if now := c.hub.App(key); now == nil || r.held[key] || !r.visited[c.parents.Of(now)] {
			r.doubt("app %s, which makes apps, cannot be rendered: %v", key.Name, err)
		}
	}
	for key, set := range r.sets {
		settled[key] = r.readSet(ctx, set, cluster)
	}
	for key, known := range r.candidates {
		if known.now != nil && !r.wanted[key] {
			known.leaving = settled[setKey(known.now)] || r.visited[c.parents.Of(known.now)]
			r.candidates[key] = known
		}
	}
}

func setKey(app *v1alpha1.FleetApp) types.NamespacedName {
	return types.NamespacedName{Namespace: app.Namespace, Name: hub.SetOf(app)}
}

func (r *candidateList) appCount(set *v1alpha1.FleetSet) func() int {
	return func() int { return r.session.controller.hub.CountAppsOf(set.Namespace, set.Name) }
}

// concerns reports whether a set's apps may be of the app's project. A pull request's preview is nobody's successor.
func (r *candidateList) concerns(set *v1alpha1.FleetSet) bool {
	of := generator.Project(set)
	return (of == "" || of == project.Of(&r.self.Spec)) && !generator.HasPullRequests(set)
}

// add takes in an app as it is, or as its set or parent will make it. The surveying app is its own
// successor only if it returns to its parent, as when its removal is reverted. A set sees to that itself.
func (r *candidateList) add(app *v1alpha1.FleetApp, returns bool) {
	h, key := r.session.controller.hub, client.ObjectKeyFromObject(app)
	c := candidate{now: h.App(key), next: app}
	if key == r.key {
		if returns && removed(r.self) {
			r.candidates[key] = candidate{next: app}
		}
		return
	}
	if c.now != nil && c.now.DeletionTimestamp != nil {
		c.now = nil
	}
	c.deployed = c.now != nil && c.now.Status.Cluster == r.session.Name && len(h.Kinds(c.now)) > 0
	// Another project's app has a say only over what it has applied.
	if len(app.Spec.AllSources()) > 0 && (c.deployed || project.Of(&app.Spec) == project.Of(&r.self.Spec)) {
		r.candidates[key] = c
	}
}

// want takes in an app that a set or a parent holds, if it belongs on this cluster.
func (r *candidateList) want(ctx context.Context, app *v1alpha1.FleetApp, returns bool) {
	if home, _ := r.session.controller.homes.destination(ctx, app); home == r.session.Name {
		r.wanted[client.ObjectKeyFromObject(app)] = true
		r.add(app, returns)
	}
}

func (r *candidateList) doubt(format string, args ...any) {
	if !r.byHand() {
		r.doubts = append(r.doubts, fmt.Sprintf(format, args...))
	}
}

// readParent takes in the children that an app of apps will have, at any depth.
func (r *candidateList) readParent(ctx context.Context, app *v1alpha1.FleetApp) {
	c, key := r.session.controller, client.ObjectKeyFromObject(app)
	_, seen := r.visited[key]
	// Only these can make an app of the surveying one's project.
	related := app.Namespace == c.hub.Namespace || project.Of(&app.Spec) == project.Of(&r.self.Spec)
	if seen || !related || app.DeletionTimestamp != nil || !sharesSource(&r.self.Spec, &app.Spec, mayBeOneBranch) {
		return
	}
	r.visited[key] = false
	pins, err := r.resolve(ctx, caughtUp(app, &r.self.Spec, r.pins))
	var result *render.Result
	if err == nil {
		result, err = r.render(ctx, app, pins)
	}
	if err != nil {
		r.broken[key] = err
		return
	}
	r.visited[key] = true
	for _, obj := range result.Objects {
		if ref := (v1alpha1.ObjectRef{Group: obj.GroupVersionKind().Group, Kind: obj.GetKind()}); !ref.IsChild() {
			continue
		}
		var child client.Object = &v1alpha1.FleetApp{}
		if obj.GetKind() == "FleetSet" {
			child = &v1alpha1.FleetSet{}
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, child); err != nil {
			r.doubt("%s %s of app %s cannot be read: %v", obj.GetKind(), obj.GetName(), app.Name, err)
			continue
		}
		if child.SetNamespace(cmp.Or(child.GetNamespace(), app.Spec.Destination.Namespace)); !c.hub.Serves(child.GetNamespace()) {
			continue
		}
		switch child := child.(type) {
		case *v1alpha1.FleetSet:
			r.expect(ctx, child)
		case *v1alpha1.FleetApp:
			r.held[client.ObjectKeyFromObject(child)] = true
			// A parent that has a release may never get to its newest revision.
			r.want(ctx, child, app.Spec.Release == nil)
			if home, _ := c.homes.find(ctx, child.Spec.Destination); home != nil && home.Spec.Server == v1alpha1.InClusterServer {
				r.readParent(ctx, child)
			}
		}
	}
}

// expect takes in a set as its parent will write it, unless that changes nothing.
func (r *candidateList) expect(ctx context.Context, next *v1alpha1.FleetSet) {
	key, now := client.ObjectKeyFromObject(next), &v1alpha1.FleetSet{}
	if err := r.session.controller.hub.Cache.Get(ctx, key, now); err == nil {
		if now.DeletionTimestamp != nil || now.Annotations[v1alpha1.AnnotationRemovedBy] == "" && equality.Semantic.DeepEqual(&now.Spec, &next.Spec) {
			return
		}
		next.UID, next.Status = now.UID, now.Status
	}
	if r.concerns(next) {
		r.sets[key] = next
	}
}

// readSet takes in the apps that a set will have, and reports whether they are known. A set that fails
// raises a doubt only if it has an app on this cluster, or none yet.
func (r *candidateList) readSet(ctx context.Context, set *v1alpha1.FleetSet, cluster *v1alpha1.FleetCluster) bool {
	c, key, status := r.session.controller, client.ObjectKeyFromObject(set), &set.Status
	created := r.appCount(set)
	present := func() bool {
		for _, known := range r.candidates {
			if known.now != nil && setKey(known.now) == key {
				return true
			}
		}
		return key == setKey(r.self) || created() == 0
	}
	if status.Rollback != nil && present() && created() < int(status.Apps) {
		r.doubt("set %s has yet to create the apps of the release that it returns to", set.Name)
	}
	apps, err := c.forecasts.of(ctx, set, r.newest(ctx))
	if err != nil {
		if present() {
			r.doubt("set %s cannot generate its apps: %v", set.Name, err)
		}
		return false
	}
	for _, destination := range hub.DestinationKeys(cluster) {
		for _, app := range apps[destination] {
			r.want(ctx, app, false)
		}
	}
	return true
}
