package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// StrategyType is how a release reaches a set's apps.
//
// +kubebuilder:validation:Enum=AllAtOnce;RollingSync
type StrategyType string

// The strategies.
const (
	StrategyAllAtOnce   StrategyType = "AllAtOnce"
	StrategyRollingSync StrategyType = "RollingSync"
)

// Strategy is how a release reaches a set's apps. The default is AllAtOnce.
//
// +kubebuilder:validation:XValidation:rule="!has(self.type) || self.type != 'RollingSync' || (has(self.rollingSync) && has(self.rollingSync.steps) && size(self.rollingSync.steps) > 0)",message="RollingSync needs rollingSync.steps"
// +kubebuilder:validation:XValidation:rule="has(self.type) || !has(self.rollingSync)",message="rollingSync has no effect without type: RollingSync"
type Strategy struct {
	// Type is AllAtOnce, the default, or RollingSync.
	Type StrategyType `json:"type,omitempty"`
	// RollingSync holds the steps.
	RollingSync *RollingSync `json:"rollingSync,omitempty"`
	// DeletionOrder is AllAtOnce, the default, or Reverse: the last step's apps go first.
	DeletionOrder DeletionOrder `json:"deletionOrder,omitempty"`
}

// DeletionOrder is the order in which a set deletes apps.
//
// +kubebuilder:validation:Enum=AllAtOnce;Reverse
type DeletionOrder string

// The deletion orders.
const (
	DeleteAllAtOnce DeletionOrder = "AllAtOnce"
	DeleteReverse   DeletionOrder = "Reverse"
)

// FailurePolicy is what a rollout does when a step fails.
//
// +kubebuilder:validation:Enum=Halt;Rollback
type FailurePolicy string

// The failure policies.
const (
	FailureHalt     FailurePolicy = "Halt"
	FailureRollback FailurePolicy = "Rollback"
)

// NewReleasePolicy is what a rollout does when a newer release appears.
//
// +kubebuilder:validation:Enum=Restart;Finish
type NewReleasePolicy string

// The policies for a newer release.
const (
	NewReleaseRestart NewReleasePolicy = "Restart"
	NewReleaseFinish  NewReleasePolicy = "Finish"
)

// RollingSync gives a release to one step after another.
type RollingSync struct {
	// Steps open in order, each once every earlier one has proved the release.
	// +kubebuilder:validation:MaxItems=100
	Steps []Step `json:"steps,omitempty"`
	// OnFailure is Halt, the default, or Rollback to the last completed release.
	OnFailure FailurePolicy `json:"onFailure,omitempty"`
	// OnNewRelease is Restart, the default, or Finish: a healthy rollout completes first.
	OnNewRelease NewReleasePolicy `json:"onNewRelease,omitempty"`
}

// Step selects apps by their labels. An app belongs to the first step that matches it.
//
// +kubebuilder:validation:XValidation:rule="!has(self.soak) || !has(self.timeout) || duration(self.timeout) > duration(self.soak)",message="timeout includes the soak, so it must be longer"
type Step struct {
	// Name is shown in place of the step's number.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name,omitempty"`
	// MatchExpressions select the step's apps by their labels. All must hold.
	// +kubebuilder:validation:MaxItems=32
	MatchExpressions []MatchExpression `json:"matchExpressions,omitempty"`
	// MaxUpdate is how many of the step's apps may be in flight: a count, or a percentage that
	// rounds down to at least 1. Unset is all, and 0 waits for a person.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:Pattern=`^(100|[1-9]?[0-9])%$`
	// +kubebuilder:validation:XValidation:rule="type(self) != int || self >= 0",message="maxUpdate cannot be negative"
	MaxUpdate *intstr.IntOrString `json:"maxUpdate,omitempty"`
	// MaxFailures is how many of the step's apps may fail or be unreachable without holding the
	// rollout: a count, or a percentage that rounds down. The default is 0.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:Pattern=`^(100|[1-9]?[0-9])%$`
	// +kubebuilder:validation:XValidation:rule="type(self) != int || self >= 0",message="maxFailures cannot be negative"
	MaxFailures *intstr.IntOrString `json:"maxFailures,omitempty"`
	// GroupBy is a label of the apps. Those with one value of it finish before the next start.
	GroupBy string `json:"groupBy,omitempty"`
	// Progression is the sizes of growing waves, each counted from the start: [1, 10%, 50%, 100%].
	// +kubebuilder:validation:MaxItems=20
	// +kubebuilder:validation:items:XIntOrString
	// +kubebuilder:validation:items:Pattern=`^(100|[1-9][0-9]?)%$`
	Progression []intstr.IntOrString `json:"progression,omitempty"`
	// Approval holds the step until a FleetApproval names it and the release.
	Approval bool `json:"approval,omitempty"`
	// Windows say when the step may start apps.
	// +kubebuilder:validation:MaxItems=32
	Windows []Window `json:"windows,omitempty"`
	// Soak is how long the step must be healthy without a break before the next opens.
	Soak Duration `json:"soak,omitempty"`
	// Analysis is measured once the step is healthy, and all through its soak.
	// +kubebuilder:validation:MaxItems=10
	// +listType=map
	// +listMapKey=name
	Analysis []Check `json:"analysis,omitempty"`
	// Timeout fails a step that has not passed this long after it started.
	Timeout Duration `json:"timeout,omitempty"`
}

// MatchExpression is a requirement on one label.
//
// +kubebuilder:validation:XValidation:rule="(self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)",message="In and NotIn need values; Exists and DoesNotExist take none"
type MatchExpression struct {
	// Key is the label.
	// +kubebuilder:validation:MinLength=1
	Key string `json:"key"`
	// Operator says how the label is compared.
	// +kubebuilder:validation:Enum=In;NotIn;Exists;DoesNotExist
	Operator metav1.LabelSelectorOperator `json:"operator"`
	// Values are what In and NotIn compare it with.
	Values []string `json:"values,omitempty"`
}

// Rolling reports whether the strategy, which may be nil, has steps.
func (s *Strategy) Rolling() bool {
	return s != nil && s.Type == StrategyRollingSync && s.RollingSync != nil
}
