// Package ledger holds what an operation has done so far: its results, and its app's inventory.
package ledger

import (
	"maps"
	"slices"
	"sync"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Ledger holds an operation's results and its app's inventory during one call. It is safe for concurrent use.
type Ledger struct {
	mu        sync.Mutex
	attempt   int64
	results   []v1alpha1.ObjectResult
	index     map[plan.Key]int
	inventory map[v1alpha1.ObjectRef]v1alpha1.InventoryEntry
}

// New goes on from what the last call returned.
func New(inventory []v1alpha1.InventoryEntry, op *model.Operation) *Ledger {
	l := &Ledger{attempt: op.Attempt, index: map[plan.Key]int{}, inventory: Index(inventory)}
	for _, result := range op.Results {
		// A retry starts without the failures that it is to overcome.
		if result.Attempt == op.Attempt || !Failed(result) {
			l.put(result)
		}
	}
	return l
}

// Index returns the entries by their objects.
func Index(inventory []v1alpha1.InventoryEntry) map[v1alpha1.ObjectRef]v1alpha1.InventoryEntry {
	entries := make(map[v1alpha1.ObjectRef]v1alpha1.InventoryEntry, len(inventory))
	for _, entry := range inventory {
		entries[entry.ObjectRef] = entry
	}
	return entries
}

// KeyOf returns the task that a result belongs to.
func KeyOf(result v1alpha1.ObjectResult) plan.Key {
	return plan.Key{Ref: result.ObjectRef, Phase: directive.Phase(result.SyncPhase)}
}

// Failed reports whether a result is a failure.
func Failed(result v1alpha1.ObjectResult) bool {
	return result.Status == v1alpha1.ResultSyncFailed || result.HookPhase == v1alpha1.OperationFailed
}

func (l *Ledger) put(result v1alpha1.ObjectResult) {
	if at, ok := l.index[KeyOf(result)]; ok {
		l.results[at] = result
		return
	}
	l.index[KeyOf(result)] = len(l.results)
	l.results = append(l.results, result)
}

// Record notes a result of this attempt.
func (l *Ledger) Record(result v1alpha1.ObjectResult) {
	result.Attempt = l.attempt
	l.Amend(result)
}

// Amend changes a result, and leaves it to the attempt that gave it.
func (l *Ledger) Amend(result v1alpha1.ObjectResult) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.put(result)
}

// Result returns the zero value for a task that has none.
func (l *Ledger) Result(key plan.Key) v1alpha1.ObjectResult {
	l.mu.Lock()
	defer l.mu.Unlock()
	if at, ok := l.index[key]; ok {
		return l.results[at]
	}
	return v1alpha1.ObjectResult{}
}

// Touched reports whether this attempt has sent the task's object, or is about to.
func (l *Ledger) Touched(key plan.Key) bool {
	result := l.Result(key)
	return result.Attempt == l.attempt && (result.Status != "" || result.HookPhase == v1alpha1.OperationRunning)
}

// Where returns the results that match, in the order in which they were first recorded.
func (l *Ledger) Where(match func(v1alpha1.ObjectResult) bool) []v1alpha1.ObjectResult {
	l.mu.Lock()
	defer l.mu.Unlock()
	var found []v1alpha1.ObjectResult
	for _, result := range l.results {
		if match(result) {
			found = append(found, result)
		}
	}
	return found
}

// Failed reports whether the attempt has failed.
func (l *Ledger) Failed() bool { return len(l.Where(Failed)) > 0 }

// RunningHooks returns the results of the hooks that have not ended.
func (l *Ledger) RunningHooks() []v1alpha1.ObjectResult {
	return l.Where(func(result v1alpha1.ObjectResult) bool { return result.HookPhase == v1alpha1.OperationRunning })
}

// Entry returns the zero value for an object that is not in the inventory.
func (l *Ledger) Entry(ref v1alpha1.ObjectRef) v1alpha1.InventoryEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.inventory[ref]
}

// Enter adds or replaces an entry.
func (l *Ledger) Enter(entry v1alpha1.InventoryEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inventory[entry.ObjectRef] = entry
}

// Forget drops an entry.
func (l *Ledger) Forget(ref v1alpha1.ObjectRef) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.inventory, ref)
}

// Entries returns the inventory, sorted.
func (l *Ledger) Entries() []v1alpha1.InventoryEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	// An entry is too large to be moved about.
	entries := slices.Grow([]v1alpha1.InventoryEntry(nil), len(l.inventory))
	for _, ref := range slices.SortedFunc(maps.Keys(l.inventory), plan.CompareRefs) {
		entries = append(entries, l.inventory[ref])
	}
	return entries
}

// Progress returns all that the ledger holds.
func (l *Ledger) Progress(phase v1alpha1.OperationPhase, message string) model.Progress {
	all := func(v1alpha1.ObjectResult) bool { return true }
	return model.Progress{Phase: phase, Message: message, Results: l.Where(all), Inventory: l.Entries()}
}

// Fork returns a copy, in which to note what only counts once it is on the hub.
func (l *Ledger) Fork() *Ledger {
	l.mu.Lock()
	defer l.mu.Unlock()
	return &Ledger{attempt: l.attempt, results: slices.Clone(l.results), index: maps.Clone(l.index), inventory: maps.Clone(l.inventory)}
}

// Merge takes over the contents of a fork, which must not be used again.
func (l *Ledger) Merge(fork *Ledger) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.results, l.index, l.inventory = fork.results, fork.index, fork.inventory
}
