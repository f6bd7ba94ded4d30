package plan

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const (
	groupRBAC      = "rbac.authorization.k8s.io"
	groupAdmission = "admissionregistration.k8s.io"
)

// The tiers of a wave, in the order of applying.
const (
	tierContainers = iota
	tierPolicies
	tierData
	tierWiring
	tierWorkloads
	tierRoutes
	tierCustom
	// Admission comes last: a webhook whose server is still starting would refuse the rest.
	tierAdmission
)

var tiers = map[string]int{
	"Namespace": tierContainers, "CustomResourceDefinition": tierContainers,

	"ResourceQuota": tierPolicies, "LimitRange": tierPolicies, "NetworkPolicy": tierPolicies,
	"ServiceAccount": tierPolicies, "PriorityClass": tierPolicies, "RuntimeClass": tierPolicies,
	"StorageClass": tierPolicies, "IngressClass": tierPolicies, "PersistentVolume": tierPolicies,

	"Secret": tierData, "ConfigMap": tierData, "PersistentVolumeClaim": tierData,
	"ClusterRole": tierData, "Role": tierData, "PodDisruptionBudget": tierData,

	"ClusterRoleBinding": tierWiring, "RoleBinding": tierWiring, "Service": tierWiring,

	"Pod": tierWorkloads, "ReplicationController": tierWorkloads, "ReplicaSet": tierWorkloads,
	"Deployment": tierWorkloads, "StatefulSet": tierWorkloads, "DaemonSet": tierWorkloads,
	"Job": tierWorkloads, "CronJob": tierWorkloads,
}

// builtIn tells Kubernetes' own groups, such as "apps" and "storage.k8s.io", from those of
// extensions, such as "gateway.networking.k8s.io".
func builtIn(group string) bool {
	return group == groupRBAC || !strings.Contains(strings.TrimSuffix(group, ".k8s.io"), ".")
}

func tier(ref v1alpha1.ObjectRef) int {
	if !builtIn(ref.Group) {
		return tierCustom
	}
	if ref.Group == groupAdmission {
		return tierAdmission
	}
	if t, ok := tiers[ref.Kind]; ok {
		return t
	}
	return tierRoutes
}

// Namespace returns a Namespace's identity.
func Namespace(name string) v1alpha1.ObjectRef {
	return v1alpha1.ObjectRef{Kind: "Namespace", Name: name}
}

// IsNamespace reports whether ref is a Namespace.
func IsNamespace(ref v1alpha1.ObjectRef) bool { return ref.Group == "" && ref.Kind == "Namespace" }

// IsCRD reports whether ref is a CustomResourceDefinition.
func IsCRD(ref v1alpha1.ObjectRef) bool {
	return ref.Group == "apiextensions.k8s.io" && ref.Kind == "CustomResourceDefinition"
}

// IsContainer reports whether deleting the object deletes all that is in it or of its kind.
func IsContainer(ref v1alpha1.ObjectRef) bool { return IsNamespace(ref) || IsCRD(ref) }

// IsActive reports whether the object's kind is one that runs things: a workload or a custom kind.
func IsActive(ref v1alpha1.ObjectRef) bool {
	t := tier(ref)
	return t == tierWorkloads || t == tierCustom
}

// IsCustom reports whether the object's kind is an extension's.
func IsCustom(ref v1alpha1.ObjectRef) bool { return tier(ref) == tierCustom }

// Kind returns an object's group and kind.
func Kind(ref v1alpha1.ObjectRef) schema.GroupKind {
	return schema.GroupKind{Group: ref.Group, Kind: ref.Kind}
}

func text(obj *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(obj.Object, path...)
	return value
}

// Defines returns the kind that a CRD defines, and whether that is namespaced.
func Defines(crd *unstructured.Unstructured) (kind schema.GroupKind, namespaced bool) {
	kind = schema.GroupKind{Group: text(crd, "spec", "group"), Kind: text(crd, "spec", "names", "kind")}
	return kind, text(crd, "spec", "scope") != "Cluster"
}

// Uses returns the objects, besides its Namespace and CRD, that the API server looks up when it admits obj.
func Uses(ref v1alpha1.ObjectRef, obj *unstructured.Unstructured) []v1alpha1.ObjectRef {
	switch {
	case ref.Group == groupRBAC && strings.HasSuffix(ref.Kind, "RoleBinding"):
		role := v1alpha1.ObjectRef{Group: groupRBAC, Kind: text(obj, "roleRef", "kind"), Name: text(obj, "roleRef", "name")}
		if role.Kind == "Role" {
			role.Namespace = ref.Namespace
		}
		return []v1alpha1.ObjectRef{role}
	case ref.Group == "" && ref.Kind == "Pod":
		return []v1alpha1.ObjectRef{
			{Kind: "ServiceAccount", Namespace: ref.Namespace, Name: text(obj, "spec", "serviceAccountName")},
			{Group: "scheduling.k8s.io", Kind: "PriorityClass", Name: text(obj, "spec", "priorityClassName")},
			{Group: "node.k8s.io", Kind: "RuntimeClass", Name: text(obj, "spec", "runtimeClassName")},
		}
	}
	return nil
}

// IsSecret reports whether ref is a Secret.
func IsSecret(ref v1alpha1.ObjectRef) bool { return ref.Group == "" && ref.Kind == "Secret" }

// IsJob reports whether ref is a Job.
func IsJob(ref v1alpha1.ObjectRef) bool { return ref.Group == "batch" && ref.Kind == "Job" }

// IsPod reports whether ref is a Pod.
func IsPod(ref v1alpha1.ObjectRef) bool { return ref.Group == "" && ref.Kind == "Pod" }

// IsSet reports whether ref is a FleetSet.
func IsSet(ref v1alpha1.ObjectRef) bool { return ref.IsChild() && ref.Kind == "FleetSet" }

// RunsOnce reports whether the object's kind runs to an end, and never again.
func RunsOnce(ref v1alpha1.ObjectRef) bool { return IsJob(ref) || EndsByPhase(ref) }

// EndsByPhase holds for the kinds that may count as healthy while they run, and tell their end in status.phase.
func EndsByPhase(ref v1alpha1.ObjectRef) bool {
	return IsPod(ref) || ref.Group == "argoproj.io" && ref.Kind == "Workflow"
}
