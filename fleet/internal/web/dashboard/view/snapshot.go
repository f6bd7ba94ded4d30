package view

import (
	"cmp"
	"slices"
	"time"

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

	// bySet is made when it is first needed.
	bySet map[types.NamespacedName][]*v1alpha1.AppSummary
}

func (w *Snapshot) appsOf(set *v1alpha1.FleetSet) []*v1alpha1.AppSummary {
	if w.bySet == nil {
		w.bySet = map[types.NamespacedName][]*v1alpha1.AppSummary{}
		for _, app := range w.Apps {
			key := types.NamespacedName{Namespace: app.Namespace, Name: v1alpha1.SetOf(app)}
			w.bySet[key] = append(w.bySet[key], app)
		}
	}
	return w.bySet[types.NamespacedName{Namespace: set.Namespace, Name: set.Name}]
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
	// LastCause is the message of that state, and KnownUntil when it ceased to be known, if that is on record.
	LastCause  string    `json:"lastCause,omitempty"`
	KnownUntil time.Time `json:"knownUntil,omitzero"`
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
	return w.summarize(app, w.Sets[types.NamespacedName{Namespace: app.Namespace, Name: v1alpha1.SetOf(app)}])
}

// summarize takes a nil set for an app that is not to be held against any set's release.
func (w *Snapshot) summarize(app *v1alpha1.AppSummary, set *v1alpha1.FleetSet) AppSummary {
	s := AppSummary{
		Namespace: app.Namespace, Name: app.Name, Set: v1alpha1.SetOf(app), Release: app.Status.Release, Verdict: judgeApp(app, set),
		Cluster: cmp.Or(app.Status.ClusterName, app.Spec.Destination.Name, app.Spec.Destination.Server),
	}
	if app.Status.ObservedGeneration == app.Generation && hasRelease(app, set) {
		s.Release = set.Status.Release
	}
	doubt := w.Doubt
	switch cluster := w.clusterOf(app); {
	case cluster != nil:
		s.Cluster, s.Owner, doubt = w.Clusters.UniqueName(cluster.Name), w.ownerOf(cluster), cmp.Or(doubt, w.doubt(cluster))
	case doubt == "" && s.State != Failed && (w.SeesClusters && app.Status.ControllerNamespace == "" || w.Clusters.Len() > 0):
		s.Verdict = Verdict{Unknown, "its cluster is not registered"}
	case app.Status.LastKnown != nil:
		// Without the clusters, the app's own status is all there is to go by.
		doubt = cmp.Or(doubt, s.Message)
	}
	if doubt != "" {
		known, until := lastKnownOf(app, s.Verdict)
		s.Verdict, s.LastKnown, s.KnownUntil = Verdict{Unknown, doubt}, known.State, until
		if known.State != Unknown {
			s.LastCause = known.Message
		}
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
