package desired

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/fields"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

const masked = "********"

// Message gives an error's text for a status. A webhook may quote the Secret that it refuses.
func (m *Manifest) Message(err error) string {
	const shortestSecret = 4
	if !plan.IsSecret(mark.Ref(m.Body)) {
		return syncerr.Clip(err.Error())
	}
	var spellings []string
	data, _, _ := unstructured.NestedStringMap(m.Body.Object, "data")
	for _, encoded := range data {
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		if plain := strings.TrimSpace(string(decoded)); len(plain) >= shortestSecret {
			inJSON, _ := json.Marshal(plain) // A string always can be.
			quoted := strconv.Quote(plain)
			spellings = append(spellings, encoded, plain, quoted[1:len(quoted)-1], string(inJSON[1:len(inJSON)-1]))
		}
	}
	// The longest goes first, or a value that begins another would leave the rest of that to be read.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	text := err.Error()
	for _, spelling := range spellings {
		text = strings.ReplaceAll(text, spelling, masked)
	}
	return syncerr.Clip(text)
}

// ForDiff leaves out what changes with every apply, and masks a Secret's values.
func ForDiff(diff model.ObjectDiff) model.ObjectDiff {
	diff.Live, diff.Target = tidy(diff.Live), tidy(diff.Target)
	if plan.IsSecret(diff.Ref) {
		maskValues(secretData(diff.Live), secretData(diff.Target), func(string) bool { return false })
		maskValues(annotationsOf(diff.Live), annotationsOf(diff.Target), directive.IsSteering)
	}
	return diff
}

func tidy(obj *unstructured.Unstructured) *unstructured.Unstructured {
	if obj == nil {
		return nil
	}
	obj = obj.DeepCopy()
	delete(obj.Object, "status")
	for _, path := range [][]string{
		{"managedFields"}, {"resourceVersion"}, {"generation"}, {"uid"}, {"creationTimestamp"},
		{"labels", v1alpha1.LabelManaged}, {"annotations", v1alpha1.AnnotationMark}, {"annotations", v1alpha1.AnnotationBasis}, {"annotations", fields.LastApplied},
	} {
		unstructured.RemoveNestedField(obj.Object, append([]string{"metadata"}, path...)...)
	}
	for _, field := range []string{"labels", "annotations"} {
		if rest, _, _ := unstructured.NestedMap(obj.Object, "metadata", field); len(rest) == 0 {
			unstructured.RemoveNestedField(obj.Object, "metadata", field)
		}
	}
	return obj
}

func maskValues(live, target map[string]any, plain func(key string) bool) {
	for key, value := range target {
		switch old, ok := live[key]; {
		case plain(key):
		case ok && !reflect.DeepEqual(old, value):
			target[key] = masked + " (changed)"
		default:
			target[key] = masked
		}
	}
	for key := range live {
		if !plain(key) {
			live[key] = masked
		}
	}
}

func secretData(secret *unstructured.Unstructured) map[string]any {
	if secret == nil {
		return nil
	}
	// Only an invalid manifest has stringData left, or data that is no map.
	delete(secret.Object, "stringData")
	data, ok := secret.Object["data"].(map[string]any)
	if !ok {
		delete(secret.Object, "data")
	}
	return data
}

// annotationsOf returns the object's own map, not a copy.
func annotationsOf(obj *unstructured.Unstructured) map[string]any {
	if obj == nil {
		return nil
	}
	field, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "metadata", "annotations")
	annotations, _ := field.(map[string]any)
	return annotations
}
