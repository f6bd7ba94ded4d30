package decide

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/backoff"
)

// An object that drifts again within contestWindow of a repair is contested. After freeRepairs such
// repairs in a row, or after one that failed, the next ones back off.
const (
	contestWindow = 30 * time.Second
	freeRepairs   = 5
)

var repairBackoff = backoff.Policy{First: time.Second, Max: 5 * time.Minute}

// Repairs remembers the recent repairs of an app's objects.
type Repairs map[v1alpha1.ObjectRef]*repair

type repair struct {
	// streak counts the repairs that did not last, and at is the time of the last.
	streak int
	at     time.Time
	// drifted says that the drift since then has been seen.
	drifted bool
	// failure is why the last repair failed, if it did.
	failure string
}

func (r *repair) due() time.Time {
	if r.failure != "" {
		return r.at.Add(repairBackoff.Delay(r.streak))
	}
	return r.at.Add(repairBackoff.Delay(r.streak - freeRepairs + 1))
}

// Plan returns the drifted objects to repair now. If others must wait, it says why and until when.
func (r Repairs) Plan(drifted []Drift, now time.Time) (due []Drift, waiting *Problem, until time.Time) {
	current := map[v1alpha1.ObjectRef]bool{}
	for _, d := range drifted {
		current[d.Ref] = true
	}
	maps.DeleteFunc(r, func(ref v1alpha1.ObjectRef, last *repair) bool {
		last.drifted = last.drifted && current[ref]
		return !last.drifted && now.Sub(last.at) > contestWindow
	})
	for _, d := range drifted {
		last := r[d.Ref]
		if last == nil || !now.Before(last.due()) {
			due = append(due, d)
			continue
		}
		last.drifted = true
		if waiting == nil || last.due().Before(until) {
			waiting, until = last.explain(d), last.due()
		}
	}
	return due, waiting, until
}

// Note records a repair. failure is empty if it succeeded.
func (r Repairs) Note(repaired []v1alpha1.ObjectRef, failure string, now time.Time) {
	for _, ref := range repaired {
		next := &repair{streak: 1, at: now, failure: failure}
		if last := r[ref]; last != nil {
			next.streak += last.streak
		}
		r[ref] = next
	}
}

func (r *repair) explain(d Drift) *Problem {
	next := r.due().UTC().Format(time.RFC3339)
	if r.failure != "" {
		return HealFailed.Because("cannot repair %s, and tries again at %s: %s", d.Ref, next, r.failure)
	}
	if d.Deleted {
		return FieldContested.Because("something keeps deleting %s; the next repair is at %s", d.Ref, next)
	}
	who, what := "something", d.Ref.String()
	if d.Manager != "" {
		who = fmt.Sprintf("the field manager %q", d.Manager)
	}
	if len(d.Fields) > 0 {
		what = strings.Join(d.Fields, ", ") + " of " + what
	}
	return FieldContested.Because(
		"%s keeps changing %s; the next repair is at %s. If it should have its way, remove the field from the source or list it in spec.ignoreDifferences", who, what, next)
}
