package suspension

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/rollout"
)

// Resumption is what resuming a scope would lift, and what would follow.
type Resumption struct {
	// Suspensions are those of exactly that scope, expired ones included.
	Suspensions []v1alpha1.FleetSuspension
	// Changes are what flotilla would then write, as the owners of the apps and of their sets have decided.
	Changes []Change
	// Remaining describes the other suspensions that go on holding some of the apps.
	Remaining []string
	// Unread is the first failure of RefreshAndPlan to have a source read. Changes may then lack the newest commits.
	Unread error

	hub client.Client
	// readers are the sets and the apps whose sources decide the Changes.
	readers sets.Set[reader]
	// skipped is the app to take Argo CD's annotation from, or nil.
	skipped *v1alpha1.FleetApp
}

// Change is one thing that an app would do to its cluster, or a set to its apps.
type Change struct{ App, Cluster, What string }

// planner reads the resumption of one scope.
type planner struct {
	hub       client.Client
	namespace string
	scope     v1alpha1.SuspensionScope
	// clusters holds the names of the scope's cluster, with the FleetCluster's own first.
	clusters []string
	// lister is nil if a selector on the scope's name finds its apps.
	lister *hub.Lister
}

func newPlanner(ctx context.Context, c client.Client, namespace string, scope v1alpha1.SuspensionScope) (p *planner, err error) {
	// Someone who may not read clusters knows them by the names in the apps.
	p = &planner{hub: c, namespace: namespace, scope: scope, clusters: []string{scope.Cluster}}
	if scope.Cluster != "" {
		if cluster, err := registry.Named(ctx, c, namespace, scope.Cluster); err == nil {
			p.clusters = OfCluster(cluster).Clusters
		}
	}
	if scope.App == "" && (scope.Set == "" || len(validation.IsValidLabelValue(scope.Set)) > 0) {
		p.lister, err = hub.NewLister(ctx, c, namespace, p.clusters[0])
	}
	return p, err
}

// Plan reads what resuming a scope would do. It fails if the scope is not suspended.
func Plan(ctx context.Context, c client.Client, namespace string, scope v1alpha1.SuspensionScope) (*Resumption, error) {
	p, err := newPlanner(ctx, c, namespace, scope)
	if err != nil {
		return nil, err
	}
	return p.plan(ctx)
}

// suspensions returns those of exactly the scope, and the others that are in force.
func (p *planner) suspensions(ctx context.Context) (own, others []v1alpha1.FleetSuspension, err error) {
	var list v1alpha1.FleetSuspensionList
	if err := p.hub.List(ctx, &list, client.InNamespace(p.namespace)); err != nil {
		return nil, nil, fmt.Errorf("list the suspensions in namespace %s: %w", p.namespace, err)
	}
	for _, s := range list.Items {
		if s.Spec.SuspensionScope == p.scope || p.scope.Cluster != "" && slices.Contains(p.clusters, s.Spec.Cluster) {
			own = append(own, s)
		} else if !Expired(&s, time.Now()) {
			others = append(others, s)
		}
	}
	return own, others, nil
}

func (p *planner) plan(ctx context.Context) (*Resumption, error) {
	namespace, scope := p.namespace, p.scope
	own, others, err := p.suspensions(ctx)
	if err != nil {
		return nil, err
	}
	apps, err := p.apps(ctx)
	if err != nil {
		return nil, err
	}
	r := &Resumption{Suspensions: own, hub: p.hub, readers: sets.New[reader]()}
	wanted := &v1alpha1.FleetSuspension{Spec: v1alpha1.FleetSuspensionSpec{SuspensionScope: scope}}
	wanted.Namespace, wanted.Spec.Cluster = namespace, p.clusters[0]
	free := map[client.ObjectKey][]*v1alpha1.FleetApp{}
	for i := range apps {
		app := &apps[i]
		subject := OfApp(app, nil)
		subject.Clusters = []string{app.Status.Cluster, app.Status.ClusterDisplayName(), app.Spec.Destination.Name}
		if !Covers(wanted, namespace, subject) {
			continue
		}
		r.readers.Insert(readerOf(app, scope))
		holding := slices.DeleteFunc(slices.Clone(others), func(s v1alpha1.FleetSuspension) bool { return !Covers(&s, namespace, subject) })
		if set := (client.ObjectKey{Namespace: app.Namespace, Name: subject.Set}); r.add(app, scope, holding) && set.Name != "" {
			free[set] = append(free[set], app)
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(free), func(a, b client.ObjectKey) int { return cmp.Compare(b.String(), a.String()) }) {
		set := &v1alpha1.FleetSet{}
		if err := p.hub.Get(ctx, key, set); err == nil {
			r.addSet(set, free[key])
		} else if !apierrors.IsNotFound(err) {
			r.Changes = append(r.Changes, Change{App: "set " + key.Name, What: "not known: " + err.Error()})
		}
	}
	slices.Sort(r.Remaining)
	r.Remaining = slices.Compact(r.Remaining)
	if len(r.Suspensions) == 0 && r.skipped == nil {
		return nil, fmt.Errorf("%s", strings.Join(append([]string{fmt.Sprintf("%s has no suspension of its own in namespace %s", Name(scope), namespace)}, r.Remaining...), "; "))
	}
	return r, nil
}

// apps returns at least those that the scope covers.
func (p *planner) apps(ctx context.Context) ([]v1alpha1.FleetApp, error) {
	if p.lister != nil {
		return p.lister.Apps(ctx)
	}
	var only client.ListOption = client.MatchingLabels{v1alpha1.LabelSet: p.scope.Set}
	if p.scope.App != "" {
		only = client.MatchingFields{"metadata.name": p.scope.App}
	}
	var list v1alpha1.FleetAppList
	if err := p.hub.List(ctx, &list, client.InNamespace(p.namespace), only); err != nil {
		return nil, fmt.Errorf("list the apps of %s in namespace %s: %w", Name(p.scope), p.namespace, err)
	}
	return list.Items, nil
}

// add reports whether nothing would hold the app any longer.
func (r *Resumption) add(app *v1alpha1.FleetApp, scope v1alpha1.SuspensionScope, holding []v1alpha1.FleetSuspension) (free bool) {
	for i := range holding {
		r.Remaining = append(r.Remaining, Describe(&holding[i]))
	}
	if Skipped(app) {
		if scope.App == "" {
			r.Remaining = append(r.Remaining, fmt.Sprintf("app %s has the annotation %s", app.Name, v1alpha1.AnnotationSkipReconcile))
			return false
		}
		r.skipped = app
	}
	if len(holding) == 0 {
		for _, what := range pending(app) {
			r.change(app, what)
		}
	}
	return len(holding) == 0
}

// addSet adds what a set's owner has found that its rollout would do to the apps which would be free.
func (r *Resumption) addSet(set *v1alpha1.FleetSet, free []*v1alpha1.FleetApp) {
	next := set.Status.OnResume
	if next == nil {
		return
	}
	affected := false
	for _, app := range free {
		switch given := app.Spec.Release; {
		case slices.Contains(next.Starts, app.Name):
			r.change(app, "would take release "+next.Release+" at once")
		case slices.Contains(next.Deletes, app.Name):
			r.change(app, "would be deleted, since it has left set "+set.Name)
		case given == nil || given.Name == next.Release || set.Status.Release == next.Release && rollout.HasRelease(&set.Status, app.Name, given.Name):
			continue
		}
		affected = true
	}
	if !affected || next.Starting+next.Deleting+next.Later == 0 {
		return
	}
	what := fmt.Sprintf("release %s would start on %s at once", next.Release, excerpt.Count(next.Starting, "app"))
	if next.Later > 0 {
		what += fmt.Sprintf(", and on %d more as the steps open", next.Later)
	}
	if next.Deleting > 0 {
		what += fmt.Sprintf("; %s would be deleted", excerpt.Count(next.Deleting, "app"))
	}
	if next.WaitingFor != "" {
		what = fmt.Sprintf("release %s would go on to %s, after this: %s", next.Release, excerpt.Count(next.Later, "app"), next.WaitingFor)
	}
	r.Changes = slices.Insert(r.Changes, 0, Change{App: "set " + set.Name, What: what})
}

func (r *Resumption) change(app *v1alpha1.FleetApp, what string) {
	r.Changes = append(r.Changes, Change{App: app.Name, Cluster: app.Status.ClusterDisplayName(), What: what})
}

// pending lists what an app's owner has found that it would write as soon as it may.
func pending(app *v1alpha1.FleetApp) []string {
	if next := app.Status.OnResume; next != nil && app.Status.ObservedGeneration == app.Generation {
		return next.Changes
	}
	return []string{"not known: no replica has reported on it since it was suspended or changed"}
}

// Only leaves to be lifted just the suspensions of these UIDs, and returns the others.
func (r *Resumption) Only(uids []types.UID) (staying []string) {
	r.Suspensions = slices.DeleteFunc(r.Suspensions, func(s v1alpha1.FleetSuspension) bool {
		stays := !slices.Contains(uids, s.UID)
		if stays && !Expired(&s, time.Now()) {
			staying = append(staying, Describe(&s))
		}
		return stays
	})
	return staying
}

// noteLifted gives the set's timeline the user's name. The suspension is lifted even if that cannot be done.
func (r *Resumption) noteLifted(ctx context.Context, s *v1alpha1.FleetSuspension) {
	if s.Spec.Set == "" || Expired(s, time.Now()) {
		return
	}
	if user, err := hub.UserOf(ctx, r.hub); err == nil {
		spec := v1alpha1.FleetActionSpec{Set: s.Spec.Set, Action: v1alpha1.ActionUnsuspend, Suspension: string(s.UID), User: user}
		_ = r.hub.Create(ctx, v1alpha1.NewSetRequest(s.Namespace, spec, time.Now()))
	}
}

// Do lifts what Plan found, and no suspension that was made since.
func (r *Resumption) Do(ctx context.Context) error {
	for i := range r.Suspensions {
		s := &r.Suspensions[i]
		if err := r.hub.Delete(ctx, s, client.Preconditions{UID: &s.UID}); err == nil {
			r.noteLifted(ctx, s)
		} else if !apierrors.IsNotFound(err) {
			return fmt.Errorf("delete FleetSuspension %s: %w", s.Name, err)
		}
	}
	if app := r.skipped; app != nil {
		patch := client.MergeFrom(app.DeepCopy())
		delete(app.Annotations, v1alpha1.AnnotationSkipReconcile)
		if err := r.hub.Patch(ctx, app, patch); err != nil {
			return fmt.Errorf("remove the annotation %s from app %s: %w", v1alpha1.AnnotationSkipReconcile, app.Name, err)
		}
	}
	return nil
}
