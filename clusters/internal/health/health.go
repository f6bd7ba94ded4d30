// Package health says whether an object works, strictly enough to gate a rollout on it.
package health

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Assessor judges objects. A nil Assessor uses the built-in and shipped rules. It is safe for concurrent use.
type Assessor struct {
	rules []*rule
	// unreadable is why an entry of the user's rules could not be read far enough to know its kinds.
	unreadable error
}

// Of judges a live object. One with no notion of health is Healthy.
func (a *Assessor) Of(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	return a.of(obj, standard)
}

// statusPatience is how long a new custom resource may be without a status before it counts as
// one that never gets any. Many CRDs declare a status that no controller writes.
const statusPatience = 30 * time.Second

// OfReporting is Of for an object whose kind declares a status. If no rule covers a new custom
// resource, its controller is given time to write one.
func (a *Assessor) OfReporting(obj *unstructured.Unstructured, now time.Time) v1alpha1.HealthStatus {
	return a.of(obj, func(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
		if len(field[map[string]any](obj.Object, "status")) == 0 && now.Sub(obj.GetCreationTimestamp().Time) < statusPatience {
			return progressing("it is new, and no controller has given it a status yet")
		}
		return standard(obj)
	})
}

// of leaves the custom kinds that no rule covers to otherwise.
func (a *Assessor) of(obj *unstructured.Unstructured, otherwise judge) v1alpha1.HealthStatus {
	if obj.GetDeletionTimestamp() != nil {
		return progressing("it is being deleted")
	}
	kind := obj.GroupVersionKind().GroupKind()
	if a != nil {
		if r := ruleFor(a.rules, kind); r != nil {
			return r.judge(obj)
		}
	}
	if judge, ok := builtIn[kind]; ok {
		return judge(obj)
	}
	if scheme.Scheme.IsGroupRegistered(kind.Group) {
		return standard(obj)
	}
	// Going on without a rule that may be for this kind could open a gate.
	if a != nil && a.unreadable != nil {
		return unknown(a.unreadable)
	}
	if r := ruleFor(shipped(), kind); r != nil {
		return r.judge(obj)
	}
	return otherwise(obj)
}

// severity is Argo CD's order, best first.
var severity = []v1alpha1.HealthCode{
	v1alpha1.HealthHealthy, v1alpha1.HealthSuspended, v1alpha1.HealthProgressing,
	v1alpha1.HealthMissing, v1alpha1.HealthDegraded, v1alpha1.HealthUnknown,
}

// Worst returns the worse of two states, and a when they are equally bad.
func Worst(a, b v1alpha1.HealthStatus) v1alpha1.HealthStatus {
	if slices.Index(severity, b.Status) > slices.Index(severity, a.Status) {
		return b
	}
	return a
}

var healthy = v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy}

func progressing(cause string) v1alpha1.HealthStatus {
	return v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing, Message: cause}
}

func suspended(cause string) v1alpha1.HealthStatus {
	return v1alpha1.HealthStatus{Status: v1alpha1.HealthSuspended, Message: cause}
}

func degraded(cause string) v1alpha1.HealthStatus {
	return v1alpha1.HealthStatus{Status: v1alpha1.HealthDegraded, Message: cause}
}

func unknown(err error) v1alpha1.HealthStatus {
	return v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: err.Error()}
}

func unobserved(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	return progressing(fmt.Sprintf("its controller has not yet seen generation %d", obj.GetGeneration()))
}
