package store

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A replica that marks another's Lease as expired writes back what it has read.
func FuzzALeaseThatIsReadCanBeWrittenBack(f *testing.F) {
	f.Add(`{"format": 1, "state": "Active", "beat": 3, "run": "r", "home": "h", "labels": {"a": "b"}, "unheard": ["x"], "gossip": {"address": "a"}}`, "lineage.2")
	f.Add(`{"format": 2}`, "")
	f.Fuzz(func(t *testing.T, text, holder string) {
		first, err := decode(&coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Name: leasePrefix + "r0", ResourceVersion: "5", Annotations: map[string]string{annotationRecord: text}},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: &holder},
		})
		if err != nil {
			return
		}
		written, err := new(Store).encode(*first)
		if err != nil {
			t.Fatal(err)
		}
		again, err := decode(written)
		if err != nil {
			t.Fatal(err)
		}
		// The note's spaces may change.
		first.Note, again.Note = "", ""
		if diff := cmp.Diff(first, again, cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
	})
}
