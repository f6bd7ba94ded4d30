package suspension

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/internal/wake"
)

const retryAfter = 2 * time.Second

// seenBy is the type of the condition by which a replica confirms that it has a suspension. Every write to a
// member asks the same cache first.
func seenBy(replica string) string { return "replica.flotilla.dev/" + replica }

// Run keeps the status of the suspensions, and logs their coming and going, until ctx ends.
func Run(ctx context.Context, h *hub.Hub, ring hub.Ring, replica string) error {
	woken := wake.New()
	ring.Subscribe(ctx, woken.Raise)
	err := errors.Join(Watch(ctx, h, func(func(Subject) bool) { woken.Raise() }), h.Watch(ctx, &v1alpha1.FleetSuspension{}, func(old, current client.Object) {
		woken.Raise()
		if s, ok := current.(*v1alpha1.FleetSuspension); ok && old == nil {
			h.Log.Info("a suspension is on record", "suspension", client.ObjectKeyFromObject(s).String(), "says", Describe(s))
		} else if s, ok := old.(*v1alpha1.FleetSuspension); ok && current == nil {
			h.Log.Info("a suspension was lifted", "suspension", client.ObjectKeyFromObject(s).String(), "said", Describe(s))
		}
	}))
	if err != nil && ctx.Err() == nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-woken:
		}
		if err := report(ctx, h, ring, replica); err != nil && ctx.Err() == nil {
			h.Log.Warn("cannot write a suspension's status; it holds all the same", "error", err)
			time.AfterFunc(retryAfter, woken.Raise)
		}
	}
}

func report(ctx context.Context, h *hub.Hub, ring hub.Ring, replica string) error {
	var list v1alpha1.FleetSuspensionList
	errs := []error{h.Cache.List(ctx, &list)}
	for i := range list.Items {
		s := &list.Items[i]
		ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: "InForce", Message: Describe(s), ObservedGeneration: s.Generation}
		if Expired(s, h.Now()) {
			ready.Status, ready.Reason = metav1.ConditionFalse, "Expired"
		}
		seen := metav1.Condition{Type: seenBy(replica), Status: metav1.ConditionTrue, Reason: "Seen", ObservedGeneration: s.Generation}
		judged := ring.Responsible(client.ObjectKeyFromObject(s).String()) && meta.SetStatusCondition(&s.Status.Conditions, ready)
		confirmed := ready.Status == metav1.ConditionTrue && meta.SetStatusCondition(&s.Status.Conditions, seen)
		if !judged && !confirmed {
			continue
		}
		s.Status.ObservedGeneration = s.Generation
		// After a conflict the watch brings the newer version.
		if err := h.Client.Status().Update(ctx, s); !apierrors.IsConflict(err) {
			errs = append(errs, client.IgnoreNotFound(err))
		}
	}
	return errors.Join(errs...)
}
