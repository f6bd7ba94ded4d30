package decide

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// renderGrace is how long a status goes on describing the last revision while a newer one is
// rendered. Most renders end sooner, and so cost the hub no write.
const renderGrace = 2 * time.Second

// RenderWait is since when an app's newest revision has been without a render.
type RenderWait struct{ since time.Time }

// Update records a wait that has lasted too long as the Problem. Until then it returns when to ask again.
func (w *RenderWait) Update(s *State, now time.Time) (again time.Time) {
	pins, r := s.Sources.Pins, s.Sources.Render
	if s.Problem != nil || r == nil || pins == nil || slices.Equal(pins, r.Pins) {
		w.since = time.Time{}
		return time.Time{}
	}
	if w.since.IsZero() {
		w.since = now
	}
	if due := w.since.Add(renderGrace); now.Before(due) {
		return due
	}
	revision, revisions := DisplayRevisions(r.Spec, pins)
	s.Problem = Rendering.Because("revision %s waits for its render; until then the app keeps the one before", cmp.Or(revision, strings.Join(revisions, ", ")))
	return time.Time{}
}
