package protocol_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"flotilla.dev/flotilla/shard/internal/protocol"
)

// scenario runs a script on three settled replicas, at many phases of their renewals. p is one that
// owns a key. The times are virtual, so these tests can hold the protocol to its promises.
func scenario(t *testing.T, script func(w *model, p *process)) {
	t.Parallel()
	for seed := range uint64(20) {
		w := newModel(seed, 3, 9)
		w.run(10*time.Second + w.upTo(protocol.RenewEvery))
		script(w, w.writers(w.hub.objects[0].Key)[0])
		if w.violation != nil || t.Failed() {
			t.Fatalf("seed %d failed, with owners %q and violation: %v", seed, w.owners(), w.violation)
		}
	}
}

func (w *model) mustServeWithin(t *testing.T, limit time.Duration, without ...string) {
	t.Helper()
	if done := func() bool { return w.servedWithout(without...) }; w.runUntil(limit, done) == limit {
		t.Errorf("after %s, the keys are not all served without %v", limit, without)
	}
}

func (w *model) mustStayStill(t *testing.T, d time.Duration) {
	t.Helper()
	before := w.serves
	if w.run(d); w.serves != before || !w.servedWithout() {
		t.Errorf("%d keys moved within %s, or some are unserved", w.serves-before, d)
	}
}

func (w *model) cutGossip() {
	for _, p := range w.living() {
		p.deafTo = w.living()
	}
	w.gossip(5 * time.Second)
}

func (w *model) mustReturnTo(t *testing.T, owners []string) {
	t.Helper()
	if w.run(20 * time.Second); !slices.Equal(w.owners(), owners) {
		t.Errorf("the owners were %q", owners)
	}
}

func TestSurvivorsServeWithinFifteenSecondsAndHandBack(t *testing.T) {
	for name, fault := range map[string]func(w *model, p *process) (end func()){
		"crash":             func(w *model, p *process) func() { p.kill(); return func() { w.start(p.id, "another dataDir") } },
		"freeze":            func(w *model, p *process) func() { p.freeze(); return p.thaw },
		"hub cut":           func(w *model, p *process) func() { p.unsent, p.unanswered = true, true; return p.reconnect },
		"hub requests lost": func(w *model, p *process) func() { p.unsent = true; return p.reconnect },
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *model, p *process) {
				owners := w.owners()
				end := fault(w, p)
				w.mustServeWithin(t, 15*time.Second, p.id)
				w.run(time.Minute)
				end()
				w.mustReturnTo(t, owners)
			})
		})
	}
}

// The renewals of such a replica still arrive, but each of them once only: it never learns the version that it made.
func TestAReplicaThatGetsNoAnswersIsReplacedWithinFifteenSeconds(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		p.unanswered = true
		w.mustServeWithin(t, 15*time.Second, p.id)
	})
}

func TestACrashWithGossipCutIsMadeGoodWithinFifteenSeconds(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		w.cutGossip()
		w.run(w.upTo(10 * time.Second))
		p.kill()
		w.mustServeWithin(t, 15*time.Second, p.id)
	})
}

func TestAHandoffTakesLessThanASecond(t *testing.T) {
	for name, ask := range map[string]func(w *model, p *process){
		"leave":                 func(w *model, p *process) { p.deliver(p.machine.Leave) },
		"drain":                 func(w *model, p *process) { w.drain(p.id, true) },
		"drain with gossip cut": func(w *model, p *process) { w.cutGossip(); w.run(time.Minute); w.drain(p.id, true) },
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *model, p *process) {
				ask(w, p)
				w.mustServeWithin(t, time.Second, p.id)
			})
		})
	}
}

func TestARestartOnTheSameDirectoryResumesAtOnceAndMovesNothing(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		owners := w.owners()
		p.kill()
		w.restart(p)
		w.mustServeWithin(t, 200*time.Millisecond)
		if w.mustStayStill(t, time.Minute); !slices.Equal(w.owners(), owners) {
			t.Errorf("the owners were %q", owners)
		}
	})
}

// busyModel has so many keys on so slow a hub that a replica's claims outlast every turn.
func busyModel(seed uint64) *model {
	w := newModel(seed, 3, 240)
	w.run(20 * time.Second)
	w.swapsTake, w.lostSwaps = 1500*time.Millisecond, 0
	return w
}

func TestSurvivorsDoNotRaceForKeysThatOneOfThemIsWorkingThrough(t *testing.T) {
	w := busyModel(1)
	w.processes[0].kill()
	if w.run(time.Minute); w.lostSwaps > 0 || !w.servedWithout("r0") || w.violation != nil {
		t.Errorf("%d claims were made in vain; the owners are %q; violation: %v", w.lostSwaps, w.owners(), w.violation)
	}
}

func TestReplicasThatRestartTogetherEachTakeOnlyTheirOwnKeys(t *testing.T) {
	for name, end := range map[string]func(*process){
		"crash": (*process).kill,
		"leave": func(p *process) { p.deliver(p.machine.Leave) },
	} {
		t.Run(name, func(t *testing.T) {
			w := busyModel(2)
			owners, all := w.owners(), w.living()
			w.swapsTake = 0
			for _, p := range all {
				end(p)
			}
			w.run(3 * time.Second)
			w.swapsTake, w.serves = 1500*time.Millisecond, 0
			for _, p := range all {
				w.restart(p)
				w.run(time.Second)
			}
			if w.run(time.Minute); w.serves != len(owners) || !slices.Equal(w.owners(), owners) || w.violation != nil {
				t.Errorf("%d keys were served %d times; violation: %v", len(owners), w.serves, w.violation)
			}
		})
	}
}

func TestARestartOnAnotherDirectoryWaitsForTheLease(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		p.kill()
		w.start(p.id, "another dataDir")
		if took := w.runUntil(time.Minute, func() bool { return w.servedWithout() }); took < protocol.WriteWindow || took > 15*time.Second {
			t.Errorf("the keys were served after %s", took)
		}
	})
}

func TestALoneReplicaServesAtOnce(t *testing.T) {
	w := newModel(1, 0, 5)
	w.start("r0", "dataDir")
	w.mustServeWithin(t, 100*time.Millisecond)
}

func TestNothingMovesWhileGossipIsCut(t *testing.T) {
	scenario(t, func(w *model, _ *process) {
		w.cutGossip()
		w.mustStayStill(t, 2*time.Minute)
	})
}

func TestRingsThatDisagreePassNoKeyBackAndForth(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		p.deafTo = []*process{w.processes[w.rand.IntN(3)]}
		w.gossip(5 * time.Second)
		w.run(time.Minute)
		w.mustStayStill(t, 2*time.Minute)
	})
}

func TestNoKeyChangesHandsAfterAHubOutage(t *testing.T) {
	scenario(t, func(w *model, _ *process) {
		for _, outage := range []time.Duration{3 * time.Second, 6 * time.Second, 9 * time.Second, 12 * time.Second, 5 * time.Minute} {
			owners := w.owners()
			w.hub.down = true
			w.after(outage, w.hubReturns)
			moved := func() bool {
				return !slices.EqualFunc(w.owners(), owners, func(now, then string) bool { return now == then || now == "" })
			}
			if w.runUntil(outage+5*time.Second, moved); !slices.Equal(w.owners(), owners) {
				t.Errorf("before an outage of %s the owners were %q", outage, owners)
			}
			w.mustStayStill(t, 20*time.Second)
		}
	})
}

func TestAReplicaThatDiedDuringAnOutageIsReplacedWithinFifteenSecondsOfItsEnd(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		w.hub.down = true
		p.kill()
		w.run(time.Minute)
		w.hubReturns()
		w.mustServeWithin(t, 15*time.Second, p.id)
	})
}

func TestADrainedReplicaServesAgainWhenTheOthersDie(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		w.drain(p.id, true)
		w.run(5 * time.Second)
		for _, other := range w.living() {
			if other != p {
				other.kill()
			}
		}
		w.mustServeWithin(t, 15*time.Second)
	})
}

func TestAKeyLeavesAReplicaThatItsSelectorExcludes(t *testing.T) {
	scenario(t, func(w *model, _ *process) {
		for i := range w.hub.objects {
			w.changeKey(i, func(o *protocol.Object) { o.Selector = edge.AsSelector() })
		}
		w.mustServeWithin(t, time.Second, "r1")
		w.processes[0].kill()
		w.processes[2].kill()
		if w.run(time.Minute); slices.Contains(w.owners(), "r1") {
			t.Error("r1 has taken a key that excludes it")
		}
	})
}

func TestADeletedLeaseFreesItsKeysOnlyAfterItsHolderHasStopped(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		p.unsent, p.unanswered = true, true
		w.deleteLease(p.id)
		w.mustServeWithin(t, 15*time.Second, p.id)
	})
}

func TestEndedLeasesAreDeletedInTime(t *testing.T) {
	w := newModel(1, 3, 4)
	w.processes[0].kill()
	w.processes[1].deliver(w.processes[1].machine.Leave)
	if w.run(5 * time.Minute); len(w.hub.leases) != 3 {
		t.Errorf("after five minutes the Leases are %v", w.hub.leases)
	}
	if w.run(6 * time.Minute); len(w.hub.leases) != 1 || !w.servedWithout() {
		t.Errorf("after eleven minutes the Leases are %v", w.hub.leases)
	}
}

func TestTheReplicasRecoverFromAHubThatIsRestored(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		backup := hub{version: w.hub.version, leases: maps.Clone(w.hub.leases), objects: slices.Clone(w.hub.objects)}
		p.kill()
		w.run(time.Minute)
		w.hub.down = true
		w.run(protocol.LeaseDuration)
		w.hub = backup
		w.hubReturns()
		if err := w.calmDown(); err != nil {
			t.Error(err)
		}
	})
}

func TestASecondProcessWithTheSameIDGivesUp(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		twin := w.start(p.id, "another dataDir")
		if w.mustStayStill(t, 15*time.Second); !twin.dead || p.dead {
			t.Errorf("the first has ended: %t, and the second: %t", p.dead, twin.dead)
		}
	})
}

func TestAnOwnerIsLiveOnlyWhileItIsSeenToRenew(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		claim, newcomer := w.hub.objects[0].Ownership, w.start("r7", "new dataDir")
		if newcomer.machine.Live(newcomer.clock(), claim) {
			t.Error("it is live to a replica that has only listed its Lease")
		}
		if w.run(protocol.RenewEvery + time.Second); !newcomer.machine.Live(newcomer.clock(), claim) {
			t.Error("it is not live after a renewal")
		}
		p.freeze()
		if w.run(protocol.WriteWindow + time.Second); newcomer.machine.Live(newcomer.clock(), claim) || p.machine.Live(p.clock(), claim) {
			t.Error("it is live after its fence has closed")
		}
	})
}

// Each such change has a replica look at all of its sets and apps, and a first deployment changes every weight.
func TestKeysThatComeOrChangeTheirWeightAreNoChangeOfTheRing(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		w.changeKey(0, func(o *protocol.Object) { o.Weight = 1024 })
		w.addKey("FleetSet", "new")
		p.step()
		changes := p.machine.Changes()
		for _, o := range w.hub.objects {
			p.deliver(func() { p.machine.SeeKey(o) })
		}
		if more := p.machine.Changes() - changes; more > 0 {
			t.Errorf("the ring has changed %d times", more)
		}
		if w.run(time.Minute); !w.servedWithout() {
			t.Error("not every key is served")
		}
	})
}
