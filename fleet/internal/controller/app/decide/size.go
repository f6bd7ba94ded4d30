package decide

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/pack"
)

// What an object takes in a status besides its identity twice, as it is and packed. Its UID and digests do not shrink.
const plainBytes, packedBytes = 310, 56

// CheckSize refuses a render whose sync could be begun but never recorded.
func CheckSize(objects []*unstructured.Unstructured, namespace string) error {
	if room := roomFor(objects, namespace, nil); room < len(objects) {
		return fmt.Errorf("the app has %d objects, and its status on the hub has room for about %d with such names: split the app", len(objects), room)
	}
	return nil
}

// tooManyAtOnce holds a change whose sync would have to record more objects, new and leaving ones together, than fit.
func tooManyAtOnce(s *State, r *Render) *Problem {
	if r == nil || r.Output == s.Progress.Ledger.Deployed {
		return nil
	}
	var leaving []v1alpha1.ObjectRef
	for _, entry := range s.Progress.Inventory {
		if !r.Refs.Has(entry.ObjectRef) {
			leaving = append(leaving, entry.ObjectRef)
		}
	}
	if len(leaving) == 0 {
		return nil
	}
	if room := roomFor(r.Objects, r.Spec.Destination.Namespace, leaving); room < len(r.Objects)+len(leaving) {
		return RenderFailed.Because("the app has %d objects and %d that leave, and its status on the hub has room for about %d: prune some in a change of their own",
			len(r.Objects), len(leaving), room)
	}
	return nil
}

// roomFor returns how many of these objects a status holds.
func roomFor(objects []*unstructured.Unstructured, namespace string, leaving []v1alpha1.ObjectRef) int {
	var identities bytes.Buffer
	for _, obj := range objects {
		fmt.Fprintln(&identities, obj.GetAPIVersion(), obj.GetKind(), cmp.Or(obj.GetNamespace(), namespace), obj.GetName())
	}
	for _, ref := range leaving {
		fmt.Fprintln(&identities, ref.Group, ref.Kind, ref.Namespace, ref.Name)
	}
	count := len(objects) + len(leaving)
	if count*plainBytes+2*identities.Len() <= v1alpha1.PlainBytes {
		return count
	}
	packed := pack.Bytes(identities.Bytes())
	return min(count, count*v1alpha1.PlainBytes/base64.StdEncoding.EncodedLen(count*packedBytes+2*len(packed)))
}
