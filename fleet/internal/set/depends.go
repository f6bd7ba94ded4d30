package set

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

// dependency is where a set that this one depends on stands.
type dependency struct {
	name string
	// missing, if set, holds every cluster.
	missing string
	// unhealthy has an entry for each cluster that the set has apps on: why it is not healthy there, or "".
	unhealthy map[string]string
	// behind says, by cluster, that the set has a release on its way there. unread says that it
	// has not read the commit that this set has. Neither holds a cluster that joins.
	behind map[string]string
	unread string
}

type dependencies []dependency

// hold returns why an app on a cluster must wait, or "".
func (all dependencies) hold(cluster *v1alpha1.FleetCluster, joining bool) string {
	for _, d := range all {
		if d.missing != "" {
			return d.missing
		}
		if cluster == nil {
			return "its cluster is not registered"
		}
		problem, present := d.unhealthy[cluster.Name]
		switch {
		case !present:
			return fmt.Sprintf("set %s, which it depends on, has no app on cluster %s", d.name, cluster.DisplayName())
		case problem != "":
			return problem
		case !joining && d.unread != "":
			return d.unread
		case !joining && d.behind[cluster.Name] != "":
			return d.behind[cluster.Name]
		}
	}
	return ""
}

// cleared returns app with the identity of the cluster on which its dependencies are healthy, or nil
// if that annotation is to stay as it is. It makes a rebuilt cluster fill in order.
func (w *world) cleared(app *v1alpha1.FleetApp) *v1alpha1.FleetApp {
	if app == nil || releaseOf(app) == "" {
		return nil
	}
	identity := ""
	if len(w.dependencies) > 0 {
		cluster := w.clusterOf(app.Spec.Destination, app)
		if cluster == nil || w.dependencies.hold(cluster, true) != "" {
			return nil
		}
		identity = cluster.Status.Identity
	}
	if app.Annotations[v1alpha1.AnnotationGivenCluster] == identity {
		return nil
	}
	cleared := *app
	cleared.Annotations = merge(app.Annotations, nil, nil)
	if cleared.Annotations[v1alpha1.AnnotationGivenCluster] = identity; identity == "" {
		delete(cleared.Annotations, v1alpha1.AnnotationGivenCluster)
	}
	return &cleared
}

func (r *runner) dependencies(ctx context.Context, w *world) (dependencies, error) {
	var all dependencies
	for _, name := range r.build.spec.DependsOn {
		d := dependency{name: name, unhealthy: map[string]string{}, behind: map[string]string{}}
		other := &v1alpha1.FleetSet{}
		if err := r.Hub.Cache.Get(ctx, client.ObjectKey{Namespace: r.set.Namespace, Name: name}, other); apierrors.IsNotFound(err) {
			d.missing = fmt.Sprintf("set %s, which it depends on, does not exist", name)
		} else if err != nil {
			return nil, err
		}
		apps := r.Hub.AppsOf(r.set.Namespace, name)
		// The set names its apps in its status before it makes them, so fewer means that some are to come.
		if len(apps) < int(other.Status.Apps) {
			d.missing = fmt.Sprintf("set %s, which it depends on, is still making its apps", name)
		}
		d.unread = r.unread(other)
		for _, appName := range slices.Sorted(maps.Keys(apps)) {
			app := apps[appName]
			cluster := w.clusterOf(app.Spec.Destination, app)
			if cluster == nil || d.unhealthy[cluster.Name] != "" {
				continue
			}
			d.unhealthy[cluster.Name] = ""
			if state := r.stateOf(w, app); state.State != rollout.Healthy || !state.Confirmed {
				d.unhealthy[cluster.Name] = fmt.Sprintf("it depends on set %s, whose app %s is not healthy: %s", name, app.Name, state.Cause)
			} else if state.Release != other.Status.Release && state.Release == baseOf(app) && other.Status.Rollback == nil {
				d.behind[cluster.Name] = fmt.Sprintf("it depends on set %s, whose app %s has yet to take release %s", name, app.Name, other.Status.Release)
			}
		}
		all = append(all, d)
	}
	return all, nil
}

// unread keeps one commit that changes two sets in order: this set waits until the other has read
// the same commit, and tells both to read it.
func (r *runner) unread(other *v1alpha1.FleetSet) string {
	if !r.build.done {
		return "the set is reading its sources"
	}
	if other.Status.ObservedGeneration != other.Generation {
		return fmt.Sprintf("set %s, which it depends on, has yet to read its new spec", other.Name)
	}
	for _, mine := range r.build.revisions {
		for _, theirs := range other.Status.Revisions {
			if mine.RepoURL != theirs.RepoURL || mine.Chart != theirs.Chart || mine.TargetRevision != theirs.TargetRevision || mine.Revision == theirs.Revision {
				continue
			}
			if pair := mine.Revision + " " + theirs.Revision; r.hinted[other.Name] != pair {
				r.hinted[other.Name] = pair
				r.Ring.Hint(mine.RepoURL)
			}
			return fmt.Sprintf("set %s, which it depends on, has yet to read revision %s", other.Name, mine.Revision)
		}
	}
	return ""
}

// checkCycle refuses a set that depends on itself through any others.
func (c *Controller) checkCycle(ctx context.Context, set *v1alpha1.FleetSet) error {
	if len(set.Spec.DependsOn) == 0 {
		return nil
	}
	var sets v1alpha1.FleetSetList
	if err := c.Hub.Cache.List(ctx, &sets, client.InNamespace(set.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	edges := map[string][]string{}
	for i := range sets.Items {
		edges[sets.Items[i].Name] = sets.Items[i].Spec.DependsOn
	}
	edges[set.Name] = set.Spec.DependsOn
	var walk func(path []string) []string
	walk = func(path []string) []string {
		from := path[len(path)-1]
		next := edges[from]
		delete(edges, from)
		for _, name := range next {
			longer := append(slices.Clip(path), name)
			if name == set.Name {
				return longer
			}
			if cycle := walk(longer); cycle != nil {
				return cycle
			}
		}
		return nil
	}
	if cycle := walk([]string{set.Name}); cycle != nil {
		return fmt.Errorf("spec.dependsOn makes a cycle: %s", strings.Join(cycle, " -> "))
	}
	return nil
}
