package index

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/refs"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
)

const maxDoubtBytes = 500

// survey is the result of a search. The apps that asked for it share it, and never change it.
type survey struct {
	// renders leaves out the apps for which that is what the Index holds. named holds its apps by their objects' names.
	renders map[types.NamespacedName]refs.Set
	named   map[string][]types.NamespacedName
	// returning holds the apps that asked, and that are their own successors.
	returning map[types.NamespacedName]bool
	// doubts are sorted, once the search has ended.
	doubts []doubt
	// alone says that no other app is in sight.
	alone bool
}

// doubt says why some app may render more than is known.
type doubt struct {
	text string
	// concerns is nil if the doubt is every app's.
	concerns func(*v1alpha1.FleetApp) bool
}

func (s *survey) add(app types.NamespacedName, render refs.Set) {
	s.renders[app] = render
	for _, ref := range render {
		s.named[ref.Name] = append(s.named[ref.Name], app)
	}
}

func (s *survey) sortDoubts() {
	slices.SortFunc(s.doubts, func(a, b doubt) int { return strings.Compare(a.text, b.text) })
}

// doubtOf returns the first that concerns an app, if any.
func (s *survey) doubtOf(app *v1alpha1.FleetApp) string {
	for _, d := range s.doubts {
		if d.concerns == nil || d.concerns(app) {
			return excerpt.Head(d.text, maxDoubtBytes)
		}
	}
	return ""
}

func byHand(app *v1alpha1.FleetApp) bool { return decide.Cascades(app) && !decide.Removed(app) }

// suspectedBy returns a test of whether an app's deletions must wait while a candidate cannot be rendered.
func suspectedBy(c decide.Candidate) func(*v1alpha1.FleetApp) bool {
	return func(app *v1alpha1.FleetApp) bool {
		return Key(app) != Key(c.Next) && decide.MayBeSuccessor(&app.Spec, byHand(app), c)
	}
}
