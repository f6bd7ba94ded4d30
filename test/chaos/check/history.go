// Package check judges flotilla's five promises from the audit logs of a hub and its members, and
// from what a test committed to Git. It imports nothing of the product, and decodes for itself the
// few fields that it needs.
//
// A write takes effect at some instant between its arrival and its answer. One whose answer is
// missing, or is a server error, may or may not have. A promise counts as broken only if it is
// broken whichever way those fall.
package check

import "time"

// AnnotationVersion is on every object that the workload commits. Its value changes whenever
// anything else in the object does. A test that edits an object in a cluster changes it too.
const AnnotationVersion = "chaos.flotilla.dev/version"

// History is what happened in a run. All servers and the test share one clock.
type History struct {
	Hub *Log
	// Namespace holds the sets, apps, clusters and Leases on the hub.
	Namespace string
	Clusters  []Cluster
	Apps      []App
	// Commits are those of the branch that the sets follow, oldest first.
	Commits []Commit
	Stalls  []Stall
	// Until is a time, now past, at which Commits and Stalls were complete. Later requests are not judged.
	Until time.Time
}

// Cluster is a FleetCluster.
type Cluster struct {
	Name string
	Log  *Log
	// Namespaces are the cluster's part of a log that it shares. Empty means the whole log.
	Namespaces []string
}

// App is a FleetApp of a set. It is part of the set's first release, prunes, and is never removed.
type App struct {
	Name, Set string
	// Step orders the apps of a set.
	Step int
	// Cluster and Namespace are the destination. Apps that share one share no object's name.
	Cluster, Namespace string
	// Dir is the app's key in Commit.Dirs.
	Dir string
}

// Commit lists all that each directory renders to at one commit, changed or not.
type Commit struct {
	SHA string
	// At is just before the push.
	At   time.Time
	Dirs map[string][]Object
}

// Object is one manifest.
type Object struct {
	// Resource is a plural, such as "configmaps".
	Resource string
	// Name is metadata.name or, ending in a dash, metadata.generateName.
	Name string
	// Version is the value of AnnotationVersion.
	Version string
	// Hook is set for a PreSync, Sync or PostSync hook.
	Hook bool
}

// Stall is a time in which the test may have held up requests that were already on their way: by
// freezing a process, or by a link that delivers late. A link that drops them is no stall.
type Stall struct {
	// Replica is whose requests were held, or empty for all.
	Replica string
	// To is zero while the stall lasts.
	From, To time.Time
}
