package set

import (
	"context"
	"errors"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/generator/scm"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/rollout"
)

// Run routes the hub's events to the sets being served, until ctx ends.
func (c *Controller) Run(ctx context.Context) error {
	all := func() { c.each((*trigger).now) }
	hubChanged := func(_, _ client.Object) { c.each((*trigger).hubChanged) }
	c.Ring.Subscribe(ctx, all)
	c.Projects.Subscribe(func(string) { c.each((*trigger).rebuild) })
	err := errors.Join(
		c.Hub.WatchObserved(ctx, all),
		suspension.Watch(ctx, c.Hub, c.suspensionChanged),
		c.Parents.Watch(ctx, c.parentChanged),
		c.route(ctx, &v1alpha1.FleetSet{}, client.Object.GetName),
		c.Hub.Summaries.Watch(ctx, c.appChanged),
		c.route(ctx, &v1alpha1.FleetAction{}, func(o client.Object) string { return o.(*v1alpha1.FleetAction).Spec.Set }),
		c.route(ctx, &v1alpha1.FleetApproval{}, func(o client.Object) string { return o.(*v1alpha1.FleetApproval).Spec.Set }),
		c.Hub.Watch(ctx, &v1alpha1.FleetCluster{}, c.clusterChanged),
		c.Hub.Watch(ctx, &corev1.Secret{}, hubChanged),
		c.Hub.Watch(ctx, &corev1.ConfigMap{}, hubChanged),
		c.Hub.Watch(ctx, &v1alpha1.FleetSet{}, func(old, current client.Object) {
			if old == nil || current == nil || old.GetGeneration() != current.GetGeneration() {
				hubChanged(old, current)
			}
		}),
	)
	if err != nil && ctx.Err() == nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// Hint re-reads the sources of the sets that use a repository, or its pull requests for an scm.PullsHint.
// It does not block.
func (c *Controller) Hint(repoURL string) {
	if scm.IsPullsHint(repoURL) {
		c.each(func(t *trigger) {
			if t.builds.PullsHinted(repoURL) {
				t.now()
			}
		})
		return
	}
	repoURL = source.Normalize(repoURL)
	c.each(func(t *trigger) {
		if t.builds.Reads(repoURL) {
			t.builds.Reread.Store(true)
			t.now()
		}
	})
}

func (c *Controller) each(do func(*trigger)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for t := range c.triggers {
		do(t)
	}
}

// route wakes the set that an object of a kind belongs to, and the sets that wait for others.
func (c *Controller) route(ctx context.Context, kind client.Object, setOf func(client.Object) string) error {
	return c.Hub.Watch(ctx, kind, func(old, current client.Object) {
		c.each(func(t *trigger) {
			if old != nil && t.concerns(old.GetNamespace(), setOf(old)) || current != nil && t.concerns(current.GetNamespace(), setOf(current)) {
				t.now()
			}
		})
	})
}

// suspensionChanged wakes the sets that are covered, or have an app that is.
func (c *Controller) suspensionChanged(covers func(suspension.Subject) bool) {
	ofApps, clusters := map[types.NamespacedName]bool{}, c.Hub.Destinations()
	for _, app := range c.Hub.Summaries.All() {
		if subject := suspension.OfApp(app, clusters.ClusterOf(app.Spec.Destination, app)); covers(subject) {
			ofApps[types.NamespacedName{Namespace: subject.Namespace, Name: subject.Set}] = true
		}
	}
	c.each(func(t *trigger) {
		if ofApps[t.set] || covers(suspension.Subject{Namespace: t.set.Namespace, Set: t.set.Name}) {
			t.now()
		}
	})
}

func (c *Controller) parentChanged(app types.NamespacedName) {
	c.each(func(t *trigger) {
		if t.builds.Follows(app) {
			t.now()
		}
	})
}

func (c *Controller) appChanged(before, after *v1alpha1.AppSummary) {
	var tell func(*trigger)
	c.each(func(t *trigger) {
		if before != nil && t.concerns(before.Namespace, v1alpha1.SetOf(before)) || after != nil && t.concerns(after.Namespace, v1alpha1.SetOf(after)) {
			if tell == nil {
				tell = urgency(before, after)
			}
			t.hubChanged()
			tell(t)
		}
	})
}

// urgency returns how a set is to be told of a change of an app. Either version may be nil.
func urgency(before, after *v1alpha1.AppSummary) func(*trigger) {
	if ownWrite(before, after) {
		return (*trigger).later
	}
	if before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation ||
		!before.DeletionTimestamp.Equal(after.DeletionTimestamp) || !decide.SameMetadata(&before.ObjectMeta, &after.ObjectMeta) {
		return (*trigger).now
	}
	switch was, is := reportedState(before), reportedState(after); {
	case was == is:
		return (*trigger).later
	case was == rollout.Pending && is == rollout.Healthy:
		return (*trigger).proved
	}
	return (*trigger).now
}

// ownWrite reports whether a change is a set's making of an app, or its giving of a release. The set
// has reconciled after that write, and the echoes of a large step would keep it reconciling.
func ownWrite(before, after *v1alpha1.AppSummary) bool {
	if after == nil || after.Spec.Release == nil || after.DeletionTimestamp != nil || after.Status.ObservedGeneration == after.Generation {
		return false
	}
	return before == nil || before.UID == after.UID && decide.BaseOf(before) != decide.BaseOf(after)
}

func reportedState(app *v1alpha1.AppSummary) rollout.State {
	if !decide.Deployed(app) || app.Status.ObservedGeneration != app.Generation {
		return rollout.Pending
	}
	state, _ := rollout.Reported(app)
	return state
}

func (c *Controller) clusterChanged(old, current client.Object) {
	c.each((*trigger).hubChanged)
	before, _ := old.(*v1alpha1.FleetCluster)
	after, _ := current.(*v1alpha1.FleetCluster)
	switch {
	case registry.Affects(old, current):
		c.each((*trigger).rebuild)
	case !reflect.DeepEqual(evidence(before), evidence(after)):
		c.each((*trigger).proved)
	default:
		c.each((*trigger).later)
	}
}

// evidence is the part of a cluster's status on which the proofs of its apps rest.
func evidence(c *v1alpha1.FleetCluster) v1alpha1.FleetClusterStatus {
	s := &c.Status
	return v1alpha1.FleetClusterStatus{
		Ownership: s.Ownership, CheckedEpoch: s.CheckedEpoch, Identity: s.Identity, Connection: v1alpha1.Connection{State: s.Connection.State},
	}
}
