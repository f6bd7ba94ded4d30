package decide

import (
	"fmt"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Task is one object to apply, or one run of a hook.
type Task struct {
	*desired.Object
	Key plan.Key
	// Needs are the earlier tasks without which the server may refuse this one.
	Needs []plan.Key
	// stage counts the stages before the task's own.
	stage int
}

// Result returns a result for the task.
func (t *Task) Result(status v1alpha1.ResultCode, message string) v1alpha1.ObjectResult {
	result := v1alpha1.ObjectResult{ObjectRef: t.Key.Ref, Version: t.Version(), SyncPhase: string(t.Key.Phase), Status: status, Message: message}
	if t.Hook {
		result.HookType = string(t.Key.Phase)
	}
	return result
}

// Stage is one wave of one phase. Its tiers are applied one after the other, the tasks of a tier together.
type Stage struct {
	Name  string
	Tiers [][]*Task
	Tasks []*Task
}

// Stages plans the phases for those objects that keep accepts.
func Stages(target *desired.Target, op *model.Operation, keep func(*desired.Object) bool, phases ...directive.Phase) []Stage {
	var objects []*desired.Object
	var planned []plan.Object
	for _, obj := range target.Objects {
		if keep(obj) {
			objects, planned = append(objects, obj), append(planned, obj.Object)
		}
	}
	var stages []Stage
	for _, from := range plan.Stages(planned, plan.Operation{ID: op.ID, Event: op.Event}, phases...) {
		s := Stage{Name: fmt.Sprintf("%s wave %d", from.Phase, from.Wave)}
		for _, tier := range from.Tiers {
			start := len(s.Tasks)
			for _, t := range tier {
				s.Tasks = append(s.Tasks, &Task{Object: objects[t.Object], Key: t.Key, Needs: t.Needs, stage: len(stages)})
			}
			s.Tiers = append(s.Tiers, s.Tasks[start:])
		}
		stages = append(stages, s)
	}
	return stages
}

// SyncStages plans a sync, which leaves out what its request does not ask for.
func SyncStages(target *desired.Target, op *model.Operation) []Stage {
	choice := ChoiceOf(op)
	included := func(obj *desired.Object) bool {
		return obj.Hook && runsHooks(op) || !obj.Hook && choice.Covers(obj.Ref)
	}
	return Stages(target, op, included, directive.PreSync, directive.Sync, directive.PostSync)
}

// FailureStages plans the SyncFail hooks, if they are due after this failure.
func FailureStages(target *desired.Target, op *model.Operation, l *ledger.Ledger) []Stage {
	due := (Final(op, l) || op.Alarm) && runsHooks(op)
	return Stages(target, op, func(obj *desired.Object) bool { return obj.Hook && due }, directive.SyncFail)
}

// DeleteStages plans the hooks around a deletion. Those of an app that never got deployed have nothing
// to undo, and may have no place to run.
func DeleteStages(app *model.App, target *desired.Target, op *model.Operation) (before, after []Stage) {
	deployed := target.Empty || len(op.Results) > 0 || slices.ContainsFunc(app.Inventory, Applied)
	isHook := func(obj *desired.Object) bool { return obj.Hook && deployed }
	return Stages(target, op, isHook, directive.PreDelete), Stages(target, op, isHook, directive.PostDelete)
}

// Results returns those of the tasks, and the zero value for each that has none.
func Results(l *ledger.Ledger, tasks []*Task) (results []v1alpha1.ObjectResult) {
	for _, t := range tasks {
		results = append(results, l.Result(t.Key))
	}
	return results
}

// Tasks returns those of all stages, in order.
func Tasks(stages []Stage) []*Task {
	var tasks []*Task
	for _, s := range stages {
		tasks = append(tasks, s.Tasks...)
	}
	return tasks
}

// Filter returns the items that keep accepts.
func Filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func runsHooks(op *model.Operation) bool {
	strategy := op.Request.SyncStrategy
	return !op.Heal && len(op.Request.Resources) == 0 && (strategy == nil || strategy.Apply == nil)
}

// Choice holds the objects that a request names. One without a namespace stands for its name in any.
type Choice map[v1alpha1.ObjectRef]bool

// ChoiceOf returns an operation's choice. A repair may name thousands of objects.
func ChoiceOf(op *model.Operation) Choice {
	choice := make(Choice, len(op.Request.Resources))
	for _, ref := range op.Request.Resources {
		choice[ref] = true
	}
	return choice
}

// Covers reports whether an object is chosen, as all are by a request that names none.
func (c Choice) Covers(ref v1alpha1.ObjectRef) bool {
	return len(c) == 0 || c[ref] || c[inAnyNamespace(ref)]
}

func inAnyNamespace(ref v1alpha1.ObjectRef) v1alpha1.ObjectRef {
	ref.Namespace = ""
	return ref
}

// CheckRequest refuses a sync of an object that the app does not have, which could only seem to succeed.
func CheckRequest(app *model.App, target *desired.Target, op *model.Operation) error {
	if op.Heal || len(op.Results) > 0 || len(op.Request.Resources) == 0 {
		return nil
	}
	own := map[v1alpha1.ObjectRef]bool{}
	for _, obj := range target.Objects {
		if !obj.Hook {
			own[obj.Ref], own[inAnyNamespace(obj.Ref)] = true, true
		}
	}
	for _, entry := range app.Inventory {
		own[entry.ObjectRef], own[inAnyNamespace(entry.ObjectRef)] = true, true
	}
	for _, choice := range op.Request.Resources {
		if !own[choice] {
			return syncerr.Refuse("%s is not an object of this app: check its group, kind, namespace and name", choice)
		}
	}
	return nil
}

// Remaining starts at the last stage that this attempt has reached: a wave that was healthy is not judged again.
func Remaining(stages []Stage, l *ledger.Ledger) []Stage {
	for i, stage := range slices.Backward(stages) {
		if slices.ContainsFunc(stage.Tasks, func(t *Task) bool { return l.Touched(t.Key) }) {
			return stages[i:]
		}
	}
	return stages
}

// Open reports whether a task may still have work in this attempt. An object is sent at most once an
// attempt: a controller that changes it back is a matter for the comparison.
func Open(op *model.Operation, l *ledger.Ledger, t *Task) (bool, error) {
	switch {
	case l.Touched(t.Key), t.Hook && l.Result(t.Key).HookPhase == v1alpha1.OperationSucceeded, t.Problem != nil && op.Heal:
		return false, nil
	case t.Problem != nil:
		return false, syncerr.Refuse("%w", t.Problem)
	}
	return true, nil
}

// Reservation returns the ledger that must be on the hub before a tier creates anything, so that no crash
// can orphan an object, or nil if there is no need. It reserves all of the operation's objects at once, and the stage's hooks.
// An operation that has yet to be recorded does so at its first tier, which spares it a write.
func Reservation(op *model.Operation, l *ledger.Ledger, stage Stage, tier, all []*Task) *ledger.Ledger {
	unlisted := func(t *Task) bool { return !t.Hook && !op.Heal && l.Entry(t.Ref).Name == "" }
	unannounced := func(t *Task) bool { return t.announced() && l.Result(t.Key).HookPhase == "" }
	if !slices.ContainsFunc(tier, unlisted) && !slices.ContainsFunc(tier, unannounced) && (!op.Unrecorded || !slices.ContainsFunc(all, unlisted)) {
		return nil
	}
	next := l.Fork()
	for _, t := range Filter(all, unlisted) {
		next.Enter(v1alpha1.InventoryEntry{ObjectRef: t.Ref})
	}
	for _, t := range Filter(stage.Tasks, unannounced) {
		result := t.Result("", "about to be created")
		result.HookPhase = v1alpha1.OperationRunning
		next.Record(result)
	}
	return next
}

// InPlace reports whether a sync only changes objects of the inventory, so that to repeat it from any point
// does no harm: it runs no hook, creates and prunes nothing, and has no child that waits for its word.
func InPlace(target *desired.Target, op *model.Operation, l *ledger.Ledger) bool {
	unlisted := func(obj *desired.Object) bool { return !obj.Hook && l.Entry(obj.Ref).UID == "" }
	leaves := func(entry v1alpha1.InventoryEntry) bool { return !target.Ordinary[entry.ObjectRef] }
	hooks := Stages(target, op, func(obj *desired.Object) bool { return obj.Hook }, directive.PreSync, directive.Sync, directive.PostSync, directive.SyncFail)
	return len(hooks) == 0 && !slices.ContainsFunc(target.Objects, unlisted) && !slices.ContainsFunc(l.Entries(), leaves) && !HasChildren(target, l)
}

// HasChildren reports whether an app has sets or apps, in its render or in its inventory.
func HasChildren(target *desired.Target, l *ledger.Ledger) bool {
	return slices.ContainsFunc(target.Objects, func(obj *desired.Object) bool { return obj.Ref.IsChild() }) ||
		slices.ContainsFunc(l.Entries(), v1alpha1.InventoryEntry.IsChild)
}

// RecordChildren gives a result to the sets and apps of an applied tier that needed no write. A child
// reads the operation's commit once its wave has been reached, and that commit may be what makes it
// healthy enough for the next wave.
func RecordChildren(l *ledger.Ledger, tier []*Task) {
	for _, t := range tier {
		if !t.Hook && t.Ref.IsChild() && !l.Touched(t.Key) {
			l.Record(t.Result(v1alpha1.ResultSynced, v1alpha1.MessageUnchanged))
		}
	}
}

// DefinedNow reports whether this operation has applied the task's CRD.
func DefinedNow(l *ledger.Ledger, t *Task) bool {
	for _, need := range t.Needs {
		if plan.IsCRD(need.Ref) && l.Result(need).Status == v1alpha1.ResultSynced {
			return true
		}
	}
	return false
}
