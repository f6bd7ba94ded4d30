package decide

import (
	"errors"
	"fmt"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
)

// Unfinished is the phase of an operation that has not ended.
func Unfinished(op *model.Operation) v1alpha1.OperationPhase {
	if op.Terminate {
		return v1alpha1.OperationTerminating
	}
	return v1alpha1.OperationRunning
}

// Outcome tells how an operation stands once a call has ended with err.
func Outcome(cluster string, op *model.Operation, l *ledger.Ledger, err error) model.Progress {
	failures := l.Where(ledger.Failed)
	switch {
	case errors.Is(err, syncerr.ErrFailed):
		progress := l.Progress(v1alpha1.OperationFailed, failureMessage(cluster, failures))
		progress.Transient = onlyTransient(failures)
		return progress
	case syncerr.IsRefusal(err):
		progress := l.Progress(v1alpha1.OperationFailed, err.Error())
		progress.Transient = syncerr.TransientCause(err) != ""
		return progress
	}
	wait, ok := errors.AsType[syncerr.Wait](err)
	if !ok {
		wait = syncerr.WaitFor(syncerr.Shortly, "cluster %s: %s", cluster, syncerr.Clip(err.Error()))
	}
	progress := l.Progress(Unfinished(op), wait.Error())
	progress.RetryAfter = wait.After
	if len(failures) > 0 {
		progress.Message = failureMessage(cluster, failures) + "; " + progress.Message
	}
	return progress
}

func failureMessage(cluster string, failures []v1alpha1.ObjectResult) string {
	var causes []string
	for _, result := range failures {
		causes = append(causes, fmt.Sprintf("%s: %s", Subject(result), result.Message))
	}
	return fmt.Sprintf("on cluster %s, %s", cluster, syncerr.Summary(causes, "; "))
}

// Subject names the object of a result in a message.
func Subject(result v1alpha1.ObjectResult) string {
	if result.HookType != "" {
		return fmt.Sprintf("%s hook %s", result.HookType, result.ObjectRef)
	}
	return result.String()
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

// Final reports whether no retry follows this attempt, should it fail as the results now stand.
func Final(op *model.Operation, l *ledger.Ledger) bool {
	return op.Final && (!op.RetryTransient || !onlyTransient(l.Where(ledger.Failed)))
}

// Tally is the message of an operation that has succeeded.
func Tally(l *ledger.Ledger) string {
	count := func(status v1alpha1.ResultCode, hook bool) int {
		return len(l.Where(func(r v1alpha1.ObjectResult) bool { return r.Status == status && hook == (r.HookType != "") }))
	}
	var parts []string
	for _, part := range []struct {
		n    int
		text string
	}{
		{count(v1alpha1.ResultSynced, false), "applied"},
		{count(v1alpha1.ResultSynced, true), "run as hooks"},
		{count(v1alpha1.ResultPruned, false), "deleted"},
		{count(v1alpha1.ResultPruneSkipped, false), "left in place"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, part.text))
		}
	}
	if len(parts) == 0 {
		return "nothing to change"
	}
	return "objects: " + strings.Join(parts, ", ")
}
