// Package mark records on an applied object which hub, app and operation applied it.
package mark

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const format = "1"

// Mark is the value of v1alpha1.AnnotationMark.
type Mark struct {
	Hub string
	// App is "namespace/name".
	App       string
	Operation int64
	// Object is what the mark was written on. On any other object, the mark is a copy.
	Object v1alpha1.ObjectRef
}

// String gives the form "1 HUB shop/web 7 apps/Deployment/shop/web". The object's name comes last,
// because it is the only part that may hold a space.
func (m Mark) String() string {
	object := strings.Join([]string{m.Object.Group, m.Object.Kind, m.Object.Namespace, m.Object.Name}, "/")
	return strings.Join([]string{format, m.Hub, m.App, strconv.FormatInt(m.Operation, 10), object}, " ")
}

// Parse reads what String wrote.
func Parse(value string) (Mark, bool) {
	var parts [5]string
	var object [4]string
	if !split(value, " ", parts[:]) || parts[0] != format || !split(parts[4], "/", object[:]) {
		return Mark{}, false
	}
	operation, err := strconv.ParseInt(parts[3], 10, 64)
	if err != nil {
		return Mark{}, false
	}
	return Mark{
		Hub: parts[1], App: parts[2], Operation: operation,
		Object: v1alpha1.ObjectRef{Group: object[0], Kind: object[1], Namespace: object[2], Name: object[3]},
	}, true
}

// split is strings.SplitN without its allocation: each comparison reads every mark several times.
func split(text, separator string, into []string) (whole bool) {
	last := len(into) - 1
	for i := range last {
		if into[i], text, whole = strings.Cut(text, separator); !whole {
			return false
		}
	}
	into[last] = text
	return true
}

// Ref returns an object's identity.
func Ref(obj *unstructured.Unstructured) v1alpha1.ObjectRef {
	kind := obj.GroupVersionKind()
	return v1alpha1.ObjectRef{Group: kind.Group, Kind: kind.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// Of returns an object's own mark. A missing, unreadable or copied mark gives false.
func Of(obj *unstructured.Unstructured) (Mark, bool) {
	value, _, _ := unstructured.NestedString(obj.Object, "metadata", "annotations", v1alpha1.AnnotationMark)
	if m, ok := Parse(value); ok && m.Object == Ref(obj) {
		return m, true
	}
	return Mark{}, false
}

// Stamp writes the mark, and the label that the cache watches, on obj, whose name and namespace
// must be final. Other labels and annotations stay as they are, even invalid ones: the server names those.
func Stamp(obj *unstructured.Unstructured, hub, app string, operation int64) {
	value := Mark{Hub: hub, App: app, Operation: operation, Object: Ref(obj)}.String()
	setMetadata(obj, "annotations", v1alpha1.AnnotationMark, value)
	setMetadata(obj, "labels", v1alpha1.LabelManaged, "true")
}

// StampBasis adds to the mark the basis of an operation that the hub does not hold yet. It has an
// annotation of its own, because a replica that cannot read a mark takes the object for nobody's.
func StampBasis(obj *unstructured.Unstructured, basis string) {
	setMetadata(obj, "annotations", v1alpha1.AnnotationBasis, basis)
}

// Basis returns what StampBasis wrote, or "".
func Basis(obj *unstructured.Unstructured) string {
	basis, _, _ := unstructured.NestedString(obj.Object, "metadata", "annotations", v1alpha1.AnnotationBasis)
	return basis
}

func setMetadata(obj *unstructured.Unstructured, field, key, value string) {
	parent := obj.Object
	for _, name := range []string{"metadata", field} {
		if parent[name] == nil {
			parent[name] = map[string]any{}
		}
		child, ok := parent[name].(map[string]any)
		if !ok {
			return
		}
		parent = child
	}
	parent[key] = value
}

// Run returns the run that a hook was created for, or "" for an object that is no hook.
func Run(obj *unstructured.Unstructured) string {
	run, _, _ := unstructured.NestedString(obj.Object, "metadata", "annotations", v1alpha1.AnnotationHookRun)
	return run
}

// Held reports whether a hook has the finalizer that keeps it until its result is on the hub.
func Held(obj *unstructured.Unstructured) bool {
	return slices.Contains(obj.GetFinalizers(), v1alpha1.FinalizerHook)
}
