package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/index"
	"flotilla.dev/flotilla/fleet/internal/controller/app/refs"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// clusterClient is one app's access to its cluster, with the rights that its project grants.
type clusterClient struct {
	*scope
	// member is nil while there is no connection.
	member     *clusters.Cluster
	index      *index.Index
	placement  *index.Placement
	successors *successors
	// grant is nil while the app's project refuses it.
	grant *project.Grant
}

// authorize asks the app's project about this cluster, and not about the destination: a deletion goes where the status says.
func (c *clusterClient) authorize(s *decide.State) (changed bool, err error) {
	registered := c.hub.Cluster(s.Cluster.Name)
	if registered == nil {
		return false, fmt.Errorf("cluster %s is no longer registered", cmp.Or(s.Progress.ClusterName, s.Cluster.Name))
	}
	grant, err := c.placement.Grant(c.key, &s.App.Spec, registered)
	changed, c.grant = !grant.Equal(c.grant), grant
	return changed, err
}

// window returns the sync window that keeps a sync from running now, or nil.
func (c *clusterClient) window(sync project.Sync) *decide.Problem {
	hold := c.grant.Hold(sync, c.hub.Now())
	if hold == nil {
		return nil
	}
	c.wakeAt(hold.Until)
	return decide.SyncWindow.Because("%s", hold.Why)
}

// heldByWindow puts that window in the status, and reports whether there is one.
func (c *clusterClient) heldByWindow(s *decide.State, sync project.Sync) bool {
	window := c.window(sync)
	s.Held = cmp.Or(window, s.Held)
	return window != nil
}

// describe returns the app as the cluster needs it. r and successors may be nil.
func (c *clusterClient) describe(s *decide.State, r *decide.Render, successors *index.Successors) clusters.App {
	identity := s.Cluster.Identity
	app := clusters.App{
		Name: c.key.String(), UID: s.App.UID, Spec: &s.App.Spec, Annotations: s.App.Annotations, Inventory: s.Progress.Inventory,
		Yields: decide.Yields(s.Progress.Ledger), Removed: decide.Removed(s.App), UsersOf: c.usersOfProject,
		Abandoned: func(other string, ref v1alpha1.ObjectRef) bool { return c.abandoned(identity, other, ref) },
	}
	var own refs.Set
	if r != nil {
		r.Describe(&app)
		app.Emptied, app.Blanked, own = decide.EmptiedSource(r, &s.Progress.Ledger), decide.BlankedFile(r, &s.Progress.Ledger), r.Refs
	}
	if app.Elsewhere = c.index.Elsewhere(c.key, own, successors); successors != nil {
		app.Doubt = successors.Doubt
	}
	if v1alpha1.SetOf(s.App) != "" {
		app.Set = metav1.GetControllerOfNoCopy(s.App).UID
	}
	c.breakCycle(s, &app)
	c.placement.Confine(&app, c.grant)
	return app
}

// abandoned reports whether an app, as NAMESPACE/NAME, is known to want an object on the cluster of an identity no longer.
func (c *clusterClient) abandoned(identity, other string, ref v1alpha1.ObjectRef) bool {
	namespace, name, _ := strings.Cut(other, "/")
	key := types.NamespacedName{Namespace: namespace, Name: name}
	app, err := c.hub.Summaries.Find(context.Background(), key)
	if app == nil {
		return err == nil && c.hub.Serves(namespace)
	}
	return app.DeletionTimestamp != nil || app.Status.ClusterIdentity != "" && app.Status.ClusterIdentity != identity || c.index.Lacks(key, ref)
}

// compare holds the cluster against the render that the status is to describe.
func (c *clusterClient) compare(ctx context.Context, s *decide.State) {
	r := s.Sources.Render
	if r == nil {
		return
	}
	app := c.describe(s, r, c.successors.known(s, r))
	var comparison clusters.Comparison
	var err error
	if decide.MissedSpec(s) {
		err = c.member.CatchUp(ctx, app)
	}
	if err == nil {
		comparison, err = c.member.Compare(ctx, app)
	}
	if err != nil {
		comparison = clusters.Comparison{
			Sync: v1alpha1.SyncUnknown, Message: err.Error(), Inventory: s.Progress.Inventory, RecheckAfter: decide.ShortWait,
			Health: v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: err.Error()},
		}
	}
	if comparison.RecheckAfter > 0 {
		c.wakeIn(comparison.RecheckAfter)
	}
	if decide.Compared(s, comparison); decide.RecordLost(s) {
		c.log(s).Info("an earlier owner's operation did not reach the hub, and counts as interrupted", "operation", s.Progress.Ledger.Operation)
		c.compare(ctx, s)
	}
}

// syncObjects is a sync that is no operation: it changes nothing in the status but the inventory.
func (c *clusterClient) syncObjects(ctx context.Context, s *decide.State, record *record, app clusters.App, call clusters.Operation) (clusters.Progress, error) {
	call.Checkpoint = func(ctx context.Context, progress clusters.Progress) error {
		s.Progress.Inventory = progress.Inventory
		return record.save(ctx, s)
	}
	progress, err := c.member.Sync(ctx, app, call)
	if progress.Phase != "" {
		s.Progress.Inventory = progress.Inventory
	}
	return progress, err
}

// readTombstone sets s.Forgotten if the hub has been restored from before a deletion by the app.
func (c *clusterClient) readTombstone(ctx context.Context, s *decide.State) error {
	stone, err := c.member.Tombstone(ctx, c.key.String())
	if stone == nil {
		return err
	}
	identity := stone.Identity
	if stone.App != s.App.UID && s.Progress.Ledger.Operation == 0 {
		metadata, err := c.hub.IdentityMetadata(ctx)
		if err != nil {
			return err
		}
		identity = metadata.UID
	}
	if decide.Forgotten(stone, s.App, &s.Progress.Ledger, identity) {
		s.Forgotten = stone
	}
	return nil
}

// putTombstone records in a cluster that an app deletes objects. next gives the record from the last one, or nil.
func putTombstone(ctx context.Context, h *hub.Hub, cluster *clusters.Cluster, app types.NamespacedName, next func(last *clusters.Tombstone) *clusters.Tombstone) error {
	last, err := cluster.Tombstone(ctx, app.String())
	stone := next(last)
	if err != nil || stone == nil {
		return err
	}
	identity, err := h.IdentityMetadata(ctx)
	if err != nil {
		return err
	}
	stone.Identity = identity.UID
	return cluster.PutTombstone(ctx, app.String(), *stone)
}
