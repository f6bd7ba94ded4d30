package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FleetSet generates FleetApps and rolls each change across them in gated steps.
// It is shaped like Argo CD's ApplicationSet.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=fset,categories=flotilla
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Release",type=string,JSONPath=`.status.release`
// +kubebuilder:printcolumn:name="Proved",type=integer,JSONPath=`.status.proved`
// +kubebuilder:printcolumn:name="Apps",type=integer,JSONPath=`.status.apps`
// +kubebuilder:printcolumn:name="Suspended",type=string,JSONPath=`.status.conditions[?(@.type=="Suspended")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Owner",type=string,JSONPath=`.status.owner`,priority=1
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a FleetSet's name is a label value, so it has at most 63 characters"
type FleetSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which apps there are, and how a change moves through them.
	Spec FleetSetSpec `json:"spec"`
	// Status is written by the replica that owns the set.
	Status FleetSetStatus `json:"status,omitempty,omitzero"`
}

// FleetSetList is a list of FleetSets.
//
// +kubebuilder:object:root=true
type FleetSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FleetSet `json:"items"`
}

// FleetSetSpec says which apps there are and how a change moves through them.
type FleetSetSpec struct {
	// Generators give the parameters; each set of them makes one app.
	// +kubebuilder:validation:MaxItems=100
	Generators []Generator `json:"generators"`
	// Template is the app to make for each set of parameters. Its strings may hold parameters.
	// +kubebuilder:validation:XValidation:rule="!has(self.spec) || !has(self.spec.release)",message="template.spec.release is written by the set; leave it out"
	Template AppTemplate `json:"template"`
	// GoTemplate chooses Go templates over the plain {{name}} syntax.
	GoTemplate bool `json:"goTemplate,omitempty"`
	// GoTemplateOptions are text/template's options, such as "missingkey=error".
	GoTemplateOptions []string `json:"goTemplateOptions,omitempty"`
	// TemplatePatch is a Go template of YAML that is merged into each app.
	TemplatePatch *string `json:"templatePatch,omitempty"`
	// Strategy says how a release reaches the apps. The default is all at once.
	Strategy *Strategy `json:"strategy,omitempty"`
	// SyncPolicy says what the set may do to its apps.
	SyncPolicy *SetSyncPolicy `json:"syncPolicy,omitempty"`
	// DependsOn names sets in this namespace that must be healthy on a cluster before this one changes it.
	// +kubebuilder:validation:MaxItems=32
	// +listType=set
	DependsOn []string `json:"dependsOn,omitempty"`
	// PreservedFields are labels and annotations of the apps that the set leaves as it finds them.
	PreservedFields *PreservedFields `json:"preservedFields,omitempty"`
	// IgnoreApplicationDifferences names fields of the apps whose live values win over the template.
	IgnoreApplicationDifferences []IgnoreAppDifference `json:"ignoreApplicationDifferences,omitempty"`
	// ApplyNestedSelectors is always in effect.
	ApplyNestedSelectors bool `json:"applyNestedSelectors,omitempty"`
}

// AppTemplate is a FleetApp whose strings may hold parameters.
type AppTemplate struct {
	// Metadata is that of each app.
	Metadata TemplateMeta `json:"metadata,omitempty,omitzero"`
	// Spec is that of each app.
	Spec FleetAppSpec `json:"spec,omitempty,omitzero"`
}

// TemplateMeta is the metadata of a generated app.
type TemplateMeta struct {
	// Name is the app's name. It must differ for each set of parameters.
	Name string `json:"name,omitempty"`
	// Namespace is not used: apps are made in the set's namespace.
	Namespace string `json:"namespace,omitempty"`
	// Labels are the app's labels. Steps select apps by them.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are the app's annotations.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Finalizers are the app's finalizers.
	Finalizers []string `json:"finalizers,omitempty"`
}

// SetSyncPolicy says what a set may do to its apps.
type SetSyncPolicy struct {
	// PreserveResourcesOnDeletion leaves an app's objects running when the app is deleted.
	PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion,omitempty"`
	// ApplicationsSync limits what the set does to apps that exist. The default is sync: anything.
	ApplicationsSync AppsSyncPolicy `json:"applicationsSync,omitempty"`
	// DeletionGuard says which deletions of apps wait for a person.
	DeletionGuard *DeletionGuard `json:"deletionGuard,omitempty"`
}

// AppsSyncPolicy says whether a set updates and deletes its apps.
//
// +kubebuilder:validation:Enum=create-only;create-update;create-delete;sync
type AppsSyncPolicy string

// The policies for a set's apps.
const (
	AppsCreateOnly   AppsSyncPolicy = "create-only"
	AppsCreateUpdate AppsSyncPolicy = "create-update"
	AppsCreateDelete AppsSyncPolicy = "create-delete"
	AppsSync         AppsSyncPolicy = "sync"
)

// DeletionGuard holds a deletion of more than MaxCount apps that is also more than MaxPercent of
// them, and one of all apps. With both at 0 it holds every deletion.
type DeletionGuard struct {
	// MaxCount is 3 by default.
	// +kubebuilder:validation:Minimum=0
	MaxCount *int32 `json:"maxCount,omitempty"`
	// MaxPercent is 25 by default, and 100 for a set of pull requests.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	MaxPercent *int32 `json:"maxPercent,omitempty"`
	// AllowEmpty lets the last apps go. It is the default for a set of pull requests.
	AllowEmpty *bool `json:"allowEmpty,omitempty"`
}

// PreservedFields lists keys of labels and annotations.
type PreservedFields struct {
	// Annotations are the keys of annotations that the set leaves alone.
	Annotations []string `json:"annotations,omitempty"`
	// Labels are the keys of labels that the set leaves alone.
	Labels []string `json:"labels,omitempty"`
}

// IgnoreAppDifference selects fields of one app, or of all if Name is empty.
type IgnoreAppDifference struct {
	// Name is the app. Empty means all of them.
	Name string `json:"name,omitempty"`
	// JSONPointers name fields, such as /spec/replicas.
	JSONPointers []string `json:"jsonPointers,omitempty"`
	// JQPathExpressions name fields by jq paths.
	JQPathExpressions []string `json:"jqPathExpressions,omitempty"`
}
