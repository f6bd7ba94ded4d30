package v1alpha1

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// AnnotationConfirmed on an app lists, with spaces between them, the IDs of the deletions that a person has confirmed.
	AnnotationConfirmed = "flotilla.dev/confirmed-deletions"
	// AnnotationKept on an app lists the IDs of what is to stay in its cluster, and to be the app's no longer.
	AnnotationKept = "flotilla.dev/kept-objects"
	// AnnotationDisposable on an object in a member, with the value "true", says that its data may be deleted unasked.
	AnnotationDisposable = "flotilla.dev/disposable"
)

// The reasons of the Ready condition of an app that has put off a deletion.
const (
	ReasonAwaitingConfirmation = "AwaitingConfirmation"
	ReasonAwaitingSuccessor    = "AwaitingSuccessor"
)

// Awaited is what a deletion waits for.
type Awaited string

// What a deletion can wait for.
const (
	// AwaitsConfirmation waits for a person.
	AwaitsConfirmation Awaited = "Confirmation"
	// AwaitsSuccessor waits until it is known whether another app takes the object.
	AwaitsSuccessor Awaited = "Successor"
	// AwaitsTurn is decided, and waits only for the deletions that come before it.
	AwaitsTurn Awaited = "Turn"
)

// PendingDeletion is a deletion that an operation has put off.
type PendingDeletion struct {
	// Awaits is Confirmation, Successor or Turn.
	Awaits Awaited `json:"awaits"`
	// ID stands for this wait, the object, and all that would go with it. A confirmation names it.
	ID string `json:"id"`
	// Since is when the operation began that first put the deletion off.
	Since metav1.Time `json:"since"`
	// Loss says what a person would agree to lose.
	Loss string `json:"loss,omitempty"`
	// Replacement is the digest of the manifest from which the object would be created anew. It is empty for a prune.
	Replacement string `json:"replacement,omitempty"`
}

// Waits reports whether the deletion is still undecided.
func (p PendingDeletion) Waits() bool {
	return p.Awaits == AwaitsConfirmation || p.Awaits == AwaitsSuccessor
}

// FormerDestination is a cluster that an app no longer deploys to, with the objects that it left there.
type FormerDestination struct {
	// Cluster is the FleetCluster's name.
	Cluster string `json:"cluster"`
	// ClusterName is what destinations called that cluster when the app left.
	ClusterName string `json:"clusterName,omitempty"`
	// Identity tells the cluster from another of the same name.
	Identity string `json:"identity"`
	// Since is when the app left.
	Since metav1.Time `json:"since"`
	// Count is how many objects the app left.
	Count int32 `json:"count"`
	// Objects lists them, or the first 1,000 for all former destinations together.
	Objects []InventoryEntry `json:"objects,omitempty"`
}

// ClusterDisplayName is the name by which people know the cluster.
func (f *FormerDestination) ClusterDisplayName() string { return cmp.Or(f.ClusterName, f.Cluster) }

// ID names what was left in AnnotationConfirmed and AnnotationKept.
func (f *FormerDestination) ID() string {
	return DeletionID(f.Identity, strconv.FormatInt(f.Since.Unix(), 10))
}

// KeepID names the entry in AnnotationKept. It changes when the app applies the object again.
func (e InventoryEntry) KeepID() string {
	return DeletionID(e.String(), string(e.UID), strconv.FormatInt(e.Operation, 10))
}

// RemovalID names an object in AnnotationConfirmed before its app is deleted. It counts only for the
// deletion of an app that the set still controls.
func RemovalID(set, object types.UID) string { return DeletionID(string(set), string(object)) }

// DeletionID is a short digest of what a person's answer is about.
func DeletionID(parts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts, "\n"))))
}

// ListedIDs returns the IDs in the value of AnnotationConfirmed or AnnotationKept.
func ListedIDs(value string) map[string]bool {
	ids := map[string]bool{}
	for id := range strings.FieldsSeq(value) {
		ids[id] = true
	}
	return ids
}

// IsResourcesFinalizer reports whether a finalizer is FinalizerResources, with or without a propagation policy.
func IsResourcesFinalizer(finalizer string) bool {
	name, _, _ := strings.Cut(finalizer, "/")
	return name == FinalizerResources
}
