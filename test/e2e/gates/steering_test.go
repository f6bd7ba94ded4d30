package gates_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestFailureRollsBackInReverseAndIsNotTriedAgain(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1", "prod-2", "prod-3")
	s.policy, s.prod = "onFailure: Rollback", "maxUpdate: 1"
	s.deploy(1)
	pushed := time.Now()
	commit := s.push("v2", "broken: [prod-2]")
	e2e.WantText(t, s.awaitWait(commit, "RolledBack").Status.WaitingFor.Message, "app prod-2 failed")
	s.awaitVersion("dev-1", "v1")
	s.awaitVersion("prod-1", "v1")
	s.untouched("prod-3", "v2")
	dev, prod := s.writes("dev-1", "v1").Since(pushed), s.writes("prod-1", "v1").Since(pushed)
	if dev[0].Received.Before(prod[len(prod)-1].Answered) {
		t.Errorf("dev went back before prod had:\n%s\n%s", dev, prod)
	}

	// Neither a restart nor a commit that changes nothing for the apps brings it back.
	s.Replicas[0].Kill()
	e2e.Must(t, s.Replicas[0].Start(t.Context()))
	idle := s.Commit(gitserver.Files{"README": "unrelated"})
	s.RefreshSet("shop")
	s.awaitWait(idle, "RolledBack")
	if writes := s.writes("dev-1", "v2").Writes(); len(writes) != 1 {
		t.Errorf("want one write of v2, got:\n%s", writes)
	}
	s.Refused("rolled back", "rollout", "wait", "shop")

	s.AwaitRollout("shop", s.push("v3"))
	s.awaitVersion("prod-3", "v3")
	e2e.WantText(t, s.CLI("rollout", "history", "shop"), "RolledBack", "Completed (current)")
}

func TestRollbackRestoresTheTemplateAndOutlivesAForcePush(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1").deploy(1)
	first := s.AwaitSet("shop", "exists", func(*v1alpha1.FleetSet) bool { return true }).Status
	s.Apply(strings.Replace(s.manifest(), "zeta: 1", "note: new", 1))
	e2e.Await(s.Env, s.Member("prod"), "prod-1", "has the note", func(c *corev1.ConfigMap) bool { return c.Data["note"] == "new" })
	e2e.Must(t, s.Repo.Branch("main", first.Revisions[0].Revision+"~1"))
	commit := s.push("v2")
	s.AwaitRollout("shop", commit)

	s.CLI("rollout", "rollback", "shop", "--to", first.Release, "--reason", "both were wrong")
	s.awaitWait(commit, "RolledBack")
	for _, app := range s.apps {
		e2e.Await(s.Env, s.Member(clusterOf(app)), app, "is as at first", func(c *corev1.ConfigMap) bool { return c.Data["version"] == "v1" && c.Data["note"] == "" })
	}
	s.CLI("rollout", "retry", "shop")
	s.AwaitRollout("shop", commit)
	s.awaitVersion("prod-1", "v2")

	// Once neither the server nor the replica has the commit, the rollback is refused.
	for _, command := range [][]string{{"reflog", "expire", "--expire=now", "--all"}, {"gc", "--prune=now"}} {
		_, err := s.Repo.Git(command...)
		e2e.Must(t, err)
	}
	e2e.Must(t, s.Replicas[0].Stop())
	e2e.Must(t, os.RemoveAll(s.Replicas[0].DataDir))
	s.Start(1)
	s.Refused("can no longer be read", "rollout", "rollback", "shop", "--to", first.Release)
	s.AwaitRollout("shop", commit)
}

func TestPauseAbortAndFinish(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1").deploy(1)
	s.CLI("rollout", "pause", "shop", "--reason", "stocktaking")
	commit := s.push("v2")
	e2e.WantText(t, s.awaitWait(commit, "Paused").Status.WaitingFor.Message, "by "+sandbox.UserAdmin+": stocktaking")
	s.CLI("rollout", "abort", "shop")
	s.CLI("rollout", "resume", "shop")
	s.awaitWait(commit, "Aborted")
	s.untouched("dev-1", "v2")

	s.policy, s.prod = "onNewRelease: Finish", "approval: true"
	s.apply()
	s.awaitWait(s.push("v3"), "Approval")
	commit = s.push("v4")
	if status := s.awaitWait(commit, "Approval").Status; status.Release == status.LatestRelease {
		t.Fatalf("the rollout restarted at %s", status.Release)
	}
	s.CLI("rollout", "approve", "shop", "--step", "prod")
	s.awaitVersion("dev-1", "v4")
	_, prodDone := s.window("prod-1", "v3")
	if devBegun, _ := s.window("dev-1", "v4"); devBegun.Before(prodDone) {
		t.Error("dev got v4 before prod had v3")
	}
}

func TestDependsOnOrdersTwoSetsAlsoOnAClusterThatJoins(t *testing.T) {
	s := newShop(t)
	generator := func(suffix string) string {
		return `{matrix: {generators: [{clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}},
      {list: {elements: [{app: "{{name}}-` + suffix + `", cluster: "{{name}}", region: none}]}}]}}`
	}
	prodSecret := &corev1.Secret{}
	e2e.Must(t, s.Get(s.Hub, "prod", prodSecret))
	e2e.Must(t, s.Hub.Client.Delete(t.Context(), prodSecret))
	s.generator, s.spec = generator("user"), "dependsOn: [base]"
	base := &shop{Env: s.Env, name: "base", generator: generator("base")}
	s.Start(1)
	s.Commit(gitserver.Files{"chart/values.yaml": "version: v1"})
	s.apply()
	e2e.WantText(t, s.awaitWait("", "AppHeld").Status.WaitingFor.Message, "set base, which it depends on, does not exist")
	base.apply()
	s.inOrder("v1", "dev-base", "dev-user")

	s.Register("prod", e2e.Shared(t, "prod"), "", nil)
	s.inOrder("v1", "prod-base", "prod-user")

	// Only the dependent set is told of the commit that changes both.
	s.AwaitRollout("shop", s.push("v2"))
	s.inOrder("v2", "dev-base", "dev-user")
	s.inOrder("v2", "prod-base", "prod-user")

	s.push("v3", "broken: [dev-base]")
	s.AwaitSet("shop", "names the failure", func(set *v1alpha1.FleetSet) bool {
		return set.Status.WaitingFor != nil && strings.Contains(set.Status.WaitingFor.Message, "no key has spaces")
	})
	s.untouched("dev-user", "v3")

	base.spec = "dependsOn: [shop]"
	base.apply()
	e2e.WantText(t, base.awaitWait("", "InvalidSpec").Status.WaitingFor.Message, "cycle: base -> shop -> base")
}

func TestStatusSaysWhenNobodyRefreshesIt(t *testing.T) {
	s := newShop(t, "dev-1").deploy(1)
	s.Replicas[0].Kill()
	e2e.Eventually(t, "the status reads stale", func() error {
		if result := s.Run("status", "shop"); !strings.Contains(result.Stderr, "may be stale: no replica is running") {
			time.Sleep(time.Second)
			return fmt.Errorf("%+v", result)
		}
		return nil
	})
}

// BenchmarkNextStep measures from the hub's answer to the last proof of a step, to the first write
// that the next step's cluster receives.
func BenchmarkNextStep(b *testing.B) {
	s := newShop(b, "dev-1", "prod-1").deploy(3)
	var delays []time.Duration
	for b.Loop() {
		version := "w" + time.Now().Format("150405.000000")
		s.AwaitRollout("shop", s.push(version))
		written := s.writes("prod-1", version).Writes()[0].Received
		proofs := s.HubRequests().For("fleetapps", "dev-1").Writes().Accepted().Where(func(r sandbox.Request) bool { return r.Received.Before(written) })
		delays = append(delays, written.Sub(proofs[len(proofs)-1].Answered))
	}
	slices.Sort(delays)
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(delays[len(delays)-1].Seconds()*1000, "worst-ms")
}
