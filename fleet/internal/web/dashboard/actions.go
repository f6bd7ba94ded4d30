package dashboard

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/apprequest"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/view"
)

// answerTimeout outlasts a failover.
const answerTimeout = 25 * time.Second

var actions = []v1alpha1.Action{
	v1alpha1.ActionApprove, v1alpha1.ActionPause, v1alpha1.ActionResume, v1alpha1.ActionRetry, v1alpha1.ActionAbort, v1alpha1.ActionRollback,
	v1alpha1.ActionConfirm, view.ActionSuspend, view.ActionUnsuspend, view.ActionRefresh,
}

const (
	resultDone    = "Done"
	resultRefused = "Refused"
	resultPending = "Pending"
)

// Outcome is what became of a request.
type Outcome struct {
	// Name is that of the object on the hub that records it.
	Name string `json:"name,omitempty"`
	// Result is Done, Refused, or Pending if the set's owner has not answered yet.
	Result  string `json:"result"`
	Message string `json:"message,omitempty"`
}

func rightsOver(c call, set types.NamespacedName) (may view.Rights, err error) {
	err = askRights(c, map[*bool]signin.Right{
		&may.Approve:   {Verb: "create", Resource: "fleetapprovals", Namespace: set.Namespace},
		&may.Steer:     {Verb: "create", Resource: "fleetactions", Namespace: set.Namespace},
		&may.Suspend:   {Verb: "create", Resource: resourceSuspensions, Namespace: set.Namespace},
		&may.Unsuspend: {Verb: "delete", Resource: resourceSuspensions, Namespace: set.Namespace},
		&may.Refresh:   {Verb: "patch", Resource: resourceSets, Namespace: set.Namespace, Name: set.Name},
	})
	return may, err
}

// askRights asks the hub about all at once, since it may be far away.
func askRights(c call, rights map[*bool]signin.Right) error {
	var questions errgroup.Group
	for allowed, right := range rights {
		questions.Go(func() (err error) {
			*allowed, err = c.user.May(c.Context(), right)
			return err
		})
	}
	return questions.Wait()
}

// act creates the object as the user, so the hub authorises it, checks its name and logs it.
func (d *dashboard) act(c call) (Outcome, error) {
	set, err := d.key(c, resourceSets)
	if err != nil {
		return Outcome{}, err
	}
	r, err := decode[view.Request](c.Request)
	if err != nil {
		return Outcome{}, err
	}
	if !slices.Contains(actions, r.Action) {
		return Outcome{}, apierrors.NewBadRequest(fmt.Sprintf("action must be one of %v", actions))
	}
	stored := d.mirror.set(set)
	if stored == nil {
		return Outcome{}, absent("FleetSet", set)
	}
	switch r.Action {
	case view.ActionSuspend:
		return suspend(c, set, r)
	case view.ActionUnsuspend:
		return unsuspend(c, set, r.Suspensions)
	case view.ActionRefresh:
		return outcomeOf(apprequest.Refresh(c.Context(), c.user.Client, stored.DeepCopy()))
	}
	return steer(c, set, r)
}

func steer(c call, set types.NamespacedName, r view.Request) (Outcome, error) {
	spec := r.Spec()
	spec.Set, spec.User = set.Name, c.user.Name
	object := v1alpha1.NewSetRequest(set.Namespace, spec, time.Now())
	if err := c.user.Client.Create(c.Context(), object); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{object.GetName(), resultPending, "no replica has answered yet; it takes effect when one does"}
	ctx, cancel := context.WithTimeout(c.Context(), answerTimeout)
	defer cancel()
	err := apprequest.Await(ctx, func(ctx context.Context) (bool, error) {
		err := c.user.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
		answer := object.Answer()
		if answer.Status != "" {
			outcome.Result, outcome.Message = answer.Reason, answer.Message
		}
		return answer.Status != "", err
	})
	if apierrors.IsForbidden(err) {
		outcome.Message = "it is on the hub, but you may not read the answer"
	}
	return outcome, nil
}
