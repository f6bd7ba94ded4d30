package cache

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/store"
	"flotilla.dev/flotilla/internal/backoff"
)

var retries = backoff.Policy{First: 100 * time.Millisecond, Max: 8 * time.Second}

// An attempt that lasted this long was no failure, and the next one starts at once.
const steadyAfter = 2 * time.Second

// noObject is the name to ask for when only the version in the answer matters.
const noObject = "flotilla-version-check"

var errRewound = errors.New("the cluster is behind the saved version")

// position is what one attempt at a watch hands to the next.
type position struct {
	// breaks is the connection's count when the table's version was last known to be this server's.
	breaks uint64
	// behind says that events may have been missed for a while, and are about to be replayed.
	behind bool
}

// run keeps the watch current until ctx ends.
func (w *watch) run(ctx context.Context) {
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.lastError = w.cache.disconnected()
		w.settle(w.lastError)
	}()
	at := position{behind: true}
	for retry := time.Duration(0); ctx.Err() == nil; {
		attempt, cancel := context.WithCancel(ctx)
		w.mu.Lock()
		w.interrupt = cancel
		w.mu.Unlock()

		began := time.Now()
		err := w.attempt(attempt, &at)
		if attempt.Err() == nil {
			if time.Since(began) > steadyAfter && !lasting(err) {
				retry = 0
			}
			w.ended(err)
			at.behind = at.behind || err != nil || retry > 0
			backoff.Sleep(attempt, pause(retry, err))
			retry = retries.Next(retry)
		}
		cancel()
	}
}

// pause obeys Retry-After only from the fourth refusal: a new CRD's storage asks for a second, and
// is ready in a few milliseconds.
func pause(retry time.Duration, err error) time.Duration {
	if seconds, ok := apierrors.SuggestsClientDelay(err); ok && retry > 2*retries.First {
		retry = min(max(retry, time.Duration(seconds)*time.Second), 2*retries.Max)
	}
	return wait.Jitter(retry, 0.2)
}

// attempt lists if it must, and then watches until the stream ends.
func (w *watch) attempt(ctx context.Context, at *position) error {
	w.mu.Lock()
	reason := w.needed
	w.mu.Unlock()
	if reason != "" {
		*at = position{breaks: w.cache.Conn.Breaks()}
		if err := w.list(ctx, reason); err != nil {
			return err
		}
	}
	return w.stream(ctx, at)
}

func (w *watch) ended(err error) {
	w.mu.Lock()
	w.pause()
	switch {
	case expired(err):
		w.distrust(ReasonExpired)
	case rewound(err):
		w.distrust(ReasonRewound)
	case errors.Is(err, store.ErrLost):
		w.distrust(ReasonDamaged)
	}
	w.mu.Unlock()
	if err == nil {
		return
	}
	// The probe finds out whether the link is down, the credentials are refused or the kind is gone.
	if code := statusCode(err); code == 0 || code == http.StatusNotFound || code == http.StatusUnauthorized {
		w.cache.Conn.Poke()
	}
	switch {
	case expired(err):
		err = errors.New("the server's history has expired, and it is being listed again")
	case rewound(err):
		err = errRewound
	}
	w.failed(err, lasting(err))
}

func statusCode(err error) int {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return int(status.ErrStatus.Code)
	}
	return 0
}

// lasting reports whether the next attempt is likely to fail too, so that readers need not wait for it.
func lasting(err error) bool {
	code := statusCode(err)
	return code == http.StatusForbidden || code == http.StatusInternalServerError || code == http.StatusServiceUnavailable
}

func expired(err error) bool { return statusCode(err) == http.StatusGone }

func rewound(err error) bool {
	return apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge) ||
		statusCode(err) == http.StatusGatewayTimeout && strings.Contains(err.Error(), "Too large resource version")
}

// checkVersion asks whether the server has reached a version, because a watch from a future one
// would stay silent. Any name will do: the server looks at the version first.
func (w *watch) checkVersion(ctx context.Context, version string) error {
	_, err := w.cache.Conn.Read(ctx, connect.Request{
		Path:  w.target.Resource.Path(cmp.Or(w.target.Namespace, metav1.NamespaceDefault), noObject),
		Query: url.Values{"resourceVersion": {version}},
	})
	switch statusCode(err) {
	case http.StatusNotFound:
		return nil
	case http.StatusForbidden, http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusUnprocessableEntity:
		// Without an answer the version cannot be trusted, and a list needs no more than the watch did.
		return apierrors.NewResourceExpired("the saved version cannot be checked")
	}
	return err
}
