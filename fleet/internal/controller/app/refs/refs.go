// Package refs holds sets of object identities, as a render gives them.
package refs

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Set is sorted. It is made without knowing which kinds are namespaced, so every object has a
// namespace in it, and matches without one too.
type Set []v1alpha1.ObjectRef

// Of returns the identities of objects. Those that name no namespace get this one.
func Of(objects []*unstructured.Unstructured, namespace string) Set {
	s := make(Set, len(objects))
	for i, obj := range objects {
		s[i] = v1alpha1.ObjectRef{Group: obj.GroupVersionKind().Group, Kind: obj.GetKind(), Namespace: cmp.Or(obj.GetNamespace(), namespace), Name: obj.GetName()}
	}
	slices.SortFunc(s, compare)
	return s
}

// compare puts the namespace last, so that a search can leave it out.
func compare(a, b v1alpha1.ObjectRef) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Group, b.Group), strings.Compare(a.Namespace, b.Namespace))
}

// Has reports whether the set holds an object. A reference without a namespace matches in any.
func (s Set) Has(ref v1alpha1.ObjectRef) bool {
	_, found := slices.BinarySearchFunc(s, ref, func(held, wanted v1alpha1.ObjectRef) int {
		if wanted.Namespace == "" {
			held.Namespace = ""
		}
		return compare(held, wanted)
	})
	return found
}

// Union is never nil. The lists need not be sorted.
func Union(a, b []v1alpha1.ObjectRef) Set {
	all := append(append(Set{}, a...), b...)
	slices.SortFunc(all, compare)
	return slices.Compact(all)
}
