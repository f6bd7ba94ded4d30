package v1alpha1

import "k8s.io/apimachinery/pkg/types"

// AnnotationDeletionApproved on an app, with a time in RFC 3339, confirms the deletions for which an
// operation that began before that time waits. It is Argo CD's.
const AnnotationDeletionApproved = "argocd.argoproj.io/deletion-approved"

// The traces of an operation on a hook in a member cluster.
const (
	// AnnotationHookRun names the operation, the phase and the attempt that created a hook.
	AnnotationHookRun = "flotilla.dev/hook-run"
	// FinalizerHook holds a hook until its result is in the app's status.
	FinalizerHook = "flotilla.dev/hook"
)

// ObjectRef is an object's identity in its cluster. It has no API version, because an object
// stays the same when that changes.
type ObjectRef struct {
	// Group is the object's API group. It is empty for the core group.
	Group string `json:"group,omitempty"`
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Namespace is empty for a cluster-scoped object.
	Namespace string `json:"namespace,omitempty"`
	// Name is the object's name.
	Name string `json:"name"`
}

// String gives the form used in messages: "Deployment.apps shop/web".
func (r ObjectRef) String() string {
	kind, name := r.Kind, r.Name
	if r.Group != "" {
		kind += "." + r.Group
	}
	if r.Namespace != "" {
		name = r.Namespace + "/" + name
	}
	return kind + " " + name
}

// InventoryEntry is an object that an app applied, or is about to create. Only these are ever pruned.
type InventoryEntry struct {
	ObjectRef `json:",inline"`
	// UID is empty until the server has accepted the object.
	UID types.UID `json:"uid,omitempty"`
	// Operation is the number of the operation that last applied the object.
	Operation int64 `json:"operation,omitempty"`
	// Sent is the digest of the manifest that was last applied.
	Sent string `json:"sent,omitempty"`
	// Digest covers the manifest's fields that the server accepted in another form. It is empty if there are none.
	Digest string `json:"digest,omitempty"`
	// Kept covers the fields that people added to the object and that are no drift: those that were there before
	// flotilla first looked, and those that the server does not let go. It is "-" if there are none, and empty before that look.
	Kept string `json:"kept,omitempty"`
	// Replicas is the count with which Force creates the object anew. It is set only until that is done.
	Replicas *int64 `json:"replicas,omitempty"`
	// Pending is set while the object's deletion is put off.
	Pending PendingDeletion `json:"pending,omitempty,omitzero"`
}
