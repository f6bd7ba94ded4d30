package engine

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
)

// transientCause tells why a rejection may pass with no change to the app, or is empty if it cannot.
func transientCause(err error) v1alpha1.TransientCause {
	if own, ok := errors.AsType[refusal](err); ok {
		err = own.error
	}
	_, fromServer := errors.AsType[*apierrors.StatusError](err)
	switch {
	case notServed(err):
		return v1alpha1.CauseKind
	case !fromServer, mentions(err, "denied the request", "denied request"):
		return ""
	case webhookDown(err):
		return v1alpha1.CauseWebhook
	case apierrors.IsNotFound(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause),
		apierrors.IsForbidden(err) && mentions(err, "error looking up service account", "no PriorityClass with name", "pod rejected: RuntimeClass"):
		return v1alpha1.CauseDependency
	case apierrors.IsForbidden(err) && mentions(err, "exceeded quota", "status unknown for quota"):
		return v1alpha1.CauseQuota
	case apierrors.ReasonForError(err) == metav1.StatusReasonInternalError && !mentions(err, "typed patch", "too large", "larger than max"):
		// A manifest that does not fit the schema gets a 500 without this reason.
		return v1alpha1.CauseServer
	}
	return ""
}

// onlyTransient reports whether an attempt has failed, and for nothing but transient causes. The
// hooks that tell of a failure are not its cause.
func onlyTransient(failures []v1alpha1.ObjectResult) bool {
	found := false
	for _, result := range failures {
		if directive.Phase(result.SyncPhase) == directive.SyncFail {
			continue
		}
		if result.Transient == "" {
			return false
		}
		found = true
	}
	return found
}

// final reports whether no retry follows this attempt, should it fail as the results now stand.
func (p *pass) final() bool {
	return p.op.Final && (!p.op.RetryTransient || !onlyTransient(p.ledger.where(failure)))
}
