package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Generator gives sets of parameters. Exactly one kind of generator is set.
//
// +kubebuilder:validation:ExactlyOneOf=list;clusters;git;scmProvider;pullRequest;plugin;clusterDecisionResource;matrix;merge
type Generator struct {
	// List gives the elements that are written in it.
	List *ListGenerator `json:"list,omitempty"`
	// Clusters gives the registered clusters that match a selector.
	Clusters *ClusterGenerator `json:"clusters,omitempty"`
	// Git gives the directories of a repository, or the content of its files.
	Git *GitGenerator `json:"git,omitempty"`
	// SCMProvider gives the repositories of an organization.
	SCMProvider *SCMProviderGenerator `json:"scmProvider,omitempty"`
	// PullRequest gives the pull requests of a repository.
	PullRequest *PullRequestGenerator `json:"pullRequest,omitempty"`
	// Plugin gives what an HTTP service answers.
	Plugin *PluginGenerator `json:"plugin,omitempty"`
	// ClusterDecisionResource gives the clusters that other objects list in their status.
	ClusterDecisionResource *ClusterDecisionGenerator `json:"clusterDecisionResource,omitempty"`
	// Matrix gives every combination of its children's parameters.
	Matrix *MatrixGenerator `json:"matrix,omitempty"`
	// Merge gives its first child's parameters, overridden by those of the later children.
	Merge *MergeGenerator `json:"merge,omitempty"`
	// Selector keeps the parameter sets that match it.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// ChildGenerator is a Generator inside a matrix or a merge. A schema cannot nest without end, so
// its own matrix or merge is checked when the set is read.
//
// +kubebuilder:validation:ExactlyOneOf=list;clusters;git;scmProvider;pullRequest;plugin;clusterDecisionResource;matrix;merge
type ChildGenerator struct {
	// List gives the elements that are written in it.
	List *ListGenerator `json:"list,omitempty"`
	// Clusters gives the registered clusters that match a selector.
	Clusters *ClusterGenerator `json:"clusters,omitempty"`
	// Git gives the directories of a repository, or the content of its files.
	Git *GitGenerator `json:"git,omitempty"`
	// SCMProvider gives the repositories of an organization.
	SCMProvider *SCMProviderGenerator `json:"scmProvider,omitempty"`
	// PullRequest gives the pull requests of a repository.
	PullRequest *PullRequestGenerator `json:"pullRequest,omitempty"`
	// Plugin gives what an HTTP service answers.
	Plugin *PluginGenerator `json:"plugin,omitempty"`
	// ClusterDecisionResource gives the clusters that other objects list in their status.
	ClusterDecisionResource *ClusterDecisionGenerator `json:"clusterDecisionResource,omitempty"`
	// Matrix gives every combination of its children's parameters.
	Matrix *runtime.RawExtension `json:"matrix,omitempty"`
	// Merge gives its first child's parameters, overridden by those of the later children.
	Merge *runtime.RawExtension `json:"merge,omitempty"`
	// Selector keeps the parameter sets that match it.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// ListGenerator gives its elements.
type ListGenerator struct {
	// Elements are the sets of parameters, one for each app.
	Elements []apiextensionsv1.JSON `json:"elements,omitempty"`
	// ElementsYaml is a YAML list of more elements. In a matrix it may come from a parameter.
	ElementsYaml string `json:"elementsYaml,omitempty"`
	// Template overrides fields of the set's template.
	Template *runtime.RawExtension `json:"template,omitempty"`
}

// ClusterGenerator gives the registered clusters that match a selector.
type ClusterGenerator struct {
	// Selector chooses clusters by their labels. An empty one chooses all.
	Selector metav1.LabelSelector `json:"selector,omitempty,omitzero"`
	// FlatList gives one set of parameters, with all the clusters under "clusters".
	FlatList bool `json:"flatList,omitempty"`
	// Values are added to each cluster's parameters, under "values".
	Values map[string]string `json:"values,omitempty"`
	// Template overrides fields of the set's template.
	Template *runtime.RawExtension `json:"template,omitempty"`
}

// GitGenerator gives the directories of a repository, or the content of its files.
type GitGenerator struct {
	// RepoURL is the Git repository.
	RepoURL string `json:"repoURL"`
	// Revision is a branch, tag or commit. Empty means HEAD.
	Revision string `json:"revision,omitempty"`
	// Directories gives one set of parameters for each directory that matches.
	Directories []PathPattern `json:"directories,omitempty"`
	// Files gives the content of each JSON or YAML file that matches.
	Files []PathPattern `json:"files,omitempty"`
	// StrictGlobs makes * in Files stop at a slash, and ** stand for any number of directories.
	StrictGlobs bool `json:"strictGlobs,omitempty"`
	// PathParamPrefix is put before the names of the path parameters.
	PathParamPrefix string `json:"pathParamPrefix,omitempty"`
	// RequeueAfterSeconds is the time between two readings of this generator.
	// +kubebuilder:validation:Minimum=0
	RequeueAfterSeconds *int64 `json:"requeueAfterSeconds,omitempty"`
	// Values are added to each set of parameters, under "values".
	Values map[string]string `json:"values,omitempty"`
	// Template overrides fields of the set's template.
	Template *runtime.RawExtension `json:"template,omitempty"`
}

// PathPattern includes or excludes the paths that match a glob. Exclusion wins.
type PathPattern struct {
	// Path is a glob, from the repository's root.
	Path string `json:"path"`
	// Exclude leaves out what matches, even if another pattern includes it.
	Exclude bool `json:"exclude,omitempty"`
}

// PluginGenerator gives what an HTTP service answers.
type PluginGenerator struct {
	// ConfigMapRef names a ConfigMap with the service's baseUrl and token.
	ConfigMapRef PluginConfigMapRef `json:"configMapRef"`
	// Input is sent to the service.
	Input PluginInput `json:"input,omitempty,omitzero"`
	// RequeueAfterSeconds is the time between two readings of this generator.
	// +kubebuilder:validation:Minimum=0
	RequeueAfterSeconds *int64 `json:"requeueAfterSeconds,omitempty"`
	// Values are added to each set of parameters, under "values".
	Values map[string]string `json:"values,omitempty"`
	// Template overrides fields of the set's template.
	Template *runtime.RawExtension `json:"template,omitempty"`
}

// PluginConfigMapRef names a ConfigMap in the controller's namespace.
type PluginConfigMapRef struct {
	// Name is the ConfigMap's name.
	Name string `json:"name"`
}

// PluginInput is sent to a plugin.
type PluginInput struct {
	// Parameters are any JSON values, by name.
	Parameters map[string]apiextensionsv1.JSON `json:"parameters,omitempty"`
}

// ClusterDecisionGenerator gives the registered clusters that other objects list in their status.
type ClusterDecisionGenerator struct {
	// ConfigMapRef names a ConfigMap with the objects' apiVersion, kind, statusListKey and matchKey.
	ConfigMapRef string `json:"configMapRef"`
	// Name picks one object. Set it or LabelSelector.
	Name string `json:"name,omitempty"`
	// LabelSelector picks objects by their labels.
	LabelSelector metav1.LabelSelector `json:"labelSelector,omitempty,omitzero"`
	// RequeueAfterSeconds is the time between two readings of this generator.
	// +kubebuilder:validation:Minimum=0
	RequeueAfterSeconds *int64 `json:"requeueAfterSeconds,omitempty"`
	// Values are added to each cluster's parameters, under "values".
	Values map[string]string `json:"values,omitempty"`
	// Template overrides fields of the set's template.
	Template *runtime.RawExtension `json:"template,omitempty"`
}

// MatrixGenerator gives every combination of its children's parameters.
type MatrixGenerator struct {
	// Generators may use the parameters of those before them.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	Generators []ChildGenerator `json:"generators"`
	// Template overrides fields of the set's template.
	Template *runtime.RawExtension `json:"template,omitempty"`
}

// MergeGenerator gives its first child's parameters, overridden by those of the later children
// that have the same merge keys.
type MergeGenerator struct {
	// Generators are the base and then its overrides, in order.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	Generators []ChildGenerator `json:"generators"`
	// MergeKeys are the parameters by which an override finds what it overrides.
	// +kubebuilder:validation:MinItems=1
	MergeKeys []string `json:"mergeKeys"`
	// Template overrides fields of the set's template.
	Template *runtime.RawExtension `json:"template,omitempty"`
}
