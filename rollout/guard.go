package rollout

import (
	"fmt"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const (
	defaultGuardCount   = 3
	defaultGuardPercent = 25
	maxNames            = 20
)

// Guard says which deletions of apps need a person's confirmation.
type Guard struct {
	MaxCount, MaxPercent int
	AllowEmpty           bool
	// Edited says that the set's spec has changed since its status was written.
	Edited bool
}

// NewGuard returns a set's guard. pullRequests says that the set makes previews, which come and go.
func NewGuard(policy *v1alpha1.SetSyncPolicy, pullRequests bool) *Guard {
	g := &Guard{MaxCount: defaultGuardCount, MaxPercent: defaultGuardPercent}
	if pullRequests {
		g.MaxPercent, g.AllowEmpty = 100, true
	}
	if policy == nil || policy.DeletionGuard == nil {
		return g
	}
	spec := policy.DeletionGuard
	if spec.MaxCount != nil {
		g.MaxCount = int(*spec.MaxCount)
	}
	if spec.MaxPercent != nil {
		g.MaxPercent = int(*spec.MaxPercent)
	}
	if spec.AllowEmpty != nil {
		g.AllowEmpty = *spec.AllowEmpty
	}
	return g
}

// holds reports whether deleting count of total deployed apps needs a confirmation. empties says that
// the set would be left with no app to deploy.
func (g *Guard) holds(count, total int, empties bool) bool {
	if empties {
		return count > 0 && (!g.AllowEmpty || g.MaxCount == 0 && g.MaxPercent == 0)
	}
	return count > g.MaxCount && count*100 > g.MaxPercent*total
}

// applyGuard keeps the guard's record in the status, and reports whether it holds the leavers.
func applyGuard(in *Input, set *v1alpha1.FleetSetStatus, leavers []Leaver) bool {
	before, g := set.Deletion, in.Guard
	set.Deletion = nil
	if len(leavers) == 0 || g == nil || in.SetDeleted {
		return false
	}
	// Apps that have deployed nothing neither count as a loss nor make one look small.
	var names []string
	for _, l := range leavers {
		if l.Deployed && !l.Deleting {
			names = append(names, l.Name)
		}
	}
	total, targets := len(names), in.Releases[set.Release]
	for _, target := range targets {
		total += one(in.Apps[target.Name].Release != "")
	}
	specs := Steps(in.Strategy)
	empties := !slices.ContainsFunc(targets, func(t Target) bool { return StepOf(specs, t.Labels) >= 0 })
	// A confirmation holds for as long as the same apps are to remain. So does a hold: it must not
	// lift because new apps have come, as when a template renames them all.
	same := before != nil && before.ID == in.Roster
	switch {
	case same && before.Confirmed != nil:
		set.Deletion = before
	case g.holds(len(names), total, empties), same && int(before.Count) == len(names) && !g.Edited:
		set.Deletion = &v1alpha1.GuardedDeletion{ID: in.Roster, Count: int32(len(names)), Apps: names[:min(len(names), maxNames)]}
		return true
	}
	return false
}

// waitForGuard puts the guard before all else that the rollout waits for, but a failure.
func waitForGuard(set *v1alpha1.FleetSetStatus, name string) {
	if wait := set.WaitingFor; wait != nil && wait.Reason.Failure() {
		return
	}
	held := set.Deletion
	set.Phase = v1alpha1.RolloutBlocked
	set.WaitingFor = &v1alpha1.Wait{Reason: v1alpha1.WaitDeletionGuard, Message: fmt.Sprintf(
		"%d apps would be deleted (%s); correct the set, or run flotilla set confirm %s", held.Count, some(held.Apps), name)}
}

// some lists the first few of names.
func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
