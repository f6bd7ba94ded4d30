package deletion

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Operated is the custom objects that one rule of a role may change.
type Operated struct {
	// Namespace is empty for all.
	Group, Namespace string
	resources        []string
}

// Has reports whether the rule names a resource, or a subresource of it.
func (o Operated) Has(resource string) bool {
	return slices.ContainsFunc(o.resources, func(name string) bool {
		name, _, _ = strings.Cut(name, "/")
		return name == resource || name == "*"
	})
}

// OperatedBy is empty for an object that is no role. A rule for all groups does not tell what it is meant for.
func OperatedBy(role *unstructured.Unstructured) (operated []Operated) {
	if mark.Ref(role).Group != rbacv1.GroupName {
		return nil
	}
	for _, rule := range items(role.Object, "rules") {
		groups, _, _ := unstructured.NestedStringSlice(rule, "apiGroups")
		resources, _, _ := unstructured.NestedStringSlice(rule, "resources")
		for _, group := range groups {
			if group != "*" && group != v1alpha1.GroupVersion.Group && plan.IsCustom(v1alpha1.ObjectRef{Group: group}) && ruleMayChange(rule, group) {
				operated = append(operated, Operated{group, role.GetNamespace(), resources})
			}
		}
	}
	return operated
}

// SecretsNamedIn returns the texts in a custom object's spec that may name a Secret: those at or below a field
// with "secret" or "credential" in its name.
func SecretsNamedIn(spec any) (names []string) {
	var walk func(value any, named bool)
	walk = func(value any, named bool) {
		switch value := value.(type) {
		case string:
			if named {
				names = append(names, value)
			}
		case []any:
			for _, item := range value {
				walk(item, named)
			}
		case map[string]any:
			for key, field := range value {
				key = strings.ToLower(key)
				walk(field, named || strings.Contains(key, "secret") || strings.Contains(key, "credential"))
			}
		}
	}
	walk(spec, false)
	return names
}
