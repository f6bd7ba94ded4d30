package engine

import (
	"context"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// planSync plans a sync. If the operation does not say whether it is an install, the cluster does.
func planSync(ctx context.Context, p *pass) ([]stage, error) {
	phases := []directive.Phase{directive.PreSync, directive.Sync, directive.PostSync}
	if p.op.Event == "" {
		p.op.Event = p.attempt.event
	}
	stages := p.stages(p.included, phases...)
	if p.op.Event != "" || p.op.Heal {
		return stages, nil
	}
	ordinary := slices.DeleteFunc(tasksOf(stages), func(t *task) bool { return t.Hook })
	event, err := detectEvent(ctx, p, ordinary)
	if err != nil {
		return nil, err
	}
	p.op.Event, p.attempt.event = event, event

	// The server has just been asked about these, and need not be again.
	absent := map[plan.Key]bool{}
	for _, t := range ordinary {
		absent[t.key] = t.absent
	}
	stages = p.stages(p.included, phases...)
	for _, t := range tasksOf(stages) {
		t.absent = absent[t.key]
	}
	return stages, nil
}

func detectEvent(ctx context.Context, p *pass, ordinary []*task) (v1alpha1.HelmEvent, error) {
	var seen table[*task, plan.Presence]
	err := each(ctx, ordinary, func(ctx context.Context, t *task) error {
		presence := plan.Presence{Ref: t.Ref}
		defer func() { seen.set(t, presence) }()
		if t.problem != nil {
			return nil
		}
		live, err := p.observe(ctx, t)
		if rejected(err) {
			// The survey reports it. A conversion webhook is only called for an object that exists.
			presence.Exists = webhookDown(err)
			return nil
		}
		if live != nil && !terminating(live) {
			presence.Exists = true
			presence.Independent = t.protected() || t.options.SkipAdoption || deletion.IsClaim(t.Ref) || deletion.IsVolume(t.Ref) ||
				furniture[t.Ref.Kind+" "+t.Ref.Name] || p.sharedWith(live, p.app) != ""
		}
		return err
	})
	objects := make([]plan.Presence, len(ordinary))
	for i, t := range ordinary {
		objects[i], _ = seen.get(t)
	}
	if plan.Installed(objects) {
		return v1alpha1.HelmUpgrade, err
	}
	return v1alpha1.HelmInstall, err
}

// awaitUnplanned sees to their end the hooks that the operation has started and that its plan no
// longer holds, as after an upgrade of flotilla or a change of the cluster's APIs.
func awaitUnplanned(ctx context.Context, p *pass, stages []stage) error {
	running := p.ledger.where(runningHook)
	if len(running) == 0 {
		return nil
	}
	planned := map[plan.Key]bool{}
	for _, t := range tasksOf(stages) {
		planned[t.key] = true
	}
	return each(ctx, slices.DeleteFunc(running, func(result v1alpha1.ObjectResult) bool { return planned[keyOf(result)] }), p.watchHook)
}
