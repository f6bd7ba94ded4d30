package check

import "time"

// act records an action that is done at once.
func (s *recording) act(a Action) {
	s.wait(time.Millisecond)
	a.Set, a.At, a.Done = "web", s.now, s.now
	s.history.Actions = append(s.history.Actions, a)
}

// gate gives dev (0) or prod (1) gates, which version 1 has passed.
func (s *recording) gate(step Step) {
	step.Set = "web"
	s.history.Steps = append(s.history.Steps, step)
	s.history.Actions = append(s.history.Actions, Action{Verb: Skip, Set: "web", Step: step.Number, Commit: "sha1"})
}

// commitApart gives dev and prod a directory each, and commits a version to either.
func (s *recording) commitApart(name, dev, prod string) {
	s.history.Apps[1].Dir = "prod"
	s.history.Commits[0].Dirs["prod"] = commits["1"]
	s.history.Commits = append(s.history.Commits, Commit{"sha" + name, s.now, map[string][]Object{"web": commits[dev], "prod": commits[prod]}})
}

func (s *recording) rollBack(app, version string) {
	s.report(s.owners["web"], "web", fields{"rollback": fields{}, "release": "r" + version})
	s.sync(app, version)
}

func (s *recording) awaitApproval() {
	s.report(s.owners["web"], "web", fields{"waitingFor": fields{"reason": "Approval", "message": "waits"}})
}

// join adds a cluster to prod's step. Only commits from now on describe it.
func (s *recording) join() {
	s.history.Clusters = append(s.history.Clusters, Cluster{"late", s.history.Clusters[0].Log, []string{"late"}})
	s.history.Apps = append(s.history.Apps, App{Name: "late", Set: "web", Step: 1, Cluster: "late", Namespace: "late", Dir: "late", Joins: true})
	s.history.Commits = append(s.history.Commits, Commit{"sha1b", s.now, map[string][]Object{"web": commits["1"], "late": commits["1"]}})
}

func (s *recording) writeSecret(password string) {
	s.history.Data = []Object{{Resource: "secrets", Name: "login"}}
	s.request(product, s.owners["dev"], "patch", "dev/secrets/login", fields{"data": fields{"password": password}})
}

var gateScenarios = []scenario{
	{"prod is given what nobody approved", only(ruleApproval), nil, func(s *recording) {
		s.gate(Step{Number: 1, Approval: true})
		s.rollOut("2")
	}},
	{"prod is given what follows the approved version", only(ruleApproval), nil, func(s *recording) {
		s.gate(Step{Number: 1, Approval: true})
		s.commit("2")
		s.act(Action{Verb: Approve, Step: 1, Commit: "sha2"})
		s.rollOut("3")
	}},
	{"an approval outlasts a commit that changes dev alone", nil, nil, func(s *recording) {
		s.gate(Step{Number: 1, Approval: true})
		s.commitApart("a", "1", "2")
		s.act(Action{Verb: Approve, Step: 1, Commit: "shaa"})
		s.commitApart("2", "2", "2")
		s.sync("dev", "2")
		s.sync("prod", "2")
	}},
	{"a commit that changes dev alone voids prod's approval", only(ruleStanding), nil, func(s *recording) {
		s.gate(Step{Number: 1, Approval: true})
		s.commitApart("a", "1", "2")
		s.act(Action{Verb: Approve, Step: 1, Commit: "shaa"})
		s.commitApart("2", "2", "2")
		s.awaitApproval()
	}},
	{"a commit that changes prod voids its approval", nil, nil, func(s *recording) {
		s.gate(Step{Number: 1, Approval: true})
		s.commit("2")
		s.act(Action{Verb: Approve, Step: 1, Commit: "sha2"})
		s.commit("3")
		s.awaitApproval()
	}},
	{"prod is given a version in the middle of dev's soak", only(ruleSoak), nil, func(s *recording) {
		s.gate(Step{Number: 0, Soak: 5 * time.Second})
		s.commit("2")
		s.sync("dev", "2")
		s.wait(3 * time.Second)
		s.give("prod", "2")
	}},
	{"prod is given a version after dev's soak", nil, nil, func(s *recording) {
		s.gate(Step{Number: 0, Soak: 5 * time.Second})
		s.commit("2")
		s.sync("dev", "2")
		s.wait(5 * time.Second)
		s.give("prod", "2")
	}},
	{"dev is skipped", nil, nil, func(s *recording) {
		s.commit("2")
		s.act(Action{Verb: Skip, Step: 0, Commit: "sha2"})
		s.sync("prod", "2")
	}},
	{"a skip lets the next version pass too", only(ruleWaiver), nil, func(s *recording) {
		s.commit("2")
		s.act(Action{Verb: Skip, Step: 0, Commit: "sha2"})
		s.commit("3")
		s.give("prod", "3")
	}},
	{"maxFailures excuses a step's only app", only(ruleWaiver), nil, func(s *recording) {
		s.gate(Step{Number: 0, MaxFailures: 1})
		s.start("2")
		s.give("prod", "2")
	}},
	{"prod is pinned to a hotfix, and returns", nil, nil, func(s *recording) {
		s.commit("2")
		s.act(Action{Verb: Pin, Cluster: "prod", Commit: "sha2"})
		s.sync("prod", "2")
		s.act(Action{Verb: Unpin, Cluster: "prod"})
		s.sync("prod", "1")
	}},
	{"a pinned app takes a release", only(rulePin), nil, func(s *recording) {
		s.act(Action{Verb: Pin, Cluster: "prod", Commit: "sha1"})
		s.commit("2")
		s.sync("dev", "2")
		s.give("prod", "2")
	}},
	{"what was rolled back returns with a commit that changes dev alone", only(ruleRollback), nil, func(s *recording) {
		s.commitApart("2", "2", "2")
		s.sync("dev", "2")
		s.sync("prod", "2")
		s.rollBack("prod", "1")
		s.commitApart("3", "3", "2")
		s.sync("dev", "3")
		s.give("prod", "3")
	}},
	{"what was rolled back returns after a retry", nil, nil, func(s *recording) {
		s.rollOut("2")
		s.rollBack("prod", "1")
		s.act(Action{Verb: Retry})
		s.sync("prod", "2")
	}},
	{"a cluster joins at a commit from before its file", only(ruleJoin), nil, func(s *recording) {
		s.join()
		s.give("late", "1")
	}},
	{"a cluster joins at the commit that added its file", nil, nil, func(s *recording) {
		s.join()
		s.give("late", "1b")
	}},
	{"a prune is put off, and the status says so", nil, nil, func(s *recording) {
		s.start("2")
		s.work("dev", "2", "op", "prune")
		s.status("dev", fields{"operationState": fields{"phase": "Succeeded"}, "inventory": []fields{{"name": "old", "pending": fields{}}}})
	}},
	{"a prune is put off, and the app reads Synced", only(ruleSucceeded), nil, func(s *recording) {
		s.start("2")
		s.work("dev", "2", "op", "prune")
		s.status("dev", fields{"operationState": fields{"phase": "Succeeded"}, "inventory": []fields{{"name": "old", "pending": fields{}}}, "sync": fields{"status": "Synced"}})
	}},
	{"a password is kept", nil, nil, func(s *recording) {
		s.writeSecret("b25l")
		s.writeSecret("b25l")
	}},
	{"a password is made anew", only(rulePassword), nil, func(s *recording) {
		s.writeSecret("b25l")
		s.writeSecret("dHdv")
	}},
	{"data is deleted, and the answer is lost", only(ruleData), nil, func(s *recording) {
		s.writeSecret("b25l")
		s.lost().remove("dev", "secrets/login")
	}},
}
