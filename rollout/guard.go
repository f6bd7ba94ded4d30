package rollout

import (
	"fmt"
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

// guard keeps the guard's record in the status, and notes whether it holds the leavers.
func (p *pass) guard(leavers []Leaver) {
	before, g := p.Status.Deletion, p.in.Guard
	p.Status.Deletion = nil
	if len(leavers) == 0 || g == nil || p.in.Dismantle {
		return
	}
	// Apps that have deployed nothing neither count as a loss nor make one look small.
	var names []string
	for _, l := range leavers {
		if l.Deployed && !l.Deleting {
			names = append(names, l.Name)
		}
	}
	total, targets := len(names), p.in.Releases[p.Status.Release]
	for _, target := range targets {
		total += one(p.in.Apps[target.Name].Release != "")
	}
	// A confirmation holds for as long as the same apps are to remain. So does a hold: it must not
	// lift because new apps have come, as when a template renames them all.
	same := before != nil && before.ID == p.in.Roster
	switch {
	case same && before.Confirmed != nil:
		p.Status.Deletion = before
	case g.holds(len(names), total, len(targets) == len(p.Unmatched)), same && int(before.Count) == len(names) && !g.Edited:
		p.Status.Deletion = &v1alpha1.GuardedDeletion{ID: p.in.Roster, Count: int32(len(names)), Apps: names[:min(len(names), maxNames)]}
		p.guarded = true
	}
}

// waitForGuard puts the guard before all else that the rollout waits for, but a failure.
func (p *pass) waitForGuard() {
	if wait := p.Status.WaitingFor; !p.guarded || wait != nil && wait.Reason.Failure() {
		return
	}
	held := p.Status.Deletion
	p.Status.Phase = v1alpha1.RolloutBlocked
	p.Status.WaitingFor = &v1alpha1.Wait{Reason: v1alpha1.WaitDeletionGuard, Message: fmt.Sprintf(
		"%d apps would be deleted (%s); correct the set, or run flotilla set confirm %s", held.Count, some(held.Apps), p.in.Set)}
}

// some lists the first few of names.
func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
