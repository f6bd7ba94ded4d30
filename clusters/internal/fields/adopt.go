package fields

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// LastApplied is where a client-side apply keeps the manifest.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

const helmManager = "helm"

// Legacy says which of a predecessor's fields flotilla inherits, and so removes unless its own
// manifest has them.
type Legacy int

const (
	// LastManifest is the fields of the last client-side apply, if there was one. The rest of such
	// an entry is mostly defaults, and setting those anew could restart pods.
	LastManifest Legacy = iota
	// Applied is all fields of a server-side apply, and else LastManifest.
	Applied
	// Everything is all fields.
	Everything
)

// Predecessors are the field managers that flotilla succeeds.
type Predecessors map[string]Legacy

// Tools returns the managers of Argo CD, kubectl and Helm, and extra unless that is empty.
func Tools(extra string) Predecessors {
	tools := Predecessors{
		"argocd-controller": Applied, "argocd-application-controller": Applied,
		"kubectl-client-side-apply": LastManifest, "kubectl": LastManifest, "kubectl-create": LastManifest,
		"kubectl-replace": LastManifest, helmManager: LastManifest,
		// The API server gives it the fields of an object that had no managedFields.
		"before-first-apply": LastManifest,
	}
	if extra != "" {
		tools[extra] = Everything
	}
	return tools
}

// Adopt returns managedFields without the predecessors' entries, so that flotilla alone owns what it
// applies and can remove it later, or nil if there are none. flotilla must have applied the object.
// What it wrote itself under the Replace option always counts as a predecessor's. released is the
// object's manifest in the Helm release that deployed it, or nil.
func Adopt(obj map[string]any, from Predecessors, released map[string]any) []any {
	var entries []any
	var ours map[string]any
	var predecessors []map[string]any
	for _, item := range managedFields(obj) {
		entry, _ := item.(map[string]any)
		manager, _ := entry["manager"].(string)
		_, succeeded := from[manager]
		switch {
		case entry["subresource"] != nil, !succeeded && manager != v1alpha1.FieldManager:
			entries = append(entries, entry)
		case manager == v1alpha1.FieldManager && entry["operation"] == "Apply":
			ours = entry
		default:
			predecessors = append(predecessors, entry)
		}
	}
	if ours["fieldsV1"] == nil || predecessors == nil {
		return nil
	}
	ours = runtime.DeepCopyJSON(ours)
	set, manifest := ours["fieldsV1"].(map[string]any), lastApplied(obj)
	for _, entry := range predecessors {
		theirs, _ := entry["fieldsV1"].(map[string]any)
		manager, _ := entry["manager"].(string)
		switch legacy := from[manager]; {
		case entry["apiVersion"] != ours["apiVersion"]:
			// A set of fields means nothing at another version.
		case manager == v1alpha1.FieldManager, legacy == Everything, legacy == Applied && entry["operation"] == "Apply":
			unite(set, theirs)
		case manager == helmManager && released != nil:
			unite(set, within(theirs, released))
		default:
			unite(set, within(theirs, manifest))
		}
	}
	return append(entries, ours)
}

// LastDeployedByHelm reports whether Helm has written the object, and no other tool has deployed it too.
func LastDeployedByHelm(obj map[string]any) (found bool) {
	for _, item := range managedFields(obj) {
		entry, _ := item.(map[string]any)
		manager, _ := entry["manager"].(string)
		if predecessors[manager] == Applied {
			return false
		}
		found = found || manager == helmManager
	}
	return found && lastApplied(obj) == nil
}

// Claim returns the managedFields that an apply of the manifest would have left, for an object that
// flotilla has just created or patched, or nil if they are so already. Such a write makes flotilla
// the owner of the defaults too, and not of the fields that it left unchanged.
func Claim(obj, manifest map[string]any) []any {
	var entries []any
	var update map[string]any
	known := map[string]any{}
	for _, item := range managedFields(obj) {
		entry, _ := item.(map[string]any)
		if entry["subresource"] == nil {
			set, _ := entry["fieldsV1"].(map[string]any)
			unite(known, set)
		}
		if entry["manager"] != v1alpha1.FieldManager || entry["subresource"] != nil {
			entries = append(entries, entry)
		} else if entry["operation"] != "Apply" {
			update = entry
		}
	}
	if update == nil {
		return nil
	}
	ours := maps.Clone(update)
	ours["operation"], ours["apiVersion"], ours["fieldsV1"] = "Apply", manifest["apiVersion"], within(known, manifest)
	return append(entries, ours)
}

// lastApplied returns the manifest of the last client-side apply, which is taken to hold the
// annotation itself.
func lastApplied(obj map[string]any) map[string]any {
	metadata, _ := obj["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	text, _ := annotations[LastApplied].(string)
	var manifest map[string]any
	if json.Unmarshal([]byte(text), &manifest) != nil || manifest == nil {
		return nil
	}
	manifest, err := Normalize(manifest)
	if err != nil {
		return nil
	}
	unite(manifest, map[string]any{"metadata": map[string]any{"annotations": map[string]any{LastApplied: map[string]any{}}}})
	return manifest
}

func unite(into, from map[string]any) {
	for name, child := range from {
		mine, ok := into[name].(map[string]any)
		if !ok {
			mine = map[string]any{}
			into[name] = mine
		}
		theirs, _ := child.(map[string]any)
		unite(mine, theirs)
	}
}

// within returns the part of a set of fields that value has.
func within(set map[string]any, value any) map[string]any {
	part := map[string]any{}
	for element, child := range set {
		below, _ := child.(map[string]any)
		if element == "." {
			part[element] = below
		} else if found := follow(value, element); found != nil {
			// An emptied set would claim the whole field.
			if rest := within(below, found); len(rest) > 0 || len(below) == 0 {
				part[element] = rest
			}
		}
	}
	return part
}

func follow(value any, element string) any {
	kind, text, _ := strings.Cut(element, ":")
	if kind == "f" {
		obj, _ := value.(map[string]any)
		return obj[text]
	}
	var wanted any
	if json.Unmarshal([]byte(text), &wanted) != nil {
		return nil
	}
	key, _ := wanted.(map[string]any)
	items, _ := value.([]any)
	for _, item := range items {
		if kind == "v" && equal(item, wanted) || kind == "k" && sameKeys(item, key, slices.Collect(maps.Keys(key)), true) {
			return item
		}
	}
	return nil
}
