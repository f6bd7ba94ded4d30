package generator

import (
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// ReadsGit reports whether a set has a Git generator, at any depth.
func ReadsGit(set *v1alpha1.FleetSet) bool {
	return slices.ContainsFunc(nodes(set), func(n *node) bool { return n.spec.Git != nil })
}
