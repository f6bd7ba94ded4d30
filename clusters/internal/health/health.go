// Package health says whether an object works, strictly enough to gate a rollout on it.
package health

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Assessor judges objects. A nil Assessor uses the built-in and shipped rules. It is safe for concurrent use.
type Assessor struct {
	rules   []*rule
	scripts scripts
	// unreadable is why an entry of the user's rules could not be read far enough to know its kinds.
	unreadable error
}

var beingDeleted = progressing("it is being deleted")

// Of judges an object by its fields alone. With no cluster to say whether its kind ever gets a status,
// a custom resource that has neither that nor a rule is taken to wait for one.
func (a *Assessor) Of(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	state, by := a.judge(obj)
	switch {
	case obj.GetDeletionTimestamp() != nil && (by != byScript || state == healthy):
		return beingDeleted
	case by == byConvention && state == healthy && !HasStatus(obj):
		return progressing(fmt.Sprintf("it has no status yet; in a cluster it is Healthy if its kind declares none, or if it gets none in %s", statusPatience))
	}
	return state
}

// basis is what a verdict rests on.
type basis int

const (
	// byKind is for the kinds of Kubernetes and flotilla, and for rules that read no status.
	byKind basis = iota
	byUsersRule
	byShippedRule
	byScript
	byConvention
)

// builtInFor returns nil for a custom kind.
func builtInFor(kind schema.GroupKind) judge {
	own, known := builtIn[kind]
	if !known && (scheme.Scheme.IsGroupRegistered(kind.Group) || kind.Group == v1alpha1.GroupVersion.Group) {
		return standard
	}
	return own
}

// BuiltInAlone reports whether no rule has a say on a kind. An object's health then follows from the object alone.
func (a *Assessor) BuiltInAlone(kind schema.GroupKind) bool {
	return builtInFor(kind) != nil && (a == nil || ruleFor(a.rules, kind) == nil && a.scripts.indexFor(kind) < 0)
}

// ReadsClock reports whether an object's health may change with nothing but the time.
func (a *Assessor) ReadsClock(kind schema.GroupKind) bool {
	if a == nil {
		return false
	}
	i := a.scripts.indexFor(kind)
	return i >= 0 && a.scripts[i].ReadsClock
}

func (a *Assessor) judge(obj *unstructured.Unstructured) (v1alpha1.HealthStatus, basis) {
	kind := obj.GroupVersionKind().GroupKind()
	own := builtInFor(kind)
	state, by, covered := a.byUser(kind, obj)
	switch {
	case own != nil && covered:
		return state, byKind
	case covered:
		return state, by
	case own != nil:
		return own(obj), byKind
	case a != nil && a.unreadable != nil:
		// Going on without a rule that may be for this kind could open a gate.
		return unknown(a.unreadable), byKind
	}
	if r := ruleFor(shipped(), kind); r != nil {
		return r.judge(obj), r.basis(byShippedRule)
	}
	return conventional(obj), byConvention
}

// byUser applies the user's rules. A script that gives no status leaves the object to the others.
func (a *Assessor) byUser(kind schema.GroupKind, obj *unstructured.Unstructured) (_ v1alpha1.HealthStatus, _ basis, covered bool) {
	if a == nil {
		return v1alpha1.HealthStatus{}, byKind, false
	}
	if r := ruleFor(a.rules, kind); r != nil {
		return r.judge(obj), r.basis(byUsersRule), true
	}
	state := a.scripts.judge(kind, obj)
	return state, byScript, state.Status != ""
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
