package view

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

// Snapshot is the hub's objects at one moment, as far as one user may read them. Nothing changes them.
type Snapshot struct {
	Sets map[types.NamespacedName]*v1alpha1.FleetSet
	Apps []*v1alpha1.AppSummary
	// Clusters holds all of them, because they decide whether an app's status is current.
	// Without SeesClusters, no more of one is shown than its name.
	Clusters     *destination.Index
	SeesClusters bool
	// Live reports whether an owner is running.
	Live func(v1alpha1.Ownership) bool
	// Doubt says why no status at all can be trusted, or is empty.
	Doubt string
}

// AppSummary is an app in a list.
type AppSummary struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Set       string `json:"set,omitempty"`
	// Cluster is the name that destinations use, or the destination as written if there is none.
	Cluster string `json:"cluster"`
	// Owner is the replica that serves the cluster.
	Owner   string `json:"owner,omitempty"`
	Release string `json:"release,omitempty"`
	Verdict
	// LastKnown is set when the app's status is out of date. State is then Unknown.
	LastKnown State `json:"lastKnown,omitempty"`
}

// clusterOf is nil for a destination that is not registered.
func (w *Snapshot) clusterOf(app *v1alpha1.AppSummary) *v1alpha1.FleetCluster {
	if cluster := w.Clusters.Cluster(app.Status.Cluster); cluster != nil || v1alpha1.Readiness(app.Status.Conditions).Reason == v1alpha1.ReasonNotPermitted {
		// A team is not told whether a cluster exists that its project refuses.
		return cluster
	}
	return w.Clusters.ClusterOf(app.Spec.Destination, nil)
}

func (w *Snapshot) summarizeApp(app *v1alpha1.AppSummary) AppSummary {
	s := AppSummary{
		Namespace: app.Namespace, Name: app.Name, Set: v1alpha1.SetOf(app), Release: app.Status.Release,
		Cluster: cmp.Or(app.Spec.Destination.Name, app.Spec.Destination.Server),
	}
	s.Verdict = judgeApp(app, w.Sets[types.NamespacedName{Namespace: app.Namespace, Name: s.Set}])
	cluster := w.clusterOf(app)
	if w.Doubt != "" {
		s.Cluster, s.LastKnown, s.Verdict = cmp.Or(app.Status.ClusterName, s.Cluster), s.State, Verdict{Unknown, w.Doubt}
		if cluster != nil {
			s.Cluster = w.Clusters.UniqueName(cluster.Name)
		}
		return s
	}
	if cluster == nil {
		// Without the clusters, the app's own status is all there is to go by.
		if s.Cluster = cmp.Or(app.Status.ClusterName, s.Cluster); s.State != Failed && (w.SeesClusters && app.Status.ControllerNamespace == "" || w.Clusters.Len() > 0) {
			s.Verdict = Verdict{Unknown, "its cluster is not registered"}
		}
		return s
	}
	s.Cluster, s.Owner = w.Clusters.UniqueName(cluster.Name), w.ownerOf(cluster)
	if doubt := w.doubt(cluster); doubt != "" {
		s.LastKnown, s.Verdict = s.State, Verdict{Unknown, doubt}
	}
	return s
}

func (w *Snapshot) ownerOf(cluster *v1alpha1.FleetCluster) string {
	if w.SeesClusters && w.Live(cluster.Status.Ownership) {
		return cluster.Status.Owner
	}
	return ""
}

// AppList is some apps, trouble first. Counts covers all of them.
type AppList struct {
	Counts Counts       `json:"counts"`
	Total  int          `json:"total"`
	Items  []AppSummary `json:"items"`
}

func listApps(apps []AppSummary, limit int) AppList {
	slices.SortFunc(apps, func(a, b AppSummary) int {
		return cmp.Or(a.State.Compare(b.State), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	list := AppList{Counts: Counts{}, Total: len(apps), Items: append([]AppSummary{}, apps[:min(len(apps), limit)]...)}
	for _, app := range apps {
		list.Counts[app.State]++
	}
	return list
}
