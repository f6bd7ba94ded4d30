package gates_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// directories is a shop whose apps read the directory of their environment.
type directories struct{ *shop }

func (d directories) apply() {
	manifest := strings.Replace(d.manifest(), "path: chart", `path: "envs/{{cluster}}"`, 1)
	d.Apply(strings.Replace(manifest, "helm: {valuesObject: {zeta: 1, alpha: 2}}", "", 1))
}

// commit changes one environment. The server refuses a version that begins with "bad".
func (d directories) commit(env, version string) string {
	refused := ""
	if strings.HasPrefix(version, "bad") {
		refused = ", no key has spaces: x"
	}
	return d.Commit(gitserver.Files{"envs/" + env + "/settings.yaml": fmt.Sprintf(
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: %s-1}, data: {version: %s%s}}", env, version, refused)})
}

func (d directories) push(env, version string) string {
	commit := d.commit(env, version)
	d.RefreshSet(d.name)
	return commit
}

func (d directories) wantNothingSince(since time.Time, app, version string) {
	d.T.Helper()
	e2e.WantNone(d.T, "write of "+version+" to "+app, d.writes(app, version).Since(since))
}

func TestAWeekWithOneDirectoryAnEnvironment(t *testing.T) {
	d := directories{newShop(t, "dev-1", "prod-1")}
	d.policy = "onFailure: Rollback"
	d.Start(1)
	d.commit("dev", "v1")
	commit := d.commit("prod", "v1")
	d.apply()
	d.AwaitRollout("shop", commit)

	// A step that a release does not change has proved nothing new.
	if steps := d.AwaitRollout("shop", d.push("dev", "v2")).Status.Steps; steps[0].Phase != v1alpha1.StepCompleted || steps[1].Phase != v1alpha1.StepUnchanged {
		t.Errorf("the steps are %+v", steps)
	}
	e2e.WantText(t, strings.Join(strings.Fields(d.CLI("status", "shop")), " "), "proved by 1 of 2 apps, 1 unchanged", "prod Unchanged - unchanged")

	// Prod's change is approved and waits for its window. It outlives commits for dev, a bad one too, and a restart.
	d.prod = `approval: true, windows: [{kind: deny, schedule: "* * * * *", duration: 1h}]`
	d.apply()
	d.awaitWait(d.push("prod", "v2"), v1alpha1.WaitApproval)
	d.CLI("rollout", "approve", "shop", "--step", "prod")
	d.awaitWait(d.push("dev", "v3"), v1alpha1.WaitWindow)
	e2e.WantText(t, d.awaitWait(d.push("dev", "bad1"), v1alpha1.WaitRolledBack).Status.WaitingFor.Message, "step dev: app dev-1 failed")
	d.awaitVersion("dev-1", "v3")
	d.Replicas[0].Kill()
	e2e.Must(t, d.Replicas[0].Start(t.Context()))
	commit = d.push("dev", "v4")
	d.awaitWait(commit, v1alpha1.WaitWindow)
	d.untouched("prod-1", "v2")
	d.prod = "approval: true"
	d.apply()
	d.AwaitRollout("shop", commit)
	d.awaitVersion("prod-1", "v2")

	// An approval may name an earlier release that gives prod the same, and no other.
	outdated := d.awaitWait(d.push("prod", "v3"), v1alpha1.WaitApproval).Status.Release
	seen := d.awaitWait(d.push("prod", "bad2"), v1alpha1.WaitApproval).Status.Release
	commit = d.push("dev", "v5")
	d.awaitWait(commit, v1alpha1.WaitApproval)
	d.Refused("is not the one being rolled out", "rollout", "approve", "shop", "--step", "prod", "--release", outdated)
	since := time.Now()
	d.CLI("rollout", "approve", "shop", "--step", "prod", "--release", seen)

	// Prod's change fails. Prod alone returns, and stays back while dev goes on.
	d.awaitWait(commit, v1alpha1.WaitRolledBack)
	d.wantNothingSince(since, "dev-1", "v4")
	since = time.Now()
	d.push("dev", "v6")
	d.awaitVersion("dev-1", "v6")
	d.AwaitSet("shop", "keeps prod back", func(set *v1alpha1.FleetSet) bool {
		wait := set.Status.WaitingFor
		return wait != nil && wait.Step == "prod" && wait.Reason == v1alpha1.WaitRolledBack
	})
	d.Refused("step prod: app prod-1 would get the same", "rollout", "wait", "shop")
	d.wantNothingSince(since, "prod-1", "bad2")

	// Its fix goes in. Rolled back by hand, it stays out until a retry.
	d.prod = ""
	d.apply()
	d.AwaitRollout("shop", d.push("prod", "v4"))
	commit = d.push("prod", "v5")
	undone := d.AwaitRollout("shop", commit).Status.Release
	d.CLI("rollout", "rollback", "shop")
	d.awaitWait(commit, v1alpha1.WaitRolledBack)
	d.awaitVersion("prod-1", "v4")
	e2e.WantText(t, d.CLI("rollout", "retry", "shop", "--dry-run"), "release: "+undone)
	since = time.Now()
	commit = d.push("dev", "v7")
	d.awaitVersion("dev-1", "v7")
	kept := d.AwaitSet("shop", "keeps prod back", func(set *v1alpha1.FleetSet) bool {
		return set.Status.Rollback == nil && set.Status.WaitingFor != nil && set.Status.WaitingFor.Reason == v1alpha1.WaitRolledBack
	})
	d.wantNothingSince(since, "prod-1", "v5")
	e2e.WantText(t, d.CLI("rollout", "retry", "shop"), "for release "+kept.Status.Release)
	d.AwaitRollout("shop", commit)
	d.awaitVersion("prod-1", "v5")
	d.untouched("prod-1", "v3")
}
