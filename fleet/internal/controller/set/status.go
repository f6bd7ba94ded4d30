package set

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/rollout"
)

const (
	maxMessage = 1000
	maxNames   = 20
)

// withHistory returns status with one record for each stored release.
func (r *runner) withHistory(before v1alpha1.FleetSetStatus) (v1alpha1.FleetSetStatus, error) {
	status := *before.DeepCopy()
	status.History = nil
	for _, name := range r.releases.Names() {
		if i := slices.IndexFunc(before.History, func(h v1alpha1.ReleaseRecord) bool { return h.Name == name }); i >= 0 {
			status.History = append(status.History, before.History[i])
			continue
		}
		stored, err := r.releases.Get(name)
		if err != nil {
			return status, err
		}
		status.History = append(status.History, stored.Record())
	}
	return status, nil
}

// report adds what the rollout does not know to its status, and the conditions.
func (r *runner) report(w *world, decision rollout.Decision) v1alpha1.FleetSetStatus {
	status, b := decision.Status, &r.build
	status.ObservedGeneration, status.ObservedRefresh, status.Revisions = b.generation, b.refresh, b.revisions
	moving := status.Phase == v1alpha1.RolloutProgressing || status.Phase == v1alpha1.RolloutRollingBack

	held := heldApps(w, decision.Unmatched)
	problem := cmp.Or(b.err, r.rejected)
	if problem != nil {
		r.hold(&status, v1alpha1.RolloutError, errorReason(problem, b.err != nil), clip(problem.Error()))
	}
	reason, message := "Completed", fmt.Sprintf("release %s is %s", status.Release, rollout.Summary(&status))
	if wait := status.WaitingFor; wait != nil {
		reason, message = string(wait.Reason), wait.Message
	}
	ready := status.Phase == v1alpha1.RolloutCompleted
	r.setCondition(&status, v1alpha1.ConditionReady, ready, reason, message)
	r.setCondition(&status, v1alpha1.ConditionRolloutProgressing, moving, string(status.Phase), "")
	r.setCondition(&status, v1alpha1.ConditionResourcesUpToDate, ready && held == "", string(status.Phase), "")
	if problem != nil {
		r.setCondition(&status, v1alpha1.ConditionErrorOccurred, true, reason, message)
	} else {
		r.setCondition(&status, v1alpha1.ConditionErrorOccurred, false, "NoError", "")
	}
	if b.err != nil {
		r.setCondition(&status, v1alpha1.ConditionParametersGenerated, false, reason, message)
	} else {
		r.setCondition(&status, v1alpha1.ConditionParametersGenerated, true, "Generated", "")
	}
	if held != "" {
		r.setCondition(&status, v1alpha1.ConditionAppsHeld, true, "AppsHeld", held)
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionAppsHeld)
	}
	return status
}

func errorReason(err error, building bool) v1alpha1.WaitReason {
	switch {
	case errors.Is(err, source.ErrUnavailable):
		return v1alpha1.WaitSourceUnavailable
	case errors.Is(err, project.ErrRefused):
		return v1alpha1.WaitNotPermitted
	case building:
		return v1alpha1.WaitInvalidSpec
	}
	return v1alpha1.WaitHubError
}

func heldApps(w *world, unmatched []string) string {
	var parts []string
	if len(unmatched) > 0 {
		parts = append(parts, "no step selects "+some(unmatched, maxNames))
	}
	for _, name := range slices.Sorted(maps.Keys(w.conflicts)) {
		parts = append(parts, fmt.Sprintf("app %s: %s", name, w.conflicts[name]))
	}
	return clip(strings.Join(parts[:min(len(parts), maxNames)], "; "))
}

// hold makes something outside the rollout the one thing that the set waits for.
func (r *runner) hold(status *v1alpha1.FleetSetStatus, phase v1alpha1.RolloutPhase, reason v1alpha1.WaitReason, message string) {
	since := metav1.NewTime(r.Hub.Now().Truncate(time.Second))
	if before := r.set.Status.WaitingFor; before != nil && before.Reason == reason {
		since = before.Since
	}
	status.Phase, status.WaitingFor = phase, &v1alpha1.Wait{Reason: reason, Message: message, Since: since}
}

func (r *runner) setCondition(status *v1alpha1.FleetSetStatus, kind string, holds bool, reason, message string) {
	condition := metav1.Condition{
		Type: kind, Status: metav1.ConditionFalse, Reason: reason, Message: message,
		ObservedGeneration: status.ObservedGeneration, LastTransitionTime: metav1.NewTime(r.Hub.Now().Truncate(time.Second)),
	}
	if holds {
		condition.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&status.Conditions, condition)
}

// publishError shows an error that keeps the set from being decided at all.
func (r *runner) publishError(ctx context.Context, err error) error {
	status, message := *r.set.Status.DeepCopy(), clip(err.Error())
	r.hold(&status, v1alpha1.RolloutError, v1alpha1.WaitHubError, message)
	r.setCondition(&status, v1alpha1.ConditionReady, false, string(v1alpha1.WaitHubError), message)
	r.setCondition(&status, v1alpha1.ConditionErrorOccurred, true, string(v1alpha1.WaitHubError), message)
	return r.publish(ctx, status, true)
}

// publish writes a status that differs from the hub's. Progress alone is written at a slow pace.
func (r *runner) publish(ctx context.Context, status v1alpha1.FleetSetStatus, urgent bool) (err error) {
	before := &r.set.Status
	// Only what the hub has stored is sent.
	defer func() { r.outbox.Send(ctx, r.set, r.spawn) }()
	if status.Notifications, err = r.outbox.Record(ctx, r.set, &status); err != nil {
		return err
	}
	urgent = urgent || !equality.Semantic.DeepEqual(status.Notifications, before.Notifications)
	r.metrics.observe(r.idOf(r.claim.Key), &status)
	if equality.Semantic.DeepEqual(before, &status) {
		return nil
	}
	urgent = urgent || status.Phase != before.Phase || status.ObservedGeneration != before.ObservedGeneration ||
		status.ObservedRefresh != before.ObservedRefresh || !equality.Semantic.DeepEqual(status.Deletion, before.Deletion)
	if wait := routinePace(int(status.Apps)) - time.Since(r.published); !urgent && wait > 0 {
		r.after(wait)
		return nil
	}
	set := *r.set
	set.Status = status
	written := set.DeepCopy()
	if err := r.client.Status().Update(ctx, written); err != nil {
		return fmt.Errorf("write the set's status: %w", err)
	}
	r.tell(ctx, before, &written.Status)
	r.set, r.published = written, time.Now()
	return nil
}

func some(names []string, limit int) string {
	if len(names) > limit {
		return strings.Join(names[:limit], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

func clip(message string) string { return excerpt.Head(message, maxMessage) }
