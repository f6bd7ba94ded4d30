package build

import (
	"maps"
	"slices"
	"strconv"
	"text/template"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// markVarying renders again, at another time of the clock, and marks the objects that came out
// differently. A render that has called no function of chance or time is not repeated.
func (h *helmRender) markVarying(objects []*chartObject, texts map[string]string, values map[string]any) {
	for range h.offline.probes {
		again, err := h.executeLater(values)
		if err != nil {
			// A probe that fails by chance, or on the shifted clock, tells nothing about the objects.
			continue
		}
		parsed := map[string][]*unstructured.Unstructured{}
		for _, object := range objects {
			if again[object.file] == texts[object.file] {
				continue
			}
			if _, done := parsed[object.file]; !done {
				parsed[object.file], _ = templateObjects(object.file, again[object.file])
			}
			var other any
			if others := parsed[object.file]; len(others) == object.count {
				other = others[object.index].Object
			}
			object.varying = appendDifferences(object.varying, nil, object.Object, other)
		}
	}
}

func (h *helmRender) executeLater(values map[string]any) (map[string]string, error) {
	c, scope, err := h.scope(values)
	if err != nil {
		return nil, err
	}
	return h.builder.execute(h.ChartDigest, c, scope, &laterClock{})
}

// laterClock makes a template's "now" differ from the real one in every unit from the second to the
// year. Two renders in one second would otherwise agree on a timestamp.
type laterClock struct{ noCluster }

func (l *laterClock) Funcs() template.FuncMap {
	funcs := l.noCluster.Funcs()
	funcs["now"] = func() time.Time { return time.Now().Add(9613*time.Hour + 7*time.Minute + 7*time.Second) }
	return funcs
}

// appendDifferences adds the path of each leaf that differs, or of its nearest parent where the
// shapes do. A path is the keys and list indexes from the top of the object.
func appendDifferences(paths [][]string, at []string, a, b any) [][]string {
	switch a := a.(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(a))
		if b, ok := b.(map[string]any); ok && slices.Equal(keys, slices.Sorted(maps.Keys(b))) {
			for _, key := range keys {
				paths = appendDifferences(paths, append(at, key), a[key], b[key])
			}
			return paths
		}
	case []any:
		if b, ok := b.([]any); ok && len(a) == len(b) {
			for i := range a {
				paths = appendDifferences(paths, append(at, strconv.Itoa(i)), a[i], b[i])
			}
			return paths
		}
	default:
		if a == b {
			return paths
		}
	}
	if slices.ContainsFunc(paths, func(known []string) bool { return slices.Equal(known, at) }) {
		return paths
	}
	return append(paths, slices.Clone(at))
}
