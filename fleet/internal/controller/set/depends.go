package set

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

// cleared returns app with the identity of the cluster on which its dependencies are healthy, or nil
// if that annotation is to stay as it is. It makes a rebuilt cluster fill in order.
func (w *world) cleared(app *v1alpha1.FleetApp) *v1alpha1.FleetApp {
	if app == nil || releaseOf(app) == "" {
		return nil
	}
	identity := ""
	if len(w.dependencies) > 0 {
		cluster := w.clusterOf(app.Spec.Destination, app)
		if cluster == nil || w.dependencies.Hold(cluster, true) != "" {
			return nil
		}
		identity = cluster.Status.Identity
	}
	if app.Annotations[v1alpha1.AnnotationGivenCluster] == identity {
		return nil
	}
	cleared := *app
	cleared.Annotations = annotated(app.Annotations, v1alpha1.AnnotationGivenCluster, identity)
	return &cleared
}

func (r *runner) dependencies(ctx context.Context, w *world) (rollout.Dependencies, error) {
	if len(r.build.spec.DependsOn) == 0 {
		return nil, nil
	}
	sets, err := r.otherSets(ctx, r.set)
	if err != nil {
		return nil, err
	}
	sets[r.name] = r.set
	var all rollout.Dependencies
	for _, name := range r.build.spec.DependsOn {
		other := sets[name]
		if successor := successorOf(name, sets); successor != "" {
			all = append(all, rollout.ReplacedDependency(name, successor))
			continue
		}
		if other == nil {
			all = append(all, rollout.NewDependency(name, nil, nil, ""))
			continue
		}
		live := r.Hub.AppsOf(r.set.Namespace, name)
		apps := make([]rollout.DependencyApp, 0, len(live))
		for _, appName := range slices.Sorted(maps.Keys(live)) {
			app := live[appName]
			state := r.stateOf(w, app)
			state.Cluster, state.Pinned = w.clusterOf(app.Spec.Destination, app), state.Release != baseOf(app)
			apps = append(apps, rollout.DependencyApp{Name: appName, Labels: app.Labels, App: state})
		}
		all = append(all, rollout.NewDependency(name, other, apps, r.unread(other)))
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
			// A parent may keep this set at an earlier commit than the other has.
			if r.build.parent != nil && other.Status.Contains(theirs.Revision, mine.Revision) {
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
