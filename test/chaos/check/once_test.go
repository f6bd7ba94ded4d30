package check

func (s *recording) askForSync(app string) {
	s.request(admin, claim{}, "patch", "fleet/fleetapps/"+app, fields{"operation": fields{}})
	s.beginWith(app, "1", "asked", false)
	s.request(product, s.owners[app], "patch", "fleet/fleetapps/"+app, fields{"operation": nil})
}

var onceScenarios = []scenario{
	{"a new owner starts the operation anew", only(ruleOperation), nil, func(s *recording) {
		s.start("2")
		s.failOver("dev")
		s.begin("dev", "2", "again")
	}},
	{"a commit that changes nothing starts an operation", only(ruleOperation), nil, func(s *recording) {
		s.history.Commits = append(s.history.Commits, Commit{"sha1b", s.now, map[string][]Object{"web": commits["1"]}})
		s.give("dev", "1b")
		s.begin("dev", "1b", "again")
	}},
	{"a person asks for a sync, which runs the hook again", nil, nil, func(s *recording) {
		s.askForSync("dev")
		s.work("dev", "1", "asked")
		s.succeed("dev")
	}},
	{"one request starts two operations", only(ruleOperation), nil, func(s *recording) {
		s.askForSync("dev")
		s.beginWith("dev", "1", "again", false)
	}},

	{"a new owner runs the hook again", only(ruleHook), nil, func(s *recording) {
		s.start("2")
		s.work("dev", "2", "op")
		s.failOver("dev")
		s.startHook("dev", "2", "op", 0)
	}},
	{"a retry runs a hook that had succeeded", only(ruleHook), nil, func(s *recording) {
		s.start("2")
		s.work("dev", "2", "op")
		s.startHook("dev", "2", "op", 1)
	}},
	{"a retry runs a hook that had failed", nil, nil, func(s *recording) {
		s.start("2")
		s.startHook("dev", "2", "op", 0)
		s.endHook("dev", "Failed")
		s.startHook("dev", "2", "op", 1)
	}},
	{"a failed hook runs again in the same attempt", only(ruleHook), nil, func(s *recording) {
		s.start("2")
		s.startHook("dev", "2", "op", 0)
		s.endHook("dev", "Failed")
		s.startHook("dev", "2", "op", 0)
	}},
	{"a hook starts before its operation is on the hub", only(ruleHook), nil, func(s *recording) {
		s.commit("2")
		s.give("dev", "2")
		s.startHook("dev", "2", "op", 0)
		s.begin("dev", "2", "op")
	}},
	{"the old owner's create of a hook comes late", nil, only(ruleHook, ruleFence), func(s *recording) {
		s.start("2")
		old := s.failOver("dev")
		s.work("dev", "2", "op")
		s.with(fate{as: old}).startHook("dev", "2", "op", 0)
	}},

	{"an app goes back to an older commit", only(ruleForward), nil, func(s *recording) {
		s.rollOut("2")
		s.sync("dev", "1")
	}},
	{"a rollback runs the older commit again, the last step first", nil, nil, func(s *recording) {
		s.rollOut("2")
		s.report(s.owners["web"], "web", fields{"release": "r1", "rollback": fields{}})
		s.sync("prod", "1")
		s.sync("dev", "1")
	}},
}
