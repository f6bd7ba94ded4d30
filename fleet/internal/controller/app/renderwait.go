package app

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// renderGrace is how long a status goes on describing the last revision while a newer one is
// rendered. Most renders end sooner, and so cost the hub no write.
const renderGrace = 2 * time.Second

// renderWait is since when an app's newest revision has been without a render, or zero.
type renderWait struct{ since time.Time }

// update returns what the status must say of the wait, or else when to ask again.
func (w *renderWait) update(spec *v1alpha1.FleetAppSpec, f findings, now time.Time) (found *problem, again time.Time) {
	if f.problem != nil || f.shown == nil || f.pins == nil || slices.Equal(f.pins, f.shown.pins) {
		w.since = time.Time{}
		return nil, time.Time{}
	}
	if w.since.IsZero() {
		w.since = now
	}
	if due := w.since.Add(renderGrace); now.Before(due) {
		return nil, due
	}
	revision, revisions := shownRevisions(spec, f.pins)
	return &problem{v1alpha1.ReasonRendering, "revision " + cmp.Or(revision, strings.Join(revisions, ", ")) +
		" waits for its render; until then the app keeps the one before"}, time.Time{}
}
