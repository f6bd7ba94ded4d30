package member

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const (
	// indexTraits lets a registration find those that it may overlap, without reading the whole fleet.
	indexTraits = "traits"
	// anchored is the index's key for the registrations that may not read kube-system.
	anchored = "anchored"
)

// traits returns keys of which any two registrations for which sameCluster holds share one.
func traits(c *v1alpha1.FleetCluster) []string {
	scope := c.Status.Scope
	keys := []string{"identity " + c.Status.Identity, "server " + scope.Server}
	for name, uid := range scope.NamespaceUIDs {
		keys = append(keys, "namespace "+name+" "+uid)
	}
	return keys
}

func indexKeys(obj client.Object) []string {
	c := obj.(*v1alpha1.FleetCluster)
	switch {
	case c.Status.Scope == nil:
		return nil
	case anchor(c) != "":
		return append(traits(c), anchored)
	}
	return traits(c)
}

// others returns the other registrations that have a scope. They are the informer's own.
func (s *server) others(ctx context.Context, own *v1alpha1.FleetCluster, options ...client.ListOption) ([]v1alpha1.FleetCluster, error) {
	var list v1alpha1.FleetClusterList
	if err := s.Hub.Cache.List(ctx, &list, append(options, client.UnsafeDisableDeepCopy)...); err != nil {
		return nil, fmt.Errorf("list the FleetClusters: %w", err)
	}
	return slices.DeleteFunc(list.Items, func(c v1alpha1.FleetCluster) bool { return c.UID == own.UID || c.Status.Scope == nil }), nil
}

// rivals returns the others that queue needs: all while a turn is drawn, and else those that may
// be of the same cluster. One may be among them twice.
func (s *server) rivals(ctx context.Context, own, next *v1alpha1.FleetCluster) (rivals []v1alpha1.FleetCluster, err error) {
	if held := own.Status.Scope; held != nil && held.Turn == 0 {
		return s.others(ctx, own)
	}
	for _, key := range traits(next) {
		found, err := s.others(ctx, own, client.MatchingFields{indexTraits: key})
		if err != nil {
			return nil, err
		}
		rivals = append(rivals, found...)
	}
	return rivals, nil
}
