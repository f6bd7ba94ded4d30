package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Objects parses a file of Kubernetes objects. Lists are replaced by their items.
func Objects(file string, data []byte) ([]*unstructured.Unstructured, error) {
	docs, err := Documents(file, data)
	if err != nil {
		return nil, err
	}
	var all []*unstructured.Unstructured
	for _, doc := range docs {
		objects, err := doc.Objects()
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// Objects returns the document as one object, or as the items of a list. They share the document's Value.
func (d Document) Objects() ([]*unstructured.Unstructured, error) {
	if err := d.RefuseJoinedObjects(); err != nil {
		return nil, err
	}
	return d.appendObjects(nil, d.Value, "")
}

// appendObjects adds the objects in value, which is at the given path of the document.
func (d Document) appendObjects(objects []*unstructured.Unstructured, value any, path string) ([]*unstructured.Unstructured, error) {
	if items, itemsPath, ok := listItems(value, path); ok {
		if field := strayField(value); field != "" {
			return nil, d.At(join(path, field)).Errorf("a list has no field %.100q; its objects belong under items", field)
		}
		for i, item := range items {
			var err error
			if objects, err = d.appendObjects(objects, item, fmt.Sprintf("%s[%d]", itemsPath, i)); err != nil {
				return nil, err
			}
		}
		return objects, nil
	}
	fields, ok := value.(map[string]any)
	if value == nil || (ok && len(fields) == 0) {
		return objects, nil
	}
	if !ok {
		return nil, d.At(path).Errorf("want a Kubernetes object, found %s", describe(value))
	}
	if field, problem := checkObject(fields); problem != "" {
		field = join(path, field)
		return nil, d.At(field).Errorf("%s %s", field, problem)
	}
	return append(objects, &unstructured.Unstructured{Object: fields}), nil
}

// listItems knows a list by its kind as well as by its items, which a custom resource may also have.
func listItems(value any, path string) (items []any, itemsPath string, ok bool) {
	if items, ok := value.([]any); ok {
		return items, path, true
	}
	fields, _ := value.(map[string]any)
	kind, _ := fields["kind"].(string)
	held, present := fields["items"]
	items, isList := held.([]any)
	if !strings.HasSuffix(kind, "List") || (!isList && held != nil) || (!present && kind != "List") {
		return nil, "", false
	}
	// The API server leaves the type out of a typed list's items.
	for _, item := range items {
		if item, ok := item.(map[string]any); ok && kind != "List" && item["kind"] == nil && item["apiVersion"] == nil {
			item["kind"], item["apiVersion"] = strings.TrimSuffix(kind, "List"), fields["apiVersion"]
		}
	}
	return items, join(path, "items"), true
}

// strayField finds a field of a list with no items, which may be those items misspelt.
func strayField(list any) string {
	fields, _ := list.(map[string]any)
	if items, _ := fields["items"].([]any); len(items) > 0 {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "items"}, name) {
			return name
		}
	}
	return ""
}

// checkObject finds the first field that keeps an object from being identified or labelled.
func checkObject(fields map[string]any) (field, problem string) {
	for _, name := range []string{"apiVersion", "kind"} {
		if problem := checkString(fields[name], true); problem != "" {
			return name, problem
		}
	}
	if _, err := schema.ParseGroupVersion(fields["apiVersion"].(string)); err != nil {
		return "apiVersion", "is not of the form group/version"
	}
	metadata, ok := fields["metadata"].(map[string]any)
	if !ok && fields["metadata"] != nil {
		return "metadata", "must be a mapping, not " + describe(fields["metadata"])
	}
	for _, name := range []string{"name", "generateName", "namespace"} {
		if problem := checkString(metadata[name], false); problem != "" {
			return "metadata." + name, problem
		}
	}
	for _, name := range []string{"labels", "annotations"} {
		if key, problem := checkStringMap(metadata[name]); problem != "" {
			return join("metadata."+name, key), problem
		}
	}
	return "", ""
}

// checkStringMap also turns a null into the empty string that the API server would store. Left as it is,
// one null makes Unstructured's accessors drop the whole map.
func checkStringMap(value any) (key, problem string) {
	entries, ok := value.(map[string]any)
	if !ok && value != nil {
		return "", "must be a mapping, not " + describe(value)
	}
	for name, entry := range entries {
		if entry == nil {
			entries[name] = ""
		} else if p := checkString(entry, false); p != "" && (problem == "" || name < key) {
			key, problem = name, p
		}
	}
	return key, problem
}

func checkString(value any, required bool) (problem string) {
	text, ok := value.(string)
	switch {
	case !ok && value != nil:
		return "must be a string, not " + describe(value) + "; quote it"
	case required && text == "":
		return "is missing"
	}
	return ""
}

func describe(value any) string {
	switch value.(type) {
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case []any:
		return "a list"
	case map[string]any:
		return "a mapping"
	}
	return "a number"
}

func join(path, field string) string {
	if path == "" || field == "" {
		return path + field
	}
	return path + "." + field
}
