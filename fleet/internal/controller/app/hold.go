package app

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/member"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// registration returns the cache's own copy of the session's FleetCluster, or nil.
func (s *session) registration() *v1alpha1.FleetCluster { return s.controller.hub.Cluster(s.Name) }

// suspension says who has suspended the app and why, or is empty.
func (s *session) suspension(app *v1alpha1.FleetApp) string {
	if suspension.Skipped(app) {
		return fmt.Sprintf("app %s is suspended by its annotation %s", app.Name, v1alpha1.AnnotationSkipReconcile)
	}
	subject := suspension.OfApp(app, s.registration())
	subject.Clusters = append(subject.Clusters, s.Name)
	return suspension.Why(s.controller.hub, subject)
}

// braked returns a context in which each write to the cluster fails unsent while the app is
// suspended. That stops an operation in the middle of a pass.
func (s *session) braked(ctx context.Context, key types.NamespacedName) context.Context {
	return member.WithLeave(ctx, func() error {
		app := s.controller.hub.App(key)
		if app == nil {
			app = &v1alpha1.FleetApp{}
			app.Namespace, app.Name = key.Namespace, key.Name
		}
		if why := s.suspension(app); why != "" {
			return errors.New(why)
		}
		return nil
	})
}

// proceed syncs and heals an app that has been compared, unless something holds it.
func (p *pass) proceed(ctx context.Context, state clusters.State) error {
	p.noteRenderer()
	hold := p.overtaken(ctx)
	if hold == nil {
		hold = p.barred(state)
	}
	if hold == nil {
		hold = p.keeping(ctx)
	}
	if hold == nil {
		err := p.operate(ctx)
		if p.found.held == nil && !operation.Active(&p.progress) {
			p.found.held = p.renderChanged()
		}
		return err
	}
	p.found.held, p.standing = hold, hold
	if p.app.Operation == nil || operation.Active(&p.progress) && p.app.Operation.Recover == "" {
		return nil
	}
	// The answer is a refusal, unless the request is one to recover.
	more, err := p.accept(ctx)
	if more {
		p.wakeAt(p.now())
	}
	return err
}

// barred returns what forbids writes, whatever the cluster holds.
func (p *pass) barred(state clusters.State) *problem {
	if why := p.found.suspended; why != "" {
		if c := p.found.comparison; c != nil && c.Message != "" {
			why += "; " + c.Message
		}
		return &problem{v1alpha1.ReasonWritesSuspended, why}
	}
	if hub.Edited(p.app) {
		return &problem{v1alpha1.ReasonSpecEdited, "the app's sources or destination have been edited; its set undoes that, or takes it through the steps"}
	}
	if given := p.app.Annotations[v1alpha1.AnnotationGivenCluster]; given != "" && given != state.Identity && hub.SetOf(p.app) != "" {
		return &problem{v1alpha1.ReasonWaitingForDependencies, fmt.Sprintf(
			"cluster %s has been rebuilt; the app is deployed once the sets that %s depends on are healthy there", p.session.Name, hub.SetOf(p.app))}
	}
	if p.target != nil && p.target.Inputs == p.progress.Ledger.RenderedFrom {
		// It has been deployed, so another sync of it brings nothing new but what renderChanged holds.
		return nil
	}
	return unprovedRenderer(p.app, render.Build())
}

// mayRequestHeld returns why a hold refuses the app's request, or nil.
func (p *pass) mayRequestHeld() error {
	recovery := p.app.Operation.Recover
	switch {
	case recovery == v1alpha1.RecoverCluster && p.progress.Ledger.Kept == "" && (p.standing == nil || p.standing.reason != v1alpha1.ReasonOvertaken):
		return errors.New("the app has met no mark of a newer operation or of another hub")
	case recovery == v1alpha1.RecoverCluster:
		return nil
	}
	hold := p.barred(p.session.state())
	if hold == nil && recovery == "" {
		hold = p.standing
	}
	// A sync by hand of a set's app must not take a new render past the steps.
	if release := p.app.Spec.Release; hold == nil && release != nil && release.Sync {
		hold = p.renderChanged()
	}
	if hold != nil {
		return errors.New(hold.message)
	}
	return nil
}
