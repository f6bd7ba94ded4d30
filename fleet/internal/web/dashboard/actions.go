package dashboard

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/view"
)

// answerTimeout outlasts a failover.
const answerTimeout = 25 * time.Second

var actions = []v1alpha1.Action{
	v1alpha1.ActionApprove, v1alpha1.ActionPause, v1alpha1.ActionResume, v1alpha1.ActionRetry, v1alpha1.ActionAbort, v1alpha1.ActionRollback,
	actionSuspend, actionUnsuspend,
}

// Request asks for an action on a rollout. Its fields mean what they do in a FleetAction.
type Request struct {
	Action  v1alpha1.Action `json:"action"`
	Release string          `json:"release,omitempty"`
	Step    string          `json:"step,omitempty"`
	To      string          `json:"to,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	// Removal means what it does in a FleetApproval.
	Removal string `json:"removal,omitempty"`
	// For is how long a suspension lasts, such as "4h". Empty is until it is lifted.
	For string `json:"for,omitempty"`
}

// Outcome is what became of a request.
type Outcome struct {
	// Name is that of the object on the hub that records it.
	Name string `json:"name,omitempty"`
	// Result is Done, Refused, or Pending if the set's owner has not answered yet.
	Result  string `json:"result"`
	Message string `json:"message,omitempty"`
}

func rightsOver(c call, set types.NamespacedName) (may view.Rights, err error) {
	for allowed, right := range map[*bool]signin.Right{
		&may.Approve:   {Verb: "create", Resource: "fleetapprovals"},
		&may.Steer:     {Verb: "create", Resource: "fleetactions"},
		&may.Suspend:   {Verb: "create", Resource: resourceSuspensions},
		&may.Unsuspend: {Verb: "delete", Resource: resourceSuspensions},
	} {
		right.Namespace = set.Namespace
		if *allowed, err = c.user.May(c.Context(), right); err != nil {
			break
		}
	}
	return may, err
}

// act creates the object as the user, so the hub authorises it, checks its name and logs it.
func (d *dashboard) act(c call) (Outcome, error) {
	set, err := d.key(c, resourceSets, "")
	if err != nil {
		return Outcome{}, err
	}
	r, err := decode[Request](c.Request)
	if err != nil {
		return Outcome{}, err
	}
	if !slices.Contains(actions, r.Action) {
		return Outcome{}, apierrors.NewBadRequest(fmt.Sprintf("action must be one of %v", actions))
	}
	if d.mirror.set(set) == nil {
		return Outcome{}, absent("FleetSet", set)
	}
	switch r.Action {
	case actionSuspend:
		return suspend(c, set, r)
	case actionUnsuspend:
		return unsuspend(c, set)
	}
	return steer(c, set, r)
}

func steer(c call, set types.NamespacedName, r Request) (Outcome, error) {
	spec := v1alpha1.FleetActionSpec{Set: set.Name, Action: r.Action, Release: r.Release, To: r.To, Reason: r.Reason, User: c.user.Name}
	if r.Action == v1alpha1.ActionApprove {
		spec.Step, spec.Deletion = r.Step, r.Removal
	}
	object := v1alpha1.NewSetRequest(set.Namespace, spec, time.Now())
	if err := c.user.Client.Create(c.Context(), object); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{object.GetName(), "Pending", "no replica has answered yet; it takes effect when one does"}
	err := wait.PollUntilContextTimeout(c.Context(), settle, answerTimeout, false, func(ctx context.Context) (bool, error) {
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
