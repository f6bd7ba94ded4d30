package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RolloutEvent is a turn in a rollout that people are told of.
type RolloutEvent string

// The events of a rollout.
const (
	EventStarted            RolloutEvent = "Started"
	EventWaitingForApproval RolloutEvent = "WaitingForApproval"
	EventCompleted          RolloutEvent = "Completed"
	EventFailed             RolloutEvent = "Failed"
	EventRolledBack         RolloutEvent = "RolledBack"
	EventAborted            RolloutEvent = "Aborted"
	EventSuperseded         RolloutEvent = "Superseded"
)

// Notification is one event of a rollout. It is stored before it is sent.
type Notification struct {
	// ID is the same in every attempt to send it, by any replica.
	ID string `json:"id"`
	// Event is what happened, such as Started, Completed or Failed.
	Event RolloutEvent `json:"event"`
	// Release is empty if the failure is that the set gives none.
	Release string `json:"release,omitempty"`
	// Step is the step that the event is about.
	Step string `json:"step,omitempty"`
	// RolledBackTo is the release that the apps returned to.
	RolledBackTo string `json:"rolledBackTo,omitempty"`
	// Message is the text that is sent.
	Message string `json:"message,omitempty"`
	// At is when it happened.
	At metav1.Time `json:"at"`
	// Revisions holds at most 20 of the release's, for as long as a delivery is pending.
	Revisions []ResolvedRevision `json:"revisions,omitempty"`
	// Deliveries says how far it has got with each receiver.
	Deliveries []Delivery `json:"deliveries,omitempty"`
}

// DeliveryState is how far a notification has got with one receiver.
type DeliveryState string

// The states of a delivery.
const (
	DeliveryPending   DeliveryState = "Pending"
	DeliveryDelivered DeliveryState = "Delivered"
	// DeliveryFailed is not tried again.
	DeliveryFailed DeliveryState = "Failed"
)

// Delivery is a notification's way to one receiver.
type Delivery struct {
	// Receiver names a Secret in the set's namespace.
	Receiver string `json:"receiver"`
	// State is Pending, Delivered or Failed.
	State DeliveryState `json:"state"`
	// Problem is why the last attempt failed, if it did.
	Problem string `json:"problem,omitempty"`
}
