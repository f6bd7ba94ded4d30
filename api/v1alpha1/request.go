package v1alpha1

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// SetRequest is a FleetAction or a FleetApproval.
// +kubebuilder:object:generate=false
type SetRequest interface {
	metav1.Object
	runtime.Object
	// Answer is the Ready condition that the set's owner writes, or the zero condition until it has.
	Answer() metav1.Condition
}

// Answer makes it a SetRequest.
func (a *FleetAction) Answer() metav1.Condition { return Readiness(a.Status.Conditions) }

// Answer makes it a SetRequest.
func (a *FleetApproval) Answer() metav1.Condition { return Readiness(a.Status.Conditions) }

// NewSetRequest returns the object that asks for an action. For ActionApprove that is a FleetApproval,
// whose Removal is the spec's Deletion.
func NewSetRequest(namespace string, spec FleetActionSpec, now time.Time) SetRequest {
	name := fmt.Sprintf("%s-%s-%d", spec.Set, strings.ToLower(string(spec.Action)), now.UnixMilli())
	object := metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{LabelSet: spec.Set}}
	kind := metav1.TypeMeta{APIVersion: GroupVersion.String(), Kind: "FleetAction"}
	if spec.Action != ActionApprove {
		return &FleetAction{TypeMeta: kind, ObjectMeta: object, Spec: spec}
	}
	kind.Kind = "FleetApproval"
	approval := FleetApprovalSpec{Set: spec.Set, Step: spec.Step, Release: spec.Release, Removal: spec.Deletion, Reason: spec.Reason, User: spec.User}
	return &FleetApproval{TypeMeta: kind, ObjectMeta: object, Spec: approval}
}
