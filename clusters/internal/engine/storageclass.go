package engine

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/deletion"
)

const (
	// annotationSelectedNode is the scheduler's word that a claim has a consumer, and is to be provisioned.
	annotationSelectedNode = "volume.kubernetes.io/selected-node"
	// bindingModeAge is how long a StorageClass's binding mode is remembered. It changes only with a new class of the same name.
	bindingModeAge = 10 * time.Minute
)

// bindingMode is what was last read of a StorageClass.
type bindingMode struct {
	delayed bool
	until   time.Time
}

// storageClasses remembers the binding modes of a cluster, by a claim's namespace and class.
type storageClasses struct {
	conn  *connect.Conn
	modes table[string, bindingMode]
}

// awaitsConsumer reports whether an object is a claim that will not be bound before a pod mounts it.
// Nothing is wrong with such a claim, and to wait for it would keep that pod from being created.
func (s *storageClasses) awaitsConsumer(ctx context.Context, claim *unstructured.Unstructured) bool {
	class := unusedClaimClass(claim)
	if class == "" {
		return false
	}
	key := claim.GetNamespace() + "/" + class
	if mode, _ := s.modes.get(key); time.Now().Before(mode.until) {
		return mode.delayed
	}
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()
	// The answer serves other apps too, so it is read as the cache is, with the connection's own rights.
	delayed, known := s.readBindingMode(connect.As(ctx, ""), class, claim)
	if known {
		s.modes.set(key, bindingMode{delayed, time.Now().Add(bindingModeAge)})
	}
	return delayed
}

// unusedClaimClass returns the class of a claim for which neither a volume nor a node has been chosen, or "".
func unusedClaimClass(obj *unstructured.Unstructured) string {
	if obj.GetKind() != "PersistentVolumeClaim" || obj.GetAPIVersion() != "v1" || deletion.Terminating(obj) {
		return ""
	}
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(obj.Object, path...)
		return value
	}
	if text("status", "phase") != string(corev1.ClaimPending) || text("spec", "volumeName") != "" || text("metadata", "annotations", annotationSelectedNode) != "" {
		return ""
	}
	// A provisioner that has failed takes the node off again, and the claim stays assigned to it.
	if text("metadata", "annotations", "volume.kubernetes.io/storage-provisioner") != "" {
		return ""
	}
	if class := text("metadata", "annotations", corev1.BetaStorageClassAnnotation); class != "" {
		return class
	}
	return text("spec", "storageClassName")
}

func (s *storageClasses) readBindingMode(ctx context.Context, name string, claim *unstructured.Unstructured) (delayed, known bool) {
	class, err := s.conn.Acting.Resource(storagev1.SchemeGroupVersion.WithResource("storageclasses")).Get(ctx, name, metav1.GetOptions{})
	if err == nil {
		return class.Object["volumeBindingMode"] == string(storagev1.VolumeBindingWaitForFirstConsumer), true
	}
	if !apierrors.IsForbidden(err) {
		return false, false
	}
	// Credentials for a few namespaces may not read a class. The volume controller keeps saying the same in an Event.
	events, err := s.conn.Acting.Resource(corev1.SchemeGroupVersion.WithResource("events")).Namespace(claim.GetNamespace()).
		List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(claim.GetUID())})
	delayed = err == nil && slices.ContainsFunc(events.Items, func(event unstructured.Unstructured) bool {
		return event.Object["reason"] == string(storagev1.VolumeBindingWaitForFirstConsumer)
	})
	return delayed, delayed
}
