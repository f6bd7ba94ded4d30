package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// accept turns the app's request into an operation, or refuses it. The request is removed only once
// the answer is on the hub, and the operation runs only once the request is removed.
func (p *pass) accept(ctx context.Context) (more bool, err error) {
	if last := p.progress.OperationState; last == nil || last.RequestGeneration != p.app.Generation {
		t, err := p.requestedTarget(ctx)
		switch {
		case errors.Is(err, errPending):
			return false, nil
		case err != nil:
			operation.Refuse(&p.progress, p.app, "nothing was synced: "+err.Error(), p.now())
			p.ended()
		case p.app.Operation.Recover == v1alpha1.RecoverCluster:
			p.recoverFromCluster(t)
		default:
			p.begin(v1alpha1.OperationState{Operation: p.completeRequest(), RequestGeneration: p.app.Generation, Queued: true}, t)
		}
	}
	if err := p.secure(ctx); err != nil {
		return false, err
	}
	return true, p.removeRequest(ctx, p.session.Hub)
}

// completeRequest returns the app's request, with what its policy adds.
func (p *pass) completeRequest() v1alpha1.Operation {
	request := *p.app.Operation.DeepCopy()
	// Only an operation that flotilla starts may count as whole without its hooks.
	if sync := operation.Options(request); sync.SyncStrategy != nil && sync.SyncStrategy.Apply != nil {
		request.InitiatedBy.Automated = false
	}
	if request.Sync == nil {
		request.Sync = &v1alpha1.SyncOperation{}
	}
	if request.Retry == nil && !request.Sync.DryRun {
		request.Retry = retryOf(&p.app.Spec)
	}
	// The policy would prune next in any case, and that second operation would run the hooks again.
	if prunes(&p.app.Spec) && len(request.Sync.Resources) == 0 {
		request.Sync.Prune = true
	}
	return request
}

// requestedTarget returns the render that the request asks for, from sources read after it was made.
func (p *pass) requestedTarget(ctx context.Context) (*target, error) {
	if err := cmp.Or(p.mayRequest(), CheckRequest(p.app, *p.app.Operation)); err != nil {
		return nil, err
	}
	if !p.answered {
		return nil, errPending
	}
	revisions := requestedRevisions(operation.Options(*p.app.Operation))
	switch {
	case len(revisions) > 0 && p.spec.Release == nil:
		renderer, app, notBefore := p.session.controller.renderer, atRevisions(p.app, revisions), p.notBefore
		pins, err := p.requested.get(p.jobs, p.app.Generation, func(ctx context.Context) ([]string, error) {
			return renderer.Resolve(ctx, app, notBefore)
		})
		if err != nil {
			return nil, err
		}
		return p.renderAt(ctx, pins)
	case p.resolveErr != nil:
		return nil, p.resolveErr
	case p.target != nil:
		return p.target, nil
	case p.found.refreshed:
		return nil, errors.New(p.broken.message)
	}
	return nil, errPending
}

func requestedRevisions(sync v1alpha1.SyncOperation) []string {
	if len(sync.Revisions) == 0 && sync.Revision != "" {
		return []string{sync.Revision}
	}
	return sync.Revisions
}

// atRevisions returns a shallow copy of app that follows revisions, one a source. An empty one changes nothing.
func atRevisions(app *v1alpha1.FleetApp, revisions []string) *v1alpha1.FleetApp {
	sources := slices.Clone(app.Spec.AllSources())
	for i, revision := range revisions {
		if revision != "" {
			sources[i].TargetRevision = revision
		}
	}
	return withSources(app, sources)
}

// CheckRequest returns why the app would refuse a request, as far as its spec tells.
func CheckRequest(app *v1alpha1.FleetApp, request v1alpha1.Operation) error {
	if refused := admit(app); refused != nil {
		return errors.New(refused.message)
	}
	if err := operation.CheckRetry("operation.retry", request.Retry); err != nil {
		return err
	}
	if err := clusters.Validate(&app.Spec, request.Sync); err != nil {
		return err
	}
	revisions := requestedRevisions(operation.Options(request))
	if err := checkRevisionCount(app, revisions); err != nil {
		return err
	}
	release := app.Spec.Release
	if release == nil {
		return nil
	}
	for i, revision := range revisions {
		if pinned := source.Display(release.Revisions[i]); revision != "" && !sameRevision(pinned, revision) {
			return fmt.Errorf("the app belongs to a set and is at release %s, so it syncs only revision %s, not %s: change the set, and the app follows when its step opens", release.Name, pinned, revision)
		}
	}
	return nil
}

func checkRevisionCount(app *v1alpha1.FleetApp, revisions []string) error {
	if sources := len(app.Spec.AllSources()); len(revisions) > 0 && len(revisions) != sources {
		return fmt.Errorf("%d revisions are given for the app's %d sources: give one for each source, in order, and an empty one to leave a source as it is", len(revisions), sources)
	}
	return nil
}

// sameRevision reports whether given is the revision, or a commit's ID cut to at least 7 digits.
func sameRevision(revision, given string) bool {
	commit := len(revision) >= 40 && strings.Trim(revision, "0123456789abcdef") == ""
	return revision == given || (commit && len(given) >= 7 && strings.HasPrefix(revision, given))
}
