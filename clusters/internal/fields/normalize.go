package fields

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// serverMetadata comes along when a manifest is exported from a cluster.
var serverMetadata = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
	"deletionGracePeriodSeconds", "managedFields", "selfLink",
}

const everyItem = "[]"

// podSpecs says where each kind of workload has its pod spec.
var podSpecs = map[string][]string{
	"v1 Pod":              {"spec"},
	"apps/v1 Deployment":  {"spec", "template", "spec"},
	"apps/v1 StatefulSet": {"spec", "template", "spec"},
	"apps/v1 DaemonSet":   {"spec", "template", "spec"},
	"apps/v1 ReplicaSet":  {"spec", "template", "spec"},
	"batch/v1 Job":        {"spec", "template", "spec"},
	"batch/v1 CronJob":    {"spec", "jobTemplate", "spec", "template", "spec"},
}

// caBundles says where each kind has the certificate that an injector fills in.
var caBundles = map[string][]string{
	"admissionregistration.k8s.io/v1 MutatingWebhookConfiguration":   {"webhooks", everyItem, "clientConfig"},
	"admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration": {"webhooks", everyItem, "clientConfig"},
	"apiextensions.k8s.io/v1 CustomResourceDefinition":               {"spec", "conversion", "webhook", "clientConfig"},
	"apiregistration.k8s.io/v1 APIService":                           {"spec"},
}

// Normalize returns a manifest in the form in which server-side apply does what its author meant.
// The manifest is not changed, and shares parts with the result.
func Normalize(manifest map[string]any) (map[string]any, error) {
	out, err := NormalizeWithRepeats(manifest)
	return editContainers(out, dropShadowedVariables), err
}

// NormalizeWithRepeats is Normalize, but a variable that is set twice keeps both entries.
func NormalizeWithRepeats(manifest map[string]any) (map[string]any, error) {
	out := edit(manifest, []string{"metadata"}, func(metadata map[string]any) {
		for _, name := range serverMetadata {
			delete(metadata, name)
		}
	})
	out = edit(out, []string{"metadata", "annotations"}, func(annotations map[string]any) {
		delete(annotations, LastApplied)
		delete(annotations, v1alpha1.AnnotationMark)
		delete(annotations, v1alpha1.AnnotationBasis)
	})
	kind := kindOf(out)
	if path, ok := caBundles[kind]; ok {
		out = edit(out, path, func(config map[string]any) {
			if config["caBundle"] == nil || config["caBundle"] == "" {
				delete(config, "caBundle")
			}
		})
	}
	switch kind {
	case "rbac.authorization.k8s.io/v1 ClusterRole":
		if out["aggregationRule"] != nil {
			delete(out, "rules") // The controller manager writes them.
		}
	case "v1 Secret":
		return out, foldStringData(out)
	}
	return out, nil
}

func kindOf(obj map[string]any) string { return fmt.Sprint(obj["apiVersion"], " ", obj["kind"]) }

// editContainers is edit for each container of a workload.
func editContainers(obj map[string]any, change func(container map[string]any)) map[string]any {
	if spec, ok := podSpecs[kindOf(obj)]; ok {
		for _, list := range []string{"containers", "initContainers"} {
			obj = edit(obj, append(slices.Clone(spec), list, everyItem), change)
		}
	}
	return obj
}

// RepeatedVariables reports whether a container of a workload sets a variable twice, and whether an entry
// refers to such a variable, so that its value depends on its place.
func RepeatedVariables(workload map[string]any) (repeated, referred bool) {
	editContainers(workload, func(container map[string]any) {
		env, _ := container["env"].([]any)
		seen := make(map[string]bool, len(env))
		for _, item := range env {
			entry, _ := item.(map[string]any)
			name, _ := entry["name"].(string)
			if seen[name] {
				repeated, referred = true, referred || strings.Contains(fmt.Sprint(env), "$("+name+")")
			}
			seen[name] = true
		}
	})
	return repeated, referred
}

// edit calls change on a copy of each map at path, and copies the way there.
func edit(obj map[string]any, path []string, change func(map[string]any)) map[string]any {
	obj = maps.Clone(obj)
	if len(path) == 0 {
		change(obj)
		return obj
	}
	switch child := obj[path[0]].(type) {
	case map[string]any:
		obj[path[0]] = edit(child, path[1:], change)
	case []any:
		if len(path) > 1 && path[1] == everyItem {
			items := slices.Clone(child)
			for i, item := range items {
				if item, ok := item.(map[string]any); ok {
					items[i] = edit(item, path[2:], change)
				}
			}
			obj[path[0]] = items
		}
	}
	return obj
}

// dropShadowedVariables leaves one entry for a variable that is set twice, which server-side
// apply refuses. It has the last value, which is the one that the container would see.
func dropShadowedVariables(container map[string]any) {
	list, ok := container["env"].([]any)
	if !ok {
		return
	}
	env := make([]any, 0, len(list))
	for _, item := range list {
		at := slices.IndexFunc(env, func(earlier any) bool { return sameKeys(item, earlier, []string{"name"}, false) })
		switch {
		case at < 0:
			env = append(env, item)
		case strings.Contains(fmt.Sprint(item), "$("):
			// Its value depends on its place, so the list stays as it is.
			return
		default:
			env[at] = item
		}
	}
	container["env"] = env
}

// foldStringData moves stringData into data. The server does the same but records no owner for
// the result, so a key that left the manifest would stay for ever.
func foldStringData(secret map[string]any) error {
	data := map[string]any{}
	for _, field := range []string{"data", "stringData"} {
		values, ok := secret[field].(map[string]any)
		if !ok && secret[field] != nil {
			return fmt.Errorf("%s must be a map", field)
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			text, ok := values[key].(string)
			if !ok && values[key] != nil {
				return fmt.Errorf("%s.%s must be a string: quote it", field, key)
			}
			value := []byte(text)
			if field == "data" {
				var err error
				if value, err = base64.StdEncoding.DecodeString(text); err != nil {
					return fmt.Errorf("data.%s is not base64: encode it, or move it to stringData", key)
				}
			}
			data[key] = base64.StdEncoding.EncodeToString(value)
		}
		delete(secret, field)
	}
	if len(data) > 0 {
		secret["data"] = data
	}
	return nil
}
