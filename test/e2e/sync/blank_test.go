package sync_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestAFileThatBecomesEmptyPrunesNothing(t *testing.T) {
	e := start(t)
	commit := e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1"), "shop/b.yaml": configMap("b", "1"), "shop/old.yaml": configMap("old", "1"), "shop/spare.yaml": ""})
	e.Apply(fleetApp("shop", automated))
	awaitReady(e, "shop", commit)

	// A file that has always been empty stops no prune.
	commit = commitChange(e, nil, "shop/old.yaml")
	e.RefreshApp("shop")
	e.AwaitGone(e.Member("dev"), "old", &corev1.ConfigMap{})
	awaitReady(e, "shop", commit)

	e.Commit(gitserver.Files{"shop/b.yaml": ""})
	e.RefreshApp("shop")
	awaitCause(e, "shop", v1alpha1.ReasonSyncFailed, "shop/b.yaml is empty", "put a comment in it")
	e2e.WantNone(t, "deletion", deletes(e, "dev").For("configmaps", "b"))
	e.Commit(gitserver.Files{"shop/b.yaml": "# no longer needed"})
	e.RefreshApp("shop")
	e.AwaitGone(e.Member("dev"), "b", &corev1.ConfigMap{})
}
