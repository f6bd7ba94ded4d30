package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// sources is what is known of an app's sources, and the jobs that read them.
type sources struct {
	// spec is replaced only when it changes, which the generation does not tell: a request raises that too.
	spec       *v1alpha1.FleetAppSpec
	generation int64
	// pinsOf is the digest of spec's sources.
	pinsOf string
	// inadmissible is what admit says of spec.
	inadmissible *problem

	// demand is the last reason to distrust the known revisions. answered says that an attempt to
	// resolve them has ended since, and resolveErr is how the last attempt ended.
	demand     demand
	answered   bool
	resolveErr error
	notBefore  time.Time
	secrets    int64

	resolving job[time.Time, resolution]
	// newest renders the newest revisions. Where they differ, other renders those of an operation,
	// and synced those of the last sync.
	newest, other, synced job[renderKey, *target]
	// requested resolves the revisions that the request of a generation names.
	requested job[int64, []string]
	lookout   job[*target, outlook]

	// good is the last render of the newest revisions that succeeded. broken is why a later one failed.
	good   *target
	broken *problem
	// bare stands in for a render while the app is deleted.
	bare *target
	// keptKey is the varyingKey that was last kept on the hub.
	keptKey string
}

type demand struct {
	pinsOf, refresh, parent string
	request                 int64
}

type renderKey struct {
	spec *v1alpha1.FleetAppSpec
	pins string
	caps *render.Capabilities
	// rotation is the app's annotation, which is an input too.
	rotation string
}

// load finds the app's target without waiting for a source or a render. Where there is none yet, the
// last good render of the same spec goes on being shown and healed.
func (p *pass) load(ctx context.Context) {
	p.noteDemand()
	pins, err := p.pin()
	if err == nil {
		p.found.pins = pins
		p.target, err = p.render(ctx, &p.newest, pins)
	}
	if err == nil {
		p.good, p.broken = p.target, nil
		p.synced.drop()
	} else if !errors.Is(err, errPending) {
		p.broken = sourceProblem(err)
	}
	if errors.Is(err, project.ErrRefused) {
		p.good = nil
	}
	p.found.refreshed = p.answered && !errors.Is(err, errPending)
	if err == nil || errors.Is(err, errPending) {
		p.found.stale = p.resolveErr
	}

	p.found.problem = p.broken
	if p.broken != nil && (p.good == nil || p.good.spec != p.spec) {
		p.fallBack(ctx)
	}
	if p.good != nil && p.good.spec == p.spec {
		p.found.shown = p.good
	} else if p.broken == nil {
		p.found.problem = &problem{v1alpha1.ReasonRendering, "fetching and rendering " + repositories(p.spec)}
	}
	p.session.residents.update(p.key, p.app, p.good)
}

// fallBack renders what was last synced, so that an app whose newest revision is broken still heals.
func (p *pass) fallBack(ctx context.Context) {
	ledger := p.progress.Ledger
	if p.spec.Release != nil || ledger.Deployed == "" {
		return
	}
	if t, err := p.render(ctx, &p.synced, ledger.SyncedPins); err == nil && t.Output == ledger.Deployed {
		p.good = t
	}
}

func sourceProblem(err error) *problem {
	if errors.Is(err, project.ErrRefused) {
		return &problem{v1alpha1.ReasonNotPermitted, err.Error()}
	}
	if errors.Is(err, render.ErrUnavailable) {
		return &problem{v1alpha1.ReasonSourceUnavailable, err.Error()}
	}
	return &problem{v1alpha1.ReasonRenderFailed, err.Error()}
}

// repositories names a spec's repositories, without the credentials that a URL may hold.
func repositories(spec *v1alpha1.FleetAppSpec) string {
	var names []string
	for _, s := range spec.AllSources() {
		name := s.RepoURL[strings.LastIndex(s.RepoURL, "@")+1:]
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func (p *pass) noteSpec() {
	if app := p.previewed(); p.generation != app.Generation && (p.spec == nil || !equality.Semantic.DeepEqual(p.spec, &app.Spec)) {
		p.spec, p.broken, p.inadmissible = app.Spec.DeepCopy(), nil, admit(app)
		var err error
		if p.pinsOf, err = digest(p.session.controller.hub.DigestKey, p.spec.AllSources()); err != nil {
			p.inadmissible = &problem{v1alpha1.ReasonInvalidSpec, "read the app's sources: " + err.Error()}
		}
	}
	p.generation = p.app.Generation
}

// noteDemand notices new sources, a refresh, a request, news of the parent, and Secrets that may mend a failure.
func (p *pass) noteDemand() {
	next := demand{pinsOf: p.pinsOf, refresh: p.app.Annotations[v1alpha1.AnnotationRefresh], request: p.demand.request}
	next.parent = parentDemand(p.jobs.ctx, p.session.controller.parents, p.app, &p.progress.Ledger, p.pinsOf)
	if p.app.Operation != nil {
		next.request = p.app.Generation
	}
	secrets := p.session.controller.secrets.Load()
	if next != p.demand || secrets != p.secrets {
		p.resolving.hurry()
		p.newest.hurry()
		p.other.hurry()
	}
	if next != p.demand {
		if next.pinsOf != p.demand.pinsOf {
			p.resolveErr = nil
		}
		if p.newest.failed() {
			// Whoever asked is to be told of a new attempt, not of the last one.
			p.newest.drop()
		}
		p.answered, p.notBefore = false, time.Now()
	}
	p.demand, p.secrets = next, secrets
}

// pin returns the newest known revisions. They may be stale: see fresh.
func (p *pass) pin() ([]string, error) {
	if release := p.spec.Release; release != nil {
		p.answered, p.resolveErr = true, nil
		return release.Revisions, nil
	}
	ledger := &p.progress.Ledger
	if found, err := p.resolve(); !errors.Is(err, errPending) {
		p.answered, p.resolveErr = true, err
		if err == nil {
			ledger.Pins, ledger.PinsOf, ledger.Parent = found.pins, p.pinsOf, found.parent
		}
	}
	// A poll or a hint waits for the running attempt, or frequent ones would let none finish.
	if stale := p.session.controller.staleBefore(p.app); stale.After(p.notBefore) && !p.resolving.busy() {
		p.notBefore = stale
		_, _ = p.resolve()
	}
	switch {
	case p.resolveErr != nil && (ledger.PinsOf != p.pinsOf || !errors.Is(p.resolveErr, render.ErrUnavailable)):
		return nil, p.resolveErr
	case ledger.PinsOf != p.pinsOf:
		return nil, errPending
	}
	return ledger.Pins, nil
}

func (p *pass) resolve() (resolution, error) {
	c, app, notBefore := p.session.controller, p.app, p.notBefore
	child := asChild(app, &p.progress.Ledger, p.pinsOf)
	if p.resolving.key.Equal(notBefore) && p.resolving.failed() {
		notBefore = time.Now()
	}
	return p.resolving.get(p.jobs, p.notBefore, func(ctx context.Context) (resolution, error) {
		return c.resolve(ctx, app, child, notBefore)
	})
}

// fresh reports whether the target may start an operation. Revisions that could not be checked may
// be older than those of a sync by hand, which an automated one would then undo.
func (p *pass) fresh() bool { return p.target != nil && p.answered && p.resolveErr == nil }

// render returns the present spec's render at pins, or errPending.
func (p *pass) render(ctx context.Context, j *job[renderKey, *target], pins []string) (*target, error) {
	c, turns, key, app, spec, caps := p.session.controller, p.session.turns, p.key, p.app, p.spec, p.caps
	t, err := j.get(p.jobs, renderKey{spec, strings.Join(pins, "\n"), caps, app.Annotations[v1alpha1.AnnotationRotate]}, func(ctx context.Context) (*target, error) {
		defer turns.take(ctx, key)()
		t, err := renderTarget(ctx, c.renderer, c.hub.DigestKey, app, pins, *caps)
		if err == nil {
			t.spec = spec
		}
		return t, err
	})
	if err != nil {
		return nil, err
	}
	if last := p.good; last != nil && last != t && last.Output == t.Output && !t.complete && (last.kept || !t.varies()) {
		// The cluster remembers what it derives from objects by their address.
		t.objects, t.footprint, t.complete, t.kept, t.place = last.objects, last.footprint, true, last.kept, last.place
		if t.varies() {
			t.mask, t.occasion = last.mask, last.occasion
		}
	}
	now := occasion{refresh: app.Annotations[v1alpha1.AnnotationRefresh], keptKey: p.keptKey, cluster: p.progress.ClusterIdentity}
	operating := operation.Active(&p.progress)
	var request *v1alpha1.Operation
	if app.Operation != nil && !operating && !operation.Options(*app.Operation).DryRun {
		now.request, request = app.Generation, app.Operation
	}
	if !t.varies() || !t.needsCompletion(now, request, operating, time.Now()) {
		t.completing.drop()
		return t, nil
	}
	subject := p.clusterApp(nil, nil)
	subject.Inventory = slices.Clone(subject.Inventory)
	work := completion{
		hub: p.session.Hub, key: c.hub.DigestKey, renderer: c.renderer, cluster: p.session.Cluster,
		subject: subject, app: app, ledger: p.progress.Ledger, pins: pins, caps: *caps, request: request,
	}
	complete, err := t.completing.get(p.jobs, now, work.target)
	if errors.Is(err, errHubUnread) {
		p.log().Warn("cannot read an app's kept render", "error", err)
		return nil, errPending
	} else if err != nil {
		return nil, err
	}
	t.completing.drop()
	complete.spec, complete.occasion = spec, now
	j.replace(complete)
	return complete, nil
}

// renderAt is render for any revisions.
func (p *pass) renderAt(ctx context.Context, pins []string) (*target, error) {
	if p.target != nil && slices.Equal(p.target.pins, pins) {
		return p.target, nil
	}
	return p.render(ctx, &p.other, pins)
}
