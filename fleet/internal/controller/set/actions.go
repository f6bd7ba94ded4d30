package set

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

const (
	actionsInStatus = 20
	actionsKept     = 100
	signingPolicy   = "flotilla-signed-actions"
)

// action is a FleetAction or a FleetApproval.
type action struct {
	client.Object
	spec   v1alpha1.FleetActionSpec
	status *v1alpha1.ActionStatus
}

func (a action) answered() bool {
	return meta.FindStatusCondition(a.status.Conditions, v1alpha1.ConditionReady) != nil
}

// actions lists the set's actions and approvals, oldest first.
func (r *runner) actions(ctx context.Context) ([]action, error) {
	var (
		actions   v1alpha1.FleetActionList
		approvals v1alpha1.FleetApprovalList
		all       []action
	)
	for _, list := range []client.ObjectList{&actions, &approvals} {
		if err := r.Hub.Cache.List(ctx, list, client.InNamespace(r.set.Namespace), client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
	}
	for i := range actions.Items {
		if a := &actions.Items[i]; a.Spec.Set == r.name {
			a = a.DeepCopy()
			all = append(all, action{a, a.Spec, &a.Status})
		}
	}
	for i := range approvals.Items {
		if a := &approvals.Items[i]; a.Spec.Set == r.name {
			a = a.DeepCopy()
			spec := v1alpha1.FleetActionSpec{Action: v1alpha1.ActionApprove, Step: a.Spec.Step, Release: a.Spec.Release, Reason: a.Spec.Reason, User: a.Spec.User}
			spec.Deletion = cmp.Or(a.Spec.Removal, rollout.SeenRemoval(&r.set.Status, a.CreationTimestamp.Time))
			all = append(all, action{a, spec, &a.Status})
		}
	}
	slices.SortFunc(all, func(a, b action) int {
		x, y := a.GetResourceVersion(), b.GetResourceVersion()
		return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), len(x)-len(y), cmp.Compare(x, y))
	})
	return all, nil
}

// takeActions carries out the actions that are new. An action's effect and its UID reach the set's
// status in one write, so it takes effect once.
func (r *runner) takeActions(ctx context.Context, w *world) error {
	all, err := r.actions(ctx)
	if err != nil {
		return err
	}
	// Actions pass one that waits for its sources, unless they might undo it or be undone by it.
	pinPending := false
	for _, a := range all {
		pins := a.spec.Action == v1alpha1.ActionPin || a.spec.Action == v1alpha1.ActionUnpin
		reverts := a.spec.Action == v1alpha1.ActionRollback || a.spec.Action == v1alpha1.ActionRetry
		if a.answered() || r.answered[a.GetUID()] || pins && pinPending || reverts && w.rollbackPending {
			continue
		}
		var refusal error
		if !slices.ContainsFunc(r.set.Status.Actions, func(done v1alpha1.ActionRecord) bool { return done.UID == a.GetUID() }) {
			if refusal, err = r.carryOut(ctx, w, a); err != nil {
				return err
			}
		}
		if errors.Is(refusal, errPending) {
			pinPending, w.rollbackPending = pinPending || pins, w.rollbackPending || reverts
			continue
		}
		ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: "Done", ObservedGeneration: a.GetGeneration()}
		if refusal != nil {
			ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, "Refused", clip(refusal.Error())
		}
		a.status.ObservedGeneration = a.GetGeneration()
		meta.SetStatusCondition(&a.status.Conditions, ready)
		if err := r.client.Status().Update(ctx, a.Object); client.IgnoreNotFound(err) != nil {
			return err
		}
		r.answered[a.GetUID()] = true
		r.log.Info("answered an action", "release", r.set.Status.Release, "action", a.spec.Action, "user", a.spec.User, "result", ready.Reason)
		if err := r.trimActions(ctx, actionsKept); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) carryOut(ctx context.Context, w *world, a action) (refusal, err error) {
	if removed(r.set) && r.set.DeletionTimestamp == nil {
		return errors.New(removalMessage(r.set, len(w.apps))), nil
	}
	now := r.Hub.Now()
	status, refusal := rollout.Act(r.set.Status, a.spec, now)
	if refusal == nil {
		switch a.spec.Action {
		case v1alpha1.ActionApprove, v1alpha1.ActionSkip:
			refusal = r.checkSigning(ctx)
		case v1alpha1.ActionPin:
			if refusal = r.checkSigning(ctx); refusal == nil {
				refusal = r.resolvePin(ctx, w, &status.Pins[len(status.Pins)-1], string(a.GetUID()))
			}
		case v1alpha1.ActionRollback:
			refusal = r.restorable(ctx, w, status.Release, string(a.GetUID()))
		case v1alpha1.ActionRetry:
			err = r.syncFailed(ctx, w, status.Release, a.spec.User)
		}
	}
	if refusal != nil || err != nil {
		return refusal, err
	}
	status.Actions = append(status.Actions[max(len(status.Actions)+1-actionsInStatus, 0):], v1alpha1.ActionRecord{
		UID: a.GetUID(), Action: a.spec.Action, Release: rollout.Subject(&r.set.Status, a.spec.Action), Step: a.spec.Step,
		Record: v1alpha1.Record{User: a.spec.User, Reason: a.spec.Reason, At: metav1.NewTime(now)},
	})
	// Whoever waits on the set must not take the old verdict for the new.
	r.hold(&status, v1alpha1.RolloutProgressing, v1alpha1.WaitActing, fmt.Sprintf("%s by %s is taking effect", a.spec.Action, a.spec.User))
	return nil, r.publish(ctx, status, true)
}

// checkSigning asks the hub, in a dry run, whether it would accept an approval in another's name.
func (r *runner) checkSigning(ctx context.Context) error {
	forged := &v1alpha1.FleetApproval{Spec: v1alpha1.FleetApprovalSpec{Set: r.name, Step: "none", Release: "none", User: "nobody by this name"}}
	forged.Namespace, forged.GenerateName = r.set.Namespace, "probe-"
	switch err := r.client.Create(ctx, forged, client.DryRunAll); {
	case err == nil:
		return errors.New("the hub lacks the admission policy " + signingPolicy + ", so the user's name may be forged; run kubectl apply --server-side -f config/crd/")
	case strings.Contains(err.Error(), signingPolicy):
		return nil
	default:
		return fmt.Errorf("cannot tell whether the hub checks the user's name; try again: %w", err)
	}
}

// syncFailed asks each app that failed on a release to sync it again.
func (r *runner) syncFailed(ctx context.Context, w *world, release, user string) error {
	for name, app := range w.apps {
		ready := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionReady)
		if releaseOf(app) != release || r.stateOf(w, app).State != rollout.Failed || ready == nil || ready.Reason != v1alpha1.ReasonSyncFailed {
			continue
		}
		asked := app.DeepCopy()
		asked.Operation = &v1alpha1.Operation{Sync: &v1alpha1.SyncOperation{}, InitiatedBy: v1alpha1.Initiator{Username: user}}
		if err := r.client.Patch(ctx, asked, client.MergeFromWithOptions(app, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
		r.apps.remember(asked)
		w.apps[name] = asked
	}
	return nil
}

// trimActions deletes all but the newest keep actions.
func (r *runner) trimActions(ctx context.Context, keep int) error {
	all, err := r.actions(ctx)
	if err != nil {
		return err
	}
	for _, a := range all[:max(len(all)-keep, 0)] {
		if !a.answered() && keep > 0 {
			continue
		}
		if err := r.client.Delete(ctx, a.Object); client.IgnoreNotFound(err) != nil {
			return err
		}
		delete(r.answered, a.GetUID())
	}
	return nil
}
