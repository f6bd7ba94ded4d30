package shard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/shard/internal/protocol"
	"flotilla.dev/flotilla/shard/internal/ring"
)

// Explanation says who serves a cluster or a set, and why.
type Explanation struct {
	Kind KeyKind `json:"kind"`
	Name string  `json:"name"`
	// Owner is empty unless a running replica holds the claim.
	Owner  string `json:"owner,omitempty"`
	Epoch  int64  `json:"epoch"`
	Weight int64  `json:"weight"`
	// Placement is the replica that the ring chooses, if any.
	Placement string `json:"placement,omitempty"`
	Reason    string `json:"reason"`
	// Ring holds every replica, in the order in which the ring asks them.
	Ring []Verdict `json:"ring"`
}

// Verdict says why a replica is chosen for a key, or not.
type Verdict struct {
	Replica string `json:"replica"`
	Verdict string `json:"verdict"`
}

// Why explains a key. A cluster is found by the name that destinations use, or else by that of its FleetCluster.
// A set in another namespace is NAMESPACE/NAME.
func (o *Operator) Why(ctx context.Context, kind KeyKind, name string) (Explanation, error) {
	// A key's place depends on the load of all keys of its kind, and on no others.
	s, err := o.surveyOf(ctx, kind)
	if err != nil {
		return Explanation{}, err
	}
	object := s.find(string(kind), o.store.KeyName(o.store.Locate(name)))
	called := slices.DeleteFunc(slices.Clone(s.objects), func(o *protocol.Object) bool { return o.Key.Kind != string(kind) || s.displayName(o) != name })
	if len(called) == 1 || object == nil && len(called) > 0 {
		object = called[0]
	}
	if object == nil {
		return Explanation{}, fmt.Errorf("namespace %s has no %s %q", o.namespace, kind, name)
	}

	e := Explanation{Kind: kind, Name: s.displayName(object), Epoch: object.Ownership.Epoch, Weight: object.Weight}
	// It is the owner's view of the ring that decides whether the key moves.
	var unheard []string
	if s.served(object) {
		e.Owner, unheard = object.Ownership.Owner, s.lease(object.Ownership.Owner).Unheard
	}
	e.Placement, e.Ring = s.walk(object, s.replicas(unheard))
	e.Reason = s.reason(object, e)
	return e, nil
}

func (s *survey) walk(object *protocol.Object, replicas []protocol.Replica) (placement string, verdicts []Verdict) {
	var ids []string
	for _, l := range s.Leases {
		ids = append(ids, l.ID)
	}
	circle := ring.New(ids)
	peers := slices.DeleteFunc(slices.Clone(s.objects), func(o *protocol.Object) bool { return o.Key.Kind != object.Key.Kind })
	placement = protocol.Place(circle, replicas, peers)[slices.Index(peers, object)]

	candidates, passed := protocol.Candidates(replicas, object), false
	verdicts = []Verdict{}
	circle.First(object.Key.String(), func(id string) bool {
		var verdict string
		switch lease := s.lease(id); {
		case id == placement:
			verdict, passed = "chosen", true
		case !s.running(lease) || lease.State != protocol.Active:
			verdict = strings.ToLower(s.state(lease))
		case !object.Allows(lease.Labels):
			verdict = "its labels do not match spec.replicaSelector"
		case !slices.Contains(candidates, id) && lease.Drain:
			verdict = "draining"
		case !slices.Contains(candidates, id):
			verdict = "not heard by the owner's gossip"
		case passed:
			verdict = "later on the ring"
		default:
			verdict = "full: it has its share of the load"
		}
		verdicts = append(verdicts, Verdict{id, verdict})
		return false
	})
	return placement, verdicts
}

func (s *survey) reason(object *protocol.Object, e Explanation) string {
	owner, target := s.lease(object.Ownership.Owner), s.lease(e.Placement)
	switch {
	case target == nil && e.Owner == "":
		var selector *metav1.LabelSelector
		if e.Kind == KindCluster {
			selector = s.clusters[object.Key.Name].Spec.ReplicaSelector
		}
		return noTakers(selector)
	case target == nil:
		return e.Owner + " is giving it up, and no replica can take it"
	case e.Owner == "" && owner != nil && claimedBy(object, owner) && !owner.State.Ended():
		return fmt.Sprintf("its owner %s has not renewed its Lease for %s; %s takes it when that Lease has expired", owner.ID, s.Silence[owner.ID], target.ID)
	case e.Owner == "":
		return "it is free, and " + target.ID + " is to claim it"
	case e.Owner == e.Placement && owner.Drain:
		return e.Owner + " is draining, but no other replica can take it"
	case e.Owner == e.Placement:
		return e.Owner + " is the first replica on the ring that may take it and has room"
	case !owner.Drain && owner.State == protocol.Active && object.Allows(owner.Labels) && !slices.Equal(owner.Unheard, target.Unheard):
		return fmt.Sprintf("it stays with %s until %s and %s hear the same replicas by gossip", e.Owner, e.Owner, target.ID)
	case !owner.Drain && owner.State == protocol.Active && object.Allows(owner.Labels) && owner.Placement > target.Placement:
		return fmt.Sprintf("it stays with %s until %s has been upgraded", e.Owner, target.ID)
	}
	return fmt.Sprintf("it is moving from %s to %s", e.Owner, target.ID)
}
