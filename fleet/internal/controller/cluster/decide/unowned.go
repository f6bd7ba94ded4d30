package decide

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

const (
	// grace outlasts the time in which replicas try a free key one after another, so an ordinary handoff marks nothing.
	grace = 4 * time.Second
	// longestGrace holds while clusters keep being claimed: hundreds take longer than one, and
	// marking their apps would slow their new owners.
	longestGrace = 30 * time.Second
	// startGrace is for a cluster that no replica can take. One that matches its selector may be only just starting.
	startGrace = time.Second
)

// Unowned is a cluster that has no writer.
type Unowned struct {
	Cluster *v1alpha1.FleetCluster
	Why     string
	// Lasting says that no replica can take it.
	Lasting bool
}

// Vacancies remembers for how long each cluster has had no owner. The zero value knows of none.
type Vacancies struct {
	since map[vacancy]time.Time
	// claimed is when a cluster was last seen to have got an owner.
	claimed time.Time
}

type vacancy struct {
	cluster types.UID
	epoch   int64
}

// Overdue takes all clusters that are unowned now, and returns those that are to read Unknown.
func (v Vacancies) Overdue(unowned []Unowned, now time.Time) (overdue []Unowned, next Vacancies) {
	next = Vacancies{since: map[vacancy]time.Time{}, claimed: v.claimed}
	wait := grace
	if now.Sub(v.claimed) < grace {
		wait = longestGrace
	}
	for _, u := range unowned {
		key := vacancy{u.Cluster.UID, u.Cluster.Status.Epoch}
		next.since[key] = cmp.Or(v.since[key], now)
		if waited := now.Sub(next.since[key]); waited >= wait || u.Lasting && waited >= startGrace {
			overdue = append(overdue, u)
		}
	}
	if len(next.since) < len(v.since) {
		next.claimed = now
	}
	return overdue, next
}

// RunsOn reports whether an app is to read Unknown while a cluster has no owner. It goes
// by the destination only for a spec that nobody has reported on yet.
func RunsOn(app *v1alpha1.AppSummary, cluster *v1alpha1.FleetCluster) bool {
	keys := destination.Keys(cluster)
	bound := slices.Contains(keys[:], destination.Key(app.Spec.Destination))
	if !bound && app.Status.Sync.Status == v1alpha1.SyncUnknown {
		// The app may be on its way elsewhere, and then its new destination gives the cause.
		return false
	}
	if app.Status.ObservedGeneration == app.Generation || app.Status.Cluster == cluster.Name {
		return app.Status.Cluster == cluster.Name
	}
	// Two unowned clusters, the old destination and the new, must not keep replacing each other's message.
	return bound && !meta.IsStatusConditionPresentAndEqual(app.Status.Conditions, v1alpha1.ConditionReady, metav1.ConditionUnknown)
}
