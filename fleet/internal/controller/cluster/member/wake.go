package member

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// wake wakes the servers that a change concerns, and those that have not read their FleetCluster yet.
func (c *Controller) wake(concerns func(own *v1alpha1.FleetCluster) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.served {
		if own := s.seen.Load(); own == nil || concerns(own) {
			s.wake()
		}
	}
}

func (c *Controller) wakeNamed(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.served[name]; s != nil {
		s.wake()
	}
}

// reweigh wakes the servers whose weight is out of date, and the hub's own, which may now rest.
func (c *Controller) reweigh() {
	c.wakeNamed(v1alpha1.InClusterName)
	if !c.appsChanged.Swap(false) {
		return
	}
	for _, s := range c.servers() {
		if own := s.seen.Load(); own != nil && weightOf(s.Hub, own) != own.Status.Weight {
			// The server may have weighed too lately to do it again.
			c.appsChanged.Store(true)
			s.wake()
		}
	}
}

func (c *Controller) clusterChanged(old, current client.Object) {
	before, _ := old.(*v1alpha1.FleetCluster)
	after, _ := current.(*v1alpha1.FleetCluster)
	c.wakeNamed(cmp.Or(after, before).Name)
	if before == nil || after == nil || before.Status.Identity != after.Status.Identity ||
		!equality.Semantic.DeepEqual(before.Status.Scope, after.Status.Scope) {
		c.wake(func(own *v1alpha1.FleetCluster) bool { return mayOverlap(own, before) || mayOverlap(own, after) })
	}
}

func (c *Controller) secretChanged(old, current client.Object) {
	name := cmp.Or(current, old).GetName()
	c.wake(func(own *v1alpha1.FleetCluster) bool {
		return own.Spec.SecretRef != nil && own.Spec.SecretRef.Name == name
	})
}

// appChanged ends the rest of the hub's own registration.
func (c *Controller) appChanged(old, current client.Object) {
	c.appsChanged.Store(true)
	if current != nil && (old == nil || old.GetGeneration() != current.GetGeneration()) {
		c.wakeNamed(v1alpha1.InClusterName)
	}
}
