// Package syncerr tells apart the three reasons for which a step of an operation does not complete: it
// has to wait, it was rejected, or the cluster gave no answer. It also keeps their messages short.
package syncerr

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
)

// When to call again while an operation waits.
const (
	// Soon is for what takes moments and raises no event.
	Soon = 250 * time.Millisecond
	// Shortly is for a cluster that could not answer.
	Shortly = 2 * time.Second
	// Later is for what raises an event.
	Later = 10 * time.Second
	// Seldom is for a person or another app.
	Seldom = 30 * time.Second
)

// Wait ends a call and leaves the operation running.
type Wait struct {
	what  string
	After time.Duration
}

func (w Wait) Error() string { return "waiting for " + w.what }

// WaitFor returns a Wait, whose text follows "waiting for".
func WaitFor(after time.Duration, format string, args ...any) Wait {
	return Wait{fmt.Sprintf(format, args...), after}
}

// IsWait reports whether err is a Wait.
func IsWait(err error) bool { return errors.As(err, new(Wait)) }

type refusal struct{ error }

// Refuse returns flotilla's own verdict, which trying again will not change.
func Refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// IsRefusal reports whether err comes from Refuse.
func IsRefusal(err error) bool { return errors.As(err, new(refusal)) }

// ErrFailed ends a call whose results hold a failure.
var ErrFailed = errors.New("an object failed")

// ErrDeleted means that someone has deleted an object which the operation had applied. Another attempt makes it again.
var ErrDeleted = errors.New("it was deleted")

// ErrDeletedRun is ErrDeleted for a Job or a Pod. That may have run, so only a person or a retry policy makes it again.
var ErrDeletedRun = errors.New("it was deleted")

// IgnoreFailed is for the steps that go on after a failure.
func IgnoreFailed(err error) error {
	if errors.Is(err, ErrFailed) {
		return nil
	}
	return err
}

// NotServed reports whether the cluster lacks the object's kind.
func NotServed(err error) bool { return errors.Is(err, connect.ErrNotServed) }

// Rejected tells a verdict on an object from trouble in getting one.
func Rejected(err error) bool {
	if IsRefusal(err) || NotServed(err) {
		return true
	}
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return false
	}
	switch code := status.ErrStatus.Code; code {
	case http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return false
	case http.StatusConflict:
		return false // The object changed meanwhile.
	case http.StatusInternalServerError:
		// An apply that does not fit the schema is answered with 500 too.
		return !Mentions(err, "etcdserver:", "rpc error:", "context deadline exceeded", "context canceled") || Mentions(err, "too large", "larger than max")
	default:
		return code < http.StatusInternalServerError
	}
}

// WebhookDown reports whether the API server could not reach an admission or conversion webhook.
func WebhookDown(err error) bool {
	return Mentions(err, "failed calling webhook", "conversion webhook for")
}

// Mentions reports whether the error's text has one of the phrases.
func Mentions(err error, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}

// TransientCause tells why a rejection may go away with no change to the app, or is empty if it cannot.
func TransientCause(err error) v1alpha1.TransientCause {
	if own, ok := errors.AsType[refusal](err); ok {
		err = own.error
	}
	_, fromServer := errors.AsType[*apierrors.StatusError](err)
	switch {
	case NotServed(err):
		return v1alpha1.CauseKind
	case errors.Is(err, ErrDeleted):
		return v1alpha1.CauseDependency
	case !fromServer, Mentions(err, "denied the request", "denied request"):
		return ""
	case WebhookDown(err):
		return v1alpha1.CauseWebhook
	case apierrors.IsNotFound(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause),
		apierrors.IsForbidden(err) && Mentions(err, "error looking up service account", "no PriorityClass with name", "pod rejected: RuntimeClass"):
		return v1alpha1.CauseDependency
	case apierrors.IsForbidden(err) && Mentions(err, "exceeded quota", "status unknown for quota"):
		return v1alpha1.CauseQuota
	case apierrors.ReasonForError(err) == metav1.StatusReasonInternalError && !Mentions(err, "typed patch", "too large", "larger than max"):
		// A manifest that does not fit the schema gets a 500 without this reason.
		return v1alpha1.CauseServer
	}
	return ""
}

// Merge makes one error of those of tasks that ran together. Waits count only if all else is well.
func Merge(errs ...error) error {
	var waits []Wait
	for _, err := range errs {
		if w, ok := errors.AsType[Wait](err); ok {
			waits = append(waits, w)
		} else if err != nil {
			return err
		}
	}
	if len(waits) == 0 {
		return nil
	}
	merged := waits[0]
	for _, w := range waits {
		merged.After = min(merged.After, w.After)
	}
	merged.what += AndMore(len(waits) - 1)
	return merged
}

// AndMore counts the items that a message leaves out.
func AndMore(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", n)
}

// Summary joins the first few of many.
func Summary(items []string, separator string) string {
	const shown = 3
	return strings.Join(items[:min(shown, len(items))], separator) + AndMore(len(items)-shown)
}

// Clip bounds a server's message, which may quote a whole object.
func Clip(message string) string {
	const head, tail = 700, 300
	if len(message) <= head+tail {
		return message
	}
	return strings.ToValidUTF8(message[:head]+" … "+message[len(message)-tail:], "")
}
