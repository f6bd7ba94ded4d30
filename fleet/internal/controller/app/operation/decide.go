// Package operation decides when an app's operations start, resume, retry and stop, and keeps
// their record in the app's status. It does no I/O, and time is an input.
package operation

import (
	"fmt"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Digests identify what an operation would deploy.
type Digests struct {
	// Inputs covers what people write: the files that the app reads, and its parameters.
	Inputs string
	// Output covers the render. It can change alone, when a chart asks which APIs its cluster serves.
	Output string
}

// Facts are all that a decision depends on, besides the status.
type Facts struct {
	Now time.Time
	// Requested says that the app's operation field is set.
	Requested bool
	// Deleting says that the app's objects are to be removed.
	Deleting bool
	// Automated says that the app syncs without being asked.
	Automated bool
	// Target is the render of the newest revisions. It is nil while that is not known.
	Target *Digests
	// PruneDue says that the policy prunes, and that the cluster holds objects to prune.
	PruneDue bool
	// Obsolete says that the spec no longer gives the inputs of the running operation.
	Obsolete bool
	// SameEffect says that the inputs which would supersede it deploy what it does.
	SameEffect bool
	// Terminate is the ID of an operation that a person has asked to stop.
	Terminate string
	// Timeout bounds an operation, retries included. Zero is no bound.
	Timeout time.Duration
	// Unblocked says that what the last attempt lacked has arrived, so its retry need not wait.
	Unblocked bool
}

// longestHookWait is how long the hooks of a superseded operation may go on if the app has no timeout.
// To stop a migration can lose data, whereas the wait is in the status and a person can end it.
const longestHookWait = 24 * time.Hour

// Action is the next thing to do.
type Action int

// The actions.
const (
	// Rest means that no operation is due.
	Rest Action = iota
	// Accept begins the requested operation.
	Accept
	// Start begins an automated operation.
	Start
	// StartWithoutHooks begins an automated operation for a render that changed with the cluster
	// alone. The hooks have already run for these inputs.
	StartWithoutHooks
	// StartDeletion begins the removal of the app's objects.
	StartDeletion
	// Dequeue lets an accepted operation run, now that its request is gone.
	Dequeue
	// Resume takes the operation further.
	Resume
	// AwaitRetry leaves the operation alone until Wake.
	AwaitRetry
	// Retarget makes the newer inputs the operation's own, so that its hooks do not run again for them.
	Retarget
	// Halt stops the operation, and leaves its inputs failed.
	Halt
	// Supersede stops the operation to make way for another, once the hooks that have begun have finished.
	Supersede
)

// Decision is an action and what it needs.
type Decision struct {
	Action Action
	// Why is the message of an operation that is halted or superseded.
	Why string
	// Wake, unless zero, is when time alone changes the decision.
	Wake time.Time
}

// Active reports whether an operation has begun and not ended.
func Active(status *v1alpha1.FleetAppStatus) bool {
	return status.OperationState != nil && !status.OperationState.Phase.Completed()
}

// Decide returns the next action for an app whose cluster is connected.
func Decide(status *v1alpha1.FleetAppStatus, f Facts) Decision {
	if Active(status) {
		return decideActive(status.OperationState, f)
	}
	switch op := status.OperationState; {
	case f.Deleting && DeletionStopped(op) && f.Requested:
		return Decision{Action: Accept}
	case f.Deleting && (DeletionStopped(op) || op != nil && op.Deletion && op.Phase == v1alpha1.OperationSucceeded):
		return Decision{Action: Rest}
	case f.Deleting:
		return Decision{Action: StartDeletion}
	case f.Requested:
		return Decision{Action: Accept}
	case !f.Automated || f.Target == nil:
		return Decision{Action: Rest}
	}
	ledger := status.Ledger
	deployed := ledger.Deployed == f.Target.Output
	switch {
	case ledger.Attempted != f.Target.Inputs && (!deployed || f.PruneDue):
		return Decision{Action: Start}
	case !deployed && ledger.Deployed != "":
		return Decision{Action: StartWithoutHooks}
	}
	return Decision{Action: Rest}
}

func decideActive(op *v1alpha1.OperationState, f Facts) Decision {
	if op.Phase == v1alpha1.OperationTerminating {
		return decideTerminating(op, f)
	}
	var deadline time.Time
	if !op.Deletion {
		if f.Timeout > 0 {
			deadline = op.StartedAt.Add(f.Timeout)
		}
		if d, ok := interruption(op, f, deadline); ok {
			return d
		}
	}
	if op.RetryAt == nil || f.Unblocked || !f.Now.Before(op.RetryAt.Time) {
		return Decision{Action: Resume, Wake: deadline}
	}
	if deadline.IsZero() || op.RetryAt.Time.Before(deadline) {
		deadline = op.RetryAt.Time
	}
	return Decision{Action: AwaitRetry, Wake: deadline}
}

func decideTerminating(op *v1alpha1.OperationState, f Facts) Decision {
	if op.SupersededAt == nil {
		return Decision{Action: Resume}
	}
	deadline, bound := op.SupersededAt.Add(longestHookWait), fmt.Sprintf("%s (set spec.syncPolicy.timeout for another bound)", longestHookWait)
	if f.Timeout > 0 {
		deadline, bound = op.StartedAt.Add(f.Timeout), fmt.Sprintf("%s (spec.syncPolicy.timeout)", f.Timeout)
	}
	switch {
	case f.Terminate == op.ID:
		return Decision{Action: Halt, Why: whyStopped(op) + ", and terminated on request"}
	case !f.Now.Before(deadline):
		return Decision{Action: Halt, Why: whyStopped(op) + ", and timed out after " + bound}
	}
	return Decision{Action: Resume, Wake: deadline}
}

func interruption(op *v1alpha1.OperationState, f Facts, deadline time.Time) (Decision, bool) {
	newer := f.Automated && f.Target != nil && f.Target.Inputs != op.Digest && followsSources(op)
	switch {
	case f.Deleting:
		return Decision{Action: Supersede, Why: "stopped because the app is being deleted"}, true
	case op.Queued && f.Requested:
		// This may be the same request or a later one. Nothing has run, so taking it again is right for both.
		return Decision{Action: Accept}, true
	case op.Queued:
		return Decision{Action: Dequeue}, true
	case f.Terminate == op.ID:
		return Decision{Action: Halt, Why: "terminated on request"}, true
	case (f.Obsolete || newer) && f.SameEffect:
		return Decision{Action: Retarget}, true
	case f.Obsolete:
		return Decision{Action: Supersede, Why: "superseded by a change to the app's spec"}, true
	case newer:
		return Decision{Action: Supersede, Why: "superseded by a newer revision"}, true
	case f.Requested && op.RetryAt != nil:
		return Decision{Action: Supersede, Why: "superseded by a sync by hand"}, true
	case op.RetryTransient && op.RetryAt != nil && !f.Automated:
		return Decision{Action: Halt, Why: "not retried, because automated sync is now off: " + op.Message}, true
	case !deadline.IsZero() && !f.Now.Before(deadline):
		return Decision{Action: Halt, Why: fmt.Sprintf("timed out after %s (spec.syncPolicy.timeout): %s", f.Timeout, op.Message)}, true
	}
	return Decision{}, false
}

// followsSources reports whether an operation was for the newest revisions, and not for named ones.
func followsSources(op *v1alpha1.OperationState) bool { return len(Revisions(op.Operation)) == 0 }
