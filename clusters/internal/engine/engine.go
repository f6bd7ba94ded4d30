// Package engine compares, syncs and deletes apps in one cluster. Compare, Sync and Delete each read the
// cluster (package kube) and the render (package desired) into plain values, ask package decide, and act.
//
// An operation is a series of calls, each of which goes as far as it can without waiting. All that a
// call must know of the earlier ones is in the operation's results, the app's inventory and the cluster.
// What the engine keeps in memory only saves requests. A call acts through these parts:
//
//	journal      the results and the inventory, and their checkpoints on the hub
//	preflight    finds what each object needs, and makes the dry runs
//	stageRunner  goes through the waves, and waits for each
//	writer       writes one object
//	hookRunner   starts, watches and deletes hooks
//	pruner       deletes what the app no longer wants
package engine

import (
	"cmp"
	"context"
	"sync"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/cache"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/kube"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/health"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

const (
	// parallelism bounds the requests that one app has under way.
	parallelism = 8
	// taskTimeout bounds the requests for one object. The API server's own limit is 60 s.
	taskTimeout = 90 * time.Second
)

// Engine works on one cluster.
type Engine struct {
	client         *kube.Client
	monitor        *monitor
	hub, digestKey string
	// attempts goes by the app's name.
	attempts table[string, *attempt]
	steady   steadyVerdicts
}

// New returns an Engine whose marks carry the ID hub. rules returns the health rules in force.
func New(conn *connect.Conn, objects *cache.Cache, hub string, digestKey []byte, rules func() *health.Assessor) *Engine {
	return &Engine{client: &kube.Client{Conn: conn, Cache: objects}, monitor: newMonitor(conn, rules), hub: hub, digestKey: string(digestKey)}
}

func (e *Engine) owner(app *model.App) decide.Owner { return decide.Owner{Hub: e.hub, App: app} }

// attempt is what the calls of one attempt remember to save requests. Losing it is harmless.
type attempt struct {
	id     string
	number int64
	// event is what the cluster showed, if the operation named none.
	event     v1alpha1.HelmEvent
	survey    *decide.Survey
	timers    timers
	diagnoses table[incarnation, diagnosis]
	// released holds the finished hooks that are known to be free of the finalizer.
	released table[plan.Key, bool]
}

func newAttempt(op *model.Operation) *attempt {
	return &attempt{id: op.ID, number: op.Attempt, survey: decide.NewSurvey()}
}

func (e *Engine) attemptOf(app string, op *model.Operation) *attempt {
	if op.Heal {
		// It may come between two calls of an operation, whose memory must stay.
		return newAttempt(op)
	}
	a, ok := e.attempts.get(app)
	if !ok || a.id != op.ID || a.number != op.Attempt {
		a = newAttempt(op)
		e.attempts.set(app, a)
	}
	return a
}

// call is one call of Sync or Delete: its inputs, and the parts that do its work.
type call struct {
	app       *model.App
	op        *model.Operation
	target    *desired.Target
	journal   *journal
	preflight *preflight
	stages    *stageRunner
	hooks     *hookRunner
	pruner    *pruner
}

// newCall takes a nil target for a call that only stops hooks.
func (e *Engine) newCall(app *model.App, op *model.Operation, target *desired.Target, a *attempt) *call {
	owner, j := e.owner(app), &journal{Ledger: ledger.New(app.Inventory, op), op: op, timers: &a.timers}
	w := &writer{client: e.client, owner: owner, op: op, journal: j, steady: e.steadyObjects(owner)}
	c := &call{app: app, op: op, target: target, journal: j}
	c.preflight = &preflight{client: e.client, owner: owner, op: op, journal: j, writer: w, target: target, survey: a.survey}
	c.hooks = &hookRunner{client: e.client, owner: owner, op: op, journal: j, writer: w, monitor: e.monitor, diagnoses: &a.diagnoses, released: &a.released}
	c.stages = &stageRunner{cache: e.client.Cache, op: op, journal: j, writer: w, preflight: c.preflight, hooks: c.hooks, monitor: e.monitor, diagnoses: &a.diagnoses}
	c.pruner = &pruner{client: e.client, owner: owner, op: op, journal: j, target: target}
	return c
}

// operate makes one call of an operation. steps returns the message of success.
func (e *Engine) operate(ctx context.Context, app model.App, op model.Operation, steps func(context.Context, *call) (string, error)) (model.Progress, error) {
	ctx = connect.As(ctx, app.User)
	a := e.attemptOf(app.Name, &op)
	op.Event = cmp.Or(op.Event, a.event)

	var target *desired.Target
	var message string
	var err error
	// Terminate needs nothing but the results, so that no mistake in the spec can keep it from ending.
	if !op.Terminate {
		target, err = e.target(&app, &op.Request, e.resolving(ctx))
	}
	c := e.newCall(&app, &op, target, a)
	switch {
	case op.Terminate:
		err = cmp.Or(c.hooks.stopAll(ctx), syncerr.Refuse("the operation was terminated"))
	case syncerr.IsRefusal(err):
		err = syncerr.Merge(c.hooks.stopAll(ctx), err)
	case err == nil:
		message, err = steps(ctx, c)
	}

	progress, err := c.journal.outcome(ctx, e.client.Conn.Name, message, err)
	if a.event, progress.Event = op.Event, op.Event; progress.Phase.Completed() && !op.Heal {
		e.attempts.delete(app.Name)
	}
	return progress, err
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
	return syncerr.Merge(errs...)
}

// gather is each for calls with an answer. It returns the answers of those that succeeded.
func gather[T comparable, R any](ctx context.Context, items []T, do func(context.Context, T) (R, error)) (map[T]R, error) {
	var answers table[T, R]
	err := each(ctx, items, func(ctx context.Context, item T) error {
		answer, err := do(ctx, item)
		if err == nil {
			answers.set(item, answer)
		}
		return err
	})
	return answers.items, err
}

// table is a map for concurrent use. The zero value is ready.
type table[K comparable, V any] struct {
	mu    sync.Mutex
	items map[K]V
}

func (t *table[K, V]) get(key K) (V, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, ok := t.items[key]
	return value, ok
}

func (t *table[K, V]) set(key K, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.items == nil {
		t.items = map[K]V{}
	}
	t.items[key] = value
}

func (t *table[K, V]) delete(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.items, key)
}
