package set

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/build"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/internal/backoff"
)

// visibleClusters returns those that a set may know of.
func visibleClusters(h *hub.Hub, scope build.Scope, set *v1alpha1.FleetSet) *destination.Index {
	if !scope.IsTeams(set) {
		return h.Destinations()
	}
	own, err := scope.Team(set)
	return destination.NewIndex(slices.DeleteFunc(h.Clusters(), func(c *v1alpha1.FleetCluster) bool { return err != nil || !own.Sees(c) }))
}

// cache is the decide.Cache of one reconcile. It waits for the apps that the replica does not watch yet. Its
// answers lack some only once ctx has ended, when nothing can be written any more.
type cache struct {
	ctx      context.Context
	hub      *hub.Hub
	share    *hub.Share
	ring     hub.Ring
	projects *project.Projects
	set      *v1alpha1.FleetSet
	// unwritable remembers Hub.MayWrite by cluster.
	unwritable map[string]error
}

func (c *cache) OtherSets() decide.Sets {
	sets := decide.Sets{}
	for _, set := range c.hub.Sets(c.set.Namespace) {
		sets[set.Name] = set
	}
	delete(sets, c.set.Name)
	return sets
}

func (c *cache) App(name string) *v1alpha1.AppSummary {
	key := types.NamespacedName{Namespace: c.set.Namespace, Name: name}
	for delay := retries.First; ; delay = retries.Next(delay) {
		app, err := c.share.Recall(c.ctx, key)
		if err == nil || c.ctx.Err() != nil {
			return app
		}
		c.hub.Log.Warn("cannot read an app that a set is to make", "app", key.String(), "error", err)
		backoff.Sleep(c.ctx, delay)
	}
}

func (c *cache) AppsOf(set string) decide.Apps {
	_ = c.share.Need(c.ctx, hub.SetApps(c.set.Namespace, set))
	return c.hub.Summaries.OfSet(c.set.Namespace, set)
}

func (c *cache) Registered(cluster string) bool { return c.hub.Cluster(cluster) != nil }

func (c *cache) AppsFor(cluster *v1alpha1.FleetCluster) []*v1alpha1.AppSummary {
	_ = c.share.Need(c.ctx, hub.ClusterApps(cluster.Name).In(c.set.Namespace))
	return c.hub.Summaries.ForCluster(cluster)
}

func (c *cache) OwnerLive(cluster *v1alpha1.FleetCluster) bool {
	return c.ring.Live(cluster.Status.Ownership)
}

func (c *cache) Refusal(app string, spec *v1alpha1.FleetAppSpec, cluster *v1alpha1.FleetCluster) (why string, until time.Time) {
	if _, asked := c.unwritable[cluster.Name]; !asked {
		c.unwritable[cluster.Name] = c.hub.MayWrite(cluster.Name)
	}
	if err := c.unwritable[cluster.Name]; err != nil {
		return err.Error(), until
	}
	own, err := c.projects.Find(c.set.Namespace, project.Of(spec))
	if err != nil {
		return err.Error(), until
	}
	grant, err := own.Grant(types.NamespacedName{Namespace: c.set.Namespace, Name: app}, spec.Destination, cluster)
	if err != nil {
		return err.Error(), until
	}
	if hold := grant.Hold(project.Sync{}, c.hub.Now()); hold != nil {
		return hold.Why, hold.Until
	}
	return "", until
}

func (c *cache) SetSuspension() string {
	return suspension.Why(c.hub, suspension.OfSet(c.set))
}

func (c *cache) AppSuspension(app *v1alpha1.AppSummary, cluster *v1alpha1.FleetCluster) string {
	if suspension.Skipped(app.WithoutStatus()) {
		return "it is suspended by its annotation " + v1alpha1.AnnotationSkipReconcile
	}
	return suspension.Why(c.hub, suspension.OfApp(app.WithoutStatus(), cluster))
}
