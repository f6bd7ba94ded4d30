package check

import (
	"slices"
	"time"
)

func (w *world) judgeNoEarlyWrite() {
	for _, a := range w.apps {
		w.judgeGates(a)
	}
	for _, wr := range w.memberWrites {
		if wr.outcome == accepted && wr.applies() && wr.resource != "namespaces" {
			w.judgeDelivery(wr)
		}
	}
}

func (w *world) earlier(a *app) []*app {
	return slices.DeleteFunc(slices.Clone(w.apps), func(b *app) bool { return b.Set != a.Set || b.Step >= a.Step })
}

// judgeGates takes the hub's word: an app is given a release only when all of the earlier steps have
// reported their proof of it. A rollback passes too, since it returns to a release that they once proved.
func (w *world) judgeGates(a *app) {
	earlier, last := w.earlier(a), ""
	for _, state := range a.states {
		release := state.got.app.Spec.Release.Name
		if release == last || release == "" || len(earlier) == 0 {
			continue
		}
		last = release
		var f finding
		for _, b := range earlier {
			f.add(b.proved(release, state.received), b.Name)
		}
		w.rule(ruleGate, f.verdict, state, "it has the release %s, which %s of an earlier step had not proved", release, f.part)
	}
}

// proved judges whether the app's status proved a release at some time before the given one.
func (a *app) proved(release string, by time.Time) verdict {
	// The release was given no earlier than the first spec that names it, or that the log lost.
	given := 0
	for generation := int64(0); given < len(a.states); given++ {
		got := &a.states[given].got
		if got.app.Spec.Release.Name == release || got.generation > generation+1 {
			break
		}
		generation = got.generation
	}
	shown := slices.ContainsFunc(a.states[given:], func(s *write) bool {
		spec, status := &s.got.app.Spec, &s.got.app.Status
		return s.received.Before(by) && spec.Release.Name == release && status.Release == release && s.current() &&
			status.Sync.Status == "Synced" && status.Health.Status == "Healthy" && status.OperationState.Phase == "Succeeded"
	})
	return verdictOf(shown, slices.ContainsFunc(a.lost, func(s *write) bool { return s.status && s.between(a.before(given), by) }))
}

// current reports whether an app's status describes its spec.
func (w *write) current() bool { return w.got.app.Status.ObservedGeneration == w.got.generation }

// judgeDelivery takes the members' word: a manifest reaches a cluster only when some commit that
// holds it has been whole and working in all of the earlier steps.
func (w *world) judgeDelivery(wr memberWrite) {
	version := wr.sent.version
	if wr.app == nil || version == "" || wr.app.dir.since(wr.trail.ref, version).Equal(never) {
		w.rule(ruleDelivery, broken, wr.write, "no commit holds this object at version %q", version)
		return
	}
	earlier := w.earlier(wr.app)
	if len(earlier) == 0 {
		return
	}
	best := finding{verdict: broken}
	for _, commit := range w.Commits {
		if c := wr.app.dir.at[commit.SHA]; c == nil || c.objects[wr.trail.ref].Version != version {
			continue
		}
		var f finding
		for _, b := range earlier {
			f.add(b.healthyAt(commit.SHA).precedes(wr.received), b.Name)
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
			m = m.latest(a.trails[key].healthy(o.Version, a.dir.since(key, o.Version)))
		}
		a.healthy[c] = m
	}
	return m
}
