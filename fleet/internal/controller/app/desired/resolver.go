package desired

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/job"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// resolver finds the newest revisions of one app's sources.
type resolver struct {
	shared *Shared
	jobs   *job.Runner
	job    job.Job[time.Time, resolution]
	// trigger is the last reason to distrust the known revisions, and notBefore is when it came.
	trigger   trigger
	notBefore time.Time
	// answered says that an attempt to resolve them has ended since, and err is how the last attempt ended.
	answered bool
	err      error
}

// trigger changes with new sources, a refresh, news of the parent, and a request.
type trigger struct {
	pinsOf, refresh, parent string
	request                 int64
}

// resolution is the revisions of an app's sources, and the parent that gave some of them.
type resolution struct {
	pins   []string
	parent *v1alpha1.Parent
}

// update reports whether there is a new reason to resolve. pinsOf is the digest of the app's sources.
func (r *resolver) update(s *decide.Record, pinsOf string) bool {
	annotations := s.App.Annotations
	next := trigger{pinsOf: pinsOf, refresh: annotations[v1alpha1.AnnotationRefresh], request: r.trigger.request}
	if mark := annotations[v1alpha1.AnnotationMark]; mark != "" && s.App.Spec.Release == nil {
		next.parent = mark
		if p := r.shared.parents.Peek(r.jobs.Context, asChild(s, pinsOf)); p != nil {
			next.parent = fmt.Sprint(mark, p.Revisions, p.Pending, p.Reason)
		}
	}
	if s.App.Operation != nil {
		next.request = s.App.Generation
	}
	if next == r.trigger {
		return false
	}
	if next.pinsOf != r.trigger.pinsOf {
		r.err = nil
	}
	r.trigger, r.answered, r.notBefore = next, false, time.Now()
	return true
}

// pins returns the newest known revisions, and keeps them in the ledger. They may be stale: see answered and err.
func (r *resolver) pins(s *decide.Record, release *v1alpha1.AppRelease) ([]string, error) {
	if release != nil {
		r.answered, r.err = true, nil
		return release.Revisions, nil
	}
	ledger, pinsOf := &s.Progress.Ledger, r.trigger.pinsOf
	if found, err := r.resolve(s); !errors.Is(err, job.ErrPending) {
		r.answered, r.err = true, err
		if err == nil {
			ledger.Pins, ledger.PinsOf, ledger.Parent = found.pins, pinsOf, found.parent
		}
	}
	// A poll or a hint waits for the running attempt, or frequent ones would let none finish.
	if stale := r.shared.staleBefore(&s.App.Spec); stale.After(r.notBefore) && !r.job.Busy() {
		r.notBefore = stale
		_, _ = r.resolve(s)
	}
	switch {
	case r.err != nil && (ledger.PinsOf != pinsOf || !errors.Is(r.err, render.ErrUnavailable)):
		return nil, r.err
	case ledger.PinsOf != pinsOf:
		return nil, job.ErrPending
	}
	return ledger.Pins, nil
}

func (r *resolver) resolve(s *decide.Record) (resolution, error) {
	shared, app, child, notBefore := r.shared, s.App, asChild(s, r.trigger.pinsOf), r.notBefore
	if _, err := r.job.Peek(notBefore); err != nil && r.job.Failed() {
		notBefore = time.Now()
	}
	return r.job.Get(r.jobs, r.notBefore, func(ctx context.Context) (resolution, error) { return shared.resolve(ctx, app, child, notBefore) })
}

func asChild(s *decide.Record, pinsOf string) parent.Child {
	ledger := &s.Progress.Ledger
	child := parent.Child{Object: s.App, Last: ledger.Parent}
	if ledger.Parent == nil && ledger.PinsOf == pinsOf && s.App.Annotations[v1alpha1.AnnotationMark] != "" {
		child.Read = parent.Resolved(&s.App.Spec, ledger.Pins)
	}
	return child
}

// resolve pins an app's sources. Those on a branch that its parent follows get the parent's commit.
func (s *Shared) resolve(ctx context.Context, app *v1alpha1.FleetApp, child parent.Child, notBefore time.Time) (found resolution, err error) {
	if app.Operation != nil || app.Annotations[v1alpha1.AnnotationRefresh] != app.Status.ObservedRefresh {
		s.parents.CatchUp(ctx, child)
	}
	if found.parent, err = s.parents.Follow(ctx, child); err != nil {
		return found, err
	}
	// The parent may have written the app again since this copy of it was read. That write's event starts anew.
	if now := s.hub.Summaries.Get(client.ObjectKeyFromObject(app)); found.parent != nil && now != nil &&
		now.Annotations[v1alpha1.AnnotationMark] != app.Annotations[v1alpha1.AnnotationMark] && hub.Newer(now.ResourceVersion, app.ResourceVersion) {
		return found, job.ErrPending
	}
	found.pins, err = s.renderer.ResolveWith(ctx, app, func(ctx context.Context, ref source.Ref) (string, error) {
		if revision, err := s.parents.Revision(ctx, found.parent, ref); revision != "" || err != nil {
			return revision, err
		}
		return s.parents.Sources.Resolve(ctx, ref, notBefore)
	})
	return found, err
}
