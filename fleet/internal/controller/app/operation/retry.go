package operation

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// The default back-off is Argo CD's.
const (
	defaultDelay    = 5 * time.Second
	defaultFactor   = 2
	defaultMaxDelay = 3 * time.Minute
	// minDelay keeps unlimited retries from spinning.
	minDelay = 100 * time.Millisecond
)

// Final reports whether no retry follows the operation's present attempt. A deletion is retried
// until it succeeds or one of its hooks fails.
func Final(op *v1alpha1.OperationState) bool {
	if op.Deletion {
		return false
	}
	retry := op.Operation.Retry
	return retry == nil || (retry.Limit >= 0 && op.RetryCount >= retry.Limit)
}

// hookFailed reports whether a hook has run and failed. One that the server refused has done nothing.
func hookFailed(op *v1alpha1.OperationState) bool {
	return slices.ContainsFunc(results(op), func(r v1alpha1.ObjectResult) bool {
		return r.HookPhase == v1alpha1.OperationFailed && r.Status == v1alpha1.ResultSynced
	})
}

// DeletionStopped reports whether op, which may be nil, is a deletion that a failed hook has ended. Only a person takes it up again.
func DeletionStopped(op *v1alpha1.OperationState) bool {
	return op != nil && op.Deletion && op.Phase.Completed() && hookFailed(op)
}

// RetriesDeletion reports whether a request is one that takes up such a deletion: a plain sync, with or without hooks.
func RetriesDeletion(request v1alpha1.Operation) bool {
	sync := Options(request)
	return request.Recover == "" && !sync.DryRun && len(sync.Resources) == 0 && len(Revisions(request)) == 0
}

// RetryDeletion carries out the app's request. It is the same operation, so the hooks that have succeeded do not run again.
func RetryDeletion(op *v1alpha1.OperationState, app *v1alpha1.FleetApp) {
	if !RetriesDeletion(*app.Operation) {
		return
	}
	op.Phase, op.Message, op.FinishedAt, op.RequestGeneration = v1alpha1.OperationRunning, "retrying on request", nil, app.Generation
	if op.RetryCount++; SkipsHooks(*app.Operation) {
		// The hooks are rendered from these.
		op.Pins = nil
	}
}

// delay is the wait before a retry that has had this many before it.
func delay(retry *v1alpha1.RetryStrategy, earlier int64) time.Duration {
	first, factor, longest := defaultDelay, int64(defaultFactor), defaultMaxDelay
	if retry != nil && retry.Backoff != nil {
		if d, err := ParseDuration(retry.Backoff.Duration); err == nil && retry.Backoff.Duration != "" {
			first = d
		}
		if d, err := ParseDuration(retry.Backoff.MaxDuration); err == nil && d > 0 {
			longest = d
		}
		if retry.Backoff.Factor != nil {
			factor = max(1, *retry.Backoff.Factor)
		}
	}
	grown := float64(max(first, minDelay)) * math.Pow(float64(factor), float64(earlier))
	if grown >= float64(longest) {
		return max(longest, minDelay)
	}
	return time.Duration(grown)
}

// ParseDuration reads a number of seconds, or a duration such as "2m". Empty is zero.
func ParseDuration(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a duration: write seconds, or such as \"2m\"", text)
	}
	return d, nil
}

// CheckRetry returns what is wrong with the retry strategy at a field's path.
func CheckRetry(path string, retry *v1alpha1.RetryStrategy) error {
	if retry == nil || retry.Backoff == nil {
		return nil
	}
	if _, err := ParseDuration(retry.Backoff.Duration); err != nil {
		return fmt.Errorf("%s.backoff.duration: %w", path, err)
	}
	if _, err := ParseDuration(retry.Backoff.MaxDuration); err != nil {
		return fmt.Errorf("%s.backoff.maxDuration: %w", path, err)
	}
	if factor := retry.Backoff.Factor; factor != nil && *factor < 1 {
		return fmt.Errorf("%s.backoff.factor is %d, and must be at least 1", path, *factor)
	}
	return nil
}
