package chaos

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// Fault is one entry of a schedule.
type Fault struct {
	Kind Kind
	// Target is a replica, a cluster or a server, and Way is one of the kind's variants.
	Target, Way string
	For         time.Duration
	// dice settles what is left to choose when the fault strikes, such as a file and an offset.
	dice uint64
	// after is the time from the start of the fault before.
	after time.Duration
}

func (f Fault) String() string {
	return fmt.Sprintf("%s %s (%s) for %s", f.Kind, f.Target, f.Way, f.For.Round(time.Millisecond))
}

// lane is what a fault occupies. Faults of one lane follow each other, and all others overlap.
func (f Fault) lane() string { return kinds[f.Kind].occupies + " " + f.Target }

// schedule is an endless series of faults that follows from its seed alone.
type schedule struct {
	random *rand.Rand
	kinds  []Kind
	// gap is the mean time between the starts of two faults.
	gap  time.Duration
	deck []Kind
	now  time.Duration
	// free is when each lane's last fault is due to end.
	free map[string]time.Duration
}

func newSchedule(seed uint64, only []Kind, gap time.Duration) *schedule {
	s := &schedule{random: rand.New(rand.NewPCG(seed, 0)), kinds: only, gap: gap, free: map[string]time.Duration{}}
	// The first deck has each kind once, so that a short run meets them all.
	s.deal(slices.Clone(only))
	return s
}

func (s *schedule) deal(deck []Kind) {
	s.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	s.deck = deck
}

func (s *schedule) next() Fault {
	if len(s.deck) == 0 {
		var deck []Kind
		for _, name := range s.kinds {
			deck = append(deck, slices.Repeat([]Kind{name}, kinds[name].share)...)
		}
		s.deal(deck)
	}
	f := Fault{Kind: s.deck[0], dice: s.random.Uint64(), after: between(s.random, 0, 2*s.gap)}
	s.deck, s.now = s.deck[1:], s.now+f.after
	kind := kinds[f.Kind]
	f.Way = pick(s.random, kind.ways)
	f.For = between(s.random, kind.longest/50, kind.longest/5)
	if s.random.IntN(5) < 2 {
		f.For = between(s.random, kind.longest*2/5, kind.longest)
	}

	begins := func(target string) time.Duration {
		return max(s.now, s.free[Fault{Kind: f.Kind, Target: target}.lane()])
	}
	for _, i := range s.random.Perm(len(kind.targets)) {
		if f.Target == "" || begins(kind.targets[i]) < begins(f.Target) {
			f.Target = kind.targets[i]
		}
	}
	s.free[f.lane()] = begins(f.Target) + f.For
	return f
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)+1))
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
