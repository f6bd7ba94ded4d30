package set

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/fleet/internal/analysis"
	"flotilla.dev/flotilla/fleet/internal/controller/set/build"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/rollout"
)

// analyses runs a set's measurements in the background.
type analyses struct {
	secrets client.Reader
	scope   build.Scope
	trigger *trigger
	// running is keyed by step and check.
	running map[[2]string]bool
	// results are those that are not yet in the set's status.
	results []rollout.Measurement
}

// start begins the measurements that are due. The earlier results must be on the hub by now.
func (a *analyses) start(ctx context.Context, due []decide.Measurement) {
	a.results = nil
	for _, m := range due {
		key := [2]string{m.Step, m.Check}
		if a.running[key] {
			continue
		}
		a.running[key] = true
		a.trigger.spawn(ctx, func() func() {
			if err := a.measure(ctx, m); err != nil {
				m.Problem = decide.Clip(err.Error())
			}
			return func() {
				delete(a.running, key)
				a.results = append(a.results, m.Measurement)
			}
		})
	}
}

func (a *analyses) measure(ctx context.Context, m decide.Measurement) error {
	request, namespace := m.Request, a.trigger.set.Namespace
	request.Allow = a.scope.Hosts(namespace, m.Projects...)
	if ref := request.Check.SecretRef; ref != nil {
		request.Secret = &corev1.Secret{}
		if err := a.secrets.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, request.Secret); err != nil {
			return fmt.Errorf("read its credentials: %w", err)
		}
	}
	return analysis.Measure(ctx, request)
}
