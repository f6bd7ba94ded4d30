// Package parent keeps a set or an app that another app applies on that app's commit. The child's
// manifest and the files that it names then always come from one commit.
package parent

import (
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// facts is all that decides which revisions a child follows.
type facts struct {
	// child is the child's key, and marked is the operation that last wrote it.
	child  string
	marked int64
	// last is what the child followed before, or nil. read is what its present spec has been read at
	// without a parent's word, as by an earlier version of flotilla.
	last *v1alpha1.Parent
	read []v1alpha1.ResolvedRevision

	parent *v1alpha1.AppSummary
	// parentSet is the status of the set that controls the parent, or nil.
	parentSet *v1alpha1.FleetSetStatus
}

// keyOf names a child as AppliedRevisions.Reached does.
func keyOf(child v1alpha1.ObjectRef) string {
	return child.Kind + "/" + child.Namespace + "/" + child.Name
}

// follow returns the revisions that go with the child's manifest, or nil if they are not known.
func follow(f facts) *v1alpha1.Parent {
	next := &v1alpha1.Parent{App: f.parent.Namespace + "/" + f.parent.Name}
	applied, last := f.parent.Status.Applied, f.last
	if last != nil && last.App != next.App {
		last = nil
	}
	reached := applied != nil && (applied.Operation == f.marked || applied.Whole || slices.Contains(applied.Reached, f.child))
	switch {
	case reached:
		next.Operation, next.Revisions = applied.Operation, applied.Revisions
		if later := laterRevisions(f.parent, f.parentSet); later != nil {
			next.Revisions, next.Released = later, applied.Revisions
		} else if last != nil && last.Released != nil && slices.Equal(last.Released, applied.Revisions) {
			// The parent's set has a newer release on its way, and the child must not go back meanwhile.
			next.Revisions, next.Released = last.Revisions, last.Released
		}
	case last != nil && last.Operation >= f.marked:
		next.Operation, next.Revisions, next.Released = last.Operation, last.Revisions, last.Released
	case last == nil && len(f.read) > 0:
		next.Operation, next.Revisions = f.marked, onBranchesOf(f.parent, f.read)
	default:
		return nil
	}
	if applied != nil {
		next.Pending, next.Reason = pending(f, next.Revisions)
	}
	return next
}

// pending returns the revisions that are on their way to a child which follows others, and why they are not there.
func pending(f facts, followed []v1alpha1.ResolvedRevision) (revisions []string, reason string) {
	applied := f.parent.Status.Applied
	revisions = slices.Clone(applied.Pending)
	for _, r := range AsSetReads(applied.Revisions, f.parentSet) {
		if !slices.Contains(followed, r) {
			revisions = append(revisions, r.Revision)
		}
	}
	ready := v1alpha1.Readiness(f.parent.Status.Conditions)
	switch {
	case len(revisions) == 0 || ready.Type == "":
		return revisions, ""
	case applied.Reason != "":
		return revisions, applied.Reason
	case f.parentSet != nil && f.parent.Status.Release != f.parentSet.LatestRelease:
		return revisions, v1alpha1.ReasonWaitingForStep
	}
	return revisions, ready.Reason
}

// laterRevisions returns what the parent's set has read since it gave the parent its newest release,
// or nil. Such commits change nothing for the parent, so it never hears of them.
func laterRevisions(parent *v1alpha1.AppSummary, set *v1alpha1.FleetSetStatus) []v1alpha1.ResolvedRevision {
	given, own := parent.Spec.Release, parent.Status.Applied.Revisions
	if set == nil || given == nil || given.Name != set.LatestRelease || !slices.Equal(own, Resolved(&parent.Spec, given.Revisions)) {
		return nil
	}
	if later := AsSetReads(own, set); !slices.Equal(later, own) {
		return later
	}
	return nil
}

// AsSetReads returns an app's revisions as its set, which may be nil, has last read them.
func AsSetReads(own []v1alpha1.ResolvedRevision, set *v1alpha1.FleetSetStatus) []v1alpha1.ResolvedRevision {
	if set == nil {
		return own
	}
	read := slices.Clone(own)
	for i, mine := range own {
		for _, theirs := range set.Revisions {
			if mine.RepoURL == theirs.RepoURL && mine.Chart == theirs.Chart && mine.TargetRevision == branch(theirs.TargetRevision) {
				read[i].Revision = theirs.Revision
			}
		}
	}
	return read
}

// onBranchesOf returns those of the revisions that may be of a branch which the parent follows.
func onBranchesOf(parent *v1alpha1.AppSummary, revisions []v1alpha1.ResolvedRevision) (shared []v1alpha1.ResolvedRevision) {
	for _, r := range revisions {
		r.TargetRevision = branch(r.TargetRevision)
		if slices.ContainsFunc(parent.Spec.AllSources(), func(s v1alpha1.Source) bool {
			theirs := branch(source.Target(s))
			return r.Chart == "" && source.Normalize(s.RepoURL) == r.RepoURL && (theirs == r.TargetRevision || theirs == head || r.TargetRevision == head)
		}) {
			shared = append(shared, r)
		}
	}
	return shared
}

const head = "HEAD"

// branch is the form in which two spellings of a targetRevision are equal.
func branch(target string) string {
	if target = strings.TrimSpace(target); target == "" {
		return head
	}
	return strings.TrimPrefix(target, "refs/heads/")
}

// Resolved pairs an app's sources with their pins. It is nil unless there is a pin for each.
func Resolved(spec *v1alpha1.FleetAppSpec, pins []string) (resolved []v1alpha1.ResolvedRevision) {
	sources := spec.AllSources()
	if len(sources) != len(pins) {
		return nil
	}
	for i, s := range sources {
		resolved = append(resolved, v1alpha1.ResolvedRevision{
			RepoURL: source.Normalize(s.RepoURL), Chart: s.Chart, TargetRevision: branch(source.Target(s)), Revision: source.Display(pins[i]),
		})
	}
	return resolved
}
