package set

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
)

// repair returns the write that makes an app what its own release says, or nil if it is that.
// An app whose step has yet to open is made without a release, so that it can be seen to wait.
func (r *runner) repair(ctx context.Context, s shaper, live *v1alpha1.FleetApp, record *release.App) (*v1alpha1.FleetApp, error) {
	if live == nil {
		return s.shape(ctx, nil, record)
	}
	if name := baseOf(live); name != "" {
		own, err := r.releases.Get(name)
		if err != nil {
			return nil, err
		}
		record = own.App(live.Name)
	} else if live.Spec.Release == nil {
		// It was handed over while it ran by itself, and goes on so until its step opens.
		record = nil
	}
	if record == nil {
		if metav1.IsControlledBy(live, s.set) {
			return nil, nil
		}
		adopted := *live
		s.own(&adopted)
		return &adopted, nil
	}

	app, err := s.shape(ctx, live, record)
	if err != nil {
		return nil, err
	}
	before, known := r.apps.checked[live.Name]
	edited := before.generation != live.Generation
	if !sameMetadata(app, live) || edited && !sameSpec(&app.Spec, &live.Spec) {
		return app, nil
	}
	// An edit that the set lets stand reaches the cluster as a release, through the steps.
	if known && edited && len(s.overrides) > 0 {
		r.regenerate.Store(true)
		r.poke()
	}
	r.apps.checked[live.Name] = checkedApp{live.ResourceVersion, live.Generation}
	return nil, nil
}
