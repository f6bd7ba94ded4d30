package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/workload"
)

// App is one app. Its status lacks the inventory and the ledger.
type App struct {
	Summary AppSummary `json:"summary"`
	Project string     `json:"project,omitempty"`
	// Namespace is the destination's.
	Namespace string                  `json:"namespace,omitempty"`
	Sources   []Source                `json:"sources"`
	Status    v1alpha1.FleetAppStatus `json:"status"`
	// Objects are all that the app has or lacks, trouble first. While Summary has LastKnown, so are their states.
	Objects []Object `json:"objects"`
	// ObjectsNote says why some states are not known.
	ObjectsNote string `json:"objectsNote,omitempty"`
	// History lists the operations that have ended, newest first.
	History []PastOperation `json:"history"`
	// Release says what the app's release is, and WaitingRelease what its set has yet to give it.
	Release        *Release   `json:"release,omitempty"`
	WaitingRelease *Release   `json:"waitingRelease,omitempty"`
	Offers         []AppOffer `json:"offers"`
	// SyncRefusal says why no sync is offered.
	SyncRefusal string    `json:"syncRefusal,omitempty"`
	May         AppRights `json:"may"`
}

// AppRights say what the hub lets the user do to an app. Sync stands for all of AppActions.
type AppRights struct {
	Sync     bool `json:"sync"`
	Tree     bool `json:"tree"`
	Diff     bool `json:"diff"`
	Manifest bool `json:"manifest"`
	Logs     bool `json:"logs"`
	Restart  bool `json:"restart"`
}

// Source is where an app's manifests are. It leaves out the parameters, which may hold secrets.
type Source struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path,omitempty"`
	Chart          string `json:"chart,omitempty"`
	TargetRevision string `json:"targetRevision,omitempty"`
}

// Object is one of an app.
type Object struct {
	v1alpha1.ObjectRef
	Verdict
	// Absent says that the cluster does not have it.
	Absent bool `json:"absent,omitempty"`
	// Applied says that the cluster has the app's own. Only that has a manifest to show.
	Applied bool `json:"applied,omitempty"`
	// Restartable says that it is a workload, and that the app would not refuse its restart.
	Restartable bool `json:"restartable,omitempty"`
}

// PastOperation is an operation that has ended.
type PastOperation struct {
	v1alpha1.OperationRecord
	// Release is known for a whole sync that succeeded.
	Release string `json:"release,omitempty"`
}

// App answers for one app.
func (w *Snapshot) App(app *v1alpha1.FleetApp, may AppRights) App {
	summary, set := app.Summary(), w.Sets[types.NamespacedName{Namespace: app.Namespace, Name: v1alpha1.SetOf(app)}]
	answer := App{
		Summary: w.summarize(summary, set), Project: app.Spec.Project, Namespace: app.Spec.Destination.Namespace, Sources: []Source{},
		Status: decide.CurrentStatus(app, set), History: history(&app.Status), May: may,
	}
	answer.Status.Inventory, answer.Status.Ledger = nil, v1alpha1.Ledger{}
	answer.Objects, answer.ObjectsNote = objectsOf(app)
	answer.Offers, answer.SyncRefusal = appOffers(app, answer.Summary.LastKnown != "")
	for _, source := range app.Spec.AllSources() {
		answer.Sources = append(answer.Sources, Source{withoutLogin(source.RepoURL), source.Path, source.Chart, source.TargetRevision})
	}
	if given := app.Spec.Release; set != nil && given != nil {
		if given.Name != "" {
			answer.Release = new(givenRelease(summary, set))
		}
		if next := set.Status.Release; next != "" && !hasRelease(summary, set) {
			answer.WaitingRelease = new(releaseOf(&set.Status, next))
		}
	}
	return answer
}

// objectsOf completes the status's list from the inventory. The status lists only the objects in trouble if
// they are many, or if it tells how they last stood.
func objectsOf(app *v1alpha1.FleetApp) (objects []Object, note string) {
	status := &app.Status
	listed, compared := status.Resources, status.Sync.Status == v1alpha1.SyncSynced || len(status.Resources) > 0
	abridged := len(listed) <= v1alpha1.MaxNotable && len(status.Inventory) > v1alpha1.MaxNotable
	if known := status.LastKnown; known != nil && len(listed) == 0 {
		listed, compared, abridged = known.Resources, known.Sync == v1alpha1.SyncSynced || len(known.Resources) > 0, true
	}
	objects, seen := []Object{}, map[v1alpha1.ObjectRef]int{}
	for _, r := range listed {
		seen[r.ObjectRef] = len(objects)
		objects = append(objects, Object{ObjectRef: r.ObjectRef, Verdict: judgeObject(r), Absent: r.Health != nil && r.Health.Status == v1alpha1.HealthMissing})
	}
	unlisted := Verdict{State: Healthy}
	switch {
	case !compared && len(status.Inventory) > 0:
		unlisted, note = Verdict{State: Unknown}, "these are the objects that the app has applied; how they stand is not known"
	case abridged && len(listed) == v1alpha1.MaxNotable:
		unlisted, note = Verdict{State: Unknown}, fmt.Sprintf("the status has room for only %d of the objects that need attention", v1alpha1.MaxNotable)
	}
	restarts := decide.CheckRestart(app) == nil
	for _, entry := range status.Inventory {
		i, ok := seen[entry.ObjectRef]
		if !ok && compared && !abridged {
			continue
		}
		if !ok {
			i, objects = len(objects), append(objects, Object{ObjectRef: entry.ObjectRef, Verdict: unlisted})
		}
		objects[i].Applied = entry.UID != "" && !objects[i].Absent
		objects[i].Restartable = restarts && objects[i].Applied && workload.Restartable(entry.ObjectRef)
		if entry.Pending.Awaits == v1alpha1.AwaitsConfirmation {
			objects[i].Verdict = Verdict{Waiting, "its deletion waits for a confirmation: " + entry.Pending.Loss}
		}
	}
	// Workloads come before the other healthy objects, because they have the pods.
	first := map[bool]int{true: -1}
	slices.SortStableFunc(objects, func(a, b Object) int {
		return cmp.Or(a.State.Compare(b.State), first[workload.Restartable(a.ObjectRef)]-first[workload.Restartable(b.ObjectRef)])
	})
	return objects, note
}

func judgeObject(r v1alpha1.ObjectStatus) Verdict {
	health := cmp.Or(r.Health, &v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy})
	difference := ""
	if r.RequiresPruning {
		difference = "no longer in the source"
	} else if r.Status == v1alpha1.SyncOutOfSync {
		difference = "out of sync"
	}
	return Verdict{stateOf(r.Status, health.Status), strings.Trim(difference+"; "+health.Message, "; ")}
}

func stateOf(sync v1alpha1.SyncCode, health v1alpha1.HealthCode) State {
	switch {
	case health == v1alpha1.HealthDegraded:
		return Failed
	case health == v1alpha1.HealthProgressing:
		return Progressing
	case health == v1alpha1.HealthSuspended:
		return Suspended
	case health == v1alpha1.HealthMissing, health == v1alpha1.HealthHealthy && sync == v1alpha1.SyncOutOfSync:
		return OutOfSync
	case health == v1alpha1.HealthHealthy && sync == v1alpha1.SyncSynced:
		return Healthy
	}
	return Unknown
}

func history(status *v1alpha1.FleetAppStatus) []PastOperation {
	all := []PastOperation{}
	for _, sync := range status.History {
		record := v1alpha1.OperationRecord{Number: sync.ID, Phase: v1alpha1.OperationSucceeded, Revisions: sync.Revisions, User: sync.User, FinishedAt: sync.DeployedAt}
		if sync.Revision != "" {
			record.Revisions = []string{sync.Revision}
		}
		all = append(all, PastOperation{record, sync.Release})
	}
	for _, record := range status.OtherOperations {
		all = append(all, PastOperation{OperationRecord: record})
	}
	if op := status.OperationState; op != nil && op.FinishedAt != nil && !slices.ContainsFunc(all, func(p PastOperation) bool { return p.Number == op.Number }) {
		all = append(all, PastOperation{OperationRecord: operation.Summarize(op)})
	}
	slices.SortFunc(all, func(a, b PastOperation) int { return cmp.Compare(b.Number, a.Number) })
	return all
}

// lastKnownOf returns how an app stood before nothing more was known, and until when. believed is its status's own verdict.
func lastKnownOf(app *v1alpha1.AppSummary, believed Verdict) (Verdict, time.Time) {
	if known := app.Status.LastKnown; known != nil {
		return Verdict{stateOf(known.Sync, known.Health.Status), known.Health.Message}, known.At.Time
	}
	return believed, time.Time{}
}
