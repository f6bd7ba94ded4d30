package set

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/release"
)

// teamProject returns the one project of a set outside the controller's namespace.
func (c *Controller) teamProject(set *v1alpha1.FleetSet) (*project.Project, error) {
	name := generator.Project(set)
	if name == "" {
		return nil, errors.New("spec.template.spec.project: outside the controller's namespace a set must name its project, and not template it")
	}
	return c.Projects.Find(set.Namespace, name)
}

// signingKey is nil in the controller's namespace, where whoever may write Secrets may do anything.
func (c *Controller) signingKey(set *v1alpha1.FleetSet) []byte {
	if set.Namespace == c.Hub.Namespace {
		return nil
	}
	return c.Hub.DigestKey
}

// visible returns those of the clusters that a set may know of.
func (c *Controller) visible(set *v1alpha1.FleetSet, clusters []v1alpha1.FleetCluster) []v1alpha1.FleetCluster {
	if set.Namespace == c.Hub.Namespace {
		return clusters
	}
	own, err := c.teamProject(set)
	return slices.DeleteFunc(slices.Clone(clusters), func(cluster v1alpha1.FleetCluster) bool { return err != nil || !own.Sees(&cluster) })
}

// hosts returns the check of the URLs that a set may ask on behalf of a project.
func (c *Controller) hosts(namespace, name string) func(*url.URL) error {
	return func(u *url.URL) error {
		own, err := c.Projects.Find(namespace, name)
		if err != nil {
			return err
		}
		return own.Hosts(namespace)(u)
	}
}

// admitter returns the check that keeps a team's set to its one project. It also guards stored
// releases, which may be of a project that the namespace has since lost.
func (c *Controller) admitter(set *v1alpha1.FleetSet) func(project string) error {
	return func(used string) error {
		if set.Namespace == c.Hub.Namespace {
			return nil
		}
		own, err := c.teamProject(set)
		if used = cmp.Or(used, v1alpha1.DefaultProject); err == nil && used != own.Name {
			return fmt.Errorf("spec.project is %q, but outside the controller's namespace all of a set's apps are of the project that spec.template names, %q", used, own.Name)
		}
		return err
	}
}

// confine holds a build to the set's project. The generators of a set in the controller's namespace
// are its operator's, and see all clusters and repositories; its apps are held all the same.
func (c *Controller) confine(request *release.Request) error {
	set, adjust := request.Set, request.Adjust
	name, atHome := generator.Project(set), set.Namespace == c.Hub.Namespace
	if !atHome {
		if _, err := c.teamProject(set); err != nil {
			return err
		}
	}
	if name != "" {
		request.Inputs.Allow = c.hosts(set.Namespace, name)
	}
	request.AnyRepository, request.Inputs.Clusters = atHome, c.visible(set, request.Inputs.Clusters)
	request.Admit = c.admitter(set)
	request.Adjust = func(app *v1alpha1.FleetApp) error {
		if err := adjust(app); err != nil {
			return err
		}
		_, err := c.Projects.Find(set.Namespace, project.Of(&app.Spec))
		return cmp.Or(request.Admit(project.Of(&app.Spec)), err)
	}
	return nil
}

// checkDestination returns why an app of a set cannot go where it is to.
func (c *Controller) checkDestination(clusters *registry.Directory, namespace string, app *release.App) error {
	own, err := c.Projects.Find(namespace, project.Of(&app.Spec))
	if err != nil {
		return err
	}
	cluster, err := clusters.Find(app.Spec.Destination)
	if err != nil && namespace == c.Hub.Namespace {
		return err
	}
	_, err = own.Grant(types.NamespacedName{Namespace: namespace, Name: app.Name}, app.Spec.Destination, cluster)
	return err
}

// barred returns why an app cannot sync now whatever its steps say, or "". A release that it were
// given meanwhile would be synced later, when the earlier steps may no longer prove it.
func (r *runner) barred(w *world, app *release.App, cluster *v1alpha1.FleetCluster) string {
	if cluster == nil {
		return ""
	}
	if _, asked := w.unwritable[cluster.Name]; !asked {
		w.unwritable[cluster.Name] = r.Hub.MayWrite(cluster.Name)
	}
	if err := w.unwritable[cluster.Name]; err != nil {
		return err.Error()
	}
	own, err := r.Projects.Find(r.set.Namespace, project.Of(&app.Spec))
	if err != nil {
		return clip(err.Error())
	}
	grant, err := own.Grant(types.NamespacedName{Namespace: r.set.Namespace, Name: app.Name}, app.Spec.Destination, cluster)
	if err != nil {
		return clip(err.Error())
	}
	hold := grant.Hold(project.Sync{}, r.Hub.Now())
	if hold == nil {
		return ""
	}
	if !hold.Until.IsZero() {
		r.after(hold.Until.Sub(r.Hub.Now()))
	}
	return hold.Why
}
