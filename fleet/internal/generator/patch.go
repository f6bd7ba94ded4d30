package generator

import (
	"errors"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/manifest"
)

func applyPatch(app v1alpha1.AppTemplate, text string) (patched v1alpha1.AppTemplate, err error) {
	documents, err := manifest.Documents("its output", []byte(text))
	if err != nil || len(documents) == 0 {
		return app, err
	}
	patch, ok := documents[0].Value.(map[string]any)
	if !ok || len(documents) > 1 {
		return app, errors.New("its output is not one YAML mapping")
	}
	delete(patch, "apiVersion")
	delete(patch, "kind")
	object, err := toObject(app)
	if err != nil {
		return app, err
	}
	if err := Decode(mergePatch(object, patch), &patched); err != nil {
		return app, err
	}
	if patched.Spec.Project != app.Spec.Project && patched.Spec.Project != "" {
		return app, errors.New("it may not change spec.project; set that in spec.template")
	}
	patched.Spec.Project = app.Spec.Project
	// Finalizers are the one list that a strategic merge patch adds to.
	if metadata, _ := patch["metadata"].(map[string]any); metadata["finalizers"] != nil {
		for _, finalizer := range app.Metadata.Finalizers {
			if !slices.Contains(patched.Metadata.Finalizers, finalizer) {
				patched.Metadata.Finalizers = append(patched.Metadata.Finalizers, finalizer)
			}
		}
	}
	return patched, nil
}

// mergePatch merges mappings, replaces anything else, and removes on null. It follows $patch: replace
// and $patch: delete. It changes object.
func mergePatch(object, patch map[string]any) map[string]any {
	if object == nil || patch["$patch"] == "replace" {
		object = map[string]any{}
	}
	for key, value := range patch {
		inner, isMapping := value.(map[string]any)
		switch {
		case key == "$patch" && value == "replace":
		case value == nil || inner["$patch"] == "delete":
			delete(object, key)
		case isMapping:
			below, _ := object[key].(map[string]any)
			object[key] = mergePatch(below, inner)
		default:
			object[key] = value
		}
	}
	return object
}
