package engine

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Delete is Sync for the removal of all that the app has applied.
func (e *Engine) Delete(ctx context.Context, app App, op Operation) (Progress, error) {
	e.troubles.delete(app.Name)
	return e.operate(ctx, app, op, (*pass).delete)
}

func (p *pass) delete(ctx context.Context) (string, error) {
	// The delete hooks of an app that never got deployed have nothing to undo, and may have no place to run.
	deployed := p.empty || len(p.op.Results) > 0 || slices.ContainsFunc(p.app.Inventory, applied)
	isHook := func(obj *object) bool { return obj.Hook && deployed }
	before, after := p.stages(isHook, directive.PreDelete), p.stages(isHook, directive.PostDelete)
	if !p.ledger.failed() {
		if err := p.dismantle(ctx, before, after); !p.ledger.failed() || is[checkpointError](err) {
			return p.tally(), err
		}
	}
	return "", p.windUp(ctx, slices.Concat(before, after))
}

// dismantle leaves the Namespaces to the very end, because the PostDelete hooks run in them.
func (p *pass) dismantle(ctx context.Context, before, after []stage) error {
	found, err := p.leftovers(ctx, deletion.AppDeletion, everything)
	if err != nil {
		return err
	}
	if err := markSets(ctx, p, found, p.app.Removed); err != nil {
		return err
	}
	r := newRemoval(p, deletion.AppDeletion, found)
	if err := r.decide(ctx); err != nil {
		return err
	}
	if p.app.Doubt != "" && len(r.waiting()) > 0 {
		return r.wait()
	}
	if succeeded(p.ledger, found) {
		before, after = nil, nil
	}
	if err := p.runStages(ctx, before); err != nil {
		return err
	}
	contents := func(ref v1alpha1.ObjectRef) bool { return !plan.IsNamespace(ref) }
	if err := r.removeAll(ctx, contents, !p.op.Background || len(after) > 0); err != nil {
		return err
	}
	if len(r.waiting()) > 0 {
		// One confirmation then covers the Namespaces too.
		for _, left := range r.doomed {
			if err := r.settleContainer(ctx, left); err != nil {
				return err
			}
		}
		if err := r.wait(); err != nil {
			return err
		}
	}
	if err := p.runStages(ctx, after); err != nil {
		return err
	}
	if err := p.sweepHooks(ctx, r); err != nil {
		return err
	}
	if err := cmp.Or(r.removeAll(ctx, plan.IsNamespace, !p.op.Background), r.wait()); err != nil {
		return err
	}
	for _, entry := range p.ledger.entries() {
		p.ledger.forget(entry.ObjectRef)
	}
	return nil
}

// succeeded reports whether the app lives on in another: it hands over a workload, a claim, or all that
// it has. Its delete hooks would then undo what the successor needs. Once one has begun, all run.
func succeeded(l *ledger, found []*leftover) bool {
	some, all := false, len(l.where(func(r v1alpha1.ObjectResult) bool { return r.Status == v1alpha1.ResultPruned })) == 0
	vital := false
	for _, left := range found {
		if left.verdict.Action == deletion.HandOver {
			some, vital = true, vital || plan.IsActive(left.entry.ObjectRef) || deletion.IsClaim(left.entry.ObjectRef)
		}
		all = all && left.stays()
	}
	return (vital || some && all) && len(l.where(func(r v1alpha1.ObjectResult) bool { return r.HookType != "" })) == 0
}

// sweepHooks deletes what the app's hooks have left behind, of this and of earlier operations.
func (p *pass) sweepHooks(ctx context.Context, r *removal) error {
	if p.options.Delete == directive.Never {
		return nil
	}
	places := map[v1alpha1.ObjectRef]bool{}
	var spent []*unstructured.Unstructured
	for _, obj := range p.objects {
		place := obj.Ref
		place.Name = ""
		if len(obj.Phases) == 0 || obj.problem != nil || plan.IsContainer(place) || places[place] {
			continue
		}
		places[place] = true
		resource, err := p.Conn.Lookup(plan.Kind(place).WithVersion(""))
		if err == nil {
			err = p.list(ctx, resource, place.Namespace, v1alpha1.LabelManaged+"=true", func(hook *unstructured.Unstructured) bool {
				if p.spent(hook) {
					spent = append(spent, hook)
				}
				return true
			})
		}
		if err != nil && !rejected(err) {
			return err
		}
	}
	var doomed []*unstructured.Unstructured
	for _, hook := range spent {
		verdict, err := hookVerdict(ctx, p.Engine, hook, r.byHand)
		if err != nil {
			return err
		}
		if isSecret(mark.Ref(hook)) && !r.byHand {
			// An install hook may have made up the password for data that stays.
			if claims, err := r.claims.in(ctx, hook.GetNamespace()); err != nil || len(claims) > 0 {
				continue
			}
		}
		if verdict.Action == deletion.Delete {
			doomed = append(doomed, hook)
		}
	}
	return each(ctx, doomed, p.discard)
}

// spent reports whether an object is a hook of this app that nobody needs once the app is gone.
func (p *pass) spent(hook *unstructured.Unstructured) bool {
	if _, ours := p.marked(hook, p.app.Name); !ours || runOf(hook) == "" || keepsForEver(hook) {
		return false
	}
	if p.app.Elsewhere == nil {
		return true
	}
	_, shared := p.app.Elsewhere(mark.Ref(hook))
	return !shared
}

// keepsForEver reports whether an object's own annotations guard it against the deletion of its app.
func keepsForEver(obj *unstructured.Unstructured) bool {
	directives, err := directive.Of(obj)
	return err != nil || directives.Over(directive.Options{}).Delete != directive.Allowed
}
