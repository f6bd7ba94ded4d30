package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// entry is what a session remembers of one app. Only the worker that holds the app touches it.
type entry struct {
	key types.NamespacedName
	record
	sources
	jobs       jobs
	cancelJobs context.CancelFunc
	heals      heals
	renderWait renderWait
	earlier    earlierRenders
	// triedWith is what the cluster served at the operation's last attempt.
	triedWith *render.Capabilities
	deletions pendingDeletions
	// grant is nil while the app's project refuses it.
	grant *project.Grant
	// observed says that the cluster must not be written to, and look is what dry runs last showed there.
	observed bool
	look     look
	trial    trial
	// started is the last operation worked on in this cluster. It outlives a status that the owner
	// of another cluster has replaced.
	started *v1alpha1.OperationState
	// seen is the version of the app with which the last pass ended.
	seen string
	// vouched is set once the status on the hub has been found true in this session.
	vouched bool
	// behindSince is when the status on the hub began to lag.
	behindSince time.Time
	// lagging, if set, brings the pass that ends the lag. Most lags end sooner, and then need none.
	lagging *time.Timer
}

// pass is one look at one app.
type pass struct {
	*entry
	session *session
	caps    *render.Capabilities
	found   findings
	// target is the render of the present spec at the newest revisions, or nil.
	target *target
	// standing is the hold, if any, for which this pass writes nothing to the cluster.
	standing *problem
	// evicted says that the app's objects are to leave the cluster, although the app stays.
	evicted bool
	// wake is when to look again if nothing happens first.
	wake time.Time
}

func (s *session) reconcile(ctx context.Context, key types.NamespacedName) error {
	ctx = s.braked(ctx, key)
	e, err := s.take(ctx, key)
	if err != nil {
		return err
	}
	if e == nil {
		s.checked(key)
		return nil
	}
	if e.seen == e.app.ResourceVersion && e.generation == e.app.Generation && s.queue.onlyMentioned(key) {
		// The event was that of the last pass's own write. The write's answer is now a second copy of the app, and can go.
		s.residents.update(key, e.app, e.good)
		return nil
	}
	p := &pass{entry: e, session: s}
	p.unshelve()
	defer p.shelve()
	err = p.run(ctx)
	e.started = e.progress.OperationState
	current, reportErr := p.report(ctx)
	e.seen = p.app.ResourceVersion
	s.residents.update(key, p.app, p.good)
	if current {
		e.vouched = true
		s.checked(key)
	}
	if !p.wake.IsZero() {
		s.queue.AddAfter(key, p.wake.Sub(p.now()))
	}
	return errors.Join(err, reportErr)
}

// take returns the app's entry, brought up to date, or nil if the app is not this session's to work on.
func (s *session) take(ctx context.Context, key types.NamespacedName) (*entry, error) {
	app, e := s.controller.hub.App(key), s.entry(key)
	if e != nil && (app == nil || app.UID != e.app.UID) {
		s.leave(ctx, e)
		e = nil
	}
	if app == nil {
		s.residents.remove(key)
		return nil, nil
	}
	if e != nil {
		if err := e.catchUp(ctx, s.controller.hub, s.Hub, app); err != nil {
			return nil, err
		}
		app = e.app
	}
	if home, _ := s.controller.homes.of(ctx, app); home != s.Name || (app.DeletionTimestamp != nil && !cascades(app)) {
		// Until another cluster has taken the app, its destination may still change back.
		if app.Status.Cluster != s.Name {
			if e != nil {
				s.leave(ctx, e)
			}
			s.residents.remove(key)
		} else if e != nil {
			s.residents.update(key, app, e.good)
		}
		return nil, s.emptyFormerDestination(ctx, app)
	}
	if e == nil {
		var first record
		if err := first.catchUp(ctx, s.controller.hub, s.Hub, app); err != nil {
			return nil, err
		}
		if first.app.ResourceVersion != app.ResourceVersion {
			// Whether this version belongs here is yet to be asked. Its event is on the way.
			return nil, stale(app)
		}
		e = s.addEntry(ctx, key)
		e.record = first
		s.residents.update(key, e.app, nil)
	}
	return e, nil
}

func (p *pass) run(ctx context.Context) error {
	state := p.session.state()
	p.found.suspended, p.evicted = p.session.suspension(p.app), p.session.evicts(p.app)
	if err := p.noteGrant(); err != nil {
		p.found.problem, p.found.refreshed, p.good = homelessness(err), true, nil
		if cascades(p.app) {
			p.found.problem.message += "; the app's objects are deleted once that is allowed, or remove the finalizer to leave them"
		}
		return nil
	}
	p.arrive(state)
	p.noteObserved()
	p.noteSpec()
	if p.deleting() {
		return p.delete(ctx, state)
	}
	switch {
	case p.inadmissible != nil:
		p.found.problem, p.found.refreshed, p.good = p.inadmissible, true, nil
	case !state.Connected:
		p.found.problem = p.unreachable(state)
	default:
		p.caps = p.session.capabilities(state)
		p.load(ctx)
		waits, again := p.renderWait.update(p.spec, p.found, p.now())
		p.found.problem = cmp.Or(p.found.problem, waits)
		p.wakeAt(again)
	}
	if !state.Connected {
		return nil
	}
	if p.observed {
		return p.observe(ctx)
	}
	p.compare(ctx)
	if err := p.proceed(ctx, state); err != nil {
		return err
	}
	return finishDeletions(ctx, p)
}

func (p *pass) unreachable(state clusters.State) *problem {
	return &problem{v1alpha1.ReasonClusterUnreachable, fmt.Sprintf("cluster %s is not connected: %s", p.session.Name, state.Message)}
}

// arrive starts afresh in a cluster other than the one that the app's progress describes.
func (p *pass) arrive(state clusters.State) {
	progress := &p.progress
	progress.LeftBehind = unreleased(p.app, progress.LeftBehind)
	if !state.Connected {
		// Whether a new name is also a new cluster shows only once it answers.
		if progress.ClusterIdentity == "" {
			progress.Cluster = p.session.Name
		}
		return
	}
	if progress.ClusterIdentity != "" && progress.ClusterIdentity != state.Identity {
		p.log().Warn("an app now deploys to another cluster; its objects in the former one stay",
			"former", progress.Cluster, "objects", len(progress.Inventory))
		left, inventory := moveInventory(progress, state.Identity, p.now())
		operation.Abandon(progress, "stopped because the destination is now another cluster", p.now())
		progress.LeftBehind, progress.Inventory = left, inventory
	}
	progress.Cluster, progress.ClusterIdentity = p.session.Name, state.Identity
}

// clusterApp describes the app to its cluster. t may be nil.
func (p *pass) clusterApp(t *target, ahead *outlook) clusters.App {
	app := clusters.App{
		Name: p.key.String(), UID: p.app.UID, Spec: &p.app.Spec, Annotations: p.app.Annotations, Inventory: p.progress.Inventory,
		Yields: yields(p.progress.Ledger),
	}
	var own footprint
	if t != nil {
		app.Spec, app.Objects, own = t.spec, t.objects, t.footprint
		app.Emptied = emptiedSource(t, &p.progress.Ledger)
	}
	describeDeletions(&app, p.session, p.app, ahead)
	app.Elsewhere = p.session.residents.elsewhere(p.key, own, ahead)
	p.confine(&app)
	return app
}

// compare holds the cluster against the render that the status is to describe.
func (p *pass) compare(ctx context.Context) {
	t := p.found.shown
	if t == nil {
		return
	}
	comparison, err := p.session.Cluster.Compare(ctx, p.clusterApp(t, p.outlookFor(t)))
	if err != nil {
		comparison = clusters.Comparison{
			Sync: v1alpha1.SyncUnknown, Message: err.Error(), Inventory: p.progress.Inventory,
			Health: v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: err.Error()},
		}
		p.wakeAt(p.now().Add(patience))
	}
	if comparison.RecheckAfter > 0 {
		p.wakeAt(p.now().Add(comparison.RecheckAfter))
	}
	comparison.Message, comparison.Health.Message = t.redact(comparison.Message), t.redact(comparison.Health.Message)
	var budget messageBudget
	for _, r := range comparison.Resources {
		if r.Health != nil {
			r.Health.Message = budget.fit(t.redact(r.Health.Message))
		}
	}
	p.found.comparison = &comparison
	// A running operation may work on other revisions, and then knows better what the app holds.
	// Until a change has succeeded, an object that only an earlier render has is still to be repaired.
	if t == p.target && !operation.Active(&p.progress) && len(p.progress.Ledger.Applied) < 2 {
		p.progress.Inventory = comparison.Inventory
	}
}

// now is the hub's time, on which all replicas agree.
func (p *pass) now() time.Time { return p.session.controller.hub.Now() }

func (p *pass) wakeAt(t time.Time) {
	if !t.IsZero() && (p.wake.IsZero() || t.Before(p.wake)) {
		p.wake = t
	}
}
