package engine

import "flotilla.dev/flotilla/api/v1alpha1"

// recordChildren gives a result to the sets and apps of an applied tier that needed no write. A child
// reads the operation's commit once its wave has been reached, and that commit may be what makes it
// healthy enough for the next wave.
func recordChildren(l *ledger, tier []*task) {
	for _, t := range tier {
		if !t.Hook && t.Ref.IsChild() && !l.touched(t.key) {
			l.record(t.result(v1alpha1.ResultSynced, v1alpha1.MessageUnchanged))
		}
	}
}
