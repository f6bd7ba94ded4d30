package worker

import (
	"cmp"
	"slices"
	"time"
)

const (
	// timeSlice is how long a job runs before it may have to make way. Nearly all renders end sooner.
	timeSlice = 2 * time.Second
	// handicap is how far a source is set back, against other projects, once another source of its own has lost time.
	handicap = 3 * timeSlice
)

// Owner is on whose account a job runs.
type Owner struct {
	Project string
	// Source names the chart or directory. All apps that render it share its place in the queue.
	Source string
}

// queue decides which jobs have a worker. It has no clock and starts nothing.
//
// Projects are served round-robin, and so are the sources of a project. A render cannot be paused without holding
// its memory, so one that runs long while others wait is interrupted, and starts again later. The
// time that a source has lost in this way moves it back in the queue.
type queue struct {
	workers int
	// running is in the order of starting.
	running  []*ticket
	projects map[string]*projectQueue
	// events counts the starts and the new projects, to order them.
	events int
}

// projectQueue and sourceQueue last for as long as they have a job.
type projectQueue struct {
	sources map[string]*sourceQueue
	// quick and slow hold the sources with waiting jobs, by whether they have lost time. The last of quick is next.
	quick, slow []*sourceQueue
	lost        time.Duration
	running     int
	lastStart   int
}

type sourceQueue struct {
	project *projectQueue
	// waiting is ordered by ran, and then by arrival.
	waiting []*ticket
	jobs    int
	lost    time.Duration
	// longest is the time of its longest job that ran to its end.
	longest time.Duration
}

// ticket is one job's place.
type ticket struct {
	owner  Owner
	source *sourceQueue
	// ran is its longest run that was interrupted.
	ran         time.Duration
	started     time.Time
	interrupted bool
}

func newQueue(workers int) *queue {
	return &queue{workers: workers, projects: map[string]*projectQueue{}}
}

func (q *queue) add(owner Owner) *ticket {
	project := q.projects[owner.Project]
	if project == nil {
		q.events++
		project = &projectQueue{sources: map[string]*sourceQueue{}, lastStart: -q.events}
		q.projects[owner.Project] = project
	}
	source := project.sources[owner.Source]
	if source == nil {
		source = &sourceQueue{project: project}
		project.sources[owner.Source] = source
	}
	t := &ticket{owner: owner, source: source}
	source.jobs++
	if source.enqueue(t); len(source.waiting) == 1 {
		source.list()
	}
	return t
}

// start returns the job that gets a free worker, or nil.
func (q *queue) start(now time.Time) *ticket {
	if len(q.running) == q.workers {
		return nil
	}
	source := q.next()
	if source == nil {
		return nil
	}
	t, project := source.waiting[0], source.project
	source.unlist()
	switch source.waiting = source.waiting[1:]; {
	case len(source.waiting) == 0:
	case source.lost == 0:
		project.quick = slices.Insert(project.quick, 0, source)
	default:
		source.list()
	}
	q.events++
	project.lastStart, project.running = q.events, project.running+1
	t.started, q.running = now, append(q.running, t)
	return t
}

// interrupt returns the job that must make way for a waiting one, or nil. That is never the job which
// has run longest, so that every job in the end finishes or reaches the limit of time.
func (q *queue) interrupt(now time.Time) *ticket {
	next := q.next()
	if next == nil || len(q.running) < q.workers || slices.ContainsFunc(q.running, func(t *ticket) bool { return t.interrupted }) {
		return nil
	}
	for _, t := range slices.Backward(q.running[1:]) {
		if t.interrupted = t.yieldsTo(next, now.Sub(t.started)); t.interrupted {
			return t
		}
	}
	return nil
}

// yieldsTo doubles what the waiting side has had, so that two slow jobs do not interrupt each other for ever.
func (t *ticket) yieldsTo(next *sourceQueue, elapsed time.Duration) bool {
	ran := max(elapsed, t.ran)
	switch {
	case ran < timeSlice:
		return false
	case t.source == next:
		return ran >= 2*max(next.waiting[0].ran, next.longest)
	case t.source.project == next.project:
		return 2*next.lost < t.source.lost+elapsed
	}
	return next.rank()+next.lost < t.source.rank()+elapsed
}

// requeue takes the worker from a job that was interrupted.
func (q *queue) requeue(t *ticket, now time.Time) {
	source, elapsed := t.source, q.stop(t, now)
	source.unlist()
	t.ran, t.interrupted = max(t.ran, elapsed), false
	source.lost, source.project.lost = source.lost+elapsed, source.project.lost+elapsed
	source.enqueue(t)
	source.list()
}

// remove ends a job, whether it runs or waits.
func (q *queue) remove(t *ticket, now time.Time, rendered bool) {
	source, project := t.source, t.source.project
	if t.started.IsZero() {
		if source.waiting = without(source.waiting, t); len(source.waiting) == 0 {
			source.unlist()
		}
	} else if elapsed := q.stop(t, now); rendered {
		source.longest = max(source.longest, elapsed)
	}
	if source.jobs--; source.jobs == 0 {
		project.lost -= source.lost
		delete(project.sources, t.owner.Source)
	}
	if len(project.sources) == 0 {
		delete(q.projects, t.owner.Project)
	}
}

func (q *queue) stop(t *ticket, now time.Time) (elapsed time.Duration) {
	elapsed, t.started = now.Sub(t.started), time.Time{}
	q.running = without(q.running, t)
	t.source.project.running--
	return elapsed
}

// next returns the source that is to be served, or nil if no job waits.
func (q *queue) next() (best *sourceQueue) {
	for _, project := range q.projects {
		var source *sourceQueue
		if len(project.quick) > 0 {
			source = project.quick[len(project.quick)-1]
		} else if len(project.slow) > 0 {
			source = slices.MinFunc(project.slow, compareSources)
		}
		if source != nil && (best == nil || compareSources(source, best) < 0) {
			best = source
		}
	}
	return best
}

func compareSources(a, b *sourceQueue) int {
	return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.project.running, b.project.running), cmp.Compare(a.project.lastStart, b.project.lastStart))
}

// rank is least for the source that goes first.
func (s *sourceQueue) rank() time.Duration {
	if s.project.lost > s.lost {
		return s.lost + handicap
	}
	return s.lost
}

func (s *sourceQueue) enqueue(t *ticket) {
	at := len(s.waiting)
	for at > 0 && s.waiting[at-1].ran > t.ran {
		at--
	}
	s.waiting = slices.Insert(s.waiting, at, t)
}

// list makes a quick source its project's next, so that it does not wait behind many that turn out to be slow.
func (s *sourceQueue) list() {
	if s.lost == 0 {
		s.project.quick = append(s.project.quick, s)
	} else {
		s.project.slow = append(s.project.slow, s)
	}
}

func (s *sourceQueue) unlist() {
	if s.lost == 0 {
		s.project.quick = without(s.project.quick, s)
	} else {
		s.project.slow = without(s.project.slow, s)
	}
}

// without searches from the end, where the next source stands.
func without[T comparable](list []T, item T) []T {
	for i, other := range slices.Backward(list) {
		if other == item {
			return slices.Delete(list, i, i+1)
		}
	}
	return list
}
