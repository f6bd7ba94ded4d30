package engine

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
	"flotilla.dev/flotilla/clusters/internal/cache"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

const masked = "********"

func isSecret(ref v1alpha1.ObjectRef) bool { return ref.Group == "" && ref.Kind == "Secret" }

// redacted returns an object in the form of the cache. Only a Secret is copied for that.
func (e *Engine) redacted(obj *unstructured.Unstructured) *unstructured.Unstructured {
	if isSecret(mark.Ref(obj)) {
		return e.Cache.Redact(obj)
	}
	return obj
}

// message gives an error's text for a status. A webhook may quote the Secret that it refuses.
func (m *manifest) message(err error) string {
	const shortestSecret = 4
	if !isSecret(mark.Ref(m.body)) {
		return clip(err.Error())
	}
	var spellings []string
	data, _, _ := unstructured.NestedStringMap(m.body.Object, "data")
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
	return clip(text)
}

// maskSecrets changes both sides of a diff in place. Either may be nil.
func maskSecrets(live, target *unstructured.Unstructured) {
	maskValues(secretData(live), secretData(target), func(string) bool { return false })
	maskValues(annotationsOf(live), annotationsOf(target), cache.PlainAnnotation)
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
