package member

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/shard"
)

// The reasons of the Ready condition.
const (
	reasonConnected   = "Connected"
	reasonConnecting  = "Connecting"
	reasonUnreachable = "Unreachable"
	reasonInvalid     = "InvalidRegistration"
	reasonOverlapping = "Overlapping"
)

const (
	weighEvery = 30 * time.Second
	// maxMessage keeps a server's words well below the limit of a condition's message.
	maxMessage = 2000
	namedKinds = 3
)

// report runs the session that the cluster's state calls for, and describes both in next.
func (s *server) report(ctx context.Context, own, next *v1alpha1.FleetCluster) {
	status := &next.Status
	if status.CheckedEpoch == status.Epoch {
		status.CheckedEpoch = 0
	}
	cluster := s.cluster.Load()
	var state clusters.State
	var stats clusters.CacheStats
	if cluster != nil {
		cluster.SetHealthRules(*s.rules())
		state, stats = cluster.State(), cluster.CacheStats()
	}
	setTrouble(next, v1alpha1.ConditionCacheDegraded, "FileNotWritable", stats.Degraded)
	setTrouble(next, v1alpha1.ConditionSuspended, v1alpha1.ReasonWritesSuspended, suspension.Why(s.Hub, suspension.OfCluster(own)))
	refuse := func(reason, problem string) {
		s.runSession(ctx, terms{problem: excerpt.Head(problem, maxMessage)})
		setConnection(next, v1alpha1.ConnectionDisconnected, reason, problem)
		setTrouble(next, v1alpha1.ConditionKindsUnknown, "", "")
	}
	if !state.Connected {
		s.holdPlace(ctx, own, next)
		if cluster == nil {
			refuse(reasonInvalid, s.problem.Error())
		} else {
			refuse(reasonUnreachable, state.Message)
		}
		return
	}

	status.Identity, status.KubernetesVersion = state.Identity, state.Version
	s.refresh(ctx, cluster, next)
	if s.resting(own) {
		s.endSession()
		status.Scope, status.CheckedEpoch = nil, status.Epoch
		setConnection(next, v1alpha1.ConnectionConnected, reasonConnected, "")
		return
	}
	switch err := s.admit(ctx, cluster, own, next); {
	case errors.Is(err, errDrawing):
		s.endSession()
		setConnection(next, v1alpha1.ConnectionUnknown, reasonConnecting, err.Error())
	case errors.Is(err, errOverlap):
		refuse(reasonOverlapping, err.Error())
	case err != nil:
		s.retry = true
		refuse(reasonUnreachable, err.Error())
	default:
		s.runSession(ctx, terms{cluster: cluster, connection: state.Connections})
		setConnection(next, v1alpha1.ConnectionConnected, reasonConnected, "")
		setTrouble(next, v1alpha1.ConditionKindsUnknown, "WatchFailed", summarize(stats.Unknown))
		if s.session.checked.Load() {
			status.CheckedEpoch = status.Epoch
			s.weigh(next)
		}
	}
}

func isHub(c *v1alpha1.FleetCluster) bool {
	return c.Annotations[v1alpha1.AnnotationOrigin] == registry.OriginHub
}

// resting reports whether this is the hub's built-in registration and no app uses it. It then holds
// no scope, so that the hub can also be registered like any other cluster.
func (s *server) resting(own *v1alpha1.FleetCluster) bool {
	return isHub(own) && len(s.Hub.AppsNear(own)) == 0
}

func (s *server) weigh(next *v1alpha1.FleetCluster) {
	if time.Since(s.weighed) >= weighEvery/2 || next.Status.Weight == 0 {
		s.weighed, next.Status.Weight = time.Now(), weightOf(s.Hub, next)
	}
}

// weightOf counts inventories, which unlike the cache are the same for every replica.
func weightOf(h *hub.Hub, cluster *v1alpha1.FleetCluster) int32 {
	apps, objects := h.AppsOn(cluster.Name), 0
	for _, app := range apps {
		for _, kind := range h.Kinds(app) {
			objects += kind.Count
		}
	}
	return shard.Weigh(len(apps), objects, cluster.Status.Weight)
}

func setConnection(c *v1alpha1.FleetCluster, state v1alpha1.ConnectionState, reason, message string) {
	c.Status.Connection = v1alpha1.Connection{State: state, Message: excerpt.Head(message, maxMessage)}
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, ObservedGeneration: c.Generation, Reason: reason, Message: excerpt.Head(message, maxMessage)}
	switch state {
	case v1alpha1.ConnectionConnected:
		ready.Status, ready.Message = metav1.ConditionTrue, "the cluster is connected"
	case v1alpha1.ConnectionDisconnected:
		ready.Status = metav1.ConditionFalse
	default:
		ready.Status = metav1.ConditionUnknown
	}
	meta.SetStatusCondition(&c.Status.Conditions, ready)
}

// setTrouble removes the condition if there is no message.
func setTrouble(c *v1alpha1.FleetCluster, conditionType, reason, message string) {
	if message == "" {
		meta.RemoveStatusCondition(&c.Status.Conditions, conditionType)
		return
	}
	meta.SetStatusCondition(&c.Status.Conditions, metav1.Condition{
		Type: conditionType, Status: metav1.ConditionTrue, ObservedGeneration: c.Generation, Reason: reason, Message: excerpt.Head(message, maxMessage),
	})
}

func summarize(causes []string) string {
	if len(causes) <= namedKinds {
		return strings.Join(causes, "; ")
	}
	return fmt.Sprintf("%s; and %d more", strings.Join(causes[:namedKinds], "; "), len(causes)-namedKinds)
}
