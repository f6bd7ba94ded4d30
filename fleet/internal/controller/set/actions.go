package set

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/build"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/rollout"
)

const actionsKept = 100

// action is a FleetAction or a FleetApproval.
type action struct {
	client.Object
	spec   v1alpha1.FleetActionSpec
	status *v1alpha1.ActionStatus
}

func (a action) hasAnswer() bool {
	return meta.FindStatusCondition(a.status.Conditions, v1alpha1.ConditionReady) != nil
}

// actions carries out and answers what people ask of a set.
type actions struct {
	cache   client.Reader
	set     *setWriter
	fetches *build.Fetches
	// answered holds those that the cache may still show as new.
	answered map[types.UID]bool
}

// list returns the set's actions and approvals, oldest first.
func (q *actions) list(ctx context.Context) ([]action, error) {
	var (
		actions   v1alpha1.FleetActionList
		approvals v1alpha1.FleetApprovalList
		all       []action
		set       = q.set.current
	)
	for _, list := range []client.ObjectList{&actions, &approvals} {
		if err := q.cache.List(ctx, list, client.InNamespace(set.Namespace), client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
	}
	for i := range actions.Items {
		if a := &actions.Items[i]; a.Spec.Set == set.Name {
			a = a.DeepCopy()
			all = append(all, action{a, a.Spec, &a.Status})
		}
	}
	for i := range approvals.Items {
		if a := &approvals.Items[i]; a.Spec.Set == set.Name {
			a = a.DeepCopy()
			spec := v1alpha1.FleetActionSpec{Action: v1alpha1.ActionApprove, Step: a.Spec.Step, Release: a.Spec.Release, Reason: a.Spec.Reason, User: a.Spec.User}
			spec.Deletion = cmp.Or(a.Spec.Removal, rollout.SeenRemoval(&set.Status, a.CreationTimestamp.Time))
			all = append(all, action{a, spec, &a.Status})
		}
	}
	slices.SortFunc(all, func(a, b action) int {
		x, y := a.GetResourceVersion(), b.GetResourceVersion()
		return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), len(x)-len(y), cmp.Compare(x, y))
	})
	return all, nil
}

// take carries out the actions that are new, each in a status write of its own, and brings state up to date.
func (q *actions) take(ctx context.Context, state *decide.State) error {
	all, err := q.list(ctx)
	if err != nil {
		return err
	}
	// Actions overtake one that waits for its sources, unless they might undo it or be undone by it.
	pinPending := false
	for _, a := range all {
		pins := a.spec.Action == v1alpha1.ActionPin || a.spec.Action == v1alpha1.ActionUnpin
		reverts := a.spec.Action == v1alpha1.ActionRollback || a.spec.Action == v1alpha1.ActionRetry
		if a.hasAnswer() || q.answered[a.GetUID()] || pins && pinPending || reverts && state.RollbackPending {
			continue
		}
		refusal, err := q.carryOut(ctx, state, a)
		if errors.Is(refusal, build.ErrPending) {
			pinPending, state.RollbackPending = pinPending || pins, state.RollbackPending || reverts
		} else if err == nil {
			state.Set, err = q.set.current, q.answer(ctx, a, refusal)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *actions) carryOut(ctx context.Context, state *decide.State, a action) (refusal, err error) {
	if slices.ContainsFunc(state.Set.Status.Actions, func(done v1alpha1.ActionRecord) bool { return done.UID == a.GetUID() }) {
		return nil, nil
	}
	status, refusal := decide.Act(state, a.GetUID(), a.spec)
	if refusal != nil {
		return refusal, nil
	}
	switch a.spec.Action {
	case v1alpha1.ActionApprove, v1alpha1.ActionSkip:
		refusal = q.checkSigning(ctx)
	case v1alpha1.ActionPin:
		if refusal = q.checkSigning(ctx); refusal == nil {
			pin := &status.Pins[len(status.Pins)-1]
			pin.ResolvedRevision, refusal = q.fetches.ResolvePin(ctx, state, *pin, string(a.GetUID()))
		}
	case v1alpha1.ActionRollback:
		refusal = q.fetches.Restorable(ctx, state, status.Release, string(a.GetUID()))
	case v1alpha1.ActionRetry:
		err = q.syncAgain(ctx, state, &status, a.spec.User)
	}
	if refusal != nil || err != nil {
		return refusal, err
	}
	return nil, q.set.publish(ctx, status, true)
}

func (q *actions) answer(ctx context.Context, a action, refusal error) error {
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: "Done", ObservedGeneration: a.GetGeneration()}
	if refusal != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, "Refused", decide.Clip(refusal.Error())
	}
	a.status.ObservedGeneration = a.GetGeneration()
	meta.SetStatusCondition(&a.status.Conditions, ready)
	if err := q.set.client.Status().Update(ctx, a.Object); client.IgnoreNotFound(err) != nil {
		return err
	}
	q.answered[a.GetUID()] = true
	q.set.log.Info("answered an action", "release", q.set.current.Status.Release, "action", a.spec.Action, "user", a.spec.User, "result", ready.Reason)
	return q.trim(ctx, actionsKept)
}

// syncAgain asks each app whose sync of the release has failed for another.
func (q *actions) syncAgain(ctx context.Context, state *decide.State, after *v1alpha1.FleetSetStatus, user string) error {
	operation := v1alpha1.Operation{Sync: &v1alpha1.SyncOperation{}, InitiatedBy: v1alpha1.Initiator{Username: user}}
	for _, app := range decide.FailedSyncs(state, after) {
		patch, err := json.Marshal(map[string]any{"metadata": map[string]string{"resourceVersion": app.ResourceVersion}, "operation": operation})
		if err != nil {
			return err
		}
		asked, err := q.set.client.PatchApp(ctx, types.NamespacedName{Namespace: app.Namespace, Name: app.Name}, patch)
		if err != nil {
			return err
		}
		state.Apps[app.Name] = asked.Summary()
	}
	return nil
}

func (q *actions) checkSigning(ctx context.Context) error {
	forged := &v1alpha1.FleetApproval{Spec: v1alpha1.FleetApprovalSpec{Set: q.set.current.Name, Step: "none", Release: "none", User: hub.Nobody}}
	forged.Namespace = q.set.current.Namespace
	return hub.CheckSigning(ctx, q.set.client, forged)
}

// trim deletes all but the newest keep actions.
func (q *actions) trim(ctx context.Context, keep int) error {
	all, err := q.list(ctx)
	if err != nil {
		return err
	}
	for _, a := range all[:max(len(all)-keep, 0)] {
		if !a.hasAnswer() && keep > 0 {
			continue
		}
		if err := q.set.client.Delete(ctx, a.Object); client.IgnoreNotFound(err) != nil {
			return err
		}
		delete(q.answered, a.GetUID())
	}
	return nil
}
