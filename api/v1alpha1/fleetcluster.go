package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FleetCluster registers a member cluster. Generators select it by its labels.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=fcluster,categories=flotilla
// +kubebuilder:printcolumn:name="Known As",type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name="Server",type=string,JSONPath=`.spec.server`
// +kubebuilder:printcolumn:name="Connection",type=string,JSONPath=`.status.connection.state`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.kubernetesVersion`
// +kubebuilder:printcolumn:name="Owner",type=string,JSONPath=`.status.owner`
// +kubebuilder:printcolumn:name="Epoch",type=integer,JSONPath=`.status.epoch`
// +kubebuilder:printcolumn:name="Suspended",type=string,JSONPath=`.status.conditions[?(@.type=="Suspended")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type FleetCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says how to reach the cluster, and which replicas may serve it.
	Spec FleetClusterSpec `json:"spec"`
	// Status is written by the replica that owns the cluster.
	Status FleetClusterStatus `json:"status,omitempty,omitzero"`
}

// DisplayName is the name by which destinations and generators know the cluster.
func (c *FleetCluster) DisplayName() string {
	if c.Spec.Name != "" {
		return c.Spec.Name
	}
	return c.Name
}

// FleetClusterList is a list of FleetClusters.
//
// +kubebuilder:object:root=true
type FleetClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FleetCluster `json:"items"`
}

// FleetClusterSpec says how to reach a cluster and who may serve it.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretRef) || self.server == 'https://kubernetes.default.svc'",message="every cluster but the hub needs spec.secretRef"
type FleetClusterSpec struct {
	// Server is the URL of the API server.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://.+`
	Server string `json:"server"`
	// Name is what destinations call the cluster, where that is not metadata.name.
	Name string `json:"name,omitempty"`
	// SecretRef names a Secret in this namespace that holds the credentials.
	SecretRef *SecretRef `json:"secretRef,omitempty"`
	// Agent is set by flotilla cluster invite. Server is then only a name for the cluster.
	Agent *ClusterAgent `json:"agent,omitempty"`
	// Namespaces confines flotilla to these namespaces. Empty means the whole cluster.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespaces []string `json:"namespaces,omitempty"`
	// ClusterResources allows cluster-scoped objects although Namespaces is set.
	ClusterResources bool `json:"clusterResources,omitempty"`
	// Project confines the cluster to the apps of one project.
	Project string `json:"project,omitempty"`
	// Weight overrides the measured cost by which clusters are shared among replicas.
	// +kubebuilder:validation:Minimum=1
	Weight *int32 `json:"weight,omitempty"`
	// ReplicaSelector confines the cluster to replicas with these labels.
	ReplicaSelector *metav1.LabelSelector `json:"replicaSelector,omitempty"`
}

// SecretRef names a Secret in the same namespace.
type SecretRef struct {
	// Name is the Secret's name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// FleetClusterStatus is written by the cluster's owner.
//
// +structType=atomic
type FleetClusterStatus struct {
	Ownership `json:",inline"`
	// ObservedGeneration is the metadata.generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// CheckedEpoch equals Epoch once the owner has re-checked every app of the cluster since it
	// claimed it. Until then the apps' statuses prove nothing.
	CheckedEpoch int64 `json:"checkedEpoch,omitempty"`
	// Connection says whether the owner reaches the cluster.
	Connection Connection `json:"connection,omitempty,omitzero"`
	// Identity is the UID of kube-system, or of a namespace that the registration allows.
	Identity string `json:"identity,omitempty"`
	// KubernetesVersion is what the cluster's API server reports.
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	// APIs lists each API version that the cluster serves, followed by its kinds. flotilla plan shows them to charts.
	APIs ServedAPIs `json:"apis,omitempty"`
	// DiscoveryDigest stands for the cluster's last description of its APIs. A new owner that knows the same description does not read it again.
	DiscoveryDigest string `json:"discoveryDigest,omitempty"`
	// Agent is absent until an agent has joined.
	Agent *AgentStatus `json:"agent,omitempty"`
	// Scope is the part of the cluster that this registration holds, or waits for.
	Scope *ClusterScope `json:"scope,omitempty"`
	// ObservedRefresh is the value of the refresh annotation that was last carried out.
	ObservedRefresh string `json:"observedRefresh,omitempty"`
	// Weight is the measured cost of the cluster's apps and objects, in coarse buckets.
	Weight int32 `json:"weight,omitempty"`
	// Conditions holds Ready, whose message names the cause when it is not True, and any others that apply.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ClusterScope lets registrations of one cluster find each other. Of two that overlap, the one with
// the earlier turn is served.
type ClusterScope struct {
	// Server is the spec's, as of the last connection.
	Server string `json:"server"`
	// Namespaces are the spec's, as of the last connection.
	Namespaces []string `json:"namespaces,omitempty"`
	// ClusterResources is the spec's, as of the last connection.
	ClusterResources bool `json:"clusterResources,omitempty"`
	// NamespaceUIDs match this cluster with a registration that may not read kube-system.
	NamespaceUIDs map[string]string `json:"namespaceUIDs,omitempty"`
	// Turn is 0 while it is being drawn.
	Turn int64 `json:"turn,omitempty"`
}

// A FleetCluster has these conditions only while they are True.
const (
	// ConditionCacheDegraded says that the cache file cannot be written.
	ConditionCacheDegraded = "CacheDegraded"
	// ConditionKindsUnknown names the kinds that apps use and that cannot be watched.
	ConditionKindsUnknown = "KindsUnknown"
)

// AnnotationOrigin is on a FleetCluster that the controller keeps: "hub", "argocd" or "cluster-api".
const AnnotationOrigin = "flotilla.dev/origin"

// ConnectionState says whether a cluster's owner reaches it.
type ConnectionState string

// The connection states.
const (
	ConnectionUnknown      ConnectionState = "Unknown"
	ConnectionConnected    ConnectionState = "Connected"
	ConnectionDisconnected ConnectionState = "Disconnected"
)

// Connection is a connection's state and, unless it is Connected, its cause.
type Connection struct {
	// State is Connected, Disconnected or Unknown.
	State ConnectionState `json:"state,omitempty"`
	// Message is the cause of any state but Connected.
	Message string `json:"message,omitempty"`
}
