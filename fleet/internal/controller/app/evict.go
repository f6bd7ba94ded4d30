package app

import (
	"context"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// evicts reports whether the app's objects have been asked to leave this cluster.
func (s *session) evicts(app *v1alpha1.FleetApp) bool {
	uid, _, _ := strings.Cut(app.Annotations[v1alpha1.AnnotationEvict], " ")
	if uid == "" {
		return false
	}
	cluster := s.registration()
	return cluster != nil && string(cluster.UID) == uid
}

// deleting reports whether the app's objects are to be removed.
func (p *pass) deleting() bool { return p.evicted || cascades(p.app) }

// mayDelete reports whether the app's objects may be deleted now. If they are to stay for good, it
// lets the app go.
func (p *pass) mayDelete(ctx context.Context) (bool, error) {
	if why := p.found.suspended; why != "" {
		p.found.problem = &problem{v1alpha1.ReasonWritesSuspended, why + "; the app's objects are deleted once it is resumed"}
		return false, nil
	}
	if op := p.progress.OperationState; !cascades(p.app) || op != nil && op.Deletion {
		return true, nil
	}
	uninstalling, err := p.session.controller.hub.Uninstalling(ctx, &v1alpha1.FleetApp{}, p.app.Namespace)
	if err != nil || !uninstalling {
		return err == nil, err
	}
	p.log().Warn("a deleted app's objects stay, because flotilla is being uninstalled")
	err = removeFinalizer(ctx, p.session.Hub, p.app)
	p.found.released = err == nil
	return false, err
}
