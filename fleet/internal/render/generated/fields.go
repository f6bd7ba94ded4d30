package generated

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// field is a scalar of an object, or a list of scalars with one a line.
type field struct {
	// path names a list's items by their names, so that it holds when they move. steps gives their indexes.
	path  string
	steps []string
	text  string
	list  bool
	// secret says that the field is a Secret's value, which text holds decoded.
	secret bool
}

// fieldsOf returns the fields of an object, in one order. It gives the same for a Secret's data and stringData.
func fieldsOf(object *unstructured.Unstructured) []field {
	if object == nil {
		return nil
	}
	fields := appendFields(nil, "", nil, object.Object)
	if object.GetKind() != "Secret" || object.GetAPIVersion() != "v1" {
		return fields
	}
	for i, f := range fields {
		if len(f.steps) != 2 || (f.steps[0] != "data" && f.steps[0] != "stringData") {
			continue
		}
		fields[i].path, fields[i].secret = "/data/"+f.steps[1], true
		if decoded, err := base64.StdEncoding.DecodeString(f.text); err == nil && f.steps[0] == "data" {
			fields[i].text = string(decoded)
		}
	}
	return fields
}

func appendFields(fields []field, path string, steps []string, value any) []field {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields = appendFields(fields, path+"/"+key, append(steps, key), value[key])
		}
	case []any:
		var lines strings.Builder
		named := map[string]bool{"": true}
		for i, item := range value {
			members, isMap := item.(map[string]any)
			if _, isList := item.([]any); !isMap && !isList {
				fmt.Fprintln(&lines, item)
				continue
			}
			index := strconv.Itoa(i)
			step := index
			if name, _ := members["name"].(string); !named[name] {
				step, named[name] = "name="+name, true
			}
			fields = appendFields(fields, path+"/"+step, append(steps, index), item)
		}
		if lines.Len() > 0 {
			fields = append(fields, field{path: path, steps: slices.Clone(steps), text: lines.String(), list: true})
		}
	default:
		fields = append(fields, field{path: path, steps: slices.Clone(steps), text: fmt.Sprint(value)})
	}
	return fields
}

// textsOf returns the text of each field by its path.
func textsOf(object *unstructured.Unstructured) map[string]string {
	texts := map[string]string{}
	for _, f := range fieldsOf(object) {
		texts[f.path] = f.text
	}
	return texts
}

// DataOf returns the values of a Secret or a ConfigMap by their paths, however they are encoded.
func DataOf(object *unstructured.Unstructured) map[string]string {
	data := textsOf(object)
	maps.DeleteFunc(data, func(path, _ string) bool {
		return !strings.HasPrefix(path, "/data/") && !strings.HasPrefix(path, "/binaryData/")
	})
	return data
}
