package chaos

import (
	"slices"
	"testing"
	"time"
)

func draw(seed uint64, only []Kind, n int) (faults []Fault) {
	for s := newSchedule(seed, only, 1800*time.Millisecond); len(faults) < n; {
		faults = append(faults, s.next())
	}
	return faults
}

func TestASeedGivesOneSchedule(t *testing.T) {
	if !slices.Equal(draw(1, Kinds(), 1000), draw(1, Kinds(), 1000)) {
		t.Error("one seed gave two schedules")
	}
	if slices.Equal(draw(1, Kinds(), 10), draw(2, Kinds(), 10)) {
		t.Error("two seeds gave one schedule")
	}
}

func TestAScheduleBeginsWithEachKindAndHasNoOthers(t *testing.T) {
	for _, only := range [][]Kind{Kinds(), {Freeze, Git}} {
		var drawn []Kind
		for _, fault := range draw(1, only, 300) {
			drawn = append(drawn, fault.Kind)
		}
		first, all := slices.Sorted(slices.Values(drawn[:len(only)])), slices.Compact(slices.Sorted(slices.Values(drawn)))
		if !slices.Equal(first, only) || !slices.Equal(all, only) {
			t.Errorf("a schedule of %v begins with %v, and has %v", only, first, all)
		}
	}
}

func TestFaultsOverlapAndNeverEndTheVeteran(t *testing.T) {
	var now, until time.Duration
	overlaps := 0
	for _, fault := range draw(1, Kinds(), 1000) {
		if now += fault.after; now < until {
			overlaps++
		}
		until = max(until, now+fault.For)
		if fault.Target == veteran && (fault.Kind == Kill || fault.Kind == Stop) {
			t.Errorf("%s ends the replica whose growth is judged", fault)
		}
	}
	if overlaps < 800 {
		t.Errorf("only %d of 1,000 faults begin during another", overlaps)
	}
}
