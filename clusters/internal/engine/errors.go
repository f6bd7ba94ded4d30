package engine

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"flotilla.dev/flotilla/clusters/internal/connect"
)

// When to look again while an operation waits.
const (
	// soon is for what takes moments and raises no event.
	soon = 250 * time.Millisecond
	// shortly is for a cluster that could not answer.
	shortly = 2 * time.Second
	// later is for what raises an event.
	later = 10 * time.Second
)

// wait ends a pass and leaves the operation running.
type wait struct {
	what  string
	after time.Duration
}

func waitFor(after time.Duration, format string, args ...any) wait {
	return wait{fmt.Sprintf(format, args...), after}
}

func (w wait) Error() string { return "waiting for " + w.what }

// refusal is flotilla's own verdict, which trying again will not change.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// checkpointError means that the hub did not take the progress.
type checkpointError struct{ error }

func (c checkpointError) Unwrap() error { return c.error }

// errFailed ends a pass whose results hold a failure.
var errFailed = errors.New("an object failed")

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

func notServed(err error) bool { return errors.Is(err, connect.ErrNotServed) }

// rejected tells a verdict on an object from trouble in getting one.
func rejected(err error) bool {
	if is[refusal](err) || notServed(err) {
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
		return !mentions(err, "etcdserver:", "rpc error:", "context deadline exceeded", "context canceled") || mentions(err, "too large", "larger than max")
	default:
		return code < http.StatusInternalServerError
	}
}

func webhookDown(err error) bool {
	return mentions(err, "failed calling webhook", "conversion webhook for")
}

func mentions(err error, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(err.Error(), phrase) {
			return true
		}
	}
	return false
}

// merge makes one error of those of tasks that ran together. Waits count only if all else is well.
func merge(errs []error) error {
	var waits []wait
	for _, err := range errs {
		if w, ok := errors.AsType[wait](err); ok {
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
		merged.after = min(merged.after, w.after)
	}
	merged.what += andMore(len(waits) - 1)
	return merged
}
