package fields

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
)

const replicasPath = ".spec.replicas"

// guards matches the ends of the paths at which operators are told to spare their data, or where it is.
var guards = regexp.MustCompile(`(?i)[./]((deletion|reclaim|termination)-?(policy|protection)|managementPolicies|preserveResourcesOnDeletion|external-name)$`)

// protection tells which fields of one object stay, whoever added them: data, what guards data, and
// what asks a controller to act.
type protection []string

func protectionOf(root cursor, policy Policy) protection {
	paths := protection{".metadata.finalizers", ".metadata.ownerReferences", replicasPath}
	manifest, _ := root.want.(map[string]any)
	switch kind := kindOf(manifest); {
	case kind == "v1 Secret":
		paths = append(paths, ".data")
	case kind == "v1 ConfigMap" && filledByOthers(root, policy.Changed):
		paths = append(paths, ".data", ".binaryData")
	case kind == "v1 PersistentVolumeClaim", kind == "v1 PersistentVolume":
		paths = append(paths, ".spec", ".metadata.annotations")
	case strings.HasPrefix(kind, v1alpha1.GroupVersion.Group+"/"), strings.HasPrefix(kind, "argoproj.io/"):
		paths = append(paths, ".operation")
	}
	return paths
}

// filledByOthers reports whether a ConfigMap's manifest leaves it empty, or did so before a change.
func filledByOthers(configMap cursor, changed bool) bool {
	text, binary := configMap.field("data"), configMap.field("binaryData")
	if empty(text.want) && empty(binary.want) {
		return true
	}
	return changed && !slices.ContainsFunc(slices.Concat(text.owners, binary.owners), func(o owner) bool {
		return o.manager == v1alpha1.FieldManager && len(o.set) > 0
	})
}

func (p protection) covers(path string) bool {
	if slices.ContainsFunc(p, func(top string) bool { return atOrBelow(path, top) }) || guards.MatchString(path[strings.LastIndexAny(path, "./"):]) {
		return true
	}
	for _, parent := range []string{".metadata.annotations.", ".metadata.labels."} {
		if name, ok := strings.CutPrefix(path, parent); ok {
			return directive.IsSteering(name)
		}
	}
	return strings.HasSuffix(path, ".kubectl.kubernetes.io/restartedAt") || strings.HasSuffix(path, ".caBundle")
}

func atOrBelow(path, top string) bool {
	rest, ok := strings.CutPrefix(path, top)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// KeepReplicas returns the manifest with the live count, if it has none.
func KeepReplicas(manifest, live map[string]any) map[string]any {
	c := cursor{want: manifest, live: live}.field("spec").field("replicas")
	if c.want != nil || c.live == nil {
		return manifest
	}
	return edit(manifest, []string{"spec"}, func(spec map[string]any) { spec["replicas"] = c.live })
}

// KeepGrowth returns a claim's manifest with the live size, if someone else has made that larger.
// A volume cannot shrink, so the server would refuse every apply of the manifest's own.
func KeepGrowth(manifest, live map[string]any) map[string]any {
	if manifest["kind"] != "PersistentVolumeClaim" || manifest["apiVersion"] != "v1" {
		return manifest
	}
	c := start(manifest, live, Ignore{}).field("spec").field("resources").field("requests").field("storage")
	if wanted := size(c.want); wanted == 0 || size(c.live) <= wanted || c.rival() == "" {
		return manifest
	}
	return edit(manifest, []string{"spec", "resources", "requests"}, func(requests map[string]any) { requests["storage"] = c.live })
}

// plainSize leaves out long exponents, which take the parser of quantities minutes.
var plainSize = regexp.MustCompile(`^[0-9.]{1,24}([kmKMGTPE]i?|[eE]\+?[0-9]{1,2})?$`)

// size is 0 for what is no size.
func size(value any) float64 {
	text := fmt.Sprint(value)
	if !plainSize.MatchString(text) {
		return 0
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return 0
	}
	return quantity.AsApproximateFloat64()
}
