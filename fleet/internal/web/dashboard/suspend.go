package dashboard

import (
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/view"
)

const (
	resourceSuspensions = "fleetsuspensions"
	maxChanges          = 200
)

// Resumption is what would be written once a set's suspensions are lifted.
type Resumption struct {
	// Suspensions are those that would be lifted.
	Suspensions []Suspension `json:"suspensions"`
	Changes     []Write      `json:"changes"`
	// Omitted counts the changes that were left out for size.
	Omitted int `json:"omitted,omitempty"`
	// Remaining describes the suspensions that would go on holding some of its apps.
	Remaining []string `json:"remaining,omitempty"`
}

// Suspension is a FleetSuspension.
type Suspension struct {
	UID         types.UID `json:"uid"`
	Description string    `json:"description"`
}

// Write is one thing that an app would do to its cluster.
type Write struct {
	App     string `json:"app"`
	Cluster string `json:"cluster"`
	What    string `json:"what"`
}

func suspend(c call, set types.NamespacedName, r view.Request) (Outcome, error) {
	spec := v1alpha1.FleetSuspensionSpec{SuspensionScope: v1alpha1.SuspensionScope{Set: set.Name}, Reason: r.Reason}
	if r.For != "" {
		length, err := time.ParseDuration(r.For)
		if err != nil || length <= 0 {
			return Outcome{}, apierrors.NewBadRequest("for must be a duration such as 90m")
		}
		spec.Until = new(metav1.NewTime(time.Now().Add(length)))
	}
	made, err := suspension.Suspend(c.Context(), c.user.Client, set.Namespace, spec)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Name: made.Name, Result: resultDone}
	if err := suspension.Await(c.Context(), c.user.Config, c.user.Client, made); err != nil {
		outcome.Message = "the suspension was created, but is not confirmed: " + err.Error()
	}
	return outcome, nil
}

func planResumption(c call, set types.NamespacedName) (*suspension.Resumption, error) {
	if err := c.user.Must(c.Context(), signin.Right{Verb: "list", Resource: resourceSuspensions, Namespace: set.Namespace}); err != nil {
		return nil, err
	}
	return suspension.Plan(c.Context(), c.user.Client, set.Namespace, v1alpha1.SuspensionScope{Set: set.Name})
}

// unsuspend lifts those that the user was shown, or all if shown is nil.
func unsuspend(c call, set types.NamespacedName, shown []types.UID) (Outcome, error) {
	plan, err := planResumption(c, set)
	if err != nil {
		return outcomeOf(err)
	}
	outcome := Outcome{Result: resultDone}
	if shown != nil {
		if staying := plan.Only(shown); len(staying) > 0 {
			outcome.Message = "the set is still suspended, by one that you were not shown: " + strings.Join(staying, "; ")
		}
	}
	return outcome, plan.Do(c.Context())
}

func (d *dashboard) resumption(c call) (Resumption, error) {
	set, err := d.key(c, resourceSets)
	if err != nil {
		return Resumption{}, err
	}
	plan, err := planResumption(c, set)
	if err != nil {
		return Resumption{}, err
	}
	answer := Resumption{Suspensions: []Suspension{}, Changes: []Write{}, Remaining: plan.Remaining, Omitted: max(0, len(plan.Changes)-maxChanges)}
	for _, s := range plan.Suspensions {
		answer.Suspensions = append(answer.Suspensions, Suspension{s.UID, suspension.Describe(&s)})
	}
	for _, change := range plan.Changes[:len(plan.Changes)-answer.Omitted] {
		answer.Changes = append(answer.Changes, Write{change.App, change.Cluster, change.What})
	}
	return answer, nil
}
