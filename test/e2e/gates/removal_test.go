package gates_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

var claimAndPassword = gitserver.Files{"chart/templates/claim.yaml": `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: {{ .Release.Name }}-data}
spec: {volumeName: volume, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}-password}
data: {password: {{ randAlphaNum 20 | b64enc }}}
`}

// bind does a volume controller's part, and returns the claim.
func (s *shop) bind(app string) *corev1.PersistentVolumeClaim {
	member := s.Member(clusterOf(app))
	claim := e2e.Await(s.Env, member, app+"-data", "exists", func(*corev1.PersistentVolumeClaim) bool { return true })
	bound := claim.DeepCopy()
	bound.Status.Phase = corev1.ClaimBound
	e2e.Must(s.T, member.Client.Status().Patch(s.T.Context(), bound, client.MergeFrom(claim)))
	return bound
}

func (s *shop) label(cluster, value string) {
	s.Patch(s.Hub, cluster, &corev1.Secret{}, `{"metadata": {"labels": {"shop": `+value+`}}}`)
}

func TestAClusterThatLosesItsLabelKeepsItsAppUntilTheGatesOpenAndItsClaimUntilSomeoneConfirms(t *testing.T) {
	s := newShop(t)
	s.generator = `{matrix: {generators: [{clusters: {selector: {matchLabels: {shop: "yes"}}}}, {list: {elements: [{app: "{{name}}-1", cluster: "{{name}}", region: none}]}}]}}`
	s.label("dev", `"yes"`)
	s.label("prod", `"yes"`)
	s.Start(1)
	s.Commit(claimAndPassword)
	s.Commit(gitserver.Files{"chart/values.yaml": "version: v1"})
	s.apply()
	s.bind("dev-1")
	claim := s.bind("prod-1")
	s.prod = "approval: true"
	s.apply()
	commit := s.push("v2")
	s.awaitWait(commit, v1alpha1.WaitApproval)
	early := s.CLI("rollout", "approve", "shop", "--step", "prod", "--dry-run")
	s.CLI("rollout", "approve", "shop", "--step", "prod")
	s.AwaitRollout("shop", commit)

	password := func() string {
		secret := e2e.Await(s.Env, s.Member("prod"), "prod-1-password", "exists", func(*corev1.Secret) bool { return true })
		return string(secret.Data["password"])
	}
	first := password()

	// Neither the approval that was given nor one that was written before covers the deletion.
	s.label("prod", "null")
	e2e.WantText(t, s.awaitWait("", v1alpha1.WaitApproval).Status.WaitingFor.Message, "step prod waits for approval", "it would delete prod-1")
	e2e.WantText(t, s.CLI("status", "shop"), "to delete: prod-1")
	s.Apply(early)
	e2e.Eventually(t, "the early approval is refused", func() error {
		var approvals v1alpha1.FleetApprovalList
		e2e.Must(t, s.Hub.Client.List(t.Context(), &approvals, client.InNamespace(s.Namespace)))
		if !slices.ContainsFunc(approvals.Items, func(a v1alpha1.FleetApproval) bool {
			return strings.Contains(e2e.ReadyCondition(a.Status.Conditions).Message, "more apps are to be deleted")
		}) {
			return fmt.Errorf("the approvals are %+v", approvals.Items)
		}
		return nil
	})
	s.CLI("suspend", "cluster", "prod", "--reason", "fire")
	e2e.WantText(t, s.CLI("rollout", "approve", "shop", "--step", "prod"), "the step deletes prod-1")
	e2e.WantText(t, s.awaitWait("", v1alpha1.WaitDeletionHeld).Status.WaitingFor.Message, "app prod-1 is not deleted yet", "fire")
	if app := s.AwaitApp("prod-1", "exists", func(*v1alpha1.FleetApp) bool { return true }); app.DeletionTimestamp != nil {
		t.Fatal("the app is being deleted")
	}
	s.nothingDeleted()

	s.CLI("resume", "cluster", "prod", "--yes")
	stuck := func(set *v1alpha1.FleetSet) bool {
		wait := set.Status.WaitingFor
		return set.Status.Phase == v1alpha1.RolloutBlocked && wait.Reason == v1alpha1.WaitAppDeleting && wait.App == "prod-1"
	}
	e2e.WantText(t, s.AwaitSet("shop", "names the app that is stuck", stuck).Status.WaitingFor.Message, "flotilla app confirm")

	// The label comes back, and the app with it, on the claim and the password that it had.
	s.label("prod", `"yes"`)
	s.AwaitApp("prod-1", "is made anew", func(app *v1alpha1.FleetApp) bool { return app.DeletionTimestamp == nil })
	s.AwaitRollout("shop", commit)
	s.awaitVersion("prod-1", "v2")
	e2e.WantNone(t, "deletion of the claim", s.deletes("prod").For("persistentvolumeclaims", claim.Name))
	if password() != first {
		t.Error("the claim is kept, and its password is not")
	}

	s.label("prod", "null")
	s.awaitWait("", v1alpha1.WaitApproval)
	s.CLI("rollout", "approve", "shop", "--step", "prod")
	s.AwaitSet("shop", "names the app that is stuck", stuck)
	s.CLI("app", "confirm", "prod-1", "--yes")
	s.AwaitGone(s.Member("prod"), claim.Name, claim)
	s.AwaitGone(s.Hub, "prod-1", &v1alpha1.FleetApp{})
}

func TestAnAppThatLeavesWithItsStepsSelectorStillWaitsForThatStep(t *testing.T) {
	s := newShop(t, "dev-1", "dev-2", "prod-1").deploy(1)
	s.apps, s.prod = []string{"dev-1"}, "approval: true"
	// The first step now selects everything, and the second nothing.
	manifest := strings.Replace(s.manifest(), "{key: env, operator: In, values: [dev]}", "{key: env, operator: Exists}", 1)
	manifest = strings.Replace(manifest, "deletionOrder: Reverse", "", 1)
	s.Apply(strings.Replace(manifest, "values: [prod]", "values: [production]", 1))
	s.AwaitGone(s.Member("dev"), "dev-2", &corev1.ConfigMap{})
	e2e.WantText(t, s.awaitWait("", v1alpha1.WaitApproval).Status.WaitingFor.Message, "step prod waits for approval", "it would delete prod-1")
	e2e.WantNone(t, "deletion before the approval", s.deletes("prod"))
	s.CLI("rollout", "approve", "shop", "--step", "prod")
	s.AwaitGone(s.Member("prod"), "prod-1", &corev1.ConfigMap{})
}

func TestDiffPromisesAConfirmationOnlyWhereTheControllerAsksForOne(t *testing.T) {
	s := newShop(t, "dev-1", "dev-2").deploy(1)
	promises := func() bool {
		result := s.Run("diff", "-f", s.File("set.yaml", s.manifest()))
		e2e.WantText(t, result.Stdout, "Removed")
		return strings.Contains(result.Stdout, "flotilla set confirm")
	}
	s.apps = []string{"dev-a", "dev-b", "dev-c", "dev-d"}
	if promises() {
		t.Error("diff promises a confirmation for two apps that others replace")
	}
	s.apply()
	s.AwaitGone(s.Hub, "dev-1", &v1alpha1.FleetApp{})
	s.AwaitGone(s.Hub, "dev-2", &v1alpha1.FleetApp{})

	s.apps = []string{"dev-1"}
	if !promises() {
		t.Error("diff promises no confirmation for four apps")
	}
	s.apply()
	s.awaitWait("", v1alpha1.WaitDeletionGuard)
}
