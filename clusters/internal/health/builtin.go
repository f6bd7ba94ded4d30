package health

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/api/v1alpha1"
)

type judge = func(*unstructured.Unstructured) v1alpha1.HealthStatus

var podKind = schema.GroupKind{Kind: "Pod"}

var builtIn = map[schema.GroupKind]judge{
	podKind:                              typed(pod),
	{Group: "batch", Kind: "Job"}:        job,
	{Group: "batch", Kind: "CronJob"}:    cronJob,
	{Kind: "Service"}:                    service,
	{Kind: "PersistentVolume"}:           volume,
	{Kind: "PersistentVolumeClaim"}:      claim,
	{Kind: "ReplicationController"}:      workload,
	{Group: "apps", Kind: "Deployment"}:  workload,
	{Group: "apps", Kind: "StatefulSet"}: workload,
	{Group: "apps", Kind: "DaemonSet"}:   workload,
	{Group: "apps", Kind: "ReplicaSet"}:  workload,

	{Group: "networking.k8s.io", Kind: "Ingress"}:                     addressed,
	{Group: "policy", Kind: "PodDisruptionBudget"}:                    disruptionBudget,
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}:           autoscaler,
	{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: definition,
	{Group: "apiregistration.k8s.io", Kind: "APIService"}:             apiService,
	{Group: v1alpha1.GroupVersion.Group, Kind: "FleetApp"}:            typed(childApp),
	{Group: v1alpha1.GroupVersion.Group, Kind: "FleetSet"}:            typed(childSet),
}

func typed[T any](of func(*T) v1alpha1.HealthStatus) judge {
	return func(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
		var value T
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &value); err != nil {
			return unknown(fmt.Errorf("read the %s: %w", obj.GetKind(), err))
		}
		return of(&value)
	}
}

func workload(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	fields := obj.Object
	if number(fields, "status", "observedGeneration") < obj.GetGeneration() {
		return unobserved(obj)
	}
	if flag(fields, "spec", "paused") {
		return suspended("the Deployment is paused")
	}
	// Such pods are replaced by hand, and a ReplicationController's never are: only readiness can count.
	if text(fields, "spec", "updateStrategy", "type") == "OnDelete" || obj.GetKind() == "ReplicationController" {
		ready, wanted := number(fields, "status", "readyReplicas"), number(fields, "spec", "replicas")
		if obj.GetKind() == "DaemonSet" {
			ready, wanted = number(fields, "status", "numberReady"), number(fields, "status", "desiredNumberScheduled")
		}
		if ready < wanted {
			return progressing(fmt.Sprintf("Ready: %d/%d", ready, wanted))
		}
		return healthy
	}
	result, err := status.Compute(obj)
	switch {
	case err != nil:
		return unknown(err)
	case result.Status == status.CurrentStatus && tooYoung(obj):
		return progressing("not every pod has been ready for minReadySeconds")
	case result.Status == status.CurrentStatus:
		return healthy
	case result.Status == status.FailedStatus && returning(obj):
		return progressing("the pods of the failed revision are being removed")
	case result.Status == status.FailedStatus:
		return degraded(result.Message)
	}
	return progressing(result.Message)
}

// tooYoung covers what kstatus leaves out for a StatefulSet: a pod that is ready may not yet count as available.
func tooYoung(obj *unstructured.Unstructured) bool {
	return number(obj.Object, "spec", "minReadySeconds") > 0 && number(obj.Object, "status", "availableReplicas") < number(obj.Object, "spec", "replicas")
}

// returning reports whether a Deployment that missed its deadline has since been put back to a revision
// whose pods are available. Its controller keeps the failed condition until the other pods are gone.
func returning(obj *unstructured.Unstructured) bool {
	wanted := number(obj.Object, "spec", "replicas")
	if number(obj.Object, "status", "updatedReplicas") < wanted || number(obj.Object, "status", "availableReplicas") < wanted {
		return false
	}
	failed, err := time.Parse(time.RFC3339, text(conditionFields(obj, "Progressing"), "lastUpdateTime"))
	return err == nil && slices.ContainsFunc(obj.GetManagedFields(), func(write metav1.ManagedFieldsEntry) bool {
		return write.Manager == v1alpha1.FieldManager && write.Time != nil && !write.Time.Time.Before(failed)
	})
}

func job(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	switch failed := conditionOf(obj, "Failed"); {
	case failed.is("True"):
		return degraded(failed.cause())
	case conditionOf(obj, "Complete").is("True"):
		return healthy
	case flag(obj.Object, "spec", "suspend"):
		return suspended("the Job is suspended")
	}
	return progressing("the Job has not finished")
}

// cronJob is Degraded by a failed run only until the CronJob is changed, so that a fix need not wait for the next run.
func cronJob(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	began, _ := time.Parse(time.RFC3339, text(obj.Object, "status", "lastScheduleTime"))
	succeeded, _ := time.Parse(time.RFC3339, text(obj.Object, "status", "lastSuccessfulTime"))
	written, _ := lastWrites(obj)
	if began.After(latest(succeeded, written)) && len(list(obj.Object, "status", "active")) == 0 && !flag(obj.Object, "spec", "suspend") {
		return degraded("its last run, of " + began.Format(time.RFC3339) + ", did not succeed")
	}
	return healthy
}

func volume(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	if text(obj.Object, "status", "phase") == "Failed" {
		return degraded(cmp.Or(text(obj.Object, "status", "message"), "the volume could not be reclaimed"))
	}
	return healthy
}

// disruptionBudget takes a budget that allows no disruption as one that does its job.
func disruptionBudget(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	if allowed := conditionOf(obj, "DisruptionAllowed"); allowed.is("False") && allowed.reason == "SyncFailed" {
		return degraded(allowed.cause())
	}
	return standard(obj)
}

func service(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	if text(obj.Object, "spec", "type") != "LoadBalancer" {
		return healthy
	}
	return addressed(obj)
}

func addressed(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	if len(list(obj.Object, "status", "loadBalancer", "ingress")) == 0 {
		return progressing("the load balancer has no address yet")
	}
	return healthy
}

// Unbound is the built-in verdict on a claim that has no volume yet.
var Unbound = progressing("the claim is not bound to a volume")

func claim(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	switch text(obj.Object, "status", "phase") {
	case "Bound":
		return resized(obj)
	case "Lost":
		return degraded("the claim has lost its volume")
	}
	return Unbound
}

// resized does not wait for FileSystemResizePending, which may last until a pod is restarted.
func resized(claim *unstructured.Unstructured) v1alpha1.HealthStatus {
	for _, kind := range []string{"ControllerResizeError", "NodeResizeError", "ModifyVolumeError"} {
		if failed := conditionOf(claim, kind); failed.is("True") {
			return degraded(failed.cause())
		}
	}
	if conditionOf(claim, "Resizing").is("True") && !conditionOf(claim, "FileSystemResizePending").is("True") {
		return progressing("the volume is being resized")
	}
	return healthy
}

// autoscaler takes missing metrics as no fault: new pods have none for a while after each rollout.
func autoscaler(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	if able := conditionOf(obj, "AbleToScale"); able.is("False") && (able.reason == "FailedGetScale" || able.reason == "FailedUpdateScale") {
		return degraded(able.cause())
	}
	if active := conditionOf(obj, "ScalingActive"); active.is("False") && (active.reason == "InvalidSelector" || active.reason == "AmbiguousSelector") {
		return degraded(active.cause())
	}
	return healthy
}

// definition ignores observedGeneration, which the server moves only when a condition changes.
func definition(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	if names := conditionOf(obj, "NamesAccepted"); names.status == "False" {
		return degraded(names.reason + ": " + names.message)
	}
	if loose := conditionOf(obj, "NonStructuralSchema"); loose.status == "True" {
		return degraded(loose.reason + ": " + loose.message)
	}
	if conditionOf(obj, "Established").status != "True" {
		return progressing("the kind is not served yet")
	}
	return healthy
}

func apiService(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	if available := conditionOf(obj, "Available"); !available.is("True") {
		return progressing(available.cause())
	}
	return healthy
}
