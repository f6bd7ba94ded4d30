package app

import (
	"cmp"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// candidate is another app that may come to render what an app gives up.
type candidate struct {
	// now is the app on the hub, or nil if its set or parent has yet to create it. next is what it will be.
	now, next *v1alpha1.FleetApp
	// deployed says that it has applied something, and leaving that its set or parent no longer holds it.
	deployed, leaving bool
}

// mayBeSuccessor reports whether a deletion by self must wait while the candidate cannot be rendered.
// One commit can move an object to any app that follows the same branch. Otherwise only an app with the
// same namespace is likely to be its new place, and for an app that a person deletes, only a new one.
func mayBeSuccessor(self *v1alpha1.FleetAppSpec, byHand bool, c candidate) bool {
	other := &c.next.Spec
	neighbour := self.Destination.Namespace == other.Destination.Namespace
	switch {
	case project.Of(self) != project.Of(other), c.leaving && c.deployed:
		return false
	case neighbour && !c.deployed:
		return true
	case byHand:
		return false
	}
	return sharesSource(self, other, func(mine, theirs string) bool { return neighbour || mayBeOneBranch(mine, theirs) })
}

// mayBeOneBranch allows for HEAD, which may stand for any branch.
func mayBeOneBranch(a, b string) bool {
	a, b = cmp.Or(a, "HEAD"), cmp.Or(b, "HEAD")
	return a == b || a == "HEAD" || b == "HEAD"
}

func sameRepository(a, b v1alpha1.Source) bool {
	return a.Chart == "" && b.Chart == "" && source.Normalize(a.RepoURL) == source.Normalize(b.RepoURL)
}

// sharesSource reports whether two apps read one repository, at revisions that match accepts.
func sharesSource(a, b *v1alpha1.FleetAppSpec, match func(a, b string) bool) bool {
	return slices.ContainsFunc(a.AllSources(), func(mine v1alpha1.Source) bool {
		return slices.ContainsFunc(b.AllSources(), func(theirs v1alpha1.Source) bool {
			return sameRepository(mine, theirs) && match(mine.TargetRevision, theirs.TargetRevision)
		})
	})
}

func sharesRepository(a, b *v1alpha1.FleetAppSpec) bool {
	return sharesSource(a, b, func(_, _ string) bool { return true })
}

// caughtUp returns a copy of app whose sources are at pins, if given, wherever they follow the same branch as spec's.
func caughtUp(app *v1alpha1.FleetApp, spec *v1alpha1.FleetAppSpec, pins []string) *v1alpha1.FleetApp {
	sources := slices.Clone(app.Spec.AllSources())
	if pins == nil || len(sources) == 0 {
		return app
	}
	for i, mine := range spec.AllSources() {
		for j, theirs := range app.Spec.AllSources() {
			if sameRepository(mine, theirs) && mine.TargetRevision == theirs.TargetRevision {
				sources[j].TargetRevision = source.Display(pins[i])
			}
		}
	}
	return withSources(app, sources)
}

// mayAddApps reports whether a set may hold apps, or changes to them, that the hub does not show yet
// and that concern an app with this spec. created counts the set's apps, which takes time.
func mayAddApps(set *v1alpha1.FleetSet, created func() int, self *v1alpha1.FleetAppSpec) bool {
	read := v1alpha1.FleetAppSpec{Sources: slices.Clone(set.Spec.Template.Spec.AllSources())}
	for _, resolved := range set.Status.Revisions {
		read.Sources = append(read.Sources, v1alpha1.Source{RepoURL: resolved.RepoURL, Chart: resolved.Chart})
	}
	for _, generator := range set.Spec.Generators {
		if generator.Git != nil {
			read.Sources = append(read.Sources, v1alpha1.Source{RepoURL: generator.Git.RepoURL})
		}
	}
	status := &set.Status
	return sharesRepository(self, &read) || status.ObservedGeneration != set.Generation ||
		status.Phase != v1alpha1.RolloutCompleted && created() < int(status.Apps)
}
