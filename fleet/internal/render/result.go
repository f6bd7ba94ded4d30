package render

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/convert"
	"flotilla.dev/flotilla/fleet/internal/render/build"
)

// Result is a render. Its objects are shared among callers, and must not be changed.
type Result struct {
	// Objects are in the order of their sources. Those that name no namespace are given none.
	Objects []*unstructured.Unstructured
	// Inputs is what Renderer.Inputs gives for the same app and revisions.
	Inputs string
	// Varying holds the indexes of the objects that differ between two renders of the same input.
	Varying []int
	// VaryingFields holds, for each of those indexes, the paths of the fields that differ. A path is
	// keys and decimal list indexes. It ends at a leaf, or higher up where the shapes differ.
	VaryingFields map[int][][]string
	// LooksUp says that a chart has called lookup, which found nothing.
	LooksUp bool
	// LacksPlugin says that RenderBuiltIn has left out a source.
	LacksPlugin bool
	// EmptySources holds the indexes of the sources that were rendered and gave no objects but hooks.
	EmptySources []int
	// BlankFiles names the files of manifests and values that hold nothing, not even a comment.
	BlankFiles []string
	// Warnings tell of input that was passed over.
	Warnings []string
	// Adapter is what the objects have gone through. Ignored and Notes are as in convert.Adapted.
	Adapter convert.Adapter
	Ignored []v1alpha1.IgnoreDifference
	Notes   []convert.Note

	secrets []string
}

// Redact masks the render's decrypted values in a text, such as a server's answer about an object.
func (r *Result) Redact(text string) string { return build.Redact(text, r.secrets) }

// Decrypted returns the values that the render has decrypted.
func (r *Result) Decrypted() []string { return r.secrets }

type identity struct{ group, kind, namespace, name string }

// combine joins the sources' objects. Of those with one identity the last is kept, as in Argo CD.
// Its EmptySources are indexes into renderings.
func combine(renderings []*rendering, namespace string) (*Result, error) {
	identify := func(object *unstructured.Unstructured) identity {
		return identity{object.GroupVersionKind().Group, object.GetKind(), cmp.Or(object.GetNamespace(), namespace), object.GetName()}
	}
	type position struct{ source, index int }
	last := map[identity]position{}
	objects := make([][]*unstructured.Unstructured, len(renderings))
	for s, rendered := range renderings {
		var err error
		if objects[s], err = rendered.objects(); err != nil {
			return nil, err
		}
		for i, object := range objects[s] {
			last[identify(object)] = position{s, i}
		}
	}
	result := &Result{VaryingFields: map[int][][]string{}}
	for s, rendered := range renderings {
		result.Warnings = append(result.Warnings, rendered.Warnings...)
		result.LooksUp = result.LooksUp || rendered.LooksUp
		result.secrets = append(result.secrets, rendered.Secrets...)
		if rendered.Failure == "" && !slices.ContainsFunc(objects[s], func(object *unstructured.Unstructured) bool { return !clusters.IsHook(object) }) {
			result.EmptySources = append(result.EmptySources, s)
		}
		for i, object := range objects[s] {
			if id := identify(object); id.name != "" && last[id] != (position{s, i}) {
				result.Warnings = append(result.Warnings, fmt.Sprintf("%s %s is defined more than once; the last definition is used", id.kind, id.name))
				continue
			}
			if fields, varies := rendered.Varying[i]; varies {
				result.VaryingFields[len(result.Objects)] = fields
				result.Varying = append(result.Varying, len(result.Objects))
			}
			result.Objects = append(result.Objects, object)
		}
	}
	return result, nil
}
