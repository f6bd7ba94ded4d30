package cluster

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/healthrules"
	"flotilla.dev/flotilla/internal/wake"
)

// followRules keeps the health rules current until ctx ends. No cluster is served before they are
// known, because an app that the built-in rules call healthy could open a gate.
func (c *Controller) followRules(ctx context.Context) error {
	h, changed := c.options.Hub, wake.New()
	err := h.Watch(ctx, &corev1.ConfigMap{}, func(old, current client.Object) {
		if !maps.Equal(rulesIn(old, h.Namespace), rulesIn(current, h.Namespace)) {
			changed.Raise()
		}
	})
	if err != nil {
		return err
	}
	if err := c.readRules(ctx); err != nil {
		return err
	}
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-changed:
			}
			if err := c.readRules(ctx); err != nil && ctx.Err() == nil {
				h.Log.Error("the health rules stay as they were", "error", err)
			}
		}
	}()
	return nil
}

func rulesIn(object client.Object, namespace string) map[string]string {
	if configMap, ok := object.(*corev1.ConfigMap); ok && configMap.Namespace == namespace && clusters.HoldsHealthRules(configMap.Name) {
		return configMap.Data
	}
	return nil
}

func (c *Controller) readRules(ctx context.Context) error {
	h := c.options.Hub
	sources, err := healthrules.OnHub(ctx, h.Cache, h.Namespace)
	if err != nil {
		return err
	}
	rules, err := clusters.ParseHealthRules(sources...)
	if err != nil {
		h.Log.Warn("a health rule is not valid", "error", err)
	}
	c.rules.Store(&rules)
	c.wakeAll()
	return nil
}

func (c *Controller) wakeAll() { c.wake(func(*v1alpha1.FleetCluster) bool { return true }) }
