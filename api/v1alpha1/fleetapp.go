package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FleetApp deploys sources to one cluster. It is shaped like Argo CD's Application.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=fapp,categories=flotilla
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.status.clusterName`
// +kubebuilder:printcolumn:name="Sync",type=string,JSONPath=`.status.sync.status`
// +kubebuilder:printcolumn:name="Health",type=string,JSONPath=`.status.health.status`
// +kubebuilder:printcolumn:name="Operation",type=string,JSONPath=`.status.operationState.phase`
// +kubebuilder:printcolumn:name="Release",type=string,JSONPath=`.status.release`
// +kubebuilder:printcolumn:name="Suspended",type=string,JSONPath=`.status.conditions[?(@.type=="Suspended")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.sync.revision`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type FleetApp struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to deploy, where and how.
	// +kubebuilder:validation:XValidation:rule="has(self.source) || (has(self.sources) && size(self.sources) > 0)",message="set spec.source or spec.sources"
	// +kubebuilder:validation:XValidation:rule="has(self.destination) && (has(self.destination.server) && size(self.destination.server) > 0) != (has(self.destination.name) && size(self.destination.name) > 0)",message="set exactly one of spec.destination.server and spec.destination.name"
	Spec FleetAppSpec `json:"spec"`
	// Operation asks for a sync. flotilla removes it once the sync is on record in the status.
	Operation *Operation `json:"operation,omitempty"`
	// Status is written by the replica that owns the app's cluster.
	Status FleetAppStatus `json:"status,omitempty,omitzero"`
}

// FleetAppList is a list of FleetApps.
//
// +kubebuilder:object:root=true
type FleetAppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FleetApp `json:"items"`
}

// FleetAppSpec says what to deploy, where and how.
//
// +kubebuilder:validation:XValidation:rule="!has(self.sourceHydrator)",message="sourceHydrator is not supported: point source at the hydrated branch"
type FleetAppSpec struct {
	// Source is the app's one source. Sources wins when both are set.
	Source *Source `json:"source,omitempty"`
	// Sources are rendered in order; a later object replaces an earlier one of the same identity.
	// +kubebuilder:validation:MaxItems=32
	Sources []Source `json:"sources,omitempty"`
	// Destination is the cluster and namespace to deploy to.
	Destination Destination `json:"destination,omitempty,omitzero"`
	// Project is the app's project. Empty means "default".
	Project string `json:"project,omitempty"`
	// SyncPolicy says when and how the app syncs. Without one it syncs only by hand.
	SyncPolicy *SyncPolicy `json:"syncPolicy,omitempty"`
	// IgnoreDifferences names fields whose live values are no drift.
	IgnoreDifferences []IgnoreDifference `json:"ignoreDifferences,omitempty"`
	// Info is free text for people.
	Info []Info `json:"info,omitempty"`
	// RevisionHistoryLimit bounds status.history. The default is 10.
	// +kubebuilder:validation:Minimum=0
	RevisionHistoryLimit *int64 `json:"revisionHistoryLimit,omitempty"`
	// Release is written by the app's set when the app's step opens for a release that changes the app.
	Release *AppRelease `json:"release,omitempty"`
	// SourceHydrator is Argo CD's, and is refused.
	SourceHydrator *Unsupported `json:"sourceHydrator,omitempty"`
}

// AllSources returns the sources in effect.
func (s *FleetAppSpec) AllSources() []Source {
	if len(s.Sources) > 0 || s.Source == nil {
		return s.Sources
	}
	return []Source{*s.Source}
}

// Destination is a cluster, by server or by name, and the namespace for objects that name none.
type Destination struct {
	// Server is the URL of a registered cluster. An app sets either this or name.
	Server string `json:"server,omitempty"`
	// Name is the name of a registered cluster; in-cluster is the hub.
	Name string `json:"name,omitempty"`
	// Namespace is the namespace of the objects that name none.
	Namespace string `json:"namespace,omitempty"`
}

// AppRelease pins an app to one release of its set.
type AppRelease struct {
	// Name is the release. It is empty until the app's step first opens, and until then nothing is deployed.
	Name string `json:"name,omitempty"`
	// Revisions holds the pinned revision of each source, in order.
	Revisions []string `json:"revisions,omitempty"`
	// Digest covers the app's parameters and the files that it reads. Releases that give an app the
	// same digest share its operation and its proof.
	Digest string `json:"digest,omitempty"`
	// Sync makes the app sync this release even without an automated sync policy.
	Sync bool `json:"sync,omitempty"`
	// Rollback says that the app returns to this release, so Helm's rollback hooks run in place of its upgrade hooks.
	Rollback bool `json:"rollback,omitempty"`
}

// Info is a name and a value.
type Info struct {
	// Name labels the entry.
	Name string `json:"name"`
	// Value is the text.
	Value string `json:"value"`
}

// Unsupported stands for an Argo CD field that is declared only so that it is refused by name
// rather than dropped.
//
// +kubebuilder:pruning:PreserveUnknownFields
type Unsupported struct{}
