package engine

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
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
	doomed, err := p.deletable(ctx)
	if err != nil {
		return err
	}
	if err := p.checkConsent(doomed, func(o directive.Options) directive.Consent { return o.Delete }); err != nil {
		return err
	}
	if err := p.runStages(ctx, before); err != nil {
		return err
	}
	var namespaces, contents []*leftover
	for _, left := range doomed {
		if plan.IsNamespace(left.entry.ObjectRef) {
			namespaces = append(namespaces, left)
		} else {
			contents = append(contents, left)
		}
	}
	if err := p.removeAll(ctx, contents, !p.op.Background || len(after) > 0); err != nil {
		return err
	}
	if err := p.runStages(ctx, after); err != nil {
		return err
	}
	if err := p.sweepHooks(ctx); err != nil {
		return err
	}
	if err := p.removeAll(ctx, namespaces, !p.op.Background); err != nil {
		return err
	}
	for _, entry := range p.ledger.entries() {
		p.ledger.forget(entry.ObjectRef)
	}
	return nil
}

// deletable returns what goes with the app, and records why the rest stays.
func (p *pass) deletable(ctx context.Context) ([]*leftover, error) {
	found, err := p.leftovers(ctx, func(v1alpha1.ObjectRef) bool { return true })
	return slices.DeleteFunc(found, func(left *leftover) bool {
		reason := left.spared(left.options.Delete, "Delete")
		if plan.IsCRD(left.entry.ObjectRef) {
			reason = "a CRD outlives its app"
		}
		if reason != "" {
			p.ledger.record(left.result(v1alpha1.ResultPruneSkipped, "not deleted: "+reason))
		}
		return reason != ""
	}), err
}

// sweepHooks deletes what the app's hooks have left behind, of this and of earlier operations.
func (p *pass) sweepHooks(ctx context.Context) error {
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
	return each(ctx, spent, p.discard)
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
