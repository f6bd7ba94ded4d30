package app

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
)

func projectRef(h *hub.Hub, name string) v1alpha1.ObjectRef {
	return v1alpha1.ObjectRef{Group: v1alpha1.GroupVersion.Group, Kind: "FleetProject", Namespace: h.Namespace, Name: name}
}

// usersOfProject names the apps and sets that need a project. The UID tells this hub's from one of that name on another cluster.
func (c *clusterClient) usersOfProject(uid types.UID) string {
	for _, p := range c.hub.Projects() {
		if p.UID == uid {
			return excerpt.List(projectUsers(context.Background(), c.hub, p.Name), 3)
		}
	}
	return ""
}

// projectUsers returns none for the default project, which is in force without its object too.
func projectUsers(ctx context.Context, h *hub.Hub, name string) (users []string) {
	if name == v1alpha1.DefaultProject {
		return nil
	}
	if h.Summaries.Need(ctx, hub.Part{}) != nil {
		users = append(users, "any app that cannot be read now")
	}
	for _, app := range h.Summaries.All() {
		if project.Of(&app.Spec) == name {
			users = append(users, "app "+app.Name)
		}
	}
	var sets v1alpha1.FleetSetList
	// The cache answers from memory.
	_ = h.Cache.List(ctx, &sets, client.UnsafeDisableDeepCopy)
	for i := range sets.Items {
		if generator.Project(&sets.Items[i]) == name {
			users = append(users, "set "+sets.Items[i].Name)
		}
	}
	slices.Sort(users)
	return users
}
