package index

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// candidateList lists the apps that a cluster has and will have. Parents and sets are read ahead too,
// because the commit that moves an object may also be the one that makes its new app.
type candidateList struct {
	search     *search
	cluster    *v1alpha1.FleetCluster
	candidates map[types.NamespacedName]decide.Candidate
	doubts     []doubt
	// askers holds the apps that have asked, and returning those of them that are their own successors.
	askers    map[types.NamespacedName]*v1alpha1.FleetApp
	returning map[types.NamespacedName]bool
	// sets holds those that may add apps, as their parents will leave them.
	sets map[types.NamespacedName]*v1alpha1.FleetSet
	// ownSets holds those of them that are read only because an app of theirs has asked.
	ownSets map[types.NamespacedName]bool
	// parents holds those that have been read, with why their render is not known.
	parents map[types.NamespacedName]error
	// wanted holds the apps that a set or a parent will have on this cluster, and children all that the parents make.
	wanted   map[types.NamespacedName]bool
	children []*children
}

func listCandidates(ctx context.Context, s *search) *candidateList {
	l := &candidateList{
		search: s, cluster: s.Hub.Cluster(s.Cluster), candidates: map[types.NamespacedName]decide.Candidate{},
		sets: map[types.NamespacedName]*v1alpha1.FleetSet{}, parents: map[types.NamespacedName]error{},
		wanted: map[types.NamespacedName]bool{}, ownSets: map[types.NamespacedName]bool{},
		askers: map[types.NamespacedName]*v1alpha1.FleetApp{}, returning: map[types.NamespacedName]bool{},
	}
	for _, app := range s.askers {
		l.askers[Key(app)] = app
	}
	if l.cluster == nil {
		l.doubts = append(l.doubts, doubt{text: "the cluster is no longer registered"})
		return l
	}
	for _, app := range s.Hub.Summaries.ForCluster(l.cluster) {
		if app.DeletionTimestamp == nil && s.Placement.On(ctx, app, s.Cluster) {
			l.add(app.WithoutStatus(), false)
		}
	}
	// settled holds the sets whose apps are known to be wanted or not.
	settled := l.listSets(ctx)
	l.readParents(ctx)
	for key, set := range l.sets {
		settled[key] = l.readSet(ctx, set)
	}
	for key, c := range l.candidates {
		if c.Now != nil && !l.wanted[key] {
			c.Leaving = settled[setKey(c.Now)] || l.parentRendered(c.Now)
			l.candidates[key] = c
		}
	}
	return l
}

func setKey(app metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: app.GetNamespace(), Name: v1alpha1.SetOf(app)}
}

// add takes in an app as it is, or as its set or parent will make it. An app that has asked is its own
// successor only if it returns to its parent, as when its removal is reverted. A set sees to that itself.
func (l *candidateList) add(app *v1alpha1.FleetApp, returns bool) {
	self, key, c := l.search.self, Key(app), decide.Candidate{Next: app}
	switch asker := l.askers[key]; {
	case asker != nil && returns && decide.Removed(asker):
		l.candidates[key], l.returning[key] = c, true
		return
	case asker != nil && (len(l.askers) == 1 || l.returning[key]):
		return
	}
	if now := l.search.Hub.Summaries.Get(key); now != nil && now.DeletionTimestamp == nil {
		c.Now, c.Deployed = now, now.Status.Cluster == l.cluster.Name && len(now.Status.Kinds) > 0
	}
	// Another project's app has a say only over what it has applied.
	if len(app.Spec.AllSources()) > 0 && (c.Deployed || project.Of(&app.Spec) == project.Of(&self.Spec)) {
		l.candidates[key] = c
	}
}

// want takes in an app that a set or a parent holds, if it belongs on this cluster.
func (l *candidateList) want(ctx context.Context, app *v1alpha1.FleetApp, returns bool) {
	if cluster, _ := l.search.Placement.destination(ctx, Key(app), &app.Spec); cluster == l.cluster.Name && l.search.Hub.Serves(app.Namespace) {
		l.wanted[Key(app)] = true
		l.add(app, returns)
	}
}

// doubt takes which apps it concerns, or nil for all.
func (l *candidateList) doubt(concerns func(*v1alpha1.FleetApp) bool, format string, args ...any) {
	if !byHand(l.search.self) {
		l.doubts = append(l.doubts, doubt{fmt.Sprintf(format, args...), concerns})
	}
}

// listSets takes in the sets that may add apps, and returns those that are on their way out.
func (l *candidateList) listSets(ctx context.Context) (leaving map[types.NamespacedName]bool) {
	h, self := l.search.Hub, l.search.self
	var sets v1alpha1.FleetSetList
	if err := h.Cache.List(ctx, &sets, client.UnsafeDisableDeepCopy); err != nil {
		l.doubts = append(l.doubts, doubt{text: "the sets cannot be listed: " + err.Error()})
	}
	leaving = map[types.NamespacedName]bool{}
	asking := map[types.NamespacedName]bool{}
	for _, app := range l.askers {
		asking[setKey(app)] = true
	}
	for i := range sets.Items {
		set := &sets.Items[i]
		created := func() int { return h.Summaries.CountOfSet(ctx, set.Namespace, set.Name) }
		if set.DeletionTimestamp != nil || set.Annotations[v1alpha1.AnnotationRemovedBy] != "" {
			leaving[Key(set)] = true
		} else if mayAdd := decide.MayAddApps(set, created, &self.Spec); (mayAdd || asking[Key(set)]) && l.concerns(set) {
			l.sets[Key(set)], l.ownSets[Key(set)] = set, !mayAdd
		}
	}
	return leaving
}

// concerns reports whether a set's apps may be of the app's project. A pull request's preview is nobody's successor.
func (l *candidateList) concerns(set *v1alpha1.FleetSet) bool {
	of, own := generator.Project(set), project.Of(&l.search.self.Spec)
	if set.Namespace != l.search.Hub.Namespace {
		// A team's set is not taken at its word, or one that cannot generate would hold any project's deletions.
		if _, err := l.search.Placement.projects.Find(set.Namespace, own); err != nil || of == "" {
			return false
		}
	}
	return (of == "" || of == own) && !generator.HasPullRequests(set)
}

// readSet takes in the apps that a set will have, and reports whether they are known. A set that fails
// raises a doubt for its own apps, and for others only if it has an app on this cluster, or none yet.
func (l *candidateList) readSet(ctx context.Context, set *v1alpha1.FleetSet) bool {
	s := l.search
	created := func() int { return s.Hub.Summaries.CountOfSet(ctx, set.Namespace, set.Name) }
	present := func() bool {
		for _, c := range l.candidates {
			if c.Now != nil && setKey(c.Now) == Key(set) {
				return true
			}
		}
		return created() == 0
	}
	concerned := func() func(*v1alpha1.FleetApp) bool {
		if key := Key(set); l.ownSets[key] || !present() {
			return func(app *v1alpha1.FleetApp) bool { return setKey(app) == key }
		}
		return nil
	}
	if set.Status.Rollback != nil && created() < int(set.Status.Apps) {
		l.doubt(concerned(), "set %s has yet to create the apps of the release that it returns to", set.Name)
	}
	apps, err := s.Generated.ofSet(ctx, set, s.newest(ctx))
	if err != nil {
		l.doubt(concerned(), "set %s cannot generate its apps: %v", set.Name, err)
		return false
	}
	for _, app := range apps.on(l.cluster) {
		l.want(ctx, app, false)
	}
	return true
}

// readParents reads the apps of apps, all of which deploy to the hub's own cluster.
func (l *candidateList) readParents(ctx context.Context) {
	h := l.search.Hub
	known := h.Destinations()
	for name, cluster := range known.All() {
		if !known.IsHub(cluster) {
			continue
		}
		for _, app := range h.Summaries.OnCluster(name) {
			if slices.ContainsFunc(app.Status.Kinds, func(k v1alpha1.KindCount) bool { return k.Kind.Group == v1alpha1.GroupVersion.Group }) {
				l.readParent(ctx, app.WithoutStatus())
			}
		}
	}
	for key, err := range l.parents {
		if err == nil {
			continue
		}
		// The commit that drops a parent from its own parent may take its directory too.
		stays := slices.ContainsFunc(l.children, func(c *children) bool { return c.names[key] })
		if now := h.Summaries.Get(key); now == nil || stays || !l.parentRendered(now) {
			l.doubt(nil, "app %s, which makes apps, cannot be rendered: %v", key.Name, err)
		}
	}
}

func (l *candidateList) parentRendered(child *v1alpha1.AppSummary) bool {
	err, read := l.parents[l.search.Parents.Of(child)]
	return read && err == nil
}

// readParent takes in the children that an app of apps will have, at any depth.
func (l *candidateList) readParent(ctx context.Context, app *v1alpha1.FleetApp) {
	s, h := l.search, l.search.Hub
	_, seen := l.parents[Key(app)]
	// Only these can make an app of the askers' project.
	related := app.Namespace == h.Namespace || project.Of(&app.Spec) == project.Of(&s.self.Spec)
	if seen || !related || !h.Serves(app.Namespace) || app.DeletionTimestamp != nil || !decide.SharesBranch(&s.self.Spec, &app.Spec) {
		return
	}
	var made *children
	pins, err := s.resolve(ctx, app, s.pins)
	if err == nil {
		made, err = s.Generated.ofParent(ctx, app, pins, h.Destinations(), func(ctx context.Context) ([]*unstructured.Unstructured, error) { return s.render(ctx, app, pins) })
	}
	if l.parents[Key(app)] = err; err != nil {
		return
	}
	l.children = append(l.children, made)
	for _, why := range made.unreadable {
		l.doubt(nil, "%s", why)
	}
	for _, set := range made.sets {
		l.expectSet(ctx, *set)
	}
	for _, child := range made.on(l.cluster) {
		// A parent that has a release may never get to its newest revision.
		l.want(ctx, child, app.Spec.Release == nil)
	}
	for _, child := range made.onHub {
		l.readParent(ctx, child)
	}
}

// expectSet takes in a set as its parent will write it, unless that changes nothing.
func (l *candidateList) expectSet(ctx context.Context, next v1alpha1.FleetSet) {
	now := &v1alpha1.FleetSet{}
	if err := l.search.Hub.Cache.Get(ctx, Key(&next), now); err == nil {
		if now.DeletionTimestamp != nil || now.Annotations[v1alpha1.AnnotationRemovedBy] == "" && equality.Semantic.DeepEqual(&now.Spec, &next.Spec) {
			return
		}
		next.UID, next.Status = now.UID, now.Status
	}
	if l.search.Hub.Serves(next.Namespace) && l.concerns(&next) {
		l.sets[Key(&next)], l.ownSets[Key(&next)] = &next, false
	}
}
