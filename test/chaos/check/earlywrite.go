package check

import (
	"slices"
	"strings"
)

// Tombstones begins the name of the ConfigMaps in which flotilla records its deletions on a member.
const Tombstones = "flotilla-deletions-"

func (w *model) judgeNoEarlyWrite() {
	for _, a := range w.apps {
		w.judgeGates(a)
		w.judgeRollbacks(a)
		if a.Joins {
			w.judgeJoin(a)
		}
	}
	for _, wr := range w.memberWrites {
		if wr.outcome == accepted && wr.applies() && wr.resource != "namespaces" && !wr.data && !strings.HasPrefix(wr.name, Tombstones) {
			w.judgeDelivery(wr)
		}
	}
}

// proved returns when the app's status first proved what a commit gives it.
func (a *app) proved(sha string) moment {
	c := a.dir.at[sha]
	// That was given no earlier than the first spec that has it, or that the log lost.
	given := 0
	for generation := int64(0); given < len(a.states); given++ {
		got := &a.states[given].got
		if a.dir.at[got.app.pinned()] == c || got.generation > generation+1 {
			break
		}
		generation = got.generation
	}
	m := first(a.states[given:], func(s *write) bool {
		spec, status := &s.got.app.Spec, &s.got.app.Status
		return c != nil && a.dir.at[s.got.app.pinned()] == c && status.Release == spec.Release.Name && s.current() &&
			status.Sync.Status == "Synced" && status.Health.Status == "Healthy" && status.OperationState.Phase == "Succeeded"
	}, nil)
	if i := slices.IndexFunc(a.lost, func(s *write) bool { return s.status && s.between(a.before(given), m.possible) }); i >= 0 {
		m.possible = a.lost[i].received
	}
	return m
}

// current reports whether an app's status describes its spec.
func (w *write) current() bool { return w.got.app.Status.ObservedGeneration == w.got.generation }

// judgeDelivery takes the members' word: a manifest reaches a cluster only when some commit that
// holds it has been whole and working in all of the earlier steps, waivers aside.
func (w *model) judgeDelivery(wr memberWrite) {
	version := wr.sent.version
	if wr.app == nil || version == "" || wr.app.dir.since(wr.object.ref, version).Equal(never) {
		w.rule(ruleDelivery, broken, wr.write, "no commit holds this object at version %q", version)
		return
	}
	earlier := w.earlier(wr.app)
	if len(earlier) == 0 {
		return
	}
	best := finding{verdict: broken}
	for _, commit := range w.Commits {
		if c := wr.app.dir.at[commit.SHA]; c == nil || c.objects[wr.object.ref].Version != version {
			continue
		}
		var f finding
		for _, s := range earlier {
			if !w.pinnedTo(wr.app, commit.SHA, wr.received) {
				passed := w.passed(s, commit.SHA, wr.received, (*app).healthyAt)
				f.add(passed.verdict, passed.part)
			}
		}
		if f.verdict <= best.verdict {
			best = f
		}
		if best.verdict == kept {
			break
		}
	}
	w.rule(ruleDelivery, best.verdict, wr.write, "it brings version %s, and the cluster of %s, in an earlier step, had not yet had that commit whole and healthy", version, best.part)
}

// healthyAt returns when the last of a commit's objects and hooks first worked in the app's cluster.
func (a *app) healthyAt(sha string) moment {
	c := a.dir.at[sha]
	if c == nil {
		return moment{never, never}
	}
	m, known := a.healthy[c]
	if !known {
		for key, o := range c.objects {
			m = m.latest(a.objects[key].healthy(o.Version, a.dir.since(key, o.Version)))
		}
		a.healthy[c] = m
	}
	return m
}
