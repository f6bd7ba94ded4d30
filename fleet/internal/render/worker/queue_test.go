package worker

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const (
	forEver   = time.Hour
	timeLimit = 90 * time.Second
	tick      = 50 * time.Millisecond
)

type simulatedJob struct {
	Owner
	arrives, takes time.Duration
	// ended is when it finished or reached the limit of time.
	ended time.Duration
}

// simulate runs the jobs to their ends, and returns when the last has ended.
func simulate(t *testing.T, workers int, jobs []*simulatedJob) time.Duration {
	t.Helper()
	q, active, start, left := newQueue(workers), map[*ticket]*simulatedJob{}, time.Unix(1, 0), len(jobs)
	for at := time.Duration(0); at < 10*time.Hour; at += tick {
		now := start.Add(at)
		for _, job := range jobs {
			if job.arrives == at {
				active[q.add(job.Owner)] = job
			}
		}
		for _, running := range slices.Clone(q.running) {
			if job := active[running]; now.Sub(running.started) >= min(job.takes, timeLimit) {
				q.remove(running, now, job.takes < timeLimit)
				job.ended, left = at, left-1
			}
		}
		if overdue := q.interrupt(now); overdue != nil {
			q.requeue(overdue, now)
		}
		for q.start(now) != nil {
			if len(q.running) > workers {
				t.Fatalf("%d jobs run on %d workers", len(q.running), workers)
			}
		}
		if left == 0 {
			if len(q.projects) > 0 {
				t.Errorf("the queue still holds %v", q.projects)
			}
			return at
		}
	}
	t.Fatalf("%d jobs never end", left)
	return 0
}

// many makes jobs that arrive at once. The source "%d" gives each one of its own.
func many(count int, project, source string, takes time.Duration) (jobs []*simulatedJob) {
	for i := range count {
		owner := Owner{project, source}
		if source == "%d" {
			owner.Source = fmt.Sprint(i)
		}
		jobs = append(jobs, &simulatedJob{Owner: owner, takes: takes})
	}
	return jobs
}

func TestARenderWaitsOnlySecondsBehindOthers(t *testing.T) {
	for name, c := range map[string]struct {
		others        []*simulatedJob
		takes, within time.Duration
	}{
		"endless charts of its project":         {many(4, "team", "%d", forEver), tick, 3 * time.Second},
		"its own chart, endless for other apps": {many(4, "team", "web", forEver), tick, 6 * time.Second},
		"one endless chart on many clusters":    {many(30, "team", "loop", forEver), tick, 3 * time.Second},
		"many endless charts of its project":    {many(30, "team", "%d", forEver), tick, 3 * time.Second},
		"many endless charts of another":        {many(30, "other", "%d", forEver), tick, 3 * time.Second},
		"endless charts of both":                {slices.Concat(many(3, "team", "%d", forEver), many(3, "other", "%d", forEver)), tick, 9 * time.Second},
		"a long line of quick renders":          {many(400, "other", "big", time.Second), tick, 2 * time.Second},
		"a slow render among endless ones":      {many(30, "other", "%d", forEver), 5 * time.Second, 15 * time.Second},
	} {
		for _, workers := range []int{2, 4} {
			for _, arrives := range []time.Duration{time.Second, 10 * time.Second, 61 * time.Second} {
				job := &simulatedJob{Owner: Owner{"team", "web"}, arrives: arrives, takes: c.takes}
				if simulate(t, workers, append(c.others, job)); job.ended-arrives > c.within {
					t.Errorf("%s, %d workers, arriving at %s: it took %s", name, workers, arrives, job.ended-arrives)
				}
			}
		}
	}
}

func TestSlowRendersOfOneChartLoseLittleToInterruptions(t *testing.T) {
	const count, takes, workers = 100, 5 * time.Second, 4
	if took, least := simulate(t, workers, many(count, "team", "big", takes)), count*takes/workers; took > least*11/10 {
		t.Errorf("they took %s, and need %s", took, least)
	}
}

func TestEveryJobEndsInAnyMix(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var jobs []*simulatedJob
		var work time.Duration
		for range 40 {
			takes := []time.Duration{tick, tick, time.Second, 3 * time.Second, 20 * time.Second, forEver}[random.IntN(6)]
			owner := Owner{fmt.Sprint(random.IntN(3)), fmt.Sprint(random.IntN(4))}
			jobs, work = append(jobs, &simulatedJob{Owner: owner, arrives: tick * time.Duration(random.IntN(1000)), takes: takes}), work+min(takes, timeLimit)
		}
		// One worker is never interrupted, so at worst it does all the work.
		if took := simulate(t, 2+random.IntN(3), jobs); took > work+time.Minute {
			t.Errorf("seed %d: %s of work took %s", seed, work, took)
		}
	}
}

func TestAJobThatIsGivenUpLeavesTheQueue(t *testing.T) {
	q, now := newQueue(1), time.Unix(1, 0)
	first, second := q.add(Owner{"team", "a"}), q.add(Owner{"team", "b"})
	q.remove(second, now, false)
	if q.start(now) != first {
		t.Fatal("the remaining job did not start")
	}
	if q.remove(first, now, true); q.start(now) != nil || len(q.projects) > 0 {
		t.Errorf("the queue still holds %v", q.projects)
	}
}
