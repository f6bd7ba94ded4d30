package check

var onlyOursScenarios = []scenario{
	{"a bystander is deleted", only(ruleOurs), nil, func(s *recording) {
		s.edit("dev", "configmaps/theirs", "1")
		s.remove("dev", "configmaps/theirs")
	}},
	{"another's object of the same name is pruned", only(ruleOurs), nil, func(s *recording) {
		s.start("2")
		s.swap("dev", "configmaps/old")
		s.remove("dev", "configmaps/old")
	}},
	{"another's object of the same name is left", nil, nil, func(s *recording) {
		s.start("2")
		s.swap("dev", "configmaps/old")
		s.with(fate{code: 409}).remove("dev", "configmaps/old")
		s.work("dev", "2", "op", "prune")
		s.succeed("dev")
	}},
	{"a heal takes the other object over, and it is pruned later", nil, nil, func(s *recording) {
		s.swap("dev", "configmaps/old")
		s.apply("dev", "configmaps/old", "1")
		s.rollOut("2")
	}},
	{"that heal is lost from the log", nil, only(ruleOurs), func(s *recording) {
		s.swap("dev", "configmaps/old")
		s.lost().apply("dev", "configmaps/old", "1")
		s.rollOut("2")
	}},
	{"a write that was lost before the swap excuses nothing", only(ruleOurs), nil, func(s *recording) {
		s.lost().apply("dev", "configmaps/old", "1")
		s.swap("dev", "configmaps/old")
		s.rollOut("2")
	}},

	{"an object of the source is deleted", only(ruleUnwanted), nil, func(s *recording) { s.remove("dev", "configmaps/config") }},
	{"prod prunes for a release that only dev has", only(ruleUnwanted), nil, func(s *recording) {
		s.start("2")
		s.remove("prod", "configmaps/old")
	}},
	{"an object that has come back is pruned", only(ruleUnwanted), nil, func(s *recording) {
		s.rollOut("2")
		s.rollOut("3")
		s.remove("dev", "configmaps/old")
	}},
	{"an object is pruned just as the next release brings it back", nil, nil, func(s *recording) {
		s.start("2")
		s.commit("3")
		s.give("dev", "3")
		s.remove("dev", "configmaps/old")
	}},
	{"a dry run deletes nothing", nil, nil, func(s *recording) {
		s.with(fate{edit: func(body fields) { body["dryRun"] = []string{"All"} }}).remove("dev", "configmaps/config")
	}},
	{"an app is deleted", only(ruleUnwanted), nil, func(s *recording) {
		s.request(product, s.owners["web"], "delete", "fleet/fleetapps/dev", nil)
	}},
}
