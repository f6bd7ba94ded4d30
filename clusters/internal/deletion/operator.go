package deletion

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// NeedsOperator reports whether a custom object has a finalizer that only its operator takes off.
func NeedsOperator(obj *unstructured.Unstructured) bool {
	ref := mark.Ref(obj)
	return plan.IsCustom(ref) && !ref.IsChild() && slices.ContainsFunc(obj.GetFinalizers(), func(name string) bool {
		return name != metav1.FinalizerDeleteDependents && name != metav1.FinalizerOrphanDependents && name != v1alpha1.FinalizerHook
	})
}

// Operator returns those of the objects that make up the operator of an API group. It is known by its
// rights: the roles that may change the group's objects, their bindings and ServiceAccounts, the
// workloads that run as those, and what such workloads may need beside them.
func Operator(group string, objects []*unstructured.Unstructured) map[v1alpha1.ObjectRef]bool {
	parts, accounts, namespaces := map[v1alpha1.ObjectRef]bool{}, map[v1alpha1.ObjectRef]bool{}, map[string]bool{}
	for _, obj := range objects {
		if ref := mark.Ref(obj); ref.Group == rbacv1.GroupName && mayChange(obj, group) {
			parts[ref] = true
		}
	}
	for _, obj := range objects {
		ref := mark.Ref(obj)
		if roles := plan.Uses(ref, obj); ref.Group == rbacv1.GroupName && len(roles) > 0 && (parts[roles[0]] || roles[0].Name == "cluster-admin") {
			parts[ref] = true
			for _, subject := range items(obj.Object, "subjects") {
				accounts[v1alpha1.ObjectRef{Kind: text(subject, "kind"), Namespace: cmp.Or(text(subject, "namespace"), ref.Namespace), Name: text(subject, "name")}] = true
			}
		}
	}
	for _, obj := range objects {
		ref, name := mark.Ref(obj), cmp.Or(text(obj.Object, "spec", "template", "spec", "serviceAccountName"), "default")
		if ref.Group == "apps" && accounts[v1alpha1.ObjectRef{Kind: "ServiceAccount", Namespace: ref.Namespace, Name: name}] {
			parts[ref], namespaces[ref.Namespace] = true, true
		}
	}
	for _, obj := range objects {
		ref := mark.Ref(obj)
		beside := namespaces[ref.Namespace] && ref.Group == "" && slices.Contains([]string{"ConfigMap", "Secret", "Service"}, ref.Kind)
		if accounts[ref] || beside || ref.Group == rbacv1.GroupName && len(namespaces) > 0 {
			parts[ref] = true
		}
	}
	return parts
}

func mayChange(role *unstructured.Unstructured, group string) bool {
	return slices.ContainsFunc(items(role.Object, "rules"), func(rule map[string]any) bool { return ruleMayChange(rule, group) })
}

func ruleMayChange(rule map[string]any, group string) bool {
	has := func(field string, wanted ...string) bool {
		values, _, _ := unstructured.NestedStringSlice(rule, field)
		return slices.ContainsFunc(values, func(value string) bool { return value == "*" || slices.Contains(wanted, value) })
	}
	return has("apiGroups", group) && has("verbs", "update", "patch")
}
