package check

import "time"

func (s *recording) writeAs(c *claim) { s.with(fate{as: c}).apply("dev", "configmaps/config", "1") }

// writeLate sends what was made ready before the claim ended.
func (s *recording) writeLate(c *claim) {
	s.with(fate{as: c, code: 409, edit: func(body fields) { body["metadata"].(fields)["resourceVersion"] = "1" }}).apply("dev", "configmaps/config", "1")
}

func (s *recording) outlast(d time.Duration) {
	s.wait(d)
	s.renew("r1", "b.1", "Active")
}

// remake deletes the set and makes it again. It returns the claim on the one that has gone.
func (s *recording) remake() *claim {
	old := s.owners["web"]
	s.request(admin, claim{}, "delete", "fleet/fleetsets/web", nil)
	s.wait(time.Second)
	s.request(admin, claim{}, "create", "fleet/fleetsets/web", fields{"spec": fields{}})
	delete(s.owners, "web")
	return &old
}

var oneWriterScenarios = []scenario{
	{"a write names no claim", only(ruleClaim), nil, func(s *recording) { s.writeAs(&claim{}) }},
	{"a write names the claim of another cluster", only(ruleClaim), nil, func(s *recording) { s.writeAs(new(s.owners["prod"])) }},
	{"two replicas write under one epoch", only(ruleClaim), nil, func(s *recording) { s.writeAs(&claim{"r1", keyOf("dev"), 1}) }},
	{"a write names an epoch that the hub never gave", only(ruleClaim), nil, func(s *recording) { s.writeAs(&claim{"r1", keyOf("dev"), 2}) }},
	{"a claim is lost from the log", nil, only(ruleClaim), func(s *recording) {
		s.release("dev")
		s.lost().claim("dev", "r1", "b.1")
		s.apply("dev", "configmaps/config", "1")
	}},
	{"a replica without a claim says Synced", only(ruleClaim), nil, func(s *recording) { s.with(fate{as: &claim{}}).prove("dev") }},
	{"a replica without a claim says Unknown", nil, nil, func(s *recording) {
		s.with(fate{as: &claim{}}).status("dev", fields{"sync": fields{"status": "Unknown"}, "health": fields{"status": "Unknown"}})
	}},

	{"a write on its way arrives just after the failover", nil, only(ruleFence), func(s *recording) { s.writeLate(s.failOver("dev")) }},
	{"the old owner heals what drifted after the failover", only(ruleFence), nil, func(s *recording) {
		old := s.failOver("dev")
		s.edit("dev", "configmaps/config", "drift")
		s.writeAs(old)
	}},
	{"the old owner heals after a release", only(ruleFence), nil, func(s *recording) {
		s.release("dev")
		s.edit("dev", "configmaps/config", "drift")
		s.apply("dev", "configmaps/config", "1")
	}},
	{"the old owner writes a status over the new owner's", only(ruleFence), nil, func(s *recording) {
		old := s.failOver("dev")
		s.prove("dev")
		s.with(fate{as: old}).prove("dev")
	}},
	{"the old owner writes long after the failover", only(ruleFence), nil, func(s *recording) {
		old := s.failOver("dev")
		s.wait(20 * time.Second)
		s.writeLate(old)
	}},
	{"a frozen write arrives at the thaw", nil, only(ruleFence), func(s *recording) {
		frozen := s.now
		old := s.failOver("dev")
		s.wait(20 * time.Second)
		s.history.Stalls = []Stall{{Replica: "r0", From: frozen, To: s.now}}
		s.writeLate(old)
	}},
	{"another replica's stall excuses nothing", only(ruleFence), nil, func(s *recording) {
		s.history.Stalls = []Stall{{Replica: "r1", From: s.now}}
		old := s.failOver("dev")
		s.wait(20 * time.Second)
		s.writeLate(old)
	}},
	{"a write that an agent's link held arrives when that heals", nil, only(ruleFence), func(s *recording) {
		s.history.Stalls = []Stall{{Cluster: "dev", From: s.now}}
		old := s.failOver("dev")
		s.wait(20 * time.Second)
		s.writeLate(old)
	}},
	{"the stall of another cluster's link excuses nothing", only(ruleFence), nil, func(s *recording) {
		s.history.Stalls = []Stall{{Cluster: "prod", From: s.now}}
		old := s.failOver("dev")
		s.wait(20 * time.Second)
		s.writeLate(old)
	}},
	{"a stall does not excuse a write that was made after it", only(ruleFence), nil, func(s *recording) {
		s.history.Stalls = []Stall{{Replica: "r0", From: s.now}}
		old := s.failOver("dev")
		s.edit("dev", "configmaps/config", "drift")
		s.writeAs(old)
	}},

	{"an apply has no resourceVersion", only(ruleGuard), nil, func(s *recording) {
		s.with(fate{edit: func(body fields) { delete(body["metadata"].(fields), "resourceVersion") }}).apply("dev", "configmaps/config", "1")
	}},
	{"a delete has no UID", only(ruleGuard), nil, func(s *recording) {
		s.start("2")
		s.with(fate{edit: func(body fields) { delete(body["preconditions"].(fields), "uid") }}).remove("dev", "configmaps/old")
	}},

	{"a key is taken from a live Lease", only(ruleTakeover), nil, func(s *recording) { s.claim("web", "r1", "b.1") }},
	{"a key is taken at its old epoch", only(ruleTakeover), nil, func(s *recording) {
		s.release("dev")
		s.report(claim{}, "dev", fields{"owner": "r1", "incarnation": "b.1"})
	}},
	{"a set that is made again goes to another replica at the first epoch", nil, nil, func(s *recording) {
		s.remake()
		s.claim("web", "r1", "b.1")
		s.report(s.owners["web"], "web", fields{"apps": 2})
	}},
	{"a set that was released and is made again goes to the same replica", nil, nil, func(s *recording) {
		s.release("web")
		s.remake()
		s.wait(time.Minute)
		s.claim("web", "r0", "a.1")
		s.report(s.owners["web"], "web", fields{"apps": 2})
	}},
	{"the owner of a set that has gone writes to the one in its place", only(ruleFence), nil, func(s *recording) {
		old := s.remake()
		s.claim("web", "r1", "b.1")
		s.report(*old, "web", fields{"apps": 2})
	}},
	{"a key is handed over", nil, nil, func(s *recording) {
		s.release("dev")
		s.claim("dev", "r1", "b.1")
	}},
	{"a restarted replica takes its key again", nil, nil, func(s *recording) {
		s.renew("r0", "a.2", "Active")
		s.claim("dev", "r0", "a.2")
	}},
	{"the expiry is lost from the log", nil, only(ruleTakeover), func(s *recording) {
		s.lost().renew("r0", "a.1", "Expired")
		s.claim("dev", "r1", "b.1")
	}},
	{"a Lease is ended too soon", only(ruleExpiry), nil, func(s *recording) {
		s.live(time.Minute)
		s.wait(8 * time.Second)
		s.renew("r0", "a.1", "Expired")
	}},

	{"a dead owner's cluster goes on reading Connected", only(ruleVacancy), nil, func(s *recording) {
		s.live(0)
		s.outlast(2 * patience)
	}},
	{"a dead owner's clusters are taken or marked", nil, nil, func(s *recording) {
		s.live(0)
		s.failOver("dev")
		s.report(claim{}, "prod", fields{"connection": fields{"state": "Unknown", "message": "no owner"}})
		s.outlast(2 * patience)
	}},
	{"no replica is left to mark a cluster", nil, nil, func(s *recording) {
		s.live(0)
		s.wait(2 * patience)
	}},
}
