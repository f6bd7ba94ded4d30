package decide

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

var (
	errChoosing = errors.New("checking that no other registration overlaps this one")
	errOverlap  = errors.New("two registrations would make two writers, so remove one, or confine them to different namespaces")
)

// admit decides whether a registration may be served, by Lamport's bakery algorithm. own is what
// the informer holds, others come from that same informer afterwards, and next has the scope that
// is wanted, whose ticket admit fills in.
//
// A registration first publishes its scope with ticket 0 (Scope.Turn). When the informer shows that, it shows
// every scope published before it too, and the registration takes a ticket after all of those. Once
// that is published, it waits for each overlapping one that is still choosing, and yields to any with
// an earlier ticket. So of two that overlap exactly one is served, whichever replicas own them, and
// one that is being served is never displaced.
func admit(own, next *v1alpha1.FleetCluster, others []v1alpha1.FleetCluster) error {
	held, wanted := own.Status.Scope, next.Status.Scope
	if held == nil || own.Status.Identity != next.Status.Identity || !covers(held, wanted) {
		return errChoosing
	}
	if held.Turn == 0 {
		wanted.Turn = nextTicket(others)
		return errChoosing
	}
	wanted.Turn = held.Turn

	// One that was admitted before need not wait: whoever takes a ticket now has seen its own.
	admitted := own.Status.Connection.State == v1alpha1.ConnectionConnected
	var first *v1alpha1.FleetCluster
	for i := range others {
		other := &others[i]
		if overlap(next, other) && before(other, cmp.Or(first, next)) && (other.Status.Scope.Turn > 0 || !admitted) {
			first = other
		}
	}
	switch {
	case first == nil:
		return nil
	case first.Status.Scope.Turn == 0:
		return fmt.Errorf("%w: waiting for FleetCluster %s", errChoosing, first.Name)
	}
	return fmt.Errorf("FleetCluster %s is refused, because FleetCluster %s registers the same cluster: %w", own.Name, first.Name, errOverlap)
}

func nextTicket(others []v1alpha1.FleetCluster) (highest int64) {
	for i := range others {
		highest = max(highest, others[i].Status.Scope.Turn)
	}
	return highest + 1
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
	return sameCluster(a, b) && Intersect(x.Namespaces, y.Namespaces, x.ClusterResources && y.ClusterResources)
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
	return a.Status.Scope.Server == b.Status.Scope.Server && (IdentityNamespace(a) != "" || IdentityNamespace(b) != "")
}

// IdentityNamespace returns the namespace by which a registration knows its cluster, unless that is kube-system.
func IdentityNamespace(c *v1alpha1.FleetCluster) string {
	for name, uid := range c.Status.Scope.NamespaceUIDs {
		if uid == c.Status.Identity && name != metav1.NamespaceSystem {
			return name
		}
	}
	return ""
}

// MayOverlap reports whether a change of other's scope concerns own. One without a scope checks
// the others once it has published one.
func MayOverlap(own, other *v1alpha1.FleetCluster) bool {
	if other == nil || other.Status.Scope == nil || own.Status.Scope == nil {
		return false
	}
	return len(own.Spec.Namespaces) == 0 && IdentityNamespace(other) != "" || sameCluster(own, other)
}

// Intersect reports whether two registrations of one cluster could write the same object.
func Intersect(a, b []string, bothHaveClusterResources bool) bool {
	return len(a) == 0 || len(b) == 0 || bothHaveClusterResources || slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// IndexKeyConfined is among the IndexKeys of the registrations that may not read kube-system.
const IndexKeyConfined = "confined"

// MatchKeys returns keys of which any two registrations of the same cluster share one.
func MatchKeys(identity string, scope *v1alpha1.ClusterScope) []string {
	keys := []string{"identity " + identity, "server " + scope.Server}
	for name, uid := range scope.NamespaceUIDs {
		keys = append(keys, "namespace "+name+" "+uid)
	}
	return keys
}

// IndexKeys let a registration find those that it may overlap, without reading the whole fleet.
func IndexKeys(c *v1alpha1.FleetCluster) []string {
	if c.Status.Scope == nil {
		return nil
	}
	keys := MatchKeys(c.Status.Identity, c.Status.Scope)
	if IdentityNamespace(c) != "" {
		return append(keys, IndexKeyConfined)
	}
	return keys
}

// WantedScope is the part of its cluster that a registration asks for.
func WantedScope(spec *v1alpha1.FleetClusterSpec, namespaceUIDs map[string]string) *v1alpha1.ClusterScope {
	return &v1alpha1.ClusterScope{Server: spec.Server, Namespaces: spec.Namespaces, ClusterResources: spec.ClusterResources, NamespaceUIDs: namespaceUIDs}
}

// keepScope keeps a disconnected registration's scope, unless it now asks for something else. It
// also takes a ticket that is due, because others wait for that.
func keepScope(c *v1alpha1.FleetCluster, others []v1alpha1.FleetCluster) {
	switch scope := c.Status.Scope; {
	case scope == nil:
	case scope.Server != c.Spec.Server || !slices.Equal(scope.Namespaces, c.Spec.Namespaces):
		c.Status.Scope = nil
	case scope.Turn == 0:
		scope.Turn = nextTicket(others)
	}
}
