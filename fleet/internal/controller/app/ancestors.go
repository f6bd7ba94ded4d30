package app

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// breakCycle keeps an app that holds itself, its set or a parent from waiting for that, which waits for it in turn.
// Nor does it delete the project of any of those, without which their deletion would never end.
func (c *clusterClient) breakCycle(s *decide.State, app *clusters.App) {
	ofFleet := func(e v1alpha1.InventoryEntry) bool { return e.Group == v1alpha1.GroupVersion.Group }
	if !slices.ContainsFunc(app.Inventory, ofFleet) && (s.Sources.Render == nil || !slices.ContainsFunc(s.Sources.Render.Refs, v1alpha1.ObjectRef.IsChild)) {
		return
	}
	if app.Ancestors = c.ancestors(s.App); !s.Deleting() {
		return
	}
	kept := append(slices.Clone(app.Ancestors), projectRef(c.hub, project.Of(&s.App.Spec)))
	for _, ref := range app.Ancestors {
		if above := c.hub.Summaries.Get(types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}); above != nil && ref.Kind == "FleetApp" {
			kept = append(kept, projectRef(c.hub, project.Of(&above.Spec)))
		}
	}
	app.Inventory = slices.DeleteFunc(slices.Clone(app.Inventory), func(e v1alpha1.InventoryEntry) bool { return slices.Contains(kept, e.ObjectRef) })
}

// ancestors names an app, and the sets and apps above it.
func (c *clusterClient) ancestors(app metav1.Object) (refs []v1alpha1.ObjectRef) {
	for next, kind := app, "FleetApp"; ; {
		ref := v1alpha1.ObjectRef{Group: v1alpha1.GroupVersion.Group, Kind: kind, Namespace: next.GetNamespace(), Name: next.GetName()}
		if slices.Contains(refs, ref) {
			return refs
		}
		refs = append(refs, ref)
		if set := c.setOf(next); set != nil {
			next, kind = set, "FleetSet"
		} else if parent := c.hub.Summaries.Get(c.successors.finder.Parents.Of(next)); parent != nil {
			next, kind = parent, "FleetApp"
		} else {
			return refs
		}
	}
}

// setOf returns an app's set, or nil. The cache answers from memory.
func (c *clusterClient) setOf(app metav1.Object) *v1alpha1.FleetSet {
	set, name := new(v1alpha1.FleetSet), v1alpha1.SetOf(app)
	if name == "" || c.hub.Cache.Get(context.Background(), types.NamespacedName{Namespace: app.GetNamespace(), Name: name}, set) != nil {
		return nil
	}
	return set
}
