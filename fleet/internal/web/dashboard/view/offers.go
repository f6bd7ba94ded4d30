package view

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/rollout"
)

// These are no FleetActions. They make and delete FleetSuspensions, and have the set read its sources.
const (
	ActionSuspend   v1alpha1.Action = "Suspend"
	ActionUnsuspend                 = v1alpha1.ActionUnsuspend
	ActionRefresh   v1alpha1.Action = "Refresh"
)

// Request asks for an action on a rollout. Its fields mean what they do in a FleetAction.
type Request struct {
	Action   v1alpha1.Action `json:"action"`
	Release  string          `json:"release,omitempty"`
	Step     string          `json:"step,omitempty"`
	To       string          `json:"to,omitempty"`
	Deletion string          `json:"deletion,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	// Removal means what it does in a FleetApproval.
	Removal string `json:"removal,omitempty"`
	// For is how long a suspension lasts, such as "4h". Empty is until it is lifted.
	For string `json:"for,omitempty"`
	// Suspensions holds the UIDs of those to lift. Without it, all of the set's own are.
	Suspensions []types.UID `json:"suspensions,omitempty"`
}

// Spec is the FleetAction that a request stands for, less its set and user.
func (r Request) Spec() v1alpha1.FleetActionSpec {
	spec := v1alpha1.FleetActionSpec{Action: r.Action, Release: r.Release, To: r.To, Deletion: r.Deletion, Reason: strings.TrimSpace(r.Reason)}
	if r.Action == v1alpha1.ActionApprove {
		spec.Step, spec.Deletion = r.Step, r.Removal
	}
	return spec
}

// Offer is an action that the set's owner would accept, and that would do something.
type Offer struct {
	Request Request `json:"request"`
	// Effect is what the owner's own rules make of the request.
	Effect string `json:"effect"`
	// Release is the one that the apps would get, where the action is about one.
	Release *Release `json:"release,omitempty"`
	// Allowed says that the user has the right.
	Allowed bool `json:"allowed"`
}

// candidates are the requests to try. Each names the release, so that one which comes after a newer release is refused.
func candidates(set *v1alpha1.FleetSet) (all []Request) {
	status := &set.Status
	for _, step := range rollout.Steps(set.Spec.Strategy) {
		if rollout.AwaitsApproval(&step, status) {
			all = append(all, Request{Action: v1alpha1.ActionApprove, Release: status.Release, Step: step.Name, Removal: rollout.ShownRemoval(status)})
		}
	}
	confirm := Request{Action: v1alpha1.ActionConfirm}
	if status.Deletion != nil {
		confirm.Deletion = status.Deletion.ID
	}
	all = append(all, confirm, Request{Action: v1alpha1.ActionResume}, Request{Action: v1alpha1.ActionPause})
	for _, action := range []v1alpha1.Action{v1alpha1.ActionRetry, v1alpha1.ActionAbort, v1alpha1.ActionRollback} {
		all = append(all, Request{Action: action, Release: rollout.Subject(status, action)})
	}
	for _, release := range status.History {
		all = append(all, Request{Action: v1alpha1.ActionRollback, Release: status.Release, To: release.Name})
	}
	return all
}

// offersFor carries out each candidate on a copy of the set's status.
func offersFor(set *v1alpha1.FleetSet, apps []*v1alpha1.AppSummary, may Rights) []Offer {
	offers, before := []Offer{}, &set.Status
	for _, request := range candidates(set) {
		after, err := decide.Act(&decide.State{Set: set}, "", request.Spec())
		if err != nil {
			continue
		}
		offer := Offer{Request: request, Effect: effectOf(request, before, &after, apps), Allowed: may.Steer}
		switch request.Action {
		case v1alpha1.ActionApprove:
			offer.Allowed = may.Approve
			fallthrough
		case v1alpha1.ActionRetry, v1alpha1.ActionRollback:
			offer.Release = new(releaseOf(before, after.Release))
		}
		if offer.Effect != "" {
			offer.Effect += holdOn(request.Action, &after)
			offers = append(offers, offer)
		}
	}
	if slices.ContainsFunc(before.Suspensions, func(s v1alpha1.SuspensionRecord) bool { return s.Own && s.EndedAt == nil }) {
		offers = append(offers, Offer{Request: Request{Action: ActionUnsuspend}, Effect: "Syncs, healing and pruning go on at once.", Allowed: may.Unsuspend})
	} else {
		offers = append(offers, Offer{
			Request: Request{Action: ActionSuspend}, Effect: "Stops every write to the clusters for this set’s apps: syncs, healing, pruning and hooks.", Allowed: may.Suspend,
		})
	}
	return append(offers, Offer{Request: Request{Action: ActionRefresh}, Effect: "Reads the sources again now.", Allowed: may.Refresh})
}

// effectOf is empty for an action that changes nothing.
func effectOf(r Request, before, after *v1alpha1.FleetSetStatus, apps []*v1alpha1.AppSummary) string {
	switch action := r.Action; {
	case action == v1alpha1.ActionApprove:
		return fmt.Sprintf("What release %s gives step %s, and nothing else, may enter it.%s", after.Release, r.Step, deletionsFrom(before, r.Step))
	case action == v1alpha1.ActionConfirm && before.Deletion != nil && before.Deletion.Confirmed == nil:
		return fmt.Sprintf("This deletes %s, each through its step: %s.", excerpt.Count(before.Deletion.Count, "app"), strings.Join(before.Deletion.Apps, ", "))
	case action == v1alpha1.ActionConfirm:
		return "The rollout goes on past the steps that have lost all their apps."
	case action == v1alpha1.ActionPause && before.Paused == nil:
		return "No more apps are started. Those in flight finish, and all go on healing."
	case action == v1alpha1.ActionResume && before.Paused != nil:
		return "The steps start apps again, with release " + before.Release + "."
	case action == v1alpha1.ActionAbort && before.Aborted == nil:
		return fmt.Sprintf("No more apps get %s. Those that have it keep it. A step goes on when a newer release changes it.", after.Release)
	case action == v1alpha1.ActionRollback:
		return rollbackEffect(before, after)
	case action == v1alpha1.ActionRetry:
		return setRetryEffect(before, after, apps)
	}
	return ""
}

func rollbackEffect(before, after *v1alpha1.FleetSetStatus) string {
	var spared []string
	for _, step := range after.Steps {
		if step.Spared {
			spared = append(spared, step.Name)
		}
	}
	effect := fmt.Sprintf("The apps return from %s to %s, the last step first, past all gates.", before.Release, after.Release)
	if len(spared) > 0 {
		effect += " These steps keep what they have, which came with another release: " + strings.Join(spared, ", ") + "."
	}
	return effect
}

func setRetryEffect(before, after *v1alpha1.FleetSetStatus, apps []*v1alpha1.AppSummary) string {
	var effects, failed []string
	switch {
	case after.Release != before.Release:
		effects = append(effects, fmt.Sprintf("Release %s, which was rolled back, goes out again in place of %s, step by step.", after.Release, before.Release))
	case before.Aborted != nil && after.Aborted == nil:
		effects = append(effects, fmt.Sprintf("Release %s, which was aborted, goes on.", after.Release))
	}
	for i, step := range before.Steps {
		if step.Failure != after.Steps[i].Failure {
			effects = append(effects, fmt.Sprintf("Step %s tries %s again.", step.Name, after.Release))
		} else if step.KeptBack != nil && after.Steps[i].KeptBack == nil && step.KeptBack.Release != after.Release {
			effects = append(effects, fmt.Sprintf("Step %s takes with %s what was kept back from %s.", step.Name, after.Release, step.KeptBack.Release))
		}
	}
	for _, app := range apps {
		if decide.SyncFailed(app, after) {
			failed = append(failed, app.Name)
		}
	}
	if slices.Sort(failed); len(failed) > 0 {
		effects = append(effects, fmt.Sprintf("These apps sync %s again, with its hooks: %s.", after.Release, excerpt.List(failed, 10)))
	}
	return strings.Join(effects, " ")
}

func deletionsFrom(status *v1alpha1.FleetSetStatus, step string) string {
	var names []string
	count := 0
	for _, s := range status.Steps[slices.IndexFunc(status.Steps, func(s v1alpha1.StepStatus) bool { return s.Name == step }):] {
		names, count = append(names, s.LeavingApps...), count+int(s.Leaving)
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(" It also lets %s be deleted: %s.", excerpt.Count(count, "app"), strings.Join(names, ", "))
}

// holdOn says what would keep an action that moves apps from moving them.
func holdOn(action v1alpha1.Action, after *v1alpha1.FleetSetStatus) string {
	switch why := suspension(after.Conditions); {
	case action == v1alpha1.ActionPause, action == v1alpha1.ActionAbort:
	case why != "":
		return " What is suspended waits for the resume: " + why + "."
	case after.Paused != nil && after.Rollback == nil:
		return " The rollout is paused, so no app is started until it is resumed."
	}
	return ""
}
