package member

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
)

// admit returns nil if no overlapping registration comes before this one, and updates next's scope.
func (s *server) admit(ctx context.Context, cluster *clusters.Cluster, own, next *v1alpha1.FleetCluster) error {
	uids, err := s.namespaceUIDs(ctx, cluster, own)
	if err != nil {
		return fmt.Errorf("read the namespaces of cluster %s: %w", own.DisplayName(), err)
	}
	next.Status.Scope = &v1alpha1.ClusterScope{
		Server: own.Spec.Server, Namespaces: own.Spec.Namespaces, ClusterResources: own.Spec.ClusterResources, NamespaceUIDs: uids,
	}
	rivals, err := s.rivals(ctx, own, next)
	if err != nil {
		return err
	}
	return queue(own, next, rivals)
}

// holdPlace keeps a disconnected registration's scope, unless it now asks for something else. It
// also finishes a draw, because others wait for that.
func (s *server) holdPlace(ctx context.Context, own, next *v1alpha1.FleetCluster) {
	scope := next.Status.Scope
	switch {
	case scope == nil:
	case scope.Server != own.Spec.Server || !equality.Semantic.DeepEqual(scope.Namespaces, own.Spec.Namespaces):
		next.Status.Scope = nil
	case scope.Turn == 0:
		if others, err := s.others(ctx, own); err == nil {
			scope.Turn = draw(others)
		}
	}
}

// namespaceUIDs returns the UIDs of a confined registration's namespaces. For a whole cluster it
// returns those by which other registrations know this same cluster.
func (s *server) namespaceUIDs(ctx context.Context, cluster *clusters.Cluster, own *v1alpha1.FleetCluster) (map[string]string, error) {
	uids := map[string]string{}
	// Each question is asked once a connection: s.uids keeps the answers.
	look := func(name, expected string) (err error) {
		uid, known := s.uids[name+"/"+expected]
		if !known {
			if uid, err = cluster.NamespaceUID(ctx, name); err != nil {
				return err
			}
			s.uids[name+"/"+expected] = uid
		}
		if uid != "" && (expected == "" || uid == expected) {
			uids[name] = uid
		}
		return nil
	}
	for _, name := range own.Spec.Namespaces {
		if err := look(name, ""); err != nil {
			return nil, err
		}
	}
	if len(own.Spec.Namespaces) > 0 {
		return uids, nil
	}
	others, err := s.others(ctx, own, client.MatchingFields{indexTraits: anchored})
	for i := range others {
		// Another registration's doubt is no reason to stop serving this one.
		if look(anchor(&others[i]), others[i].Status.Identity) != nil {
			break
		}
	}
	return uids, err
}
