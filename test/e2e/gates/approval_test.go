package gates_test

import (
	"path/filepath"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

const roles = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: approver}
rules:
- {apiGroups: [flotilla.dev], resources: [fleetsets], verbs: [get]}
- {apiGroups: [flotilla.dev], resources: [fleetapprovals], verbs: [create, get, watch, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: editor}
rules: [{apiGroups: [flotilla.dev], resources: [fleetsets], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: approver}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: approver}
subjects: [{kind: User, name: release-manager}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: editor}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: editor}
subjects: [{kind: User, name: developer}]
`

func (s *shop) as(user string) string {
	path := filepath.Join(s.T.TempDir(), "kubeconfig")
	e2e.Must(s.T, sandbox.WriteKubeconfig(path, sandbox.Context{Name: "hub", Namespace: s.Namespace, Config: s.Hub.ConfigFor(user)}))
	return "--kubeconfig=" + path
}

func TestApprovalIsARightOfItsOwnForOneRelease(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1")
	s.Apply(roles)
	s.deploy(1)
	s.prod = "approval: true"
	s.apply()
	first := s.awaitWait(s.push("v2"), "Approval").Status.Release
	commit := s.push("v3")
	second := s.awaitWait(commit, "Approval").Status.Release

	s.Refused("forbidden", "rollout", "approve", "shop", "--step", "prod", s.as("developer"))
	s.Refused("is not the one being rolled out", "rollout", "approve", "shop", "--step", "prod", "--release", first, s.as("release-manager"))
	s.Refused("the steps are dev, prod", "rollout", "approve", "shop", "--step", "production", s.as("release-manager"))

	manager, err := fleet.NewClient(s.Hub.ConfigFor("release-manager"))
	e2e.Must(t, err)
	approval := &v1alpha1.FleetApproval{Spec: v1alpha1.FleetApprovalSpec{Set: "shop", Step: "prod", Release: second, User: "developer"}}
	approval.Namespace, approval.Name = s.Namespace, "in-another-name"
	if err := manager.Create(t.Context(), approval); err == nil {
		t.Fatal("the hub took an approval in another's name")
	} else {
		e2e.WantText(t, err.Error(), "spec.user must be your own name: release-manager")
	}
	s.untouched("prod-1", "v3")

	// What --dry-run prints is the declarative form.
	s.Apply(s.CLI("rollout", "approve", "shop", "--step", "prod", "--reason", "looks good", "--dry-run"))
	s.AwaitRollout("shop", commit)
	s.awaitVersion("prod-1", "v3")
	s.untouched("prod-1", "v2")

	commit = s.push("v4")
	s.awaitWait(commit, "Approval")
	s.untouched("prod-1", "v4")
	s.CLI("rollout", "approve", "shop", "--step", "prod", s.as("release-manager"))
	if approved := s.AwaitRollout("shop", commit).Status.Steps[1].Approved; approved.User != "release-manager" || approved.At.IsZero() {
		t.Errorf("the record is %+v", approved)
	}

	var approvals v1alpha1.FleetApprovalList
	e2e.Must(t, s.Hub.Client.List(t.Context(), &approvals))
	for _, approval := range approvals.Items {
		if approval.Spec.User = "developer"; approval.Namespace == s.Namespace && manager.Update(t.Context(), &approval) == nil {
			t.Errorf("the name in %s was changed afterwards", approval.Name)
		}
	}
}
