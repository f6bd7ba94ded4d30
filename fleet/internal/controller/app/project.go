package app

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// noteGrant asks the app's project about the session's cluster, and not about the destination: a
// deletion goes where the status says.
func (p *pass) noteGrant() error {
	c, cluster := p.session.controller, p.session.registration()
	if cluster == nil {
		return fmt.Errorf("cluster %s is no longer registered", p.session.Name)
	}
	grant, err := grantFor(c.projects, p.app, cluster)
	if !grant.Equal(p.grant) {
		// A render may have read a repository that is now refused, or failed on one that is now allowed.
		p.resolving.hurry()
		p.newest.drop()
		p.other.drop()
		p.synced.drop()
		p.earlier.keep(nil)
	}
	p.grant = grant
	return err
}

func grantFor(projects *project.Projects, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster) (*project.Grant, error) {
	found, err := projects.Find(app.Namespace, project.Of(&app.Spec))
	if err != nil {
		return nil, err
	}
	return found.Grant(client.ObjectKeyFromObject(app), app.Spec.Destination, cluster)
}

// homelessness says why an app has no cluster to work on.
func homelessness(err error) *problem {
	if errors.Is(err, project.ErrRefused) {
		return &problem{v1alpha1.ReasonNotPermitted, err.Error()}
	}
	return &problem{v1alpha1.ReasonUnknownCluster, err.Error()}
}

// confine holds all that the cluster does for an app to its grant.
func (p *pass) confine(app *clusters.App) {
	confine(app, p.grant, p.session.controller.projects.OfApp)
}

func confine(app *clusters.App, grant *project.Grant, apps project.Apps) {
	if grant == nil {
		app.Permit = func(v1alpha1.ObjectRef, *unstructured.Unstructured) error { return project.ErrRefused }
		return
	}
	app.User = grant.User
	app.Permit = func(ref v1alpha1.ObjectRef, manifest *unstructured.Unstructured) error {
		return grant.Permit(ref, manifest, apps)
	}
	if !grant.Trusted() {
		app.MayTake = func(other string) error { return grant.MayTake(other, apps) }
	}
}

// held reports whether a sync window keeps a sync from running now, and if so puts that in the status.
func (p *pass) held(sync project.Sync) bool {
	hold := p.grant.Hold(sync, p.now())
	if hold != nil {
		p.found.held = &problem{v1alpha1.ReasonSyncWindow, hold.Why}
		p.wakeAt(hold.Until)
	}
	return hold != nil
}

// paused is held for the running operation. Windows do not bind what only stops, deletes or rehearses.
func (p *pass) paused() bool {
	op := p.progress.OperationState
	if op.Deletion || op.Phase == v1alpha1.OperationTerminating || operation.Options(op.Operation).DryRun ||
		!p.held(project.Sync{ByHand: op.RequestGeneration != 0, Begun: true}) {
		return false
	}
	op.Message = p.found.held.message
	return true
}

// mayRequest returns why a sync by hand cannot run now, whatever the app's spec.
func (p *pass) mayRequest() error {
	c := p.session.controller
	if p.observed {
		return errors.New(observedOnly(p.session.Name))
	}
	if err := p.mayRequestHeld(); err != nil || p.app.Operation.Recover == v1alpha1.RecoverCluster {
		return err
	}
	if hold := p.grant.Hold(project.Sync{ByHand: true}, c.hub.Now()); hold != nil && !operation.Options(*p.app.Operation).DryRun {
		return errors.New(hold.Why)
	}
	return nil
}
