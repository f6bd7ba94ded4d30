package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"flotilla.dev/flotilla/test/chaos/check"
	"flotilla.dev/flotilla/test/e2e"
)

// Options describe a run.
type Options struct {
	Seed uint64
	// Faults is how many strike at least, and Duration is how long they go on at least.
	Faults   int
	Duration time.Duration
	// Only limits the kinds of faults. Empty is all.
	Only []Kind
	// Rounds divides the run. After each the faults stop, and the fleet must converge. With more than
	// one, each ends with a Footprint.
	Rounds int
	// Least is the progress that the run must see. Its last round goes on, at half the rate, until it has.
	Least Progress
	// Build gives the program. Nil is a build of cmd/flotilla.
	Build func() (string, error)
	// StopAt, unless nil, is asked every few seconds whether the run may end here, without converging.
	StopAt func(check.Report) bool
}

// Result is how a run went.
type Result struct {
	Report check.Report
	// Trouble is what ended the run early: a crash, a hang, a lack of progress or of convergence.
	Trouble error
	// Struck counts the faults that found their target.
	Struck   map[Kind]int
	Progress Progress
	// Converged is how long the fleet took after each round.
	Converged  []time.Duration
	Footprints []Footprint
}

// Faults is the sum of Struck.
func (r Result) Faults() (n int) {
	for _, count := range r.Struck {
		n += count
	}
	return n
}

// Err is the verdict on all but growth.
func (r Result) Err() error { return errors.Join(r.Trouble, r.Report.Err()) }

// Run starts a Fleet, and rolls out versions under faults. It fails t only if it cannot start. It ends
// after the first round in which a promise is broken.
func Run(t testing.TB, o Options) Result {
	t.Helper()
	if o.Rounds = max(o.Rounds, 1); len(o.Only) == 0 {
		o.Only = Kinds()
	}
	if o.Faults < 1 || o.Duration <= 0 || slices.ContainsFunc(o.Only, func(k Kind) bool { return kinds[k].inject == nil }) {
		t.Fatalf("a run needs faults, a duration and kinds among %v, not %d, %s and %v", Kinds(), o.Faults, o.Duration, o.Only)
	}
	t.Logf("seed %d: %d faults in %s and %d rounds, of the kinds %v", o.Seed, o.Faults, o.Duration, o.Rounds, o.Only)
	f := Start(t, o.Build)
	if full := f.replicas[veteran].disk.fullError(); full != 0 {
		t.Logf("a write to a full disk fails with: %v", full)
	} else {
		t.Log("this system has no way to fill a disk, so that fault will miss")
	}
	r := &run{
		Options: o, fleet: f, schedule: newSchedule(o.Seed, o.Only, o.Duration/time.Duration(o.Faults)),
		workload: &workload{fleet: f, seed: o.Seed, drifting: rand.New(rand.NewPCG(o.Seed, 1))},
		result:   Result{Struck: map[Kind]int{}},
	}
	for round := 1; round <= o.Rounds && r.result.Trouble == nil && len(r.result.Report.Violations) == 0; round++ {
		err := r.round(t.Context(), round)
		if errors.Is(err, errStopped) {
			break
		}
		r.result.Trouble = errors.Join(err, r.judge())
	}
	var err error
	r.result.Progress, err = r.workload.progress(r.spans)
	r.result.Trouble = errors.Join(r.result.Trouble, err)
	throttled := int64(0)
	for _, m := range f.members {
		throttled += m.trouble.struck.Load()
	}
	t.Logf("seed %d: %d faults %v, which throttled %d requests and failed %d to Git", o.Seed, r.result.Faults(), r.result.Struck, throttled, f.git.struck.Load())
	t.Logf("under them: %s\n%s", r.result.Progress, r.result.Report)
	return r.result
}

var errStopped = errors.New("stopped as asked")

type run struct {
	Options
	fleet    *Fleet
	schedule *schedule
	workload *workload
	spans    []span

	// mu guards result.Struck and missed while faults strike.
	mu     sync.Mutex
	result Result
	dealt  int
	missed int
}

func (r *run) judge() (err error) {
	r.result.Report, err = r.fleet.Judge()
	return err
}

func (r *run) round(ctx context.Context, round int) error {
	r.fleet.note("round %d", round)
	r.spans = append(r.spans, span{from: time.Now()})
	err := r.storm(ctx, round)
	calm := time.Now()
	if r.spans[len(r.spans)-1].to = calm; err != nil {
		return err
	}
	r.fleet.note("calm")
	if err := r.fleet.Converge(ctx); err != nil {
		return err
	}
	took := time.Since(calm).Round(100 * time.Millisecond)
	r.result.Converged = append(r.result.Converged, took)
	r.fleet.T.Logf("round %d: converged in %s, after %d faults and %d releases in all", round, took, r.result.Faults(), r.workload.releases.Load())
	if r.Rounds == 1 {
		return nil
	}
	// Growth compares the end with the first half, so the fleet must have its full size by then.
	for round >= r.Rounds/2 && len(r.fleet.registered()) < len(clusters)+len(latecomers) {
		if err := play(ctx, r.fleet.JoinACluster, r.fleet.Converge); err != nil {
			return err
		}
	}
	footprint, err := r.fleet.footprint(ctx, round)
	r.result.Footprints = append(r.result.Footprints, footprint)
	r.fleet.T.Logf("round %d: %s holds %s", round, veteran, footprint)
	return err
}

// storm runs a round's faults and its workload. The workload ends first, so that no commit comes
// to the fleet's aid after the last fault.
func (r *run) storm(parent context.Context, round int) error {
	ctx, abort := context.WithCancelCause(parent)
	defer abort(nil)
	working, rest := context.WithCancel(ctx)
	var workers, faults sync.WaitGroup
	workers.Go(func() {
		if err := r.workload.run(working, ctx); err != nil {
			abort(err)
		}
	})
	if r.StopAt != nil {
		workers.Go(func() {
			for ; working.Err() == nil; sleep(working, 2*time.Second) {
				if err := r.judge(); err != nil || r.StopAt(r.result.Report) {
					abort(cmp.Or(err, errStopped))
				}
			}
		})
	}

	lanes := map[string]chan struct{}{}
	deal := func(slowdown time.Duration) {
		fault := r.schedule.next()
		sleep(ctx, fault.after*slowdown)
		before, done := lanes[fault.lane()], make(chan struct{})
		lanes[fault.lane()] = done
		r.dealt++
		faults.Go(func() {
			defer close(done)
			if before != nil {
				<-before
			}
			if err := r.strike(ctx, fault); err != nil {
				abort(err)
			}
		})
	}
	end := time.Now().Add(r.Duration / time.Duration(r.Rounds))
	for ctx.Err() == nil && (time.Now().Before(end) || r.aimed() < r.Faults*round/r.Rounds) {
		if deal(1); r.dealt > 100 && r.aimed() < r.dealt/2 {
			abort(errors.New("most faults find nothing to strike"))
		}
	}
	for deadline := time.Now().Add(2 * e2e.Patience); round == r.Rounds && ctx.Err() == nil; deal(2) {
		progress, err := r.workload.progress(r.spans)
		if err == nil && progress.Reaches(r.Least) {
			break
		}
		if err != nil || time.Now().After(deadline) {
			abort(cmp.Or(err, fmt.Errorf("too little got done under the faults: %s, and not %s", progress, r.Least)))
		}
	}
	rest()
	workers.Wait()
	for faults.Wait(); ctx.Err() == nil && r.aimed() < r.Faults*round/r.Rounds; faults.Wait() {
		deal(0)
	}
	return context.Cause(ctx)
}

// aimed counts the faults that have struck or may yet.
func (r *run) aimed() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.dealt - r.missed
}

func (r *run) strike(ctx context.Context, fault Fault) error {
	if ctx.Err() != nil {
		return nil
	}
	err := r.fleet.Inject(ctx, fault)
	r.mu.Lock()
	defer r.mu.Unlock()
	if errors.Is(err, errMissed) {
		r.missed++
		return nil
	}
	r.result.Struck[fault.Kind]++
	return err
}
