package gates_test

import (
	"bufio"
	"context"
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
	"flotilla.dev/flotilla/test/sandbox/kubelet"
)

// ownFiles gives each of the apps a directory with its ConfigMap at a version.
func ownFiles(version string, apps ...string) gitserver.Files {
	files := gitserver.Files{}
	for _, app := range apps {
		files["apps/"+app+"/settings.yaml"] = fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {version: %s}}", app, version)
	}
	return files
}

func TestACommitWritesOnlyTheAppsThatItChanges(t *testing.T) {
	var apps []string
	for i := range 10 {
		apps = append(apps, fmt.Sprintf("dev-%d", i), fmt.Sprintf("prod-%d", i))
	}
	s := newShop(t, apps...)
	s.Start(1)
	base := s.Commit(gitserver.Files{"README.md": "shop"})
	first := s.Commit(ownFiles("v1", apps...))
	manifest := strings.Replace(s.manifest(), "path: chart", `path: "apps/{{app}}"`, 1)
	s.Apply(strings.Replace(manifest, "helm: {valuesObject: {zeta: 1, alpha: 2}}", "", 1))
	s.AwaitRollout("shop", first)

	since, changed := time.Now(), []string{"dev-3", "prod-7"}
	second := s.Commit(ownFiles("v2", changed...))
	s.RefreshSet("shop")
	e2e.WantText(t, s.CLI("app", "wait", "prod-1", "--revision", second, "--timeout", "2m"), "Synced and Healthy at "+second[:7])
	release := s.AwaitRollout("shop", second).Status.Release
	s.awaitVersion("prod-7", "v2")
	writes := s.HubRequests().Since(since).Writes().Where(func(r sandbox.Request) bool { return r.Resource != "leases" })
	e2e.WantNone(t, "write of an unchanged app", writes.Where(func(r sandbox.Request) bool {
		return r.Resource == "fleetapps" && !slices.Contains(changed, r.Name)
	}))
	if t.Logf("%d writes:\n%s", len(writes), writes); len(writes) > 25 {
		t.Error("that is more than 25")
	}
	e2e.WantText(t, s.CLI("app", "get", "prod-1"), release, second)
	if list := s.CLI("app", "list"); strings.Count(list, second[:7]) != len(apps) {
		t.Errorf("not all apps are at %s:\n%s", second, list)
	}
	s.CLI("app", "sync", "prod-1", "--revision", second)
	s.Patch(s.Hub, "prod-4", &v1alpha1.FleetApp{}, fmt.Sprintf(`{"operation": {"sync": {"revision": %q}}}`, second))
	asked := s.AwaitApp("prod-4", "has answered", func(app *v1alpha1.FleetApp) bool {
		return app.Operation == nil && app.Status.OperationState.RequestGeneration > 0 && app.Status.OperationState.Phase.Completed()
	})
	if op := asked.Status.OperationState; op.Phase != v1alpha1.OperationSucceeded {
		t.Errorf("a request for the set's commit ends as %s: %s", op.Phase, op.Message)
	}

	// The history is squashed, and the only replica loses its disk. An app still heals, and runs no operation.
	e2e.Must(t, s.Repo.Branch("main", base))
	files := ownFiles("v1", apps...)
	for name, text := range ownFiles("v2", changed...) {
		files[name] = text
	}
	squashed := s.Commit(files)
	for _, command := range [][]string{{"reflog", "expire", "--expire=now", "--all"}, {"gc", "--prune=now"}} {
		_, err := s.Repo.Git(command...)
		e2e.Must(t, err)
	}
	e2e.Must(t, s.Replicas[0].Stop())
	e2e.Must(t, os.RemoveAll(s.Replicas[0].DataDir))
	s.Patch(s.Member("prod"), "prod-2", &corev1.ConfigMap{}, `{"data": {"version": "edited"}}`)
	s.Start(1)
	s.awaitVersion("prod-2", "v1")
	healed := s.AwaitApp("prod-2", "is ready at the new commit", func(app *v1alpha1.FleetApp) bool {
		return app.Status.Sync.Revision == squashed && e2e.ReadyCondition(app.Status.Conditions).Reason == v1alpha1.ReasonAppReady
	})
	if now := s.AwaitRollout("shop", squashed).Status.Release; now != release || healed.Status.OperationState.Number != 1 {
		t.Errorf("the set has gone from %s to %s, and the app has run %d operations", release, now, healed.Status.OperationState.Number)
	}
}

func TestAWaitForAnAppThatALargeSetHasYetToMakeGoesOnOnceItIsMade(t *testing.T) {
	apps := []string{"dev-0"}
	for i := range 100 {
		apps = append(apps, fmt.Sprintf("prod-%d", i))
	}
	s := newShop(t, apps...)
	s.Start(1)
	// A set that waits for a cluster stands still, and makes all its apps.
	s.AwaitServed("dev")
	s.Member("dev").Kubelet.Override(s.Namespace, "smoke", kubelet.Hang)
	s.Commit(gitserver.Files{"chart/values.yaml": "{version: v1, hook: {phase: PostSync, image: smoke}}"})
	s.apply()
	s.AwaitSet("shop", "has its apps", func(set *v1alpha1.FleetSet) bool { return int(set.Status.Apps) == len(apps) })
	s.Refused(`has no app "prod-7" yet, and set shop is still making its apps`, "app", "get", "prod-7")
	s.Refused("gave up after 1s", "app", "wait", "prod-7", "--timeout", "1s")

	ctx, stop := context.WithTimeout(t.Context(), e2e.Patience)
	wait := s.Command(ctx, nil, "app", "wait", "prod-7")
	stderr, err := wait.StderrPipe()
	e2e.Must(t, err)
	e2e.Must(t, wait.Start())
	defer func() { stop(); _ = wait.Wait() }()
	lines := bufio.NewScanner(stderr)
	await := func(text string) {
		t.Helper()
		for lines.Scan() {
			if t.Log(lines.Text()); strings.Contains(lines.Text(), text) {
				return
			}
		}
		t.Fatalf("the wait has ended without saying %q", text)
	}
	await("does not exist yet")
	s.CLI("rollout", "pause", "shop")
	await(v1alpha1.ReasonWaitingForStep)
}
