package decide

import (
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Work is what a task was found to have to do when its attempt began.
type Work int

// The kinds of work.
const (
	Nothing Work = iota
	Change
	Creation
)

// NamespaceState is what is known of the namespace that CreateNamespace is to provide.
type NamespaceState int

// The states of that namespace.
const (
	NamespaceUnknown NamespaceState = iota
	NamespaceMissing
	NamespacePresent
)

// Survey is what an attempt has found out about its tasks. From it follows which dry runs are due.
type Survey struct {
	Work map[plan.Key]Work
	// Checked holds the tasks that need no further dry run.
	Checked   map[plan.Key]bool
	Namespace NamespaceState
}

// NewSurvey knows nothing yet.
func NewSurvey() *Survey { return &Survey{Work: map[plan.Key]Work{}, Checked: map[plan.Key]bool{}} }

// Unsurveyed returns the tasks whose work is not known.
func (s *Survey) Unsurveyed(tasks []*Task) []*Task {
	return Filter(tasks, func(t *Task) bool {
		_, known := s.Work[t.Key]
		return !known
	})
}

// NeedsNamespace reports whether to ask for the destination namespace: something is to be created, and
// no task brings that namespace along.
func (s *Survey) NeedsNamespace(name string, all []*Task) bool {
	return s.Namespace == NamespaceUnknown && name != "" &&
		slices.ContainsFunc(all, func(t *Task) bool { return s.Work[t.Key] == Creation }) &&
		!slices.ContainsFunc(all, func(t *Task) bool { return t.Ref == plan.Namespace(name) })
}

// LoneWrite returns the task of a tier whose one piece of work is to apply an object, or nil. It is the
// next to be written, so if the server refuses it, nothing more has changed than after a refused dry run.
func (s *Survey) LoneWrite(tier []*Task) (lone *Task) {
	for _, t := range tier {
		switch w := s.Work[t.Key]; {
		case w == Nothing && !t.Hook:
		case t.Hook || lone != nil || t.Options.Force || t.Options.Replace || s.Namespace == NamespaceMissing:
			return nil
		default:
			lone = t
		}
	}
	if lone == nil || s.Work[lone.Key] == Change {
		return lone
	}
	// A creation reserves the other objects too, and an app with an inventory is no longer taken over as it runs.
	for key, w := range s.Work {
		if w != Nothing && key != lone.Key {
			return nil
		}
	}
	return lone
}

// DryRuns returns the unchecked tasks about which a dry run would now tell anything.
func (s *Survey) DryRuns(l *ledger.Ledger, destination string, all []*Task) []*Task {
	return Filter(all, func(t *Task) bool {
		if s.Checked[t.Key] || s.Work[t.Key] == Nothing || s.Namespace == NamespaceMissing && t.Ref.Namespace == destination {
			return false
		}
		return !slices.ContainsFunc(t.Needs, func(need plan.Key) bool {
			work, sent := s.Work[need], l.Result(need).Status != ""
			if plan.IsNamespace(need.Ref) {
				// Its labels decide which Pods are admitted.
				return !sent && (work == Creation || work == Change && t.Ref.Kind == "Pod")
			}
			return sent || work != Nothing
		})
	})
}

// Inconclusive returns a test of whether a dry run's failure may be gone when its object is written.
func (s *Survey) Inconclusive(all []*Task) func(*Task, error) bool {
	created := slices.IndexFunc(all, func(t *Task) bool { return !t.Hook && s.Work[t.Key] == Creation })
	return func(t *Task, err error) bool {
		// A webhook may ask for something that an earlier stage creates.
		afterCreation := created >= 0 && all[created].stage < t.stage
		return syncerr.NotServed(err) && t.Options.SkipDryRunOnMissing ||
			syncerr.WebhookDown(err) || syncerr.Mentions(err, "does not support dry run", "exceeded quota") ||
			afterCreation && syncerr.Mentions(err, "admission webhook")
	}
}

// RecordDryRun records what the tasks would have done.
func (s *Survey) RecordDryRun(l *ledger.Ledger, all []*Task) {
	for _, t := range all {
		message := "would be applied"
		if !s.Checked[t.Key] {
			message += "; not checked, because it depends on another object of this sync"
		}
		if s.Work[t.Key] != Nothing {
			l.Record(t.Result(v1alpha1.ResultSynced, message+" (dry run)"))
		}
	}
}

// How long a rejection may be no more than a matter of time.
const (
	// kindGrace is for a kind to be served.
	kindGrace = time.Minute
	// schemaGrace is for every API server to take up a changed CRD, of which no status tells.
	schemaGrace = 10 * time.Second
	// webhookGrace is for the server of a webhook that is starting.
	webhookGrace = 30 * time.Second
)

// Grace returns for how long a rejected task is tried again before it fails, and at what interval.
func Grace(l *ledger.Ledger, t *Task, rejection error) (limit, every time.Duration) {
	switch defined := DefinedNow(l, t); {
	case syncerr.IsRefusal(rejection):
	case syncerr.NotServed(rejection) && (defined || t.Options.SkipDryRunOnMissing):
		return kindGrace, syncerr.Soon
	case syncerr.WebhookDown(rejection):
		return webhookGrace, syncerr.Shortly
	case defined:
		return schemaGrace, syncerr.Soon
	}
	return 0, 0
}

// Rejection returns the result of a task that has failed.
func Rejection(l *ledger.Ledger, t *Task, rejection error) v1alpha1.ObjectResult {
	result := t.Result(v1alpha1.ResultSyncFailed, t.Message(rejection))
	// A hook that the server has taken may have run, and only a person or a retry policy runs it again.
	if !t.Hook || l.Result(t.Key).Status != v1alpha1.ResultSynced {
		result.Transient = syncerr.TransientCause(rejection)
	}
	if t.Hook {
		result.HookPhase = v1alpha1.OperationFailed
	}
	return result
}
