package view

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/shard"
)

// appsPerCluster bounds the apps that are listed for a cluster.
const appsPerCluster = 1000

// App is one app. Its status lacks the inventory and the ledger.
type App struct {
	Summary AppSummary `json:"summary"`
	Project string     `json:"project,omitempty"`
	// Namespace is the destination's.
	Namespace string                  `json:"namespace,omitempty"`
	Sources   []Source                `json:"sources"`
	Status    v1alpha1.FleetAppStatus `json:"status"`
}

// Source is where an app's manifests are. It leaves out the parameters, which may hold secrets.
type Source struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path,omitempty"`
	Chart          string `json:"chart,omitempty"`
	TargetRevision string `json:"targetRevision,omitempty"`
}

// App answers for one app.
func (w *Snapshot) App(app *v1alpha1.FleetApp) App {
	answer := App{Summary: w.summarizeApp(app.Summary()), Project: app.Spec.Project, Namespace: app.Spec.Destination.Namespace, Sources: []Source{}, Status: app.Status}
	answer.Status.Inventory, answer.Status.Ledger = nil, v1alpha1.Ledger{}
	for _, source := range app.Spec.AllSources() {
		answer.Sources = append(answer.Sources, Source{withoutLogin(source.RepoURL), source.Path, source.Chart, source.TargetRevision})
	}
	return answer
}

func withoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

// ClusterSummary is a cluster in a list.
type ClusterSummary struct {
	Name        string            `json:"name"`
	DisplayName string            `json:"displayName"`
	Labels      map[string]string `json:"labels,omitempty"`
	// Owner is empty unless a running replica serves the cluster.
	Owner string `json:"owner,omitempty"`
	Verdict
}

// Cluster is one cluster.
type Cluster struct {
	Summary    ClusterSummary              `json:"summary"`
	Server     string                      `json:"server"`
	Namespaces []string                    `json:"namespaces,omitempty"`
	Status     v1alpha1.FleetClusterStatus `json:"status"`
	// Kinds counts the objects in the inventories of the apps, which are what the owner caches.
	Kinds    map[string]int `json:"kinds"`
	Apps     AppList        `json:"apps"`
	Handoffs []Handoff      `json:"handoffs"`
}

// Handoff is a change of a cluster's or a set's owner.
type Handoff struct {
	At        time.Time `json:"at"`
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	From      string    `json:"from"`
	To        string    `json:"to"`
	Epoch     int64     `json:"epoch"`
}

func (w *Snapshot) summarizeCluster(cluster *v1alpha1.FleetCluster) ClusterSummary {
	return ClusterSummary{cluster.Name, cluster.DisplayName(), cluster.Labels, w.ownerOf(cluster), w.judgeCluster(cluster)}
}

// Cluster answers for one cluster.
func (w *Snapshot) Cluster(cluster *v1alpha1.FleetCluster, handoffs []Handoff) Cluster {
	answer := Cluster{
		Summary: w.summarizeCluster(cluster), Server: withoutLogin(cluster.Spec.Server), Namespaces: cluster.Spec.Namespaces,
		Status: cluster.Status, Kinds: map[string]int{}, Handoffs: handoffs,
	}
	var apps []AppSummary
	for _, app := range w.Apps {
		if on := w.clusterOf(app); on != nil && on.Name == cluster.Name {
			apps = append(apps, w.summarizeApp(app))
			for _, counted := range app.Status.Kinds {
				answer.Kinds[counted.Kind.String()] += counted.Count
			}
		}
	}
	answer.Apps = listApps(apps, appsPerCluster)
	return answer
}

// Shards is the replicas and what each serves.
type Shards struct {
	Replicas []shard.Replica `json:"replicas"`
	// Unowned holds KIND/NAME of each cluster and set that no running replica has claimed.
	Unowned  []string `json:"unowned"`
	Clusters []Share  `json:"clusters"`
	// Handoffs are those that this server has seen since it started, newest first.
	Handoffs []Handoff `json:"handoffs"`
}

// Share is one cluster's part of a replica's load.
type Share struct {
	Name   string `json:"name"`
	Owner  string `json:"owner,omitempty"`
	Weight int32  `json:"weight"`
}

// Shards answers for the ring.
func (w *Snapshot) Shards(overview shard.Overview, handoffs []Handoff) Shards {
	answer := Shards{Replicas: overview.Replicas, Unowned: overview.Unowned, Clusters: []Share{}, Handoffs: handoffs}
	for name, cluster := range w.Clusters.All() {
		answer.Clusters = append(answer.Clusters, Share{w.Clusters.UniqueName(name), w.ownerOf(cluster), max(1, *cmp.Or(cluster.Spec.Weight, &cluster.Status.Weight))})
	}
	slices.SortFunc(answer.Clusters, func(a, b Share) int { return cmp.Compare(a.Name, b.Name) })
	return answer
}
