package decide

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// CheckRequest returns why the app would refuse a request, as far as its spec tells.
func CheckRequest(spec *v1alpha1.FleetAppSpec, request v1alpha1.Operation) error {
	revisions := operation.Revisions(request)
	err := cmp.Or(Admit(spec).Err(), operation.CheckRetry("operation.retry", request.Retry), clusters.Validate(spec, request.Sync), CheckRevisionCount(spec, revisions))
	if err != nil || spec.Release == nil {
		return err
	}
	for i, revision := range revisions {
		if pinned := source.Display(spec.Release.Revisions[i]); revision != "" && !sameRevision(pinned, revision) {
			return fmt.Errorf("the app belongs to a set and is at release %s, so it syncs only revision %s, not %s: change the set, and the app follows when its step opens", spec.Release.Name, pinned, revision)
		}
	}
	return nil
}

// CheckRevisionCount accepts no revisions, or one for each source.
func CheckRevisionCount(spec *v1alpha1.FleetAppSpec, revisions []string) error {
	if sources := len(spec.AllSources()); len(revisions) > 0 && len(revisions) != sources {
		return fmt.Errorf("%d revisions are given for the app's %d sources: give one for each source, in order, and an empty one to leave a source as it is", len(revisions), sources)
	}
	return nil
}

// sameRevision reports whether given is the revision, or a commit's ID cut to at least 7 digits.
func sameRevision(revision, given string) bool {
	commit := len(revision) >= 40 && strings.Trim(revision, "0123456789abcdef") == ""
	return revision == given || (commit && len(given) >= 7 && strings.HasPrefix(revision, given))
}

// Refusal returns why the app's request cannot run now, or nil. set is the app's, hold what holds the app,
// and window the sync window that holds a sync by hand. Each may be nil.
func Refusal(s *State, set *v1alpha1.FleetSet, hold, window *Problem) error {
	request, release := WithoutSetRevisions(s.App, set, *s.App.Operation), s.App.Spec.Release
	switch {
	case s.Cluster.Observed:
		return errors.New(observedOnly(s.Cluster))
	case request.Recover == v1alpha1.RecoverCluster && s.Progress.Ledger.Kept == "" && !hold.Has(Overtaken):
		return errors.New("the app has met no mark of a newer operation or of another hub")
	case request.Recover == v1alpha1.RecoverCluster:
		return CheckRequest(&s.App.Spec, request)
	}
	cause := Blocked(s)
	if request.Recover == "" {
		cause = cmp.Or(cause, hold)
	}
	// A sync by hand of a set's app must not take a new render past the steps.
	if release != nil && release.Sync {
		cause = cmp.Or(cause, NewRender(s))
	}
	if !operation.Options(request).DryRun {
		cause = cmp.Or(cause, window)
	}
	return cmp.Or(cause.Err(), CheckRequest(&s.App.Spec, request))
}

// AnswersWhileHeld reports whether an app that is held or observed takes up its request now. The
// answer is a refusal, unless the request is one to recover.
func AnswersWhileHeld(s *State) bool {
	return s.App.Operation != nil && (!s.Operating() || s.App.Operation.Recover != "" && !s.Cluster.Observed)
}

// Accept records the answer to the app's request, which asks for the render r.
func Accept(s *State, r *Render, now time.Time) {
	if s.App.Operation.Recover == v1alpha1.RecoverCluster {
		Acknowledge(s)
		operation.Keep(&s.Progress, s.App, r.Digests, now)
		return
	}
	request := Completed(&s.App.Spec, *s.App.Operation)
	if request.Recover == v1alpha1.RecoverHub && !request.Sync.DryRun {
		Acknowledge(s)
	}
	begin(s, v1alpha1.OperationState{Operation: request, RequestGeneration: s.App.Generation, Queued: true}, r, now)
}

// Completed returns a copy of a request, with what the app's policy adds to it.
func Completed(spec *v1alpha1.FleetAppSpec, request v1alpha1.Operation) v1alpha1.Operation {
	request = *request.DeepCopy()
	if request.Sync == nil {
		request.Sync = &v1alpha1.SyncOperation{}
	}
	// Only an operation that flotilla starts may count as whole without its hooks.
	if operation.SkipsHooks(request) {
		request.InitiatedBy.Automated = false
	}
	if request.Retry == nil && !request.Sync.DryRun {
		request.Retry = retryOf(spec)
	}
	// The policy would prune next in any case, and that second operation would run the hooks again.
	if prunes(spec) && len(request.Sync.Resources) == 0 {
		request.Sync.Prune = true
	}
	return request
}
