package member

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
)

var (
	errDrawing = errors.New("checking that no other registration overlaps this one")
	errOverlap = errors.New("two registrations would make two writers, so remove one, or confine them to different namespaces")
)

// queue decides whether a registration may be served, by Lamport's bakery algorithm. own is what
// the informer holds, others come from that same informer afterwards, and next has the scope that
// is wanted, whose turn queue fills in.
//
// A registration first publishes its scope with turn 0. When the informer shows that, it shows
// every scope published before it too, and the registration draws a turn after all of those. Once
// that is published, it waits for each overlapping one that is still drawing, and yields to any with
// an earlier turn. So of two that overlap exactly one is served, whichever replicas own them, and
// one that is being served is never displaced.
func queue(own, next *v1alpha1.FleetCluster, others []v1alpha1.FleetCluster) error {
	held, wanted := own.Status.Scope, next.Status.Scope
	if held == nil || own.Status.Identity != next.Status.Identity || !covers(held, wanted) {
		return errDrawing
	}
	if held.Turn == 0 {
		wanted.Turn = draw(others)
		return errDrawing
	}
	wanted.Turn = held.Turn

	// One that has passed before need not wait: whoever draws now has seen its turn.
	passed := own.Status.Connection.State == v1alpha1.ConnectionConnected
	var first *v1alpha1.FleetCluster
	for i := range others {
		other := &others[i]
		if overlap(next, other) && before(other, cmp.Or(first, next)) && (other.Status.Scope.Turn > 0 || !passed) {
			first = other
		}
	}
	switch {
	case first == nil:
		return nil
	case first.Status.Scope.Turn == 0:
		return fmt.Errorf("%w: waiting for FleetCluster %s", errDrawing, first.Name)
	}
	return fmt.Errorf("FleetCluster %s is refused, because FleetCluster %s registers the same cluster: %w", own.Name, first.Name, errOverlap)
}

func draw(others []v1alpha1.FleetCluster) (turn int64) {
	for i := range others {
		turn = max(turn, others[i].Status.Scope.Turn)
	}
	return turn + 1
}

func before(a, b *v1alpha1.FleetCluster) bool {
	return cmp.Or(cmp.Compare(a.Status.Scope.Turn, b.Status.Scope.Turn), cmp.Compare(a.Name, b.Name)) < 0
}

// covers reports whether a scope that is held includes one that is wanted.
func covers(held, wanted *v1alpha1.ClusterScope) bool {
	if len(held.Namespaces) == 0 {
		return true
	}
	return len(wanted.Namespaces) > 0 && (held.ClusterResources || !wanted.ClusterResources) &&
		!slices.ContainsFunc(wanted.Namespaces, func(name string) bool { return !slices.Contains(held.Namespaces, name) })
}

func overlap(a, b *v1alpha1.FleetCluster) bool {
	x, y := a.Status.Scope, b.Status.Scope
	return sameCluster(a, b) && registry.Intersect(x.Namespaces, y.Namespaces, x.ClusterResources && y.ClusterResources)
}

func sameCluster(a, b *v1alpha1.FleetCluster) bool {
	if a.Status.Identity == b.Status.Identity {
		return true
	}
	for name, uid := range a.Status.Scope.NamespaceUIDs {
		if b.Status.Scope.NamespaceUIDs[name] == uid {
			return true
		}
	}
	return a.Status.Scope.Server == b.Status.Scope.Server && (anchor(a) != "" || anchor(b) != "")
}

// anchor returns the namespace by which a registration knows its cluster, unless that is kube-system.
func anchor(c *v1alpha1.FleetCluster) string {
	for name, uid := range c.Status.Scope.NamespaceUIDs {
		if uid == c.Status.Identity && name != metav1.NamespaceSystem {
			return name
		}
	}
	return ""
}

// mayOverlap reports whether a change of other's scope concerns own. One without a scope looks at
// the others once it has published one.
func mayOverlap(own, other *v1alpha1.FleetCluster) bool {
	if other == nil || other.Status.Scope == nil || own.Status.Scope == nil {
		return false
	}
	return len(own.Spec.Namespaces) == 0 && anchor(other) != "" || sameCluster(own, other)
}
