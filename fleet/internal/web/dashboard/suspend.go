package dashboard

import (
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
)

// These make and delete FleetSuspensions.
const (
	actionSuspend   v1alpha1.Action = "Suspend"
	actionUnsuspend v1alpha1.Action = "Unsuspend"
)

const resourceSuspensions = "fleetsuspensions"

// Resumption is what would be written once a set's suspensions are lifted.
type Resumption struct {
	Changes []Write `json:"changes"`
	// Remaining describes the suspensions that would go on holding some of its apps.
	Remaining []string `json:"remaining,omitempty"`
}

// Write is one thing that an app would do to its cluster.
type Write struct {
	App     string `json:"app"`
	Cluster string `json:"cluster"`
	What    string `json:"what"`
}

func suspend(c call, set types.NamespacedName, r Request) (Outcome, error) {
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
	return Outcome{Name: made.Name, Result: "Done"}, nil
}

func planResumption(c call, set types.NamespacedName) (*suspension.Resumption, error) {
	if err := c.user.Must(c.Context(), signin.Right{Verb: "list", Resource: resourceSuspensions, Namespace: set.Namespace}); err != nil {
		return nil, err
	}
	return suspension.Plan(c.Context(), c.user.Client, set.Namespace, v1alpha1.SuspensionScope{Set: set.Name})
}

func unsuspend(c call, set types.NamespacedName) (Outcome, error) {
	plan, err := planResumption(c, set)
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Result: "Done"}, plan.Do(c.Context())
}

func (d *dashboard) resumption(c call) (Resumption, error) {
	set, err := d.key(c, resourceSets, "")
	if err != nil {
		return Resumption{}, err
	}
	plan, err := planResumption(c, set)
	if err != nil {
		return Resumption{}, err
	}
	answer := Resumption{Changes: []Write{}, Remaining: plan.Remaining}
	for _, change := range plan.Changes {
		answer.Changes = append(answer.Changes, Write{change.App, change.Cluster, change.What})
	}
	return answer, nil
}
