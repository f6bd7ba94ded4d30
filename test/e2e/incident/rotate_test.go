package incident_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/test/e2e"
)

func TestARotationInASetGoesThroughTheStepsAndNoRollbackUndoesIt(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev", "prod")
	e.Start(1)
	e.Commit(settings)
	commit := e.Commit(workload)
	set := fleetSet("shop", devThenProd("approval: true"))
	e.Apply(set)
	first := awaitApproval(e, "")
	e.CLI("rollout", "approve", "shop", "--step", "prod")
	e.AwaitRollout("shop", commit)
	passwordOn := func(member string) string {
		var secret corev1.Secret
		e2e.Must(t, e.Get(e.Member(member), "shop-"+member, &secret))
		return string(secret.Data["password"])
	}
	dev, prod := passwordOn("dev"), passwordOn("prod")

	e.Commit(version("v2"))
	e.RefreshSet("shop")
	second := awaitApproval(e, first)
	e.CLI("rollout", "approve", "shop", "--step", "prod")
	awaitVersion(e, "prod", "shop-prod", "v2")
	awaitReady(e, "shop-prod")
	e.Apply(strings.Replace(set, `labels: {env: "{{name}}"}`, `labels: {env: "{{name}}"}, annotations: {flotilla.dev/rotate: spring}`, 1))
	awaitApproval(e, second)
	if dev == prod || passwordOn("dev") == dev || passwordOn("prod") != prod {
		t.Fatalf("before the approval, dev went from %s to %s, and prod from %s to %s", dev, passwordOn("dev"), prod, passwordOn("prod"))
	}
	e.CLI("rollout", "approve", "shop", "--step", "prod")
	e2e.Await(e, e.Member("prod"), "shop-prod", "is rotated", func(s *corev1.Secret) bool { return string(s.Data["password"]) != prod })
	dev, prod = passwordOn("dev"), passwordOn("prod")

	e.CLI("rollout", "rollback", "shop", "--to", first, "--reason", "to before the rotation")
	awaitVersion(e, "dev", "shop-dev", "v1")
	awaitVersion(e, "prod", "shop-prod", "v1")
	awaitReady(e, "shop-dev", "shop-prod")
	if passwordOn("dev") != dev || passwordOn("prod") != prod {
		t.Errorf("at the rollback, dev went from %s to %s, and prod from %s to %s", dev, passwordOn("dev"), prod, passwordOn("prod"))
	}
}
