package engine

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/health"
)

// maxSightings bounds the memory of objects, deleted ones included. Forgetting one costs at most a wait.
const maxSightings = 20_000

// sightings is what earlier verdicts have shown of a cluster's custom resources.
type sightings struct {
	mu      sync.Mutex
	objects map[types.UID]health.Sighting
	// reporting holds the kinds that declare no status, and have been seen with one.
	reporting map[schema.GroupKind]bool
}

func (e *Engine) healthOf(live *unstructured.Unstructured) v1alpha1.HealthStatus {
	return e.observeHealth(context.Background(), live).HealthStatus
}

func (e *Engine) observeHealth(ctx context.Context, live *unstructured.Unstructured) health.Observation {
	kind, uid, s := live.GroupVersionKind(), live.GetUID(), &e.sightings
	declared := e.Conn.HasStatus(kind)
	s.mu.Lock()
	known := health.Circumstances{Now: e.Conn.Now(), KindHasStatus: declared || s.reporting[kind.GroupKind()], Before: s.objects[uid]}
	s.mu.Unlock()

	seen := e.Health().Observe(live, known)
	if seen.HealthStatus == health.Unbound && e.awaitsConsumer(ctx, live) {
		seen.HealthStatus = v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy}
	}
	if seen.Sighting == known.Before {
		return seen
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.objects == nil {
		s.objects, s.reporting = map[types.UID]health.Sighting{}, map[schema.GroupKind]bool{}
	} else if len(s.objects) >= maxSightings {
		clear(s.objects)
	}
	if s.objects[uid] = seen.Sighting; !declared && health.HasStatus(live) {
		s.reporting[kind.GroupKind()] = true
	}
	return seen
}
