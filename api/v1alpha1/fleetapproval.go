package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FleetApproval lets what one release gives a step into that step. The right to create it is the right to approve.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=flotilla
// +kubebuilder:printcolumn:name="Set",type=string,JSONPath=`.spec.set`
// +kubebuilder:printcolumn:name="Step",type=string,JSONPath=`.spec.step`
// +kubebuilder:printcolumn:name="Release",type=string,JSONPath=`.spec.release`
// +kubebuilder:printcolumn:name="User",type=string,JSONPath=`.spec.user`
// +kubebuilder:printcolumn:name="Result",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type FleetApproval struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what is approved, and by whom.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="an approval cannot be changed: make another"
	Spec FleetApprovalSpec `json:"spec"`
	// Status says whether the approval was taken or refused.
	Status ActionStatus `json:"status,omitempty,omitzero"`
}

// FleetApprovalList is a list of FleetApprovals.
//
// +kubebuilder:object:root=true
type FleetApprovalList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FleetApproval `json:"items"`
}

// FleetApprovalSpec says what is approved, and by whom.
type FleetApprovalSpec struct {
	// Set is the FleetSet, in this namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Set string `json:"set"`
	// Step is the step's name, or its number if it has none.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Step string `json:"step"`
	// Release must be the one being rolled out, or an earlier one that gives the step the same.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Release string `json:"release"`
	// Removal, if set, must be the set's status.removal.id while the step has apps to delete; "none"
	// approves no deletion. Unset covers the deletions that the status showed when the approval was made.
	// +kubebuilder:validation:MaxLength=63
	Removal string `json:"removal,omitempty"`
	// Reason is kept in the set's history.
	// +kubebuilder:validation:MaxLength=256
	Reason string `json:"reason,omitempty"`
	// User is the name of whoever creates the approval. The hub refuses any other.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	User string `json:"user"`
}
