package engine

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/fields"
)

// comparedWith returns the manifest in the form in which it is compared with an object of the cache.
func (o *object) comparedWith(live *unstructured.Unstructured) map[string]any {
	if o.repeatedIn(live) {
		return o.withRepeats
	}
	return fields.KeepGrowth(o.comparable, live.Object)
}

// sentOver returns the manifest in the form in which it is written over an object, which may be nil.
func (o *object) sentOver(live *unstructured.Unstructured) map[string]any {
	switch {
	case o.needsRepeats || o.repeatedIn(live):
		return o.withRepeats
	case live == nil:
		return o.body.Object
	}
	return fields.KeepGrowth(o.body.Object, live.Object)
}

// repeatedIn reports whether the live object sets a variable twice, as the manifest does.
// To leave one entry out would then restart its pods.
func (m *manifest) repeatedIn(live *unstructured.Unstructured) bool {
	if m.withRepeats == nil || live == nil {
		return false
	}
	repeated, _ := fields.RepeatedVariables(live.Object)
	return repeated
}

// policy says what becomes of the fields that the manifest lacks.
func (o *object) policy(entry v1alpha1.InventoryEntry) fields.Policy {
	policy := fields.Policy{Ignore: o.ignore, Changed: entry.Sent != o.digest}
	// A manifest that patches someone else's object has no say over the rest of it.
	if !o.options.SkipAdoption {
		policy.Kept = entry.Kept
	}
	return policy
}

// entryAfter records a write. before is nil for a creation, and both objects are in the form of the cache.
func (o *object) entryAfter(operation int64, before, after *unstructured.Unstructured) v1alpha1.InventoryEntry {
	manifest := o.comparedWith(after)
	entry := v1alpha1.InventoryEntry{
		ObjectRef: o.Ref, UID: after.GetUID(), Operation: operation, Sent: o.digest,
		Digest: fields.Deviate(manifest, after.Object, o.ignore).Digest(), Kept: fields.KeepNothing,
	}
	if before != nil {
		entry.Kept = fields.Keeping(manifest, before.Object, after.Object, o.ignore)
	}
	return entry
}

// completed fills in an entry that an earlier version of flotilla wrote. That took neither additions nor
// the order of a list for drift, so those that the object has now are accepted: an upgrade restarts no pod.
func (o *object) completed(entry v1alpha1.InventoryEntry, live *unstructured.Unstructured) v1alpha1.InventoryEntry {
	if entry.Kept != "" || live == nil || o.problem != nil || entry.Sent != o.digest {
		return entry
	}
	manifest := o.comparedWith(live)
	entry.Kept = fields.Keeping(manifest, live.Object, live.Object, o.ignore)
	if deviations := fields.Deviate(manifest, live.Object, o.ignore); len(deviations.OfValues().Beyond(entry.Digest)) == 0 {
		entry.Digest = deviations.Digest()
	}
	return entry
}

// drift lists what has been changed in the live object since the entry's write, and what people have added.
func (o *object) drift(entry v1alpha1.InventoryEntry, live *unstructured.Unstructured) (changed, added fields.Deviations) {
	entry = o.completed(entry, live)
	manifest := o.comparedWith(live)
	return fields.Deviate(manifest, live.Object, o.ignore).Beyond(entry.Digest), fields.Additions(manifest, live.Object, o.policy(entry))
}
