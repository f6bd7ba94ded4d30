package parent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/fleet/internal/source/outage"
)

// catchUpTimeout bounds how long a child's refresh waits for its parent.
const catchUpTimeout = 15 * time.Second

// Tracker finds the parents of sets and apps on the hub. It is safe for concurrent use.
type Tracker struct {
	Hub     *hub.Hub
	Sources *source.Store
	History *source.History
	// Hint has every replica read a repository again.
	Hint func(repoURL string)
}

// Child is a set or an app.
type Child struct {
	metav1.Object
	// Last is what it has followed so far, or nil. Read is what its present spec was last read at.
	Last *v1alpha1.Parent
	Read []v1alpha1.ResolvedRevision
}

// markOf returns the mark by which an app of this hub has applied a set or an app, and that app.
func markOf(hubID string, child metav1.Object) (mark clusters.Mark, parent types.NamespacedName, ok bool) {
	mark, ok = clusters.ParseMark(child.GetAnnotations()[v1alpha1.AnnotationMark])
	if !ok || mark.Hub != hubID || mark.Object.Namespace != child.GetNamespace() || mark.Object.Name != child.GetName() {
		return mark, parent, false
	}
	parent.Namespace, parent.Name, ok = strings.Cut(mark.App, "/")
	return mark, parent, ok
}

// Of names the app that has applied a child. The name is empty if there is none.
func Of(hubID string, child metav1.Object) types.NamespacedName {
	_, parent, _ := markOf(hubID, child)
	return parent
}

// Of is the function Of on the tracker's hub.
func (t *Tracker) Of(child metav1.Object) types.NamespacedName { return Of(t.Hub.ID, child) }

// gather reports false for a child that has no parent, or is its own ancestor.
func (t *Tracker) gather(ctx context.Context, child Child) (facts, bool) {
	mark, key, ok := markOf(t.Hub.ID, child)
	if !ok {
		return facts{}, false
	}
	f := facts{child: keyOf(mark.Object), marked: mark.Operation, last: child.Last, read: child.Read, parent: t.Hub.Summaries.Get(key)}
	if f.parent == nil {
		return f, false
	}
	var seen []types.UID
	for above := f.parent; above != nil && !slices.Contains(seen, above.UID); above = t.Hub.Summaries.Get(t.Of(above)) {
		if seen = append(seen, above.UID); above.UID == child.GetUID() {
			return f, false
		}
	}
	var set v1alpha1.FleetSet
	if name := v1alpha1.SetOf(f.parent); name != "" && t.Hub.Cache.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: name}, &set) == nil {
		f.parentSet = &set.Status
		return f, set.UID != child.GetUID()
	}
	return f, true
}

// lags reports whether the parent's status tells nothing of the operation that wrote the child.
func (f facts) lags() bool {
	return f.parent.Status.Applied == nil || f.parent.Status.Applied.Operation < f.marked
}

// Peek is Follow without a request. Where the cache does not tell, it returns child.Last. It takes
// the mark at its word, so its answer may be shown only if Follow has given the same parent.
func (t *Tracker) Peek(ctx context.Context, child Child) *v1alpha1.Parent {
	f, ok := t.gather(ctx, child)
	if !ok {
		return nil
	}
	if next := follow(f); next != nil && !f.lags() {
		return next
	}
	return child.Last
}

// Follow returns the revisions that go with a child's manifest, or nil if it has no parent to follow.
func (t *Tracker) Follow(ctx context.Context, child Child) (*v1alpha1.Parent, error) {
	// Every replica watches the parents, but one that reaches the hub by another address may not be known as such yet.
	if key := t.Of(child); key.Name != "" {
		if _, err := t.Hub.Summaries.Find(ctx, key); err != nil {
			return nil, outage.Mark(fmt.Errorf("read the parent app %s: %w", key, err))
		}
	}
	f, ok := t.gather(ctx, child)
	if !ok {
		return nil, nil
	}
	key := types.NamespacedName{Namespace: f.parent.Namespace, Name: f.parent.Name}
	// A team writes its own objects' marks, and must not learn the sources of any app that it cares to name.
	unverified := child.GetNamespace() != t.Hub.Namespace && child.GetNamespace() != key.Namespace && (child.Last == nil || child.Last.App != key.String())
	if f.lags() || unverified {
		live := &v1alpha1.FleetApp{}
		if err := t.Hub.Live.Get(ctx, key, live); client.IgnoreNotFound(err) != nil {
			return nil, outage.Mark(fmt.Errorf("read the parent app %s: %w", key, err))
		}
		if !slices.ContainsFunc(live.Status.Inventory, func(e v1alpha1.InventoryEntry) bool { return e.IsChild() && keyOf(e.ObjectRef) == f.child }) {
			return nil, nil
		}
		f.parent = live.Summary()
	}
	next := follow(f)
	if next == nil && f.parent.Status.Applied != nil {
		return nil, outage.Mark(fmt.Errorf("the parent app %s has begun another sync since it applied this manifest; the sources are read once a sync of it gets here", key))
	}
	return next, nil
}

// AppliedBy returns the status.applied of the app that p names, as the cache has it. Either may be nil.
func (t *Tracker) AppliedBy(p *v1alpha1.Parent) *v1alpha1.AppliedRevisions {
	if p == nil {
		return nil
	}
	namespace, name, _ := strings.Cut(p.App, "/")
	if app := t.Hub.Summaries.Get(types.NamespacedName{Namespace: namespace, Name: name}); app != nil {
		return app.Status.Applied
	}
	return nil
}

// Same reports whether two answers, which may be nil, name one parent and give the same revisions.
func Same(a, b *v1alpha1.Parent) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.App == b.App && slices.Equal(a.Revisions, b.Revisions)
}

// CatchUp has a child's parent read its sources, and waits a little for it to apply them.
func (t *Tracker) CatchUp(ctx context.Context, child Child) {
	f, ok := t.gather(ctx, child)
	if !ok {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	var tips []string
	began := time.Now()
	for _, s := range f.parent.Spec.AllSources() {
		t.Hint(s.RepoURL)
		// The parent reports a source that fails.
		if tip, err := t.Sources.Resolve(ctx, refOf(f.parent, s), began); err == nil {
			tips = append(tips, source.Display(tip))
		}
	}
	_ = wait.PollUntilContextCancel(ctx, 25*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		p := t.Peek(ctx, child)
		return p == nil || caughtUp(p, tips), nil
	})
}

// caughtUp reports whether the parent has applied the tips, or has read them and is not applying them.
func caughtUp(p *v1alpha1.Parent, tips []string) bool {
	return !slices.ContainsFunc(tips, func(tip string) bool {
		applied := slices.ContainsFunc(p.Revisions, func(r v1alpha1.ResolvedRevision) bool { return r.Revision == tip })
		return !applied && (!slices.Contains(p.Pending, tip) || p.Reason == v1alpha1.ReasonSyncing)
	})
}

// Revision returns the commit at which a child of p, which may be nil, reads a source. It is empty
// unless the parent follows the same branch.
func (t *Tracker) Revision(ctx context.Context, p *v1alpha1.Parent, ref source.Ref) (string, error) {
	if p == nil || ref.Chart != "" {
		return "", nil
	}
	repo, wanted, alias := source.Normalize(ref.RepoURL), branch(ref.Revision), ""
	for _, r := range p.Revisions {
		switch {
		case r.RepoURL != repo || r.Chart != "":
		case r.TargetRevision == wanted:
			return r.Revision, nil
		case r.TargetRevision == head || wanted == head:
			usual, err := t.History.DefaultBranch(ctx, ref)
			if err != nil {
				return "", err
			}
			if usual == wanted || usual == r.TargetRevision {
				alias = r.Revision
			}
		}
	}
	return alias, nil
}

// Refs returns the revisions that a child takes from p, which may be nil, by the parent's own sources.
func (t *Tracker) Refs(child metav1.Object, p *v1alpha1.Parent) map[source.Ref]string {
	app := t.Hub.Summaries.Get(t.Of(child))
	if app == nil || p == nil {
		return nil
	}
	refs := map[source.Ref]string{}
	for _, s := range app.Spec.AllSources() {
		for _, r := range p.Revisions {
			if r.RepoURL == source.Normalize(s.RepoURL) && r.Chart == s.Chart && r.TargetRevision == branch(source.Target(s)) {
				refs[refOf(app, s)] = r.Revision
			}
		}
	}
	return refs
}

func refOf(app *v1alpha1.AppSummary, s v1alpha1.Source) source.Ref {
	return source.Ref{RepoURL: s.RepoURL, Chart: s.Chart, Revision: source.Target(s), Project: app.Spec.Project}
}

// Watch calls changed with the apps whose children may have other revisions to follow, until ctx ends.
func (t *Tracker) Watch(ctx context.Context, changed func(parent types.NamespacedName)) error {
	err := t.Hub.Summaries.Watch(ctx, func(before, after *v1alpha1.AppSummary) {
		if before != nil && (before.Status.Applied != nil || after != nil && after.Status.Applied != nil) && (after == nil || !sameForChildren(before, after)) {
			changed(types.NamespacedName{Namespace: before.Namespace, Name: before.Name})
		}
	})
	if err != nil {
		return err
	}
	return t.Hub.Watch(ctx, &v1alpha1.FleetSet{}, func(old, current client.Object) {
		before, _ := old.(*v1alpha1.FleetSet)
		after, _ := current.(*v1alpha1.FleetSet)
		if before == nil || after == nil || slices.Equal(before.Status.Revisions, after.Status.Revisions) {
			return
		}
		for _, app := range t.Hub.Summaries.OfSet(after.Namespace, after.Name) {
			if app.Status.Applied != nil {
				changed(types.NamespacedName{Namespace: app.Namespace, Name: app.Name})
			}
		}
	})
}

func sameForChildren(a, b *v1alpha1.AppSummary) bool {
	return a.Generation == b.Generation && equality.Semantic.DeepEqual(a.Status.Applied, b.Status.Applied) &&
		v1alpha1.Readiness(a.Status.Conditions).Reason == v1alpha1.Readiness(b.Status.Conditions).Reason
}
