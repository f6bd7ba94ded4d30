package check

import (
	"slices"
	"time"
)

func (w *model) judgeTrueStatus() {
	for _, a := range w.apps {
		succeeded := map[string]bool{}
		for i, state := range a.states {
			status := &state.got.app.Status
			if op := &status.OperationState; op.Phase == "Succeeded" && !succeeded[op.ID] {
				succeeded[op.ID] = true
				w.judgeSucceeded(a, i)
			}
			if state.status && state.current() && status.Sync.Status == "Synced" {
				w.judgeSynced(a, i)
			}
		}
		w.judgeDrift(a)
	}
	for _, c := range w.Clusters {
		w.judgeContact(c)
	}
	for set, steps := range w.steps {
		w.judgeCompletions(set, w.timeline(ref{"fleetsets", set}))
		for _, s := range steps {
			w.judgeStanding(s)
		}
	}
	for _, wr := range w.hubWrites {
		if wr.outcome == accepted && wr.status && (wr.got.app != nil || wr.got.key != nil) {
			what := unexplained(&wr.got)
			w.rule(ruleCause, require(what == ""), wr, "it gives no cause for %s", what)
		}
	}
}

// judgeSucceeded demands that the operation's objects are applied, its hooks have completed, and what
// left the source is pruned, or is shown to wait.
func (w *model) judgeSucceeded(a *app, i int) {
	state := a.states[i]
	op := &state.got.app.Status.OperationState
	options, c := &op.Operation.Sync, a.dir.at[op.commit()]
	if options.DryRun || len(options.Resources) > 0 {
		return
	}
	if c == nil {
		w.rule(ruleSucceeded, broken, state, "the operation %s succeeded for %q, which is no commit", op.ID, op.commit())
		return
	}
	var f finding
	from, to := a.before(i), state.received
	for _, key := range sortedRefs(a.objects) {
		t := a.objects[key]
		switch o, wanted := c.objects[key]; {
		case wanted && !t.hook:
			f.add(w.holds(t, o.Version, from, to), key.String()+" had not been applied at version "+o.Version)
		case wanted && options.SyncStrategy.Apply == nil:
			f.add(t.completed(op.ID, a.before(a.begun(op.ID))).precedes(to), "the hook "+key.String()+" had not completed")
		case !t.hook && options.Prune && !t.disowned(to) && !state.got.app.putsOff(key.name):
			f.add(w.holds(t, "", from, to), key.String()+" had not been pruned")
		}
	}
	w.rule(ruleSucceeded, f.verdict, state, "the operation %s succeeded for %s, and %s", op.ID, c, f.part)
}

// completed returns when a hook had done its work in an operation that began after since.
func (t *objectLog) completed(id string, since time.Time) moment {
	writes := t.own
	if t.workload() {
		writes = t.reports
	}
	return first(writes,
		func(w *write) bool {
			of, _ := operationOf(w.got.hookRun)
			return of == id && (w.got.ready || !t.workload())
		},
		func(w *write) bool { return w.received.After(since) })
}

// disowned reports whether the test may have deleted the object that flotilla last applied.
func (t *objectLog) disowned(by time.Time) bool {
	var applied time.Time
	for _, w := range slices.Backward(arrivedBefore(t.own, by)) {
		if w.outcome == accepted && w.applies() {
			applied = w.received
			break
		}
	}
	return slices.ContainsFunc(arrivedBefore(t.foreign, by), func(w *write) bool { return w.deletes() && w.answered.After(applied) })
}

// judgeSynced demands that Synced means the spec's commit, and that Healthy has the cluster's word for it.
func (w *model) judgeSynced(a *app, i int) {
	state := a.states[i]
	c := a.dir.at[state.got.app.pinned()]
	if c == nil {
		w.rule(ruleSynced, broken, state, "it reads Synced at %q, which is no commit", state.got.app.pinned())
		return
	}
	var f finding
	for _, key := range c.sorted() {
		t, version := a.objects[key], c.objects[key].Version
		if t.hook {
			continue
		}
		f.add(w.holds(t, version, a.before(i), state.received), "Synced, and "+key.String()+" had not been applied at version "+version)
		if t.workload() && state.got.app.Status.Health.Status == "Healthy" {
			f.add(t.healthy(version, a.dir.since(key, version)).precedes(state.received), "Healthy, and "+key.String()+" had not rolled out version "+version)
		}
	}
	w.rule(ruleSynced, f.verdict, state, "it reads %s", f.part)
}

// judgeDrift demands that an app does not go on reading Synced over an object that the test has changed.
func (w *model) judgeDrift(a *app) {
	for _, t := range a.objects {
		for n, edit := range t.foreign {
			due, i := edit.answered.Add(patience), a.at(edit.received)
			if edit.outcome != accepted || t.hook || i < 0 || !w.attended(edit.answered) {
				continue
			}
			if n+1 < len(t.foreign) && t.foreign[n+1].received.Before(due) {
				continue
			}
			answered := slices.ContainsFunc(arrivedBefore(t.own, due), func(wr *write) bool {
				return wr.received.After(edit.received) || wr.outcome == accepted && wr.answered.After(edit.received)
			})
			noticed := slices.ContainsFunc(a.states[i:], func(s *write) bool { return s.received.Before(due) && !a.denies(s, t, edit) })
			w.rule(ruleDrift, verdictOf(answered || noticed, a.hides(a.states[i].received, due)), edit, "%s still read Synced at %s", a.Name, clock(due))
		}
	}
}

// denies reports whether a state reads Synced although the edit has left an object other than its spec wants it.
func (a *app) denies(s *write, t *objectLog, edit *write) bool {
	c := a.dir.at[s.got.app.pinned()]
	if c == nil || s.got.app.Status.Sync.Status != "Synced" {
		return false
	}
	o, wanted := c.objects[t.ref]
	return wanted && (edit.deletes() || edit.got.version != o.Version)
}

// judgeContact demands that an owner vouches for a cluster only once it has been heard there.
func (w *model) judgeContact(c Cluster) {
	key := ref{"fleetclusters", c.Name}
	var judged int64
	for _, state := range w.timeline(key).states {
		s := state.got.key
		// One that was registered again counts from the start.
		judged = min(judged, s.Epoch)
		if s.Owner == "" || s.Epoch == judged || s.CheckedEpoch != s.Epoch || s.Connection.State != "Connected" {
			continue
		}
		judged = s.Epoch
		at, heard := c.Log.firstHeard(claim{s.Owner, key, s.Epoch})
		w.rule(ruleContact, require(heard && at.Before(state.received)), state, "it reads Connected and checked, and no request of epoch %d had reached the cluster", s.Epoch)
	}
}

// judgeCompletions demands that a set calls a release completed only when all its steps have passed it.
func (w *model) judgeCompletions(set string, t *timeline) {
	judged := map[string]bool{"": true}
	for _, state := range t.states {
		release := state.got.key.CompletedRelease
		if judged[release] {
			continue
		}
		judged[release] = true
		var f finding
		for _, s := range w.steps[set] {
			passed := w.passed(s, w.commitOf(set, release, state.got.key), state.received, (*app).proved)
			f.add(passed.verdict, passed.part)
		}
		w.rule(ruleCompleted, f.verdict, state, "it calls %s completed, which %s had not proved", release, f.part)
	}
}

// commitOf returns the newest commit that a set's status names for a release, or that an app was given with
// it. A release may be given to no app, and an app may go on to a later commit that gives it the same.
func (w *model) commitOf(set, release string, status *keyStatus) string {
	given := map[string]bool{}
	for _, r := range status.History {
		for _, revision := range r.Revisions {
			given[revision] = given[revision] || r.Name == release
		}
	}
	for _, a := range w.apps {
		i := slices.IndexFunc(a.states, func(s *write) bool { return s.got.app.Spec.Release.Name == release })
		if i >= 0 && a.Set == set && !a.Joins {
			given[a.states[i].got.app.pinned()] = true
		}
	}
	for _, commit := range slices.Backward(w.Commits) {
		if given[commit.SHA] {
			return commit.SHA
		}
	}
	return ""
}

// unexplained names a failure or a wait in a status that has no message, or is empty.
func unexplained(o *object) string {
	var ready condition
	if o.app != nil {
		status := &o.app.Status
		ready = status.Conditions.find("Ready")
		switch op, health := &status.OperationState, &status.Health; {
		case op.ID != "" && op.Phase != "Succeeded" && op.Message == "":
			return "the operation's phase " + op.Phase
		case health.Status != "" && health.Status != "Healthy" && health.Message == "":
			return "the health " + health.Status
		case (status.Sync.Status != "Synced" || health.Status != "Healthy") && (ready.Status == "" || ready.Status == "True"):
			return "being " + status.Sync.Status + " and " + health.Status
		}
	} else {
		ready = o.key.Conditions.find("Ready")
		switch s := o.key; {
		case s.Connection.State != "" && s.Connection.State != "Connected" && s.Connection.Message == "":
			return "the connection " + s.Connection.State
		case (s.Phase == "Blocked" || s.Phase == "Progressing") && s.WaitingFor.Message == "":
			return "the phase " + s.Phase
		}
	}
	if ready.Status != "" && ready.Status != "True" && (ready.Reason == "" || ready.Message == "") {
		return "Ready=" + ready.Status
	}
	return ""
}
