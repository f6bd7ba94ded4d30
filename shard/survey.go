package shard

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/shard/internal/gossip"
	"flotilla.dev/flotilla/shard/internal/protocol"
	"flotilla.dev/flotilla/shard/internal/store"
)

// Overview is the replicas of a namespace, and what none of them serves.
type Overview struct {
	Replicas []Replica `json:"replicas"`
	// Unowned holds KIND/NAME of each cluster and set that no running replica has claimed.
	Unowned []string `json:"unowned"`
}

// Replica is one replica as the hub knows it.
type Replica struct {
	ID string `json:"id"`
	// State is Active, Draining, Drained, Leaving, Left, Silent or Expired.
	State string `json:"state"`
	// Clusters and Sets count its claims, and Load sums the weights of those clusters.
	Clusters int   `json:"clusters"`
	Sets     int   `json:"sets"`
	Load     int64 `json:"load"`
	// SilentSeconds is the time since its last renewal, by the hub's clock.
	SilentSeconds int64             `json:"silentSeconds"`
	Labels        map[string]string `json:"labels,omitempty"`
	GossipAddress string            `json:"gossipAddress,omitempty"`
	// Unheard lists the replicas with a live Lease that its gossip does not reach.
	Unheard []string `json:"unheard,omitempty"`
}

// List describes every replica that has a Lease.
func (o *Operator) List(ctx context.Context) (Overview, error) {
	s, err := o.survey(ctx)
	if err != nil {
		return Overview{}, err
	}
	overview := Overview{Replicas: []Replica{}, Unowned: []string{}}
	for i := range s.Leases {
		overview.Replicas = append(overview.Replicas, s.describe(&s.Leases[i]))
	}
	for _, object := range s.objects {
		if !s.served(object) {
			overview.Unowned = append(overview.Unowned, s.label(object))
		}
	}
	return overview, nil
}

// survey is the hub's state, for an outsider who has not watched the Leases.
type survey struct {
	store.LeaseList
	namespaces []string
	objects    []*protocol.Object
	byName     map[protocol.Key]*protocol.Object
	clusters   map[string]*v1alpha1.FleetCluster
}

// survey covers the sets of the replicas' own namespace, of those given, and of any in which one of
// the replicas has claimed a set. Someone who may not list sets everywhere sees only the first.
func (o *Operator) survey(ctx context.Context, namespaces ...string) (*survey, error) {
	return o.surveyOf(ctx, "", namespaces...)
}

// surveyOf is survey for the keys of one kind, or for all if that is empty.
func (o *Operator) surveyOf(ctx context.Context, kind KeyKind, namespaces ...string) (_ *survey, err error) {
	var clusters []v1alpha1.FleetCluster
	var sets []v1alpha1.FleetSet
	if kind != KindSet {
		clusters, err = o.store.Clusters(ctx)
	}
	if kind != KindCluster && err == nil {
		if sets, err = o.store.Sets(ctx, metav1.NamespaceAll); apierrors.IsForbidden(err) {
			sets, err = o.store.Sets(ctx, o.namespace)
		}
	}
	if err != nil {
		return nil, err
	}
	s := &survey{
		byName: map[protocol.Key]*protocol.Object{}, clusters: map[string]*v1alpha1.FleetCluster{},
		namespaces: append([]string{o.namespace}, namespaces...),
	}
	// The Leases come last, so that they are no older than any claim.
	if s.LeaseList, err = o.store.Leases(ctx); err != nil {
		return nil, err
	}
	for i := range clusters {
		s.add(o.store.ObjectOf(&clusters[i]))
		s.clusters[clusters[i].Name] = &clusters[i]
	}
	for _, set := range sets {
		if l := s.lease(set.Status.Owner); l != nil && l.Incarnation.Lineage == protocol.ParseIncarnation(set.Status.Incarnation).Lineage {
			s.namespaces = append(s.namespaces, set.Namespace)
		}
	}
	slices.Sort(s.namespaces)
	s.namespaces = slices.Compact(s.namespaces)
	for i := range sets {
		if slices.Contains(s.namespaces, sets[i].Namespace) {
			s.add(o.store.ObjectOf(&sets[i]))
		}
	}
	return s, s.Unreadable
}

func (s *survey) add(object protocol.Object) {
	s.objects = append(s.objects, &object)
	s.byName[protocol.Key{Kind: object.Key.Kind, Name: object.Key.Name}] = &object
}

func (s *survey) find(kind, name string) *protocol.Object {
	return s.byName[protocol.Key{Kind: kind, Name: name}]
}

// displayName is the name by which people know a cluster or a set.
func (s *survey) displayName(o *protocol.Object) string {
	if o.Key.Kind == store.KindCluster {
		return s.clusters[o.Key.Name].DisplayName()
	}
	return o.Key.Name
}

func (s *survey) label(o *protocol.Object) string { return o.Key.Kind + "/" + s.displayName(o) }

func (s *survey) lease(id string) *protocol.Lease {
	if i := slices.IndexFunc(s.Leases, func(l protocol.Lease) bool { return l.ID == id }); i >= 0 {
		return &s.Leases[i]
	}
	return nil
}

func (s *survey) running(l *protocol.Lease) bool {
	return l != nil && !l.State.Ended() && s.Silence[l.ID] <= protocol.WriteWindow
}

func claimedBy(o *protocol.Object, l *protocol.Lease) bool {
	return o.Ownership.Owner == l.ID && o.Ownership.Incarnation == l.Incarnation.String()
}

func (s *survey) served(o *protocol.Object) bool {
	owner := s.lease(o.Ownership.Owner)
	return s.running(owner) && claimedBy(o, owner)
}

// replicas are those that can take keys, as judged by one that does not hear some of them.
func (s *survey) replicas(unheard []string) (replicas []protocol.Replica) {
	for i := range s.Leases {
		if l := &s.Leases[i]; s.running(l) && l.State == protocol.Active {
			replicas = append(replicas, l.Replica(!slices.Contains(unheard, l.ID)))
		}
	}
	return replicas
}

func (s *survey) state(l *protocol.Lease) string {
	switch {
	case !l.State.Ended() && !s.running(l):
		return "Silent"
	case l.State != protocol.Active || !l.Drain:
		return string(l.State)
	case slices.ContainsFunc(s.objects, func(o *protocol.Object) bool { return claimedBy(o, l) }):
		return "Draining"
	}
	return "Drained"
}

func (s *survey) describe(l *protocol.Lease) Replica {
	r := Replica{
		ID: l.ID, State: s.state(l), SilentSeconds: int64(s.Silence[l.ID] / time.Second),
		Labels: l.Labels, GossipAddress: gossip.ParseNote(l.Note).Address,
	}
	if s.running(l) {
		r.Unheard = l.Unheard
	}
	for _, o := range s.objects {
		switch {
		case !claimedBy(o, l):
		case o.Key.Kind == store.KindSet:
			r.Sets++
		default:
			r.Clusters++
			r.Load += o.Weight
		}
	}
	return r
}
