package main

import (
	"slices"
	"strings"
)

// shortCommit is the length to which git cuts a commit's ID, and the least by which one is named.
const shortCommit = 7

func isCommitID(revision string) bool {
	return len(revision) >= 40 && strings.Trim(revision, "0123456789abcdef") == ""
}

// abbreviate lists revisions, with the commits cut.
func abbreviate(revisions []string, separator string) string {
	short := slices.Clone(revisions)
	for i, revision := range short {
		if isCommitID(revision) {
			short[i] = revision[:shortCommit]
		}
	}
	return strings.Join(short, separator)
}

// holdsRevision reports whether a user means one of the revisions. A commit or a digest may be cut short.
func holdsRevision(revisions []string, given string) bool {
	return slices.ContainsFunc(revisions, func(full string) bool {
		return full == given || len(given) >= shortCommit && len(full) >= 40 && strings.HasPrefix(full, given)
	})
}
