package check

func succeedsWithout(part string) func(*recording) {
	return func(s *recording) {
		s.start("2")
		s.work("dev", "2", "op", part)
		s.succeed("dev")
	}
}

var trueStatusScenarios = []scenario{
	{"Succeeded, and an object was not sent", only(ruleSucceeded), nil, succeedsWithout("config")},
	{"Succeeded, and the hook has not run", only(ruleSucceeded), nil, succeedsWithout("hook")},
	{"Succeeded, and nothing was pruned", only(ruleSucceeded), nil, succeedsWithout("prune")},
	{"Succeeded, and the pods are not ready yet", nil, nil, succeedsWithout("pods")},
	{"Succeeded, and the server refused an object", only(ruleSucceeded), nil, func(s *recording) {
		s.start("2")
		s.with(fate{code: 429}).apply("dev", "configmaps/config", "2")
		s.work("dev", "2", "op", "config")
		s.succeed("dev")
	}},
	{"Succeeded, and the hook failed", only(ruleSucceeded), nil, func(s *recording) {
		s.start("2")
		s.startHook("dev", "2", "op", 0)
		s.endHook("dev", "Failed")
		s.work("dev", "2", "op", "hook")
		s.succeed("dev")
	}},
	{"Succeeded, and an answer is lost from the log", nil, only(ruleSucceeded), func(s *recording) {
		s.start("2")
		s.lost().apply("dev", "configmaps/config", "2")
		s.work("dev", "2", "op", "config")
		s.succeed("dev")
	}},
	{"Succeeded, and an unchanged object was not sent", nil, nil, func(s *recording) {
		s.rollOut("2")
		s.start("3")
		s.work("dev", "3", "op", "config")
		s.succeed("dev")
	}},
	{"a rollback Succeeded over what the superseded operation had applied", only(ruleSucceeded), nil, func(s *recording) {
		s.start("2")
		s.apply("dev", "configmaps/config", "2")
		s.report(s.owners["web"], "web", fields{"release": "r1", "rollback": fields{}})
		s.give("dev", "1")
		s.begin("dev", "1", "back")
		s.work("dev", "1", "back", "config")
		s.succeed("dev")
	}},
	{"a late create brings back what was pruned", nil, only(ruleSucceeded), func(s *recording) {
		old := s.failOver("dev")
		s.start("2")
		s.work("dev", "2", "op")
		s.with(fate{as: old}).apply("dev", "configmaps/old", "1")
		s.status("dev", nil)
		s.succeed("dev")
	}},

	{"Synced, and the cluster has the release before", only(ruleSynced), nil, func(s *recording) {
		s.commit("2")
		s.give("dev", "2")
		s.prove("dev")
	}},
	{"Healthy, and the pods are those of the release before", only(ruleSynced), nil, func(s *recording) {
		succeedsWithout("pods")(s)
		s.prove("dev")
	}},
	{"Synced, just after a drift", nil, nil, func(s *recording) {
		s.edit("dev", "configmaps/config", "drift")
		s.prove("dev")
	}},
	{"Synced, long after a drift", only(ruleDrift), nil, func(s *recording) {
		s.edit("dev", "configmaps/config", "drift")
		s.live(2 * patience)
	}},
	{"a drift is healed, and another is reported", nil, nil, func(s *recording) {
		s.edit("dev", "configmaps/config", "drift")
		s.apply("dev", "configmaps/config", "1")
		s.edit("prod", "configmaps/config", "drift")
		s.status("prod", nil)
		s.live(2 * patience)
	}},
	{"a drift goes unnoticed while no replica runs", nil, nil, func(s *recording) {
		s.edit("dev", "configmaps/config", "drift")
		s.wait(2 * patience)
	}},

	{"the set is completed before prod has proved it", only(ruleCompleted), nil, func(s *recording) {
		s.commit("2")
		s.sync("dev", "2")
		s.report(s.owners["web"], "web", fields{"completedRelease": "r2"})
	}},
	{"a new owner vouches for a cluster that it has not reached", only(ruleContact), nil, func(s *recording) {
		s.release("dev")
		s.claim("dev", "r1", "b.1")
		s.vouch("dev")
	}},

	{"an operation fails without a cause", only(ruleCause), nil, func(s *recording) {
		s.status("dev", fields{"operationState": fields{"phase": "Failed", "message": ""}})
	}},
	{"an app is Degraded without a cause", only(ruleCause), nil, func(s *recording) {
		s.status("dev", fields{"health": fields{"status": "Degraded", "message": ""}})
	}},
	{"an app is OutOfSync and Ready", only(ruleCause), nil, func(s *recording) {
		s.status("dev", fields{"conditions": []fields{{"type": "Ready", "status": "True"}}})
	}},
	{"an app is not Ready without a cause", only(ruleCause), nil, func(s *recording) {
		s.status("dev", fields{"conditions": []fields{{"type": "Ready", "status": "False", "reason": "Syncing"}}})
	}},
	{"a cluster is Disconnected without a cause", only(ruleCause), nil, func(s *recording) {
		s.report(s.owners["dev"], "dev", fields{"connection": fields{"state": "Disconnected"}})
	}},
	{"a set is Blocked without a cause", only(ruleCause), nil, func(s *recording) {
		s.report(s.owners["web"], "web", fields{"phase": "Blocked"})
	}},
}
