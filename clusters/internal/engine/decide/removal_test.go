package decide

import (
	"maps"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// removalScenario is a cluster that holds an app's objects, none of which is in the source any longer.
type removalScenario struct {
	t         *testing.T
	owner     Owner
	inventory []v1alpha1.InventoryEntry
	live      map[string]*unstructured.Unstructured
	// successors holds the objects that another app renders.
	successors map[string]bool
}

// The events of testdata/removal:
//
//	applied OBJECT          the app has applied it
//	foreign OBJECT          someone else has made it
//	moved KIND/NAME...      another app renders them
//	doubt TEXT              why a successor cannot be ruled out, or nothing
//	confirm|keep KIND/NAME...
//	prune | remove | delete a sync, a deletion by the app's set, or one by hand: gives what stays, and the batches that go
func TestRemovalScenarios(t *testing.T) {
	runScenarios(t, "removal", func(t *testing.T) func(string, string) []string {
		s := &removalScenario{t: t, owner: newOwner(), live: map[string]*unstructured.Unstructured{}, successors: map[string]bool{}}
		s.owner.App.Elsewhere = func(ref v1alpha1.ObjectRef) (string, bool) {
			if s.successors[id(ref)] {
				return "shop/new", true
			}
			return "", false
		}
		return s.play
	})
}

func (s *removalScenario) play(event, rest string) []string {
	app := s.owner.App
	switch event {
	case "applied", "foreign":
		obj := object(s.t, rest)
		if s.live[id(mark.Ref(obj))] = obj; event == "applied" {
			mark.Stamp(obj, "hub", appName, 1)
			s.inventory = append(s.inventory, v1alpha1.InventoryEntry{ObjectRef: mark.Ref(obj), UID: obj.GetUID()})
		}
	case "moved":
		for name := range strings.FieldsSeq(rest) {
			s.successors[name] = true
		}
	case "doubt":
		app.Doubt = rest
	case "confirm", "keep":
		for _, entry := range Filter(s.inventory, func(e v1alpha1.InventoryEntry) bool { return slices.Contains(strings.Fields(rest), id(e.ObjectRef)) }) {
			if event == "keep" {
				app.Annotations[v1alpha1.AnnotationKept] += " " + entry.KeepID()
			} else {
				app.Annotations[v1alpha1.AnnotationConfirmed] += " " + entry.Pending.ID
			}
		}
	case "prune":
		return s.remove(deletion.Prune)
	case "remove", "delete":
		app.Removed = event == "remove"
		return s.remove(deletion.AppDeletion)
	default:
		s.t.Fatalf("unknown event %q", event)
	}
	return nil
}

func (s *removalScenario) objects(keep func(*unstructured.Unstructured) bool) (found []*unstructured.Unstructured) {
	for _, name := range slices.Sorted(maps.Keys(s.live)) {
		found = append(found, s.live[name])
	}
	return Filter(found, keep)
}

func (s *removalScenario) read(_ v1alpha1.ObjectRef, stake Stake) (Loss, error) {
	claims := s.objects(deletion.HoldsData)
	if stake.DataOf != nil {
		lost, mayOwnClaims := OwnData(stake.DataOf)
		if !mayOwnClaims {
			return lost, nil
		}
		return OwnedData(Filter(claims, func(claim *unstructured.Unstructured) bool {
			return deletion.MadeBy(stake.DataOf, claim.GetName()) || metav1.IsControlledBy(claim, stake.DataOf)
		}), nil)
	}
	for _, claim := range claims {
		if slices.ContainsFunc(stake.Readers, func(reader *unstructured.Unstructured) bool { return deletion.Mounts(reader, claim.GetName()) }) {
			return Credentials(mark.Ref(claim).String()), nil
		}
	}
	return stake.Known, nil
}

func (s *removalScenario) remove(cause deletion.Cause) (out []string) {
	op, all := &model.Operation{StartedAt: started, Request: v1alpha1.SyncOperation{Prune: true}}, func(v1alpha1.ObjectRef) bool { return true }
	l := ledger.New(s.inventory, op)
	r := NewRemoval(s.owner, op, targetOf(s.t, s.owner.App), l, cause)
	for _, entry := range r.Candidates(all) {
		r.Add(entry, s.live[id(entry.ObjectRef)])
	}
	r.Triage()
	_, err := r.Settle(s.read)
	must(s.t, err)
	if cause == deletion.AppDeletion && r.HasSuccessor() {
		out = append(out, "no delete hooks")
	}
	var batches []Batch
	if !slices.ContainsFunc(r.Doomed, func(left *Leftover) bool { return left.Verdict.HoldsAll }) {
		batches = r.Batches(all)
	}
	for _, batch := range batches {
		var names []string
		for _, left := range batch.Objects {
			if plan.IsNamespace(left.Ref) {
				r.SettleContainer(left, Contents{Objects: s.objects(func(obj *unstructured.Unstructured) bool { return obj.GetNamespace() == left.Ref.Name })})
			}
			if left.Verdict.Action == deletion.Delete {
				names = append(names, id(left.Ref))
				delete(s.live, id(left.Ref))
			}
		}
		if len(names) > 0 {
			out = append(out, "delete "+strings.Join(names, " "))
		}
	}
	for _, result := range l.Where(func(v1alpha1.ObjectResult) bool { return true }) {
		out = append(out, id(result.ObjectRef)+": "+strings.TrimPrefix(result.Message, "its deletion "))
	}
	s.inventory = l.Entries()
	return out
}
