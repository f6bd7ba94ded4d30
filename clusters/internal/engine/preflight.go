package engine

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/kube"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// preflight finds what an operation has to do and whether the server would take it, before anything is written.
type preflight struct {
	client  *kube.Client
	owner   decide.Owner
	op      *model.Operation
	target  *desired.Target
	journal *journal
	writer  *writer
	survey  *decide.Survey
}

func (p *preflight) destination() string { return p.owner.App.Spec.Destination.Namespace }

func ordinary(t *decide.Task) bool { return !t.Hook }

// helmEvent asks the cluster whether the sync is an install.
func (p *preflight) helmEvent(ctx context.Context) (v1alpha1.HelmEvent, error) {
	tasks := decide.Filter(decide.Tasks(decide.SyncStages(p.target, p.op)), ordinary)
	found, err := gather(ctx, tasks, func(ctx context.Context, t *decide.Task) (plan.Presence, error) {
		if t.Problem != nil {
			return plan.Presence{Ref: t.Ref}, nil
		}
		write, err := p.writer.read(ctx, t)
		if syncerr.Rejected(err) {
			// The survey reports it. A conversion webhook is only called for an object that exists.
			return plan.Presence{Ref: t.Ref, Exists: syncerr.WebhookDown(err)}, nil
		}
		return write.Presence(), err
	})
	switch {
	case err != nil:
		return "", err
	case plan.Installed(slices.Collect(maps.Values(found))):
		return v1alpha1.HelmUpgrade, nil
	}
	return v1alpha1.HelmInstall, nil
}

// verifyCache, if the operation asks for it, brings the cache up to the server for the objects that would otherwise
// count as unchanged on its word. The others are written, and a write names the version that it expects.
func (p *preflight) verifyCache(ctx context.Context, stages []decide.Stage) error {
	if !p.op.Verify {
		return nil
	}
	unchanged := decide.Filter(p.survey.Unsurveyed(decide.Tasks(stages)), func(t *decide.Task) bool {
		return !t.Hook && t.Problem == nil && !p.journal.Touched(t.Key) && p.journal.Entry(t.Ref).Sent == t.Digest
	})
	return p.journal.eachTask(ctx, unchanged, func(ctx context.Context, t *decide.Task) error { return p.client.CatchUp(ctx, t.Ref, t.Version()) })
}

// findWork fills in the survey, and refuses what is wrong on its face.
func (p *preflight) findWork(ctx context.Context, all []*decide.Task) error {
	found, err := gather(ctx, p.survey.Unsurveyed(all), func(ctx context.Context, t *decide.Task) (decide.Work, error) {
		work, err := p.workOf(ctx, t)
		return work, p.journal.judge(t, err)
	})
	for t, work := range found {
		p.survey.Work[t.Key] = work
	}
	if err == nil && p.target.Options.CreateNamespace && p.survey.NeedsNamespace(p.destination(), all) {
		err = p.findNamespace(ctx)
	}
	if err != nil {
		return err
	}
	return p.skipHooksOfAdoption(ctx, all)
}

func (p *preflight) workOf(ctx context.Context, t *decide.Task) (decide.Work, error) {
	switch open, err := decide.Open(p.op, p.journal.Ledger, t); {
	case !open:
		return decide.Nothing, err
	case t.Hook && p.owner.App.MayTake != nil:
		namesake, err := p.client.Fresh(ctx, t.Key.Ref, t.Version())
		return decide.Creation, cmp.Or(err, p.owner.MayTake(namesake))
	case t.Hook:
		return decide.Creation, nil
	case p.writer.unchanged(t):
		return decide.Nothing, nil
	}
	switch write, err := p.writer.read(ctx, t); {
	case err == nil:
		return write.Work()
	case syncerr.WebhookDown(err):
		return decide.Change, nil // An earlier task may bring it back.
	default:
		return decide.Nothing, err
	}
}

func (p *preflight) findNamespace(ctx context.Context) error {
	switch _, err := p.client.Namespaces().Get(ctx, p.destination(), metav1.GetOptions{}); {
	case apierrors.IsNotFound(err):
		if err := p.owner.Permits(plan.Namespace(p.destination())); err != nil {
			return p.refuseNamespace(err)
		}
		p.survey.Namespace = decide.NamespaceMissing
	case err == nil, syncerr.Rejected(err):
		// Credentials for a few namespaces may not read them. The objects will show if one is missing.
		p.survey.Namespace = decide.NamespacePresent
	default:
		return err
	}
	return nil
}

// createNamespace does not apply: that would strip the fields of an app that has just applied the same Namespace.
func (p *preflight) createNamespace(ctx context.Context) error {
	if err := p.journal.beforeWrite(ctx); err != nil {
		return err
	}
	_, err := p.client.Namespaces().Create(ctx, desired.Namespace(p.destination()), metav1.CreateOptions{FieldManager: v1alpha1.FieldManager})
	switch {
	case err == nil, apierrors.IsAlreadyExists(err):
		p.survey.Namespace = decide.NamespacePresent
		return nil
	case syncerr.Rejected(err):
		return p.refuseNamespace(err)
	}
	return err
}

func (p *preflight) refuseNamespace(cause error) error {
	return syncerr.Refuse("create namespace %s on cluster %s: %w", p.destination(), p.client.Conn.Name, cause)
}

// skipHooksOfAdoption runs no hook for an app that is new to flotilla and already in the cluster,
// exactly as rendered: nothing is being deployed.
func (p *preflight) skipHooksOfAdoption(ctx context.Context, all []*decide.Task) error {
	if len(p.owner.App.Inventory)+len(p.op.Results) > 0 || p.target.Empty {
		return nil
	}
	objects := decide.Filter(all, ordinary)
	if len(objects) == len(all) || slices.ContainsFunc(objects, func(t *decide.Task) bool { return p.survey.Work[t.Key] != decide.Change }) {
		return nil
	}
	err := each(ctx, objects, func(ctx context.Context, t *decide.Task) error {
		live, err := p.client.Get(ctx, t.Ref, t.Version())
		if err != nil {
			return err
		}
		accepted, err := p.writer.dryRun(ctx, t)
		if err == nil && (live == nil || accepted == nil || !reflect.DeepEqual(content(live), content(accepted))) {
			return syncerr.Refuse("%s would change", t.Ref)
		}
		return err
	})
	if syncerr.Rejected(err) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, t := range all {
		if t.Hook {
			result := t.Result("", "not run: the app was taken over unchanged")
			result.HookPhase = v1alpha1.OperationSucceeded
			p.journal.Record(result)
			p.survey.Work[t.Key] = decide.Nothing
		}
	}
	return nil
}

// content is an object without its metadata and status.
func content(obj *unstructured.Unstructured) map[string]any {
	rest := maps.Clone(obj.Object)
	delete(rest, "metadata")
	delete(rest, "status")
	return rest
}

// beforeTier dry-runs all that can be by now, so that the objects of a new Namespace are checked as
// soon as that exists, and before anything else is written.
func (p *preflight) beforeTier(ctx context.Context, tier, all []*decide.Task) error {
	if lone := p.survey.LoneWrite(tier); lone != nil {
		p.survey.Checked[lone.Key] = true
	}
	if err := p.dryRunDue(ctx, all); err != nil || p.survey.Namespace != decide.NamespaceMissing {
		return err
	}
	if err := p.createNamespace(ctx); err != nil {
		return err
	}
	return p.dryRunDue(ctx, all)
}

func (p *preflight) dryRunDue(ctx context.Context, all []*decide.Task) error {
	if p.op.Heal {
		return nil
	}
	inconclusive := p.survey.Inconclusive(all)
	checked, err := gather(ctx, p.survey.DryRuns(p.journal.Ledger, p.destination(), all), func(ctx context.Context, t *decide.Task) (bool, error) {
		if _, err := p.writer.dryRun(ctx, t); err != nil && !inconclusive(t, err) {
			return false, p.journal.judge(t, err)
		}
		return true, nil
	})
	for t := range checked {
		p.survey.Checked[t.Key] = true
	}
	return err
}

// dryRunOnly records what the tasks would do.
func (p *preflight) dryRunOnly(ctx context.Context, all []*decide.Task) error {
	if err := p.findWork(ctx, all); err != nil {
		return err
	}
	if err := p.dryRunDue(ctx, all); err != nil {
		return err
	}
	p.survey.RecordDryRun(p.journal.Ledger, all)
	return nil
}

func (p *preflight) diff(ctx context.Context, t *decide.Task) (model.ObjectDiff, error) {
	diff := model.ObjectDiff{Ref: t.Ref, Target: p.writer.over(t, nil).Stamped(t.Body.Object)}
	var err error
	var accepted *unstructured.Unstructured
	if t.Problem != nil {
		err = syncerr.Refuse("%w", t.Problem)
	} else if diff.Live, err = p.client.Get(ctx, t.Ref, t.Version()); err == nil {
		p.writer.absent.set(t.Ref, diff.Live == nil)
		if err = p.owner.MayTake(diff.Live); err != nil {
			diff.Live = nil
		} else {
			accepted, err = p.writer.dryRun(ctx, t)
		}
	}
	switch {
	case accepted != nil:
		diff.Target = accepted
	case err == nil:
		diff.Problem = "it would be deleted and created anew"
	case !syncerr.Rejected(err):
		return diff, err
	case !p.awaitsPrerequisite(t, err):
		diff.Problem = t.Message(err)
	}
	return desired.ForDiff(diff), nil
}

// awaitsPrerequisite reports whether all that is wrong is the lack of something that the sync creates.
func (p *preflight) awaitsPrerequisite(t *decide.Task, err error) bool {
	if syncerr.NotServed(err) {
		return t.Options.SkipDryRunOnMissing || slices.ContainsFunc(t.Needs, func(need plan.Key) bool { return plan.IsCRD(need.Ref) })
	}
	return apierrors.IsNotFound(err) && (len(t.Needs) > 0 || p.target.Options.CreateNamespace && t.Ref.Namespace == p.destination())
}
