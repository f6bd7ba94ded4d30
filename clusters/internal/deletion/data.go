package deletion

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// IsClaim reports whether ref is a PersistentVolumeClaim.
func IsClaim(ref v1alpha1.ObjectRef) bool {
	return ref.Group == "" && ref.Kind == "PersistentVolumeClaim"
}

// IsVolume reports whether ref is a PersistentVolume.
func IsVolume(ref v1alpha1.ObjectRef) bool { return ref.Group == "" && ref.Kind == "PersistentVolume" }

// IsStatefulSet reports whether ref is a StatefulSet.
func IsStatefulSet(ref v1alpha1.ObjectRef) bool {
	return ref.Group == "apps" && ref.Kind == "StatefulSet"
}

func text(obj map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedString(obj, path...)
	return value
}

func items(obj map[string]any, path ...string) (maps []map[string]any) {
	field, _, _ := unstructured.NestedFieldNoCopy(obj, path...)
	list, _ := field.([]any)
	for _, item := range list {
		if m, ok := item.(map[string]any); ok {
			maps = append(maps, m)
		}
	}
	return maps
}

// Disposable reports whether an object has opted out of the protection of its data.
func Disposable(obj *unstructured.Unstructured) bool {
	return text(obj.Object, "metadata", "annotations", v1alpha1.AnnotationDisposable) == "true"
}

// Bound reports whether a claim has a volume. The name is set before the phase, and stays if the volume is lost.
func Bound(claim *unstructured.Unstructured) bool {
	return text(claim.Object, "spec", "volumeName") != "" || text(claim.Object, "status", "phase") == "Bound"
}

// DeletesClaims reports whether a StatefulSet's claims go with it.
func DeletesClaims(set *unstructured.Unstructured) bool {
	return text(set.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
}

// ClaimTemplate returns the template from which a StatefulSet would have made a claim of this name.
func ClaimTemplate(claim, set string) (template string, ok bool) {
	stem := strings.TrimRight(claim, "0123456789")
	template, ok = strings.CutSuffix(stem, "-"+set+"-")
	return template, ok && stem != claim
}

// MadeBy reports whether a claim comes from one of a StatefulSet's templates.
func MadeBy(set *unstructured.Unstructured, claim string) bool {
	if name, ok := ClaimTemplate(claim, set.GetName()); ok {
		for _, template := range items(set.Object, "spec", "volumeClaimTemplates") {
			if text(template, "metadata", "name") == name {
				return true
			}
		}
	}
	return false
}

// HasClaims reports whether a workload's pods use any claim.
func HasClaims(workload *unstructured.Unstructured) bool {
	return len(items(workload.Object, "spec", "volumeClaimTemplates")) > 0 ||
		slices.ContainsFunc(items(workload.Object, "spec", "template", "spec", "volumes"), func(volume map[string]any) bool {
			return volume["persistentVolumeClaim"] != nil
		})
}

// Mounts reports whether a workload's pods use a claim.
func Mounts(workload *unstructured.Unstructured, claim string) bool {
	for _, volume := range items(workload.Object, "spec", "template", "spec", "volumes") {
		if text(volume, "persistentVolumeClaim", "claimName") == claim {
			return true
		}
	}
	return MadeBy(workload, claim)
}

// SecretsOf returns the names of the Secrets that a workload's pods read, but for those that pull images.
func SecretsOf(workload *unstructured.Unstructured) (names []string) {
	add := func(from map[string]any, path ...string) {
		if name := text(from, path...); name != "" {
			names = append(names, name)
		}
	}
	for _, volume := range items(workload.Object, "spec", "template", "spec", "volumes") {
		add(volume, "secret", "secretName")
		for _, source := range items(volume, "projected", "sources") {
			add(source, "secret", "name")
		}
	}
	for _, list := range []string{"initContainers", "containers"} {
		for _, container := range items(workload.Object, "spec", "template", "spec", list) {
			for _, variable := range items(container, "env") {
				add(variable, "valueFrom", "secretKeyRef", "name")
			}
			for _, source := range items(container, "envFrom") {
				add(source, "secretRef", "name")
			}
		}
	}
	return names
}

// Terminating reports whether an object is being deleted.
func Terminating(obj *unstructured.Unstructured) bool { return obj.GetDeletionTimestamp() != nil }

// HoldsData reports whether an object is a claim whose data is protected.
func HoldsData(obj *unstructured.Unstructured) bool {
	return IsClaim(mark.Ref(obj)) && Bound(obj) && !Disposable(obj) && !Terminating(obj)
}
