package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Leftover is an object that the app applied and no longer wants.
type Leftover struct {
	Ref     v1alpha1.ObjectRef
	Live    *unstructured.Unstructured
	Verdict deletion.Verdict

	entry      v1alpha1.InventoryEntry
	directives directive.Directives
	// facts begin as what the object itself tells, and Verdict follows from them.
	facts deletion.Facts
	lost  Loss
}

// NewLeftover returns nil if the entry's object is gone, or if live is another object of the same name.
func NewLeftover(owner Owner, options directive.Options, cause deletion.Cause, entry v1alpha1.InventoryEntry, live *unstructured.Unstructured) *Leftover {
	// An app of apps may list itself, and would wait for its own end.
	if live == nil || live.GetNamespace() != entry.Namespace || owner.App.UID != "" && live.GetUID() == owner.App.UID || !owner.listed(live, entry) {
		return nil
	}
	directives, unreadable := directive.Of(live)
	facts := deletion.Facts{Cause: cause, Ref: entry.ObjectRef, Options: directives.Over(options), HelmKeeps: directive.HelmKeeps(live), Successor: owner.keeper(live)}
	if unreadable != nil {
		// The annotation may have been meant to protect the object.
		facts.Forbidden = unreadable.Error()
	}
	if facts.Successor == "" {
		facts.Successor, _ = owner.elsewhere(entry.ObjectRef)
	}
	return &Leftover{Ref: entry.ObjectRef, Live: live, Verdict: deletion.Decide(facts), entry: entry, directives: directives, facts: facts}
}

// Stays reports whether the object is left in place for good.
func (l *Leftover) Stays() bool {
	return l.Verdict.Action == deletion.Keep || l.Verdict.Action == deletion.HandOver
}

// Result returns a result for the object.
func (l *Leftover) Result(status v1alpha1.ResultCode, message string) v1alpha1.ObjectResult {
	return v1alpha1.ObjectResult{ObjectRef: l.Ref, Version: l.Live.GroupVersionKind().Version, SyncPhase: string(directive.Sync), Status: status, Message: message}
}

// Propagation is foreground where it makes a difference: something waits for an object that may have pods.
func (l *Leftover) Propagation(awaited bool) metav1.DeletionPropagation {
	ref, chosen := l.Ref, l.facts.Options.Propagation
	switch {
	case plan.IsSet(ref) && chosen != metav1.DeletePropagationOrphan:
		// In the foreground the garbage collector would delete all of a set's apps at once, past its steps.
		return metav1.DeletePropagationBackground
	case awaited && plan.IsActive(ref) && ref.Group != v1alpha1.GroupVersion.Group:
		return cmp.Or(chosen, metav1.DeletePropagationForeground)
	}
	return cmp.Or(chosen, metav1.DeletePropagationBackground)
}

// Removal decides on the objects of one prune or one deletion of an app, and notes in the ledger what
// stays and what waits. Its steps are Candidates, Add, Triage, Settle and Batches.
type Removal struct {
	// Found holds all leftovers. Doomed, after Triage, holds all but those that stay for good.
	Found, Doomed []*Leftover

	owner     Owner
	op        *model.Operation
	choice    Choice
	target    *desired.Target
	ledger    *ledger.Ledger
	cause     deletion.Cause
	confirmed confirmations
	kept      map[string]bool
	// waitingData names, for a namespace, an object whose data has begun to wait.
	waitingData map[string]v1alpha1.ObjectRef
	// readers holds the app's workloads, present, kept and leaving, by the Secrets that they read. It is made when first needed.
	readers map[v1alpha1.ObjectRef][]*unstructured.Unstructured
	// namers holds its custom objects likewise.
	namers map[v1alpha1.ObjectRef][]v1alpha1.ObjectRef
}

// NewRemoval has no objects yet.
func NewRemoval(owner Owner, op *model.Operation, target *desired.Target, l *ledger.Ledger, cause deletion.Cause) *Removal {
	return &Removal{
		owner: owner, op: op, choice: ChoiceOf(op), target: target, ledger: l, cause: cause, waitingData: map[string]v1alpha1.ObjectRef{},
		confirmed: confirmationsOf(owner.App), kept: v1alpha1.ListedIDs(owner.App.Annotations[v1alpha1.AnnotationKept]),
	}
}

// ByHand reports whether a person has deleted the app, which is their word for its data.
func (r *Removal) ByHand() bool { return r.cause == deletion.AppDeletion && !r.owner.App.Removed }

// Unwanted reports whether an object has left the source, and is within the operation's choice.
func (r *Removal) Unwanted(ref v1alpha1.ObjectRef) bool {
	_, rendered := r.target.Ordinary[ref]
	return !rendered && r.choice.Covers(ref)
}

// Candidates returns the entries whose objects are to be read, of those that match accepts.
func (r *Removal) Candidates(match func(v1alpha1.ObjectRef) bool) (entries []v1alpha1.InventoryEntry) {
	for _, entry := range r.ledger.Entries() {
		if !match(entry.ObjectRef) || r.cause == deletion.Prune && !r.Unwanted(entry.ObjectRef) {
			continue
		}
		err := r.owner.Permits(entry.ObjectRef)
		if err == nil {
			entries = append(entries, entry)
			continue
		}
		entry.Pending = v1alpha1.PendingDeletion{}
		if r.ledger.Enter(entry); r.kept[entry.KeepID()] {
			r.ledger.Forget(entry.ObjectRef)
		}
		r.ledger.Record(v1alpha1.ObjectResult{ObjectRef: entry.ObjectRef, SyncPhase: string(directive.Sync), Status: v1alpha1.ResultPruneSkipped, Message: "not deleted: " + err.Error()})
	}
	return entries
}

// Add takes in what was read for a candidate, and drops the entry of one that is gone.
func (r *Removal) Add(entry v1alpha1.InventoryEntry, live *unstructured.Unstructured) {
	left := NewLeftover(r.owner, r.target.Options, r.cause, entry, live)
	if left == nil {
		r.ledger.Forget(entry.ObjectRef)
		return
	}
	if r.cause == deletion.Prune && !r.op.Request.Prune {
		left.facts.Forbidden = "pruning is off"
	}
	left.facts.Released = len(r.kept) > 0 && r.kept[entry.KeepID()]
	left.Verdict = deletion.Decide(left.facts)
	r.Found = append(r.Found, left)
}

// Triage records why some of the leftovers stay, and dooms the others.
func (r *Removal) Triage() {
	for _, left := range r.Found {
		if left.Stays() {
			r.leave(left)
		} else {
			r.Doomed = append(r.Doomed, left)
		}
	}
}

// leave records why an object stays. A deletion keeps the entry, from which later calls learn what it handed over.
func (r *Removal) leave(left *Leftover) {
	verb := "not deleted: "
	left.entry.Pending = v1alpha1.PendingDeletion{}
	r.ledger.Enter(left.entry)
	if r.cause == deletion.Prune {
		if verb = "not pruned: "; left.Verdict.Forget {
			r.ledger.Forget(left.Ref)
		}
	}
	if !deletion.Terminating(left.Live) {
		r.ledger.Record(left.Result(v1alpha1.ResultPruneSkipped, verb+left.Verdict.Reason))
	}
}

// Stake says what has to be read to know an object's Loss. At most one field is set, or the last two.
type Stake struct {
	// Known needs no reading.
	Known Loss
	// DataOf is an object that may hold or own data, and AppsOf a set.
	DataOf, AppsOf *unstructured.Unstructured
	// Readers are the workloads that read a Secret, which matters if one of them mounts data.
	Readers []*unstructured.Unstructured
	// NamedBy are the custom objects that name it, which matters if the operator keeps data for one of them.
	NamedBy []v1alpha1.ObjectRef
}

// Settle takes the verdicts on all objects but the Namespaces and CRDs, whose contents count only once
// they are next to go. read answers each Stake. Settle reports whether something has begun to wait for a person.
func (r *Removal) Settle(read func(v1alpha1.ObjectRef, Stake) (Loss, error)) (began bool, err error) {
	// Secrets come second, because they wait with the data that they may unlock.
	secrets := Filter(r.Doomed, func(left *Leftover) bool { return plan.IsSecret(left.Ref) })
	others := Filter(r.Doomed, func(left *Leftover) bool { return !plan.IsSecret(left.Ref) && !plan.IsContainer(left.Ref) })
	// A project goes after the app's own children in any case, so it is only then known who else needs it.
	childless := !slices.ContainsFunc(r.Doomed, func(left *Leftover) bool { return left.Ref.IsChild() })
	for _, left := range slices.Concat(others, secrets) {
		if usersOf := r.owner.App.UsersOf; usersOf != nil && childless && isProject(left.Ref) {
			if users := usersOf(left.Live.GetUID()); users != "" {
				left.facts.Contents = "it is the project of " + users + ", and goes by itself once nothing uses it"
			}
		}
		lost, err := read(left.Ref, r.stake(left))
		if err != nil {
			return false, fmt.Errorf("find what would go with %s: %w", left.Ref, err)
		}
		waited := left.entry.Pending.Awaits == v1alpha1.AwaitsConfirmation
		left.facts.Data, left.lost = lost.What, lost
		r.settle(left, lost)
		began = began || !waited && left.Verdict.Action == deletion.AwaitPerson
		// Data that has waited since an earlier prune holds no further Secret, or each rotated one would wait too.
		if lost.What != "" && left.Verdict.Waits() && (!waited || r.cause == deletion.AppDeletion) && !plan.IsSecret(left.Ref) && !plan.IsSet(left.Ref) {
			r.waitingData[left.Ref.Namespace] = left.Ref
		}
	}
	waiting := Filter(r.Doomed, func(left *Leftover) bool { return left.Verdict.Waits() && !left.Verdict.HoldsAll })
	operators := r.operatorsOf(waiting)
	for _, left := range r.Doomed {
		if custom, ok := operators[left.Ref]; ok && !deletion.Terminating(left.Live) {
			left.facts.HoldsWaiting = partOfOperator + custom.String()
			if custom.IsChild() {
				left.facts.HoldsWaiting = "it may be needed to delete " + custom.String()
			}
			r.settle(left, left.lost)
		}
	}
	return began, nil
}

func isProject(ref v1alpha1.ObjectRef) bool {
	return ref.Group == v1alpha1.GroupVersion.Group && ref.Kind == "FleetProject"
}

const partOfOperator = "it belongs to the operator that has to finalize "

// operatorsOf returns the leftovers without which some of these would never lose their finalizers, each with one such object.
func (r *Removal) operatorsOf(objects []*Leftover) map[v1alpha1.ObjectRef]v1alpha1.ObjectRef {
	all := make([]*unstructured.Unstructured, len(r.Found))
	for i, left := range r.Found {
		all[i] = left.Live
	}
	parts, groups := map[v1alpha1.ObjectRef]v1alpha1.ObjectRef{}, map[string]bool{}
	// An app whose project is gone deletes nothing. A child's own children may be of any project.
	if i := slices.IndexFunc(objects, func(left *Leftover) bool { return left.Ref.IsChild() }); i >= 0 {
		for _, left := range r.Found {
			if isProject(left.Ref) {
				parts[left.Ref] = objects[i].Ref
			}
		}
	}
	for _, custom := range objects {
		if !groups[custom.Ref.Group] && deletion.NeedsOperator(custom.Live) {
			groups[custom.Ref.Group] = true
			for part := range deletion.Operator(custom.Ref.Group, all) {
				parts[part] = custom.Ref
			}
		}
	}
	return parts
}

func (r *Removal) stake(left *Leftover) Stake {
	ref, pending := left.Ref, left.entry.Pending
	data, dataWaits := r.waitingData[ref.Namespace]
	switch {
	case r.ByHand(), deletion.Terminating(left.Live), deletion.Disposable(left.Live):
		return Stake{}
	case plan.IsSecret(ref) && pending.Awaits == v1alpha1.AwaitsConfirmation && !strings.HasPrefix(pending.Loss, partOfOperator):
		return Stake{Known: Loss{What: pending.Loss}}
	case plan.IsSecret(ref) && dataWaits:
		return Stake{Known: Credentials(data.String())}
	case plan.IsSecret(ref):
		r.findReaders()
		return Stake{Readers: r.readers[ref], NamedBy: r.namers[ref]}
	case plan.IsSet(ref):
		return Stake{AppsOf: left.Live}
	case left.facts.Options.Propagation == metav1.DeletePropagationOrphan && !deletion.IsClaim(ref) && !deletion.IsVolume(ref):
		return Stake{}
	}
	return Stake{DataOf: left.Live}
}

// findReaders notes, for each Secret, the workloads with claims that read it and the custom objects that name it.
func (r *Removal) findReaders() {
	if r.readers != nil {
		return
	}
	r.readers, r.namers = map[v1alpha1.ObjectRef][]*unstructured.Unstructured{}, map[v1alpha1.ObjectRef][]v1alpha1.ObjectRef{}
	add := func(user v1alpha1.ObjectRef, workload *unstructured.Unstructured) {
		if plan.IsCustom(user) {
			for _, name := range deletion.SecretsNamedIn(workload.Object["spec"]) {
				ref := v1alpha1.ObjectRef{Kind: "Secret", Namespace: user.Namespace, Name: name}
				r.namers[ref] = append(r.namers[ref], user)
			}
		}
		if !deletion.HasClaims(workload) {
			return
		}
		for _, name := range deletion.SecretsOf(workload) {
			ref := v1alpha1.ObjectRef{Kind: "Secret", Namespace: user.Namespace, Name: name}
			r.readers[ref] = append(r.readers[ref], workload)
		}
	}
	for _, left := range r.Found {
		add(left.Ref, left.Live)
	}
	for _, obj := range r.target.Objects {
		if !obj.Hook && r.cause == deletion.Prune {
			add(obj.Ref, obj.Body)
		}
	}
}

// settle takes the verdict on an object, and puts a wait on record.
func (r *Removal) settle(left *Leftover, lost Loss) {
	pending := pendingFor(left.entry, left.Live, lost, "", r.op.StartedAt)
	left.facts.Doubt, left.facts.ByHand = r.owner.App.Doubt, r.ByHand()
	left.facts.Confirmed = deletion.Terminating(left.Live) || r.confirmed.cover(pending) ||
		r.cause == deletion.AppDeletion && r.confirmed.ids[v1alpha1.RemovalID(r.owner.App.Set, left.Live.GetUID())]
	switch left.Verdict = deletion.Decide(left.facts); {
	case left.Stays():
		r.leave(left)
		return
	case left.Verdict.Action == deletion.AwaitEvidence:
		pending.Awaits = v1alpha1.AwaitsSuccessor
	case left.Verdict.Action == deletion.AwaitPerson:
		pending.Awaits, pending.Loss = v1alpha1.AwaitsConfirmation, left.Verdict.Reason
	case left.entry.Pending.Awaits == "":
		return
	default:
		pending.Awaits = v1alpha1.AwaitsTurn
	}
	left.entry.Pending = pending
	r.ledger.Enter(left.entry)
	if left.Verdict.Waits() {
		r.ledger.Record(left.Result(v1alpha1.ResultPruneSkipped, "its deletion waits for "+awaiting(left.Verdict)))
	}
}

// Wait returns what the deletions that are put off wait for, or nil if there are none.
func (r *Removal) Wait() error {
	var names []string
	again := syncerr.Seldom
	for _, left := range r.Doomed {
		switch {
		case !left.Verdict.Waits() || !left.entry.Pending.Waits():
		case left.Verdict.Action == deletion.AwaitEvidence:
			return syncerr.WaitFor(syncerr.Seldom, "%s", awaiting(left.Verdict))
		default:
			names = append(names, fmt.Sprintf("%s (%s)", left.Ref, left.Verdict.Reason))
			if isProject(left.Ref) && left.facts.Contents != "" {
				// Nothing tells the app when the project's last user goes.
				again = syncerr.Shortly
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return syncerr.WaitFor(again, "confirmation to delete %s: run flotilla app confirm, or annotate the app with %s=<the time now, in RFC 3339>",
		syncerr.Summary(names, ", "), v1alpha1.AnnotationDeletionApproved)
}

// Batch is a set of objects that are deleted together, and are gone before the next batch.
type Batch struct {
	Objects []*Leftover
	Wave    int
	// SameWave says that the order before the next batch is flotilla's guess, and not the user's word.
	SameWave bool
	// Operator says that the batch must outlive the custom objects before it, however long they take.
	Operator bool
}

// Batches orders the deletions that match accepts. A Namespace or a CRD among them has yet to be settled.
func (r *Removal) Batches(match func(v1alpha1.ObjectRef) bool) (batches []Batch) {
	due := Filter(r.Doomed, func(left *Leftover) bool {
		return match(left.Ref) && (left.Verdict.Action == deletion.Delete || plan.IsContainer(left.Ref) && !left.Stays())
	})
	items, operators := make([]plan.Doomed, len(due)), r.operatorsOf(due)
	for i, left := range due {
		_, operator := operators[left.Ref]
		items[i] = plan.Doomed{Ref: left.Ref, Wave: left.directives.Wave, Last: left.facts.Options.PruneLast, Operator: operator}
	}
	for _, planned := range plan.Removal(items) {
		first := items[planned.Objects[0]]
		batch := Batch{Wave: first.Wave, SameWave: planned.SameWave, Operator: first.Operator}
		for _, i := range planned.Objects {
			batch.Objects = append(batch.Objects, due[i])
		}
		batches = append(batches, batch)
	}
	return batches
}

// Stands reports whether a verdict on an earlier state of an object holds for live.
func (r *Removal) Stands(left *Leftover, live *unstructured.Unstructured) bool {
	now := NewLeftover(r.owner, r.target.Options, r.cause, left.entry, live)
	return now != nil && !now.Stays() && now.facts.Options == left.facts.Options && deletion.HoldsData(live) == deletion.HoldsData(left.Live) &&
		deletion.Disposable(live) == deletion.Disposable(left.Live) && deletion.DeletesClaims(live) == deletion.DeletesClaims(left.Live)
}

// AwaitsHealth reports whether PruneLast has the prune wait for the last wave to be healthy.
func (r *Removal) AwaitsHealth() bool {
	return slices.ContainsFunc(r.Doomed, func(left *Leftover) bool { return left.facts.Options.PruneLast && !deletion.Terminating(left.Live) })
}

// MayEmpty reports whether a sync would prune because a source or a file holds no objects, and has no word that it may.
func MayEmpty(app *model.App, target *desired.Target, op *model.Operation) bool {
	policy := app.Spec.SyncPolicy
	allowed := policy != nil && policy.Automated != nil && policy.Automated.AllowEmpty
	return (target.Empty || app.Emptied != "" || app.Blanked != "") && !op.Heal && op.Request.Prune && len(op.Request.Resources) == 0 && !allowed
}

// RefuseEmptying refuses such a prune, which is more often a mistake than a wish, unless it deletes nothing new.
func (r *Removal) RefuseEmptying() error {
	doomed := Filter(r.Doomed, func(left *Leftover) bool { return left.entry.Pending.Awaits == "" && !deletion.Terminating(left.Live) })
	switch app := r.owner.App; {
	case len(doomed) == 0:
		return nil
	case app.Doubt != "":
		// All of them may have moved.
		return syncerr.WaitFor(syncerr.Seldom, "%s", awaiting(deletion.Verdict{Action: deletion.AwaitEvidence, Reason: app.Doubt}))
	case app.Blanked != "" && app.Emptied == "" && !r.target.Empty:
		return syncerr.Refuse("%s is empty, so nothing was applied and %s was not pruned: restore the file, or if that is meant, delete it or put a comment in it",
			app.Blanked, doomed[0].Ref)
	default:
		return syncerr.Refuse("%s holds no objects, so nothing was pruned: to prune all %d, set spec.syncPolicy.automated.allowEmpty or sync them by name",
			cmp.Or(app.Emptied, "the source"), len(doomed))
	}
}

// HasSuccessor reports whether the app lives on in another: it hands over a workload, a claim, or all that
// it has. Its delete hooks would then undo what the successor needs. Once one has begun, all run.
func (r *Removal) HasSuccessor() bool {
	some, all := false, len(r.ledger.Where(func(r v1alpha1.ObjectResult) bool { return r.Status == v1alpha1.ResultPruned })) == 0
	vital := false
	for _, left := range r.Found {
		if left.Verdict.Action == deletion.HandOver {
			some, vital = true, vital || plan.IsActive(left.Ref) || deletion.IsClaim(left.Ref)
		}
		all = all && left.Stays()
	}
	return (vital || some && all) && len(r.ledger.Where(func(r v1alpha1.ObjectResult) bool { return r.HookType != "" })) == 0
}
