package operation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
)

// Options returns a request's sync options, which may be left out.
func Options(request v1alpha1.Operation) v1alpha1.SyncOperation {
	if request.Sync == nil {
		return v1alpha1.SyncOperation{}
	}
	return *request.Sync
}

// Revisions returns the revisions that a request names, or none.
func Revisions(request v1alpha1.Operation) []string {
	sync := Options(request)
	if len(sync.Revisions) == 0 && sync.Revision != "" {
		return []string{sync.Revision}
	}
	return sync.Revisions
}

// SkipsHooks reports whether a request asks to run no hook.
func SkipsHooks(request v1alpha1.Operation) bool {
	strategy := Options(request).SyncStrategy
	return strategy != nil && strategy.Apply != nil
}

// Whole reports whether an operation's success proves its inputs.
func Whole(op *v1alpha1.OperationState) bool {
	sync := Options(op.Operation)
	if op.Deletion || sync.DryRun || len(sync.Resources) > 0 {
		return false
	}
	return op.Operation.InitiatedBy.Automated || !SkipsHooks(op.Operation)
}

// BoundByWindows reports whether sync windows hold an operation. They do not hold what only stops, deletes or rehearses.
func BoundByWindows(op *v1alpha1.OperationState) bool {
	return !op.Deletion && op.Phase != v1alpha1.OperationTerminating && !Options(op.Operation).DryRun
}

// NextNumber is that of the operation which follows one that has ended.
func NextNumber(status *v1alpha1.FleetAppStatus) int64 {
	if last := status.OperationState; last != nil {
		return max(status.Ledger.Operation, last.Number) + 1
	}
	return status.Ledger.Operation + 1
}

// Begin replaces the last operation, whole, by op. It gives op its number, ID, phase and start.
func Begin(status *v1alpha1.FleetAppStatus, app types.UID, op v1alpha1.OperationState, digests Digests, now time.Time) {
	op.Number = NextNumber(status)
	if last := status.OperationState; last != nil {
		if last.Queued {
			// It never ran, so neither its number nor its attempt counts.
			op.Number = last.Number
			if Whole(last) {
				status.Ledger.Attempted = ""
			}
		} else {
			remember(status, last)
		}
	}
	op.ID = fmt.Sprintf("%s-%d", app, op.Number)
	op.Phase, op.StartedAt, op.Digest = v1alpha1.OperationRunning, Seconds(now), digests.Inputs
	if op.SyncResult == nil {
		op.SyncResult = &v1alpha1.SyncResult{}
	}
	status.OperationState = &op
	chooseEvent(status)

	ledger := &status.Ledger
	// Unless the last sync is known to have ended well, it may have written what the cache has yet to see.
	op.Verify = !op.Deletion && len(status.Inventory) > 0 && (ledger.Deployed == "" || op.RequestGeneration != 0 || op.HelmEvent == v1alpha1.HelmRollback)
	// An operation that marks nothing must not make a newer mark look like its own.
	if Options(op.Operation).DryRun || digests == (Digests{}) && !op.Deletion {
		return
	}
	ledger.Operation, ledger.Kept = max(ledger.Operation, op.Number), ""
	switch {
	case op.Deletion:
		ledger.Attempted, ledger.Deployed, ledger.Failure, ledger.Applied = "", "", "", nil
	case Whole(&op):
		ledger.Attempted, ledger.Deployed, ledger.Failure = digests.Inputs, "", ""
	case ledger.Deployed != digests.Output && (ledger.Attempted != digests.Inputs || ledger.Deployed != ""):
		// A part of some other render is about to be applied.
		ledger.Attempted, ledger.Deployed, ledger.Failure = "", "", ""
	}
}

const (
	otherOperationsKept = 10
	maxRecordMessage    = 512
)

// remember keeps an operation that is about to be replaced, unless it is one for the history.
func remember(status *v1alpha1.FleetAppStatus, op *v1alpha1.OperationState) {
	if op.FinishedAt != nil && (op.Phase != v1alpha1.OperationSucceeded || !Whole(op)) {
		records := append(slices.Clone(status.OtherOperations), Summarize(op))
		status.OtherOperations = records[max(0, len(records)-otherOperationsKept):]
	}
}

// Summarize returns the record of an operation that has ended.
func Summarize(op *v1alpha1.OperationState) v1alpha1.OperationRecord {
	dryRun := Options(op.Operation).DryRun
	record := v1alpha1.OperationRecord{
		Number: op.Number, Phase: op.Phase, DryRun: dryRun, Partial: !dryRun && !op.Deletion && !Whole(op), User: op.Operation.InitiatedBy.Username, FinishedAt: *op.FinishedAt,
	}
	if op.Phase != v1alpha1.OperationSucceeded {
		record.Message = excerpt.Ends(op.Message, maxRecordMessage)
	}
	if result := op.SyncResult; result != nil {
		if record.Revisions = result.Revisions; result.Revision != "" {
			record.Revisions = []string{result.Revision}
		}
	}
	return record
}

// Refuse records a request that cannot run. What the app has proved stays proved.
func Refuse(status *v1alpha1.FleetAppStatus, app *v1alpha1.FleetApp, why string, now time.Time) {
	Begin(status, app.UID, v1alpha1.OperationState{Operation: *app.Operation.DeepCopy(), RequestGeneration: app.Generation}, Digests{}, now)
	end(status.OperationState, v1alpha1.OperationError, why, now)
}

// Keep records a request to keep what the cluster has, in place of the render with these digests.
func Keep(status *v1alpha1.FleetAppStatus, app *v1alpha1.FleetApp, digests Digests, now time.Time) {
	Begin(status, app.UID, v1alpha1.OperationState{Operation: *app.Operation.DeepCopy(), RequestGeneration: app.Generation}, Digests{}, now)
	end(status.OperationState, v1alpha1.OperationSucceeded, "what the cluster has is kept", now)
	ledger := &status.Ledger
	ledger.Attempted, ledger.Deployed, ledger.Failure, ledger.Kept, ledger.Applied = "", "", "", digests.Inputs, nil
}

// Reproduced notes that a build of flotilla has rendered these digests, if they are what is deployed.
func Reproduced(status *v1alpha1.FleetAppStatus, digests Digests, build string) {
	if ledger := &status.Ledger; ledger.Deployed != "" && ledger.Deployed == digests.Output {
		ledger.RenderedBy, ledger.RenderedFrom = build, digests.Inputs
	}
}

// Stop carries out a decision to halt or supersede. The operation ends once its hooks have.
func Stop(status *v1alpha1.FleetAppStatus, d Decision, now time.Time) {
	op := status.OperationState
	op.Phase, op.Message, op.RetryAt, op.Queued = v1alpha1.OperationTerminating, d.Why, nil, false
	if op.SupersededAt = nil; d.Action != Supersede {
		return
	}
	if op.SupersededAt = new(Seconds(now)); Whole(op) {
		// These inputs did not fail, so they may be tried again if they come back.
		status.Ledger.Attempted, status.Ledger.Failure = "", ""
	}
}

// stillEnding joins, in a terminating operation's message, why it was stopped and what it waits for.
const stillEnding = "; still ending: "

func whyStopped(op *v1alpha1.OperationState) string {
	why, _, _ := strings.Cut(op.Message, stillEnding)
	return why
}

// Abandon forgets all that was done in a cluster that the app no longer deploys to.
func Abandon(status *v1alpha1.FleetAppStatus, why string, now time.Time) {
	if Active(status) {
		end(status.OperationState, v1alpha1.OperationFailed, why, now)
	}
	status.Inventory = nil
	status.Ledger = v1alpha1.Ledger{Pins: status.Ledger.Pins, PinsOf: status.Ledger.PinsOf, Operation: status.Ledger.Operation}
}

// Outcome is where an attempt stands.
type Outcome struct {
	Phase   v1alpha1.OperationPhase
	Message string
	// Transient says that the attempt failed only for causes that can pass by themselves.
	Transient bool
	// Output is the digest of the render that the attempt worked on.
	Output string
	// Release and HistoryLimit are the app's, for the history.
	Release      string
	HistoryLimit int
}

// Record notes an attempt's outcome, and plans the retry if one is due.
func Record(status *v1alpha1.FleetAppStatus, o Outcome, now time.Time) {
	op := status.OperationState
	op.RetryAt = nil
	switch {
	case op.Phase == v1alpha1.OperationTerminating:
		if op.Message = whyStopped(op); o.Phase.Completed() {
			fail(status, v1alpha1.OperationFailed, op.Message, now)
		} else if op.Message += stillEnding + o.Message; op.SupersededAt != nil {
			op.Message += "; flotilla app terminate stops its hooks"
		}
	case !o.Phase.Completed():
		if op.Message = o.Message; Overdue(status) && progressed(op) {
			status.Ledger.Failure = ""
		}
	case o.Phase == v1alpha1.OperationSucceeded:
		end(op, o.Phase, o.Message, now)
		if Whole(op) {
			succeed(status, o)
		}
	case op.Deletion && hookFailed(op), Final(op) && (!op.RetryTransient || !o.Transient):
		fail(status, o.Phase, o.Message, now)
	default:
		if op.RetryTransient && op.RetryCount >= quietRetries {
			status.Ledger.Failure = o.Message
		}
		at := now.Add(delay(op.Operation.Retry, op.RetryCount)).Truncate(time.Microsecond)
		op.RetryCount++
		op.RetryAt = &metav1.MicroTime{Time: at}
		op.Message = fmt.Sprintf("attempt %d failed, the next is at %s: %s", op.RetryCount, at.UTC().Format(time.RFC3339), o.Message)
	}
}

func succeed(status *v1alpha1.FleetAppStatus, o Outcome) {
	op := status.OperationState
	ledger := &status.Ledger
	ledger.Deployed, ledger.Failure, ledger.FormerHubs, ledger.Installation = o.Output, "", nil, v1alpha1.InstallationComplete
	ledger.Applied = slices.DeleteFunc(slices.Clone(ledger.Applied), func(r v1alpha1.AppliedRender) bool { return r.Output != o.Output })
	history := append(slices.Clone(status.History), v1alpha1.SyncRecord{
		ID: op.Number, Revision: op.SyncResult.Revision, Revisions: op.SyncResult.Revisions,
		Release: o.Release, DeployedAt: *op.FinishedAt, User: op.Operation.InitiatedBy.Username,
	})
	status.History = history[max(0, len(history)-o.HistoryLimit):]
}

func fail(status *v1alpha1.FleetAppStatus, phase v1alpha1.OperationPhase, message string, now time.Time) {
	op := status.OperationState
	end(op, phase, message, now)
	if Whole(op) && status.Ledger.Attempted == op.Digest {
		status.Ledger.Failure = message
	}
}

func end(op *v1alpha1.OperationState, phase v1alpha1.OperationPhase, message string, now time.Time) {
	op.Phase, op.Message, op.FinishedAt = phase, message, new(Seconds(now))
	op.RetryAt, op.Queued = nil, false
}

// Seconds is a time as the API server stores it, so that a status equals its stored form.
func Seconds(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
