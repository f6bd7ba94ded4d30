package app

import (
	"context"
	"fmt"
	"log/slog"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// subject names the set as the set's own owner does: a team's has its namespace in front.
func (p *pass) subject() event.Subject {
	s := event.Subject{Set: hub.SetOf(p.app), App: p.key.String(), Cluster: p.session.Name}
	if s.Set != "" && p.key.Namespace != p.session.controller.hub.Namespace {
		s.Set = p.key.Namespace + "/" + s.Set
	}
	if release := p.app.Spec.Release; release != nil {
		s.Release = release.Name
	}
	return s
}

func (p *pass) log() *slog.Logger { return p.subject().Log(p.session.controller.hub.Log) }

// tellFailure writes an Event if the status that the hub has just stored ends an operation in
// failure, or is the first in which one that goes on retrying reads as failed. A success gets none, which spares the hub one write for each app and commit.
func (p *pass) tellFailure(ctx context.Context, before *v1alpha1.OperationState) {
	op := p.app.Status.OperationState
	failed := op != nil && op.Phase.Completed() && op.Phase != v1alpha1.OperationSucceeded
	overdue := operation.Overdue(&p.app.Status) && before != nil && operation.Alarms(before) && !operation.Alarms(op)
	if !failed && !overdue {
		return
	}
	if before != nil && before.ID == op.ID && before.Phase.Completed() {
		return
	}
	p.session.controller.events.Record(ctx, p.session.Hub, p.app, event.Event{
		Subject: p.subject(), Warning: true, Reason: v1alpha1.ReasonSyncFailed,
		Message: fmt.Sprintf("operation %d on cluster %s: %s", op.Number, p.session.Name, op.Message),
	})
}
