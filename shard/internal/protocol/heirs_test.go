package protocol_test

import (
	"fmt"
	"testing"
	"time"

	"flotilla.dev/flotilla/shard/internal/protocol"
)

// strayPreparation names a key that a process keeps prepared and does not serve.
func (w *model) strayPreparation() error {
	for _, p := range w.living() {
		for key := range p.prepared {
			if _, serving := p.work[key]; !serving {
				return fmt.Errorf("%s keeps %s prepared", p.id, key)
			}
		}
	}
	return nil
}

func TestEachKeyOfADeadReplicaIsPreparedSecondsAheadByTheOneThatGetsIt(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		p.kill()
		w.runUntil(time.Minute, func() bool { return w.hub.leases[p.id].State == protocol.Active && w.preparations >= len(p.work) })
		if ahead := w.runUntil(time.Minute, func() bool { return w.hub.leases[p.id].State == protocol.Expired }); ahead < 4*time.Second {
			t.Errorf("the keys were prepared %s before the Lease expired", ahead)
		}
		w.mustServeWithin(t, time.Second, p.id)
		for key := range p.work {
			if heir := w.writers(key)[0]; !heir.prepared[key] {
				t.Errorf("%s serves %s, and has not prepared it", heir.id, key)
			}
		}
		if w.preparations != len(p.work) {
			t.Errorf("%d keys were prepared %d times", len(p.work), w.preparations)
		}
	})
}

func TestAnOwnerThatWakesInTimeKeepsItsKeysAndEndsTheirPreparation(t *testing.T) {
	scenario(t, func(w *model, p *process) {
		beat, serves := w.hub.leases[p.id].Beat, w.serves
		w.runUntil(time.Minute, func() bool { return w.hub.leases[p.id].Beat != beat })
		w.run(100 * time.Millisecond)
		p.freeze()
		w.run(6 * time.Second)
		p.thaw()
		if w.run(time.Second); w.preparations == 0 || w.serves != serves || w.strayPreparation() != nil {
			t.Errorf("%d keys were prepared and %d moved; %v", w.preparations, w.serves-serves, w.strayPreparation())
		}
	})
}

func TestNothingIsPreparedWhileTheHubIsDown(t *testing.T) {
	scenario(t, func(w *model, _ *process) {
		w.hub.down = true
		if w.run(time.Minute); w.preparations > 0 {
			t.Errorf("%d keys were prepared", w.preparations)
		}
	})
}

func TestAReplicaThatRestartsPreparesAtOnceTheKeysWhoseClaimsMustWait(t *testing.T) {
	w := busyModel(3)
	before := w.processes[0]
	before.kill()
	w.restart(before)
	w.run(time.Second)
	after := w.processes[len(w.processes)-1]
	if len(after.work) > 0 || len(after.prepared) != len(before.work)-16 {
		t.Errorf("of %d keys, %d are served and %d prepared", len(before.work), len(after.work), len(after.prepared))
	}
	if w.run(time.Minute); w.strayPreparation() != nil || w.violation != nil {
		t.Error(w.strayPreparation(), w.violation)
	}
}
