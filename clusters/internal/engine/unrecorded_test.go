package engine_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
)

func TestAnOperationIsRecordedBeforeItsFirstWriteUnlessItOnlyChangesListedObjects(t *testing.T) {
	a := newSite(t).app("web")
	one, two, other := configMap("a", "v: '1'"), configMap("a", "v: '2'"), configMap("b", "v: '1'")
	for _, step := range []struct {
		name, basis string
		manifests   []string
		checkpoints int
	}{
		{"an install", "", []string{one}, 1},
		{"a change in place", "spec", []string{two}, 0},
		{"a change without a basis", "", []string{one}, 1},
		{"a change before a creation", "spec", []string{two, configMap("b", "v: '1'", wave(1))}, 1},
		{"a change and a prune", "spec", []string{one}, 1},
		{"a hook, and its result", "spec", []string{two, configMap("hook", "", hook("PostSync"))}, 2},
		{"a hook for a failure", "spec", []string{one, configMap("hook", "", hook("SyncFail"))}, 1},
		{"a hook of another event", "spec", []string{two, configMap("hook", "", "helm.sh/hook: pre-install")}, 0},
		{"a replacement of all", "spec", []string{other}, 1},
	} {
		began, checkpoints := time.Now(), 0
		a.render(step.manifests...).begin(func(op *clusters.Operation) {
			op.Unrecorded, op.Basis = true, step.basis
			op.Checkpoint = func(context.Context, clusters.Progress) error {
				if checkpoints++; checkpoints == 1 {
					a.op.Unrecorded, a.op.Basis = false, ""
					a.wantWrites(began)
				}
				return nil
			}
		}).succeeds()
		if checkpoints != step.checkpoints {
			t.Errorf("%s took %d checkpoints, want %d", step.name, checkpoints, step.checkpoints)
		}
		if _, stamped := a.live(step.manifests[0]).GetAnnotations()[v1alpha1.AnnotationBasis]; stamped != (step.checkpoints == 0) {
			t.Errorf("after %s the object has a basis: %t", step.name, stamped)
		}
		a.reads(v1alpha1.SyncSynced)
	}
}

func TestABasisIsNeitherDriftNorDifferenceAndANewOwnerReadsItFromASecret(t *testing.T) {
	a := newSite(t).app("web").sync(secret("s", "v: '1'"))
	a.render(secret("s", "v: '2'")).begin(func(op *clusters.Operation) { op.Unrecorded, op.Basis = true, "spec" }).succeeds()
	a.staysSynced()
	if diffs, err := a.cluster.Diff(t.Context(), a.App); err != nil || len(diffs) > 0 {
		t.Errorf("the diff is %v, %v", diffs, err)
	}
	a.Yields = func(clusters.Trace) bool { return true }
	if marks := a.reads(v1alpha1.SyncSynced).Yielded; !slices.ContainsFunc(marks, func(m clusters.Trace) bool { return m.Basis == "spec" }) {
		t.Errorf("the marks are %+v", marks)
	}
}
