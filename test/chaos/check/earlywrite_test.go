package check

var earlyWriteScenarios = []scenario{
	{"prod is given a release that dev is still applying", only(ruleGate), nil, func(s *recording) {
		s.start("2")
		s.give("prod", "2")
	}},
	{"prod is given a release on dev's proof of the one before", only(ruleGate), nil, func(s *recording) {
		s.commit("2")
		s.give("dev", "2")
		s.give("prod", "2")
	}},
	{"prod is given a release that dev has applied, and has not found healthy", only(ruleGate), nil, func(s *recording) {
		s.start("2")
		s.work("dev", "2", "op")
		s.succeed("dev")
		s.give("prod", "2")
	}},
	{"dev's proof is lost from the log", nil, only(ruleGate), func(s *recording) {
		s.start("2")
		s.work("dev", "2", "op")
		s.succeed("dev")
		s.lost().prove("dev")
		s.give("prod", "2")
	}},
	{"a status that was lost in an earlier rollout excuses nothing", only(ruleGate), nil, func(s *recording) {
		s.lost().prove("dev")
		s.prove("dev")
		s.start("2")
		s.give("prod", "2")
	}},
	{"prod gets a version before dev's pods are ready", only(ruleDelivery), nil, func(s *recording) {
		s.start("2")
		s.work("dev", "2", "op", "pods")
		s.apply("prod", "configmaps/config", "2")
		s.rolledOut("dev")
	}},
	{"prod gets a version before dev's hook has run", only(ruleDelivery), nil, func(s *recording) {
		s.start("2")
		s.work("dev", "2", "op", "hook")
		s.apply("prod", "configmaps/config", "2")
	}},
	{"prod gets a version that dev passed over", only(ruleDelivery), nil, func(s *recording) {
		s.commit("2")
		s.commit("3")
		s.sync("dev", "3")
		s.apply("prod", "deployments/web", "2")
	}},
	{"prod gets an object that is the same in a commit that dev passed over", nil, nil, func(s *recording) {
		s.commit("2")
		s.rollOut("3")
	}},
	{"prod heals to its old release while dev moves on", nil, nil, func(s *recording) {
		s.start("2")
		s.edit("prod", "configmaps/config", "drift")
		s.apply("prod", "configmaps/config", "1")
	}},
	{"the server refuses what prod is sent", nil, nil, func(s *recording) {
		s.start("2")
		s.with(fate{code: 409}).apply("prod", "configmaps/config", "2")
	}},
	{"dev's write times out, and takes effect", nil, only(ruleDelivery), func(s *recording) {
		s.start("2")
		s.with(fate{code: 504}).apply("dev", "configmaps/config", "2")
		s.work("dev", "2", "op", "config")
		s.apply("prod", "configmaps/config", "2")
	}},
	{"a write that was lost before the commit excuses nothing", only(ruleDelivery), nil, func(s *recording) {
		s.lost().apply("dev", "configmaps/config", "1")
		s.start("2")
		s.work("dev", "2", "op", "config")
		s.apply("prod", "configmaps/config", "2")
	}},
	{"dev gets what was never committed", only(ruleDelivery), nil, func(s *recording) {
		s.apply("dev", "configmaps/config", "9")
	}},
}
