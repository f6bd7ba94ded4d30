package decide

import (
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// maxLeftBehind bounds the objects that a status lists for all former destinations together.
const maxLeftBehind = 1000

// Arrive starts afresh in a cluster other than the one that the app's progress describes, and reports whether it has.
func Arrive(s *State, now time.Time) (moved bool) {
	progress := &s.Progress
	progress.LeftBehind = StillLeftBehind(s.App, progress.LeftBehind)
	if !s.Cluster.Connected {
		// Whether a new name is also a new cluster shows only once it answers.
		if progress.ClusterIdentity == "" || progress.Cluster == s.Cluster.Name {
			progress.Cluster, progress.ClusterName = s.Cluster.Name, s.Cluster.DisplayName
		}
		return false
	}
	if moved = progress.ClusterIdentity != "" && progress.ClusterIdentity != s.Cluster.Identity; moved {
		left, inventory := moveInventory(progress, s.Cluster.Identity, now)
		operation.Abandon(progress, "stopped because the destination is now another cluster", now)
		progress.LeftBehind, progress.Inventory = left, inventory
		// If the app is coming back, it may meet the tombstone of what it had left here.
		progress.Ledger.AcknowledgedDeletion = leftBehindTombstone(s.App, &progress.Ledger).ID()
	}
	progress.Cluster, progress.ClusterName, progress.ClusterIdentity = s.Cluster.Name, s.Cluster.DisplayName, s.Cluster.Identity
	return moved
}

// moveInventory returns an app's former destinations and its inventory once it has moved to the cluster of
// an identity. What it had left there is its own again.
func moveInventory(status *v1alpha1.FleetAppStatus, to string, now time.Time) (left []v1alpha1.FormerDestination, inventory []v1alpha1.InventoryEntry) {
	room := maxLeftBehind
	for _, former := range status.LeftBehind {
		switch {
		case former.Identity == to:
			inventory = former.Objects
		// A cluster that is rebuilt each night must not fill the status.
		case former.Cluster != status.Cluster:
			left, room = append(left, former), room-len(former.Objects)
		}
	}
	former := v1alpha1.FormerDestination{Cluster: status.Cluster, ClusterName: status.ClusterName, Identity: status.ClusterIdentity, Since: operation.Seconds(now)}
	for _, entry := range status.Inventory {
		if former.Count++; len(former.Objects) < room {
			former.Objects = append(former.Objects, v1alpha1.InventoryEntry{ObjectRef: entry.ObjectRef, UID: entry.UID})
		}
	}
	if former.Count > 0 {
		left = append(left, former)
	}
	return left, inventory
}

// StillLeftBehind returns an app's former destinations less those that have been kept or emptied.
func StillLeftBehind(app *v1alpha1.FleetApp, left []v1alpha1.FormerDestination) []v1alpha1.FormerDestination {
	if len(left) == 0 {
		return left
	}
	kept := v1alpha1.ListedIDs(app.Annotations[v1alpha1.AnnotationKept])
	return slices.DeleteFunc(slices.Clone(left), func(f v1alpha1.FormerDestination) bool { return kept[f.ID()] })
}

// ToEmpty returns the former destinations whose objects a person has asked to delete.
func ToEmpty(app *v1alpha1.AppSummary) (asked []v1alpha1.FormerDestinationSummary) {
	for _, former := range app.Status.LeftBehind {
		if v1alpha1.ListedIDs(app.Annotations[v1alpha1.AnnotationConfirmed])[former.ID] && !v1alpha1.ListedIDs(app.Annotations[v1alpha1.AnnotationKept])[former.ID] {
			asked = append(asked, former)
		}
	}
	return asked
}

// LeftBehindTombstone is Tombstone for the deletion of what an app has left on a former cluster.
func LeftBehindTombstone(app *v1alpha1.FleetApp, last *clusters.Tombstone, now time.Time) *clusters.Tombstone {
	stone := leftBehindTombstone(app, &app.Status.Ledger)
	if last != nil && last.ID() == stone.ID() {
		return nil
	}
	stone.At = now.Unix()
	return stone
}

// leftBehindTombstone takes the next number, because that deletion is no operation, and a hub from
// before the move may know the present one.
func leftBehindTombstone(app *v1alpha1.FleetApp, ledger *v1alpha1.Ledger) *clusters.Tombstone {
	return &clusters.Tombstone{App: app.UID, Created: app.CreationTimestamp.Unix(), Operation: ledger.Operation + 1, Whole: true}
}
