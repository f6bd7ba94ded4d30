package cluster

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/decide"
)

// wake wakes the reconcilers that a change concerns, and those that have not read their FleetCluster yet.
func (c *Controller) wake(concerns func(own *v1alpha1.FleetCluster) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.served {
		if own := r.seen.Load(); own == nil || concerns(own) {
			r.woken.Raise()
		}
	}
}

func (c *Controller) wakeNamed(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.served[name]; r != nil {
		r.woken.Raise()
	}
}

// reweigh wakes the reconcilers whose weight is out of date, and the hub's own, which may now be unused.
func (c *Controller) reweigh() {
	c.wakeNamed(v1alpha1.InClusterName)
	if !c.appsChanged.Swap(false) {
		return
	}
	for _, r := range c.reconcilers() {
		if own := r.seen.Load(); own != nil && weightOf(r.hub, own) != own.Status.Weight {
			// The reconciler may have weighed too lately to do it again.
			c.appsChanged.Store(true)
			r.woken.Raise()
		}
	}
}

func (c *Controller) clusterChanged(old, current client.Object) {
	before, _ := old.(*v1alpha1.FleetCluster)
	after, _ := current.(*v1alpha1.FleetCluster)
	c.wakeNamed(cmp.Or(after, before).Name)
	if before == nil || after == nil || before.Status.Identity != after.Status.Identity ||
		!equality.Semantic.DeepEqual(before.Status.Scope, after.Status.Scope) {
		c.wake(func(own *v1alpha1.FleetCluster) bool {
			return decide.MayOverlap(own, before) || decide.MayOverlap(own, after)
		})
	}
}

func (c *Controller) secretChanged(old, current client.Object) {
	name := cmp.Or(current, old).GetName()
	c.wake(func(own *v1alpha1.FleetCluster) bool {
		return own.Spec.SecretRef != nil && own.Spec.SecretRef.Name == name
	})
}

// appChanged wakes the hub's own registration, which may now be used.
func (c *Controller) appChanged(old, current *v1alpha1.AppSummary) {
	c.appsChanged.Store(true)
	if current != nil && (old == nil || old.Generation != current.Generation) {
		c.wakeNamed(v1alpha1.InClusterName)
	}
}
