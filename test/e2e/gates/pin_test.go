package gates_test

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestPinShipsAHotfixAndNothingElse(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1").deploy(1)
	hotfix, err := s.Repo.Apply(gitserver.Change{Branch: "hotfix", Parent: "main", Files: gitserver.Files{"chart/values.yaml": "version: fixed"}})
	e2e.Must(t, err)
	s.awaitWait(s.push("v2", "broken: [dev-1]"), "AppFailed")

	pin := func(clusters, revision string) []string {
		return []string{"rollout", "pin", "shop", "--clusters", clusters, "--revision", revision, "--reason", "checkout is down"}
	}
	s.Refused("no app on a cluster that matches", pin("env=nowhere", "hotfix")...)
	s.Refused("hotfox", pin("env=prod", "hotfox")...)
	s.CLI(pin("name=prod", "hotfix")...)
	s.awaitVersion("prod-1", "fixed")
	s.AwaitSet("shop", "lists the app", func(set *v1alpha1.FleetSet) bool { return set.Status.Pins[0].Count == 1 })
	e2e.WantText(t, s.CLI("status", "shop"), "prod-1 (1 in all) to "+hotfix[:7]+", by "+sandbox.UserAdmin, "checkout is down")

	// The pin outlasts a restart and a good release. Once dev is pinned, nothing proves a release.
	s.Replicas[0].Kill()
	e2e.Must(t, s.Replicas[0].Start(t.Context()))
	s.awaitWait(s.push("v3"), "Pinned")
	s.awaitVersion("dev-1", "v3")
	s.CLI(pin("env=dev", hotfix)...)
	s.awaitVersion("dev-1", "fixed")
	commit := s.push("v4")
	s.awaitWait(commit, "Pinned")
	s.CLI("rollout", "unpin", "shop", "--clusters", "name=prod")
	s.awaitVersion("prod-1", "v1")
	for _, version := range []string{"v2", "v3", "v4"} {
		s.untouched("prod-1", version)
	}

	s.CLI("rollout", "unpin", "shop")
	s.AwaitRollout("shop", commit)
	s.inOrder("v4", "dev-1", "prod-1")
}
