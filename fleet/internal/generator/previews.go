package generator

import (
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// OnlyPullRequestsVary reports whether nothing but pull requests can change what a set's generators
// give, as long as its spec and its revisions stay the same.
func OnlyPullRequestsVary(set *v1alpha1.FleetSet) bool {
	return !slices.ContainsFunc(nodes(set), func(n *node) bool {
		return n.spec.Clusters != nil || n.spec.ClusterDecisionResource != nil || n.spec.SCMProvider != nil || n.spec.Plugin != nil
	})
}
