package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// attempt is what the passes of one attempt remember to save requests. Losing it is harmless.
type attempt struct {
	id     string
	number int64
	// event is what the cluster showed, if the operation named none.
	event v1alpha1.HelmEvent
	// work says what each surveyed task has to do.
	work table[plan.Key, work]
	// checked holds the tasks that need no further dry run.
	checked table[plan.Key, bool]
	// released holds the finished hooks that are known to be free of the finalizer.
	released table[plan.Key, bool]
	// since says when each matter for patience first came up.
	since    table[string, time.Time]
	troubles table[incarnation, trouble]
	// namespaceMissing says that CreateNamespace has yet to create it.
	namespaceMissing bool
}

// patient reports whether less than limit has passed since it was first asked about the matter.
func (a *attempt) patient(matter string, limit time.Duration) bool {
	since, ok := a.since.get(matter)
	if !ok {
		since = time.Now()
		a.since.set(matter, since)
	}
	return time.Since(since) < limit
}

// pass is one call of Sync or Delete.
type pass struct {
	*Engine
	*target
	op      *Operation
	ledger  *ledger
	attempt *attempt
}

// task is a planned task with its object.
type task struct {
	*object
	key   plan.Key
	needs []plan.Key
	// afterCreation says that an earlier stage creates something, on which this may depend.
	afterCreation bool
	// absent says that the server was asked in this pass, and did not have the object.
	absent bool
	// renewed says that the object was not sent, because it would get another UID than its entry holds.
	renewed bool
}

type stage struct {
	name  string
	tiers [][]*task
	tasks []*task
}

// operate runs one pass. body returns the message of success.
func (e *Engine) operate(ctx context.Context, app App, op Operation, body func(*pass, context.Context) (string, error)) (Progress, error) {
	ctx = connect.As(ctx, app.User)
	a, ok := e.attempts.get(app.Name)
	if op.Heal {
		// It may come between two passes of an operation, whose memory must stay.
		a = &attempt{}
	} else if !ok || a.id != op.ID || a.number != op.Attempt {
		a = &attempt{id: op.ID, number: op.Attempt}
		e.attempts.set(app.Name, a)
	}
	p := &pass{Engine: e, op: &op, ledger: newLedger(&app, &op), attempt: a}

	var message string
	var err error
	if op.Terminate {
		// It needs nothing but the results, so that no mistake in the spec can keep it from ending.
		p.target = &target{app: &app}
		err = p.terminate(ctx)
	} else if p.target, err = e.newTarget(&app, &op.Request, e.resolving(ctx)); err == nil {
		message, err = body(p, ctx)
	} else if is[refusal](err) {
		p.target = &target{app: &app}
		err = merge([]error{p.stopHooks(ctx), err})
	}
	progress, err := p.outcome(ctx, message, err)
	if progress.Event = op.Event; progress.Phase.Completed() && !op.Heal {
		e.attempts.delete(app.Name)
	}
	return progress, err
}

func (p *pass) outcome(ctx context.Context, message string, err error) (Progress, error) {
	running := v1alpha1.OperationRunning
	if p.op.Terminate {
		running = v1alpha1.OperationTerminating
	}
	switch {
	case err == nil:
		return p.ledger.progress(v1alpha1.OperationSucceeded, message), nil
	case ctx.Err() != nil:
		return p.ledger.progress(running, "interrupted"), ctx.Err()
	case is[checkpointError](err):
		return p.ledger.progress(running, err.Error()), err
	case errors.Is(err, errFailed):
		progress := p.ledger.progress(v1alpha1.OperationFailed, p.failureMessage())
		progress.Transient = onlyTransient(p.ledger.where(failure))
		return progress, nil
	case is[refusal](err):
		progress := p.ledger.progress(v1alpha1.OperationFailed, err.Error())
		progress.Transient = transientCause(err) != ""
		return progress, nil
	}
	w, ok := errors.AsType[wait](err)
	if !ok {
		w = waitFor(shortly, "cluster %s: %s", p.Conn.Name, clip(err.Error()))
	}
	progress := p.ledger.progress(running, w.Error())
	progress.RetryAfter = w.after
	if p.ledger.failed() {
		progress.Message = p.failureMessage() + "; " + progress.Message
	}
	return progress, nil
}

func (p *pass) failureMessage() string {
	var causes []string
	for _, result := range p.ledger.where(failure) {
		causes = append(causes, fmt.Sprintf("%s: %s", subject(result), result.Message))
	}
	return fmt.Sprintf("on cluster %s, %s", p.Conn.Name, summary(causes, "; "))
}

func subject(result v1alpha1.ObjectResult) string {
	if result.HookType != "" {
		return fmt.Sprintf("%s hook %s", result.HookType, result.ObjectRef)
	}
	return result.String()
}

// checkpoint puts l on the hub, and only then makes it the pass's ledger.
func (p *pass) checkpoint(ctx context.Context, l *ledger, message string) error {
	if p.op.Checkpoint != nil {
		progress := l.progress(v1alpha1.OperationRunning, message)
		progress.Event = p.op.Event
		if err := p.op.Checkpoint(ctx, progress); err != nil {
			return checkpointError{fmt.Errorf("record the operation's progress: %w", err)}
		}
	}
	p.ledger = l
	return nil
}

// stages plans the phases for those objects that keep accepts.
func (p *pass) stages(keep func(*object) bool, phases ...directive.Phase) []stage {
	var objects []*object
	var planned []plan.Object
	for _, obj := range p.objects {
		if keep(obj) {
			objects, planned = append(objects, obj), append(planned, obj.Object)
		}
	}
	var stages []stage
	for _, from := range plan.Stages(planned, plan.Operation{ID: p.op.ID, Event: p.op.Event}, phases...) {
		s := stage{name: fmt.Sprintf("%s wave %d", from.Phase, from.Wave)}
		for _, tier := range from.Tiers {
			start := len(s.tasks)
			for _, t := range tier {
				s.tasks = append(s.tasks, &task{object: objects[t.Object], key: t.Key, needs: t.Needs})
			}
			s.tiers = append(s.tiers, s.tasks[start:])
		}
		stages = append(stages, s)
	}
	return stages
}

func tasksOf(stages []stage) []*task {
	var tasks []*task
	for _, s := range stages {
		tasks = append(tasks, s.tasks...)
	}
	return tasks
}

func (t *task) result(status v1alpha1.ResultCode, message string) v1alpha1.ObjectResult {
	result := v1alpha1.ObjectResult{ObjectRef: t.key.Ref, Version: t.version(), SyncPhase: string(t.key.Phase), Status: status, Message: message}
	if t.Hook {
		result.HookType = string(t.key.Phase)
	}
	return result
}

// each calls do for all items, a few at a time.
func each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	errs := make([]error, len(items))
	slots := make(chan struct{}, parallelism)
	var group sync.WaitGroup
	for i, item := range items {
		slots <- struct{}{}
		run := func() {
			defer func() { <-slots }()
			ctx, cancel := context.WithTimeout(ctx, taskTimeout)
			defer cancel()
			errs[i] = do(ctx, item)
		}
		if i < len(items)-1 {
			group.Go(run)
		} else {
			// Most tiers have one object, and a new goroutine would first have to grow its stack.
			run()
		}
	}
	group.Wait()
	return merge(errs)
}

// eachTask is each, with every rejection put on record.
func (p *pass) eachTask(ctx context.Context, tasks []*task, do func(context.Context, *task) error) error {
	return each(ctx, tasks, func(ctx context.Context, t *task) error { return p.judge(t, do(ctx, t)) })
}
