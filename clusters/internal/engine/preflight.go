package engine

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// work is what a task was found to have to do when its attempt began.
type work int

const (
	nothing work = iota
	change
	creation
)

func (p *pass) workOf(key plan.Key) work {
	w, _ := p.attempt.work.get(key)
	return w
}

// survey finds what each task has to do, and refuses what is wrong on its face.
func (p *pass) survey(ctx context.Context, stages []stage) error {
	all := tasksOf(stages)
	unseen := slices.DeleteFunc(slices.Clone(all), func(t *task) bool {
		_, seen := p.attempt.work.get(t.key)
		return seen
	})
	err := p.eachTask(ctx, unseen, func(ctx context.Context, t *task) error {
		w, err := p.surveyTask(ctx, t)
		if err == nil {
			p.attempt.work.set(t.key, w)
		}
		return err
	})
	if err != nil {
		return err
	}
	created := false
	for _, s := range stages {
		for _, t := range s.tasks {
			t.afterCreation = created
		}
		created = created || slices.ContainsFunc(s.tasks, func(t *task) bool { return !t.Hook && p.workOf(t.key) == creation })
	}
	if err := p.surveyNamespace(ctx, all); err != nil {
		return err
	}
	return p.skipHooksOfAdoption(ctx, all)
}

func (p *pass) surveyTask(ctx context.Context, t *task) (work, error) {
	switch {
	case p.ledger.touched(t.key), p.ledger.result(t.key).HookPhase == v1alpha1.OperationSucceeded:
		return nothing, nil
	case t.problem != nil && p.op.Heal:
		return nothing, nil
	case t.problem != nil:
		return nothing, refusal{t.problem}
	case t.Hook && p.app.MayTake != nil:
		namesake, err := p.fresh(ctx, t.key.Ref, t.version())
		return creation, cmp.Or(err, p.mayTake(p.app, namesake))
	case t.Hook:
		return creation, nil
	}
	live, err := p.observe(ctx, t)
	switch {
	case err != nil && webhookDown(err):
		return change, nil // An earlier task may bring it back.
	case err != nil:
		return nothing, err
	case live != nil && t.options.FailOnShared && !p.op.Heal && p.sharedWith(live, p.app) != "":
		return nothing, refuse("it belongs to app %s, and FailOnSharedResource is set: remove it from one of the two", p.sharedWith(live, p.app))
	case !p.due(t, live):
		return nothing, nil
	case live == nil:
		return creation, nil
	}
	return change, p.mayTake(p.app, live)
}

// surveyNamespace asks only when something is to be created in the destination namespace.
func (p *pass) surveyNamespace(ctx context.Context, all []*task) error {
	ref := plan.Namespace(p.app.Spec.Destination.Namespace)
	key := plan.Key{Ref: ref}
	if _, asked := p.attempt.work.get(key); asked || !p.options.CreateNamespace || ref.Name == "" {
		return nil
	}
	needed := slices.ContainsFunc(all, func(t *task) bool { return p.workOf(t.key) == creation })
	if !needed || slices.ContainsFunc(all, func(t *task) bool { return t.Ref == ref }) {
		return nil
	}
	client, err := p.namespaces(ctx)
	if err == nil {
		_, err = client.Get(ctx, ref.Name, metav1.GetOptions{})
	}
	// Credentials for a few namespaces may not read them. The objects will show if one is missing.
	if p.attempt.namespaceMissing = apierrors.IsNotFound(err); err != nil && !rejected(err) {
		return err
	}
	if p.attempt.namespaceMissing {
		if err := p.app.permits(ref, nil); err != nil {
			return refuse("create namespace %s on cluster %s: %w", ref.Name, p.Conn.Name, err)
		}
	}
	p.attempt.work.set(key, nothing)
	return nil
}

// createNamespace does not apply: that would strip the fields of an app that has just applied the same Namespace.
func (p *pass) createNamespace(ctx context.Context) error {
	name := p.app.Spec.Destination.Namespace
	client, err := p.namespaces(ctx)
	if err == nil {
		_, err = client.Create(ctx, bareNamespace(name), metav1.CreateOptions{FieldManager: v1alpha1.FieldManager})
	}
	switch {
	case err == nil, apierrors.IsAlreadyExists(err):
		p.attempt.namespaceMissing = false
		return nil
	case rejected(err):
		return refuse("create namespace %s on cluster %s: %w", name, p.Conn.Name, err)
	}
	return err
}

// preflight dry-runs all that can be by now. It is called before each tier, so that the objects of
// a new Namespace are checked as soon as that exists, and before anything else is written.
func (p *pass) preflight(ctx context.Context, tier, all []*task) error {
	if first := p.loneChange(tier); first != nil {
		p.attempt.checked.set(first.key, true)
	}
	if err := p.dryRunAll(ctx, all); err != nil || !p.attempt.namespaceMissing {
		return err
	}
	if err := p.createNamespace(ctx); err != nil {
		return err
	}
	return p.dryRunAll(ctx, all)
}

// loneChange returns the task of a tier whose one piece of work is to change an object in place, or
// nil. It is the next to be written, so if the server refuses it, nothing more has changed than
// after a refused dry run.
func (p *pass) loneChange(tier []*task) (lone *task) {
	for _, t := range tier {
		switch w := p.workOf(t.key); {
		case w == nothing && !t.Hook:
		case w != change || lone != nil || t.options.Force || t.options.Replace || p.attempt.namespaceMissing:
			return nil
		default:
			lone = t
		}
	}
	return lone
}

func (p *pass) dryRunAll(ctx context.Context, all []*task) error {
	var ready []*task
	for _, t := range all {
		if checked, _ := p.attempt.checked.get(t.key); !checked && !p.op.Heal && p.workOf(t.key) != nothing && p.checkable(t) {
			ready = append(ready, t)
		}
	}
	return p.eachTask(ctx, ready, func(ctx context.Context, t *task) error {
		_, err := p.dryRun(ctx, t)
		if err != nil && !inconclusive(t, err) {
			return err
		}
		p.attempt.checked.set(t.key, true)
		return nil
	})
}

// checkable reports whether a dry run now would tell anything about the task.
func (p *pass) checkable(t *task) bool {
	if p.attempt.namespaceMissing && t.Ref.Namespace == p.app.Spec.Destination.Namespace {
		return false
	}
	for _, need := range t.needs {
		if plan.IsNamespace(need.Ref) {
			// Its labels decide which Pods are admitted.
			matters := p.workOf(need) == creation || p.workOf(need) == change && t.Ref.Kind == "Pod"
			if matters && p.ledger.result(need).Status == "" {
				return false
			}
		} else if p.workOf(need) != nothing || p.ledger.result(need).Status != "" {
			return false
		}
	}
	return true
}

// inconclusive reports whether a dry run's failure may be gone by the object's turn.
func inconclusive(t *task, err error) bool {
	return notServed(err) && t.options.SkipDryRunOnMissing ||
		webhookDown(err) || mentions(err, "does not support dry run", "exceeded quota") ||
		t.afterCreation && mentions(err, "admission webhook")
}

// dryRun returns what the server would store, or nil if that cannot be told because the object
// would be created anew.
func (p *pass) dryRun(ctx context.Context, t *task) (*unstructured.Unstructured, error) {
	if t.Hook {
		return nil, p.creatable(ctx, t)
	}
	live, err := p.observe(ctx, t)
	if err = cmp.Or(err, p.mayTake(p.app, live)); err != nil {
		return nil, err
	}
	if live != nil && (terminating(live) || p.renews(t, live)) {
		return nil, p.creatable(ctx, t)
	}
	accepted, err := p.send(ctx, t, live, true)
	if live != nil && p.forces(t, err) {
		return nil, p.creatable(ctx, t)
	}
	return accepted, err
}

// rehearse is a whole operation of dry runs.
func (p *pass) rehearse(ctx context.Context, stages []stage) error {
	all := tasksOf(stages)
	for _, step := range []func() error{
		func() error { return p.checkRequest(ctx) },
		func() error { return p.survey(ctx, stages) },
		func() error { return p.dryRunAll(ctx, all) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	for _, t := range all {
		if p.workOf(t.key) == nothing {
			continue
		}
		message := "would be applied"
		if checked, _ := p.attempt.checked.get(t.key); !checked {
			message += "; not checked, because it depends on another object of this sync"
		}
		p.ledger.record(t.result(v1alpha1.ResultSynced, message+" (dry run)"))
	}
	return rehearsePrune(ctx, p)
}
