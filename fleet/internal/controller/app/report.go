package app

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// patience is how long a status may lag where nobody acts on the difference: a reworded message,
// or a render, a cache or a workload that is about to be ready. It spares the hub most writes.
const patience = 4 * time.Second

// report brings the status on the hub up to date, and says whether it can now be relied on.
func (p *pass) report(ctx context.Context) (current bool, err error) {
	if p.lagging != nil {
		p.lagging.Stop()
		p.lagging = nil
	}
	if p.found.released {
		return true, nil
	}
	now, stored := p.now(), &p.app.Status
	status := signed(describe(p.app, p.progress, p.found, now), p.app, p.session.controller.hub.Namespace)
	if equality.Semantic.DeepEqual(&status, stored) {
		p.behindSince = time.Time{}
		return true, nil
	}
	if p.behindSince.IsZero() {
		p.behindSince = now
	}
	// An old generation's status proves nothing, nor does one that this owner has not vouched for.
	harmless := !p.vouched || stored.ObservedGeneration != p.app.Generation
	minor, lag := sameGist(&status, stored), time.Duration(0)
	switch {
	case minor, p.vouched && awaitsHealth(&status, stored):
		lag = patience
	case harmless && p.found.settling() && sameOperation(&status, stored):
		lag = p.session.controller.settlingTime()
	}
	if due := p.behindSince.Add(lag); now.Before(due) {
		p.lagging = time.AfterFunc(due.Sub(now), p.jobs.wake)
		return minor, nil
	}
	err = p.write(ctx, status)
	return err == nil, err
}

// save writes the status now.
func (p *pass) save(ctx context.Context) error {
	return p.write(ctx, signed(describe(p.app, p.progress, p.found, p.now()), p.app, p.session.controller.hub.Namespace))
}

// signed tells a team where to see whether any replica still stands behind the status.
func signed(status v1alpha1.FleetAppStatus, app *v1alpha1.FleetApp, controllerNamespace string) v1alpha1.FleetAppStatus {
	if app.Namespace != controllerNamespace {
		status.ControllerNamespace = controllerNamespace
	}
	return status
}

func (p *pass) write(ctx context.Context, status v1alpha1.FleetAppStatus) error {
	before := p.app.Status.OperationState
	if err := p.store(ctx, p.session.Hub, status); err != nil {
		return err
	}
	p.behindSince = time.Time{}
	p.session.controller.metrics.writes.Inc()
	p.tellFailure(ctx, before)
	return nil
}
