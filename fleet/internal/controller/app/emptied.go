package app

import (
	"fmt"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// sourceID tells a source from the app's others, whatever its revision and position.
func sourceID(s v1alpha1.Source) string { return v1alpha1.DeletionID(s.Path, s.Chart, s.Ref) }

// emptiedSource names one of several sources that gives no objects, and was not already so when the
// app was last deployed. One that is there only for its values files never gives any.
func emptiedSource(t *target, ledger *v1alpha1.Ledger) string {
	for _, i := range t.emptySources {
		if sources := t.spec.AllSources(); len(sources) > 1 && !slices.Contains(ledger.EmptySources, sourceID(sources[i])) {
			return fmt.Sprintf("spec.sources[%d]", i)
		}
	}
	return ""
}

// noteEmptySources records which sources of a deployed render are empty, unless their objects still await a prune.
func noteEmptySources(ledger *v1alpha1.Ledger, t *target, unpruned func() bool) {
	sources := t.spec.AllSources()
	if ledger.Deployed != t.Output || emptiedSource(t, ledger) != "" && !prunes(t.spec) && unpruned() {
		return
	}
	ledger.EmptySources = nil
	for _, i := range t.emptySources {
		if len(sources) > 1 {
			ledger.EmptySources = append(ledger.EmptySources, sourceID(sources[i]))
		}
	}
}
