package v1alpha1

import (
	"slices"
	"strings"
)

// AbbreviatedCommit is how many digits of a commit's hash an Ancestry keeps.
const AbbreviatedCommit = 12

// Ancestry is a commit and the latest that it contains, at most 100 in all.
type Ancestry struct {
	// Commits follows the first parents, newest first. Each entry is an abbreviated hash and then, after
	// spaces, those of the commits that it merged.
	Commits []string `json:"commits"`
}

// Contains reports whether a revision is known to be the commit or one of its descendants. The
// commit may be abbreviated to 7 digits.
func (a Ancestry) Contains(revision, commit string) bool {
	const shortest = 7
	if len(commit) < shortest || len(revision) < AbbreviatedCommit {
		return false
	}
	from := slices.IndexFunc(a.Commits, func(entry string) bool { return strings.HasPrefix(entry, revision[:AbbreviatedCommit]) })
	wanted := " " + commit[:min(len(commit), AbbreviatedCommit)]
	return from >= 0 && slices.ContainsFunc(a.Commits[from:], func(entry string) bool { return strings.Contains(" "+entry, wanted) })
}

// Contains reports whether a revision is known to be the commit or one of its descendants.
func (s *FleetSetStatus) Contains(revision, commit string) bool {
	return slices.ContainsFunc(s.Ancestry, func(a Ancestry) bool { return a.Contains(revision, commit) })
}
