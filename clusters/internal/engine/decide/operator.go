package decide

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// HoldOperators has an operator wait while other apps have objects that only it can finalize. Once it is gone,
// those could never be deleted. list returns the applied objects that a rule covers. It comes before Settle.
func (r *Removal) HoldOperators(list func(deletion.Operated) ([]*unstructured.Unstructured, error)) error {
	var all []*unstructured.Unstructured
	var operated []deletion.Operated
	for _, left := range r.Found {
		all, operated = append(all, left.Live), append(operated, deletion.OperatedBy(left.Live)...)
	}
	if len(operated) == 0 {
		return nil
	}
	// An operator that is only renamed has a role in the render.
	settled := map[string]bool{}
	for _, obj := range r.target.Objects {
		for _, o := range deletion.OperatedBy(obj.Body) {
			settled[o.Group] = settled[o.Group] || r.cause == deletion.Prune && !obj.Hook
		}
	}
	for _, o := range operated {
		if settled[o.Group] {
			continue
		}
		parts := deletion.Operator(o.Group, all)
		doomed := Filter(r.Doomed, func(left *Leftover) bool { return parts[left.Ref] && !deletion.Terminating(left.Live) })
		if !slices.ContainsFunc(doomed, func(left *Leftover) bool { return left.Ref.Group == "apps" }) {
			settled[o.Group] = true
			continue
		}
		objects, err := list(o)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(objects, func(obj *unstructured.Unstructured) bool {
			return deletion.NeedsOperator(obj) && r.owner.Other(obj) != ""
		})
		if settled[o.Group] = i >= 0; i >= 0 {
			for _, left := range doomed {
				left.facts.Contents = partOfOperator + r.describeForeign(mark.Ref(objects[i]), r.owner.Other(objects[i])) + ", and goes by itself once no such object is left"
			}
		}
	}
	return nil
}

// describeForeign names no object that the app may not read.
func (r *Removal) describeForeign(ref v1alpha1.ObjectRef, app string) string {
	if r.owner.Permits(ref) != nil {
		return "a " + ref.Kind + " of another app"
	}
	return ref.String() + " of app " + app
}
