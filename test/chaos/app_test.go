package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

const hookedApp = `apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: shop}
spec:
  source: {repoURL: "${REPO}", path: shop}
  destination: {name: dev, namespace: "${NAMESPACE}"}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
`

func hookedAppFiles(version int) gitserver.Files {
	files := gitserver.Files{"shop/settings.yaml": fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings-%d}\n", version)}
	for name, phase := range map[string]string{"migrate": "PreSync", "smoke": "PostSync"} {
		files["shop/"+name+".yaml"] = fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata:
  name: %[1]s
  annotations: {argocd.argoproj.io/hook: %[2]s, argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded"}
spec:
  ttlSecondsAfterFinished: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: job, image: %[1]s}]
`, name, phase)
	}
	return files
}

// Odd rounds are commits and even ones are syncs by hand. In each, the replica is killed twice,
// after a random number of its writes.
func TestHooksRunOnceWhereverTheControllerIsKilled(t *testing.T) {
	long(t)
	const rounds = 24
	seed := uint64(time.Now().UnixNano())
	t.Logf("seed %d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	e := e2e.New(t, "dev")
	replica := e.Start(1)[0]
	commit := e.Commit(hookedAppFiles(0))
	e.Apply(hookedApp)

	done := func(app *v1alpha1.FleetApp, operations int) bool {
		s := app.Status
		return s.ObservedGeneration == app.Generation && app.Operation == nil && s.Sync.Revision == commit &&
			e2e.ReadyCondition(s.Conditions).Status == metav1.ConditionTrue && s.OperationState.Number >= int64(operations)
	}
	writes := func() int {
		return len(e.Requests("dev").Writes()) + len(e.HubRequests().For("fleetapps", "").Writes())
	}
	for round := range rounds {
		if round%2 == 1 {
			commit = e.Commit(hookedAppFiles(round))
			e.RefreshApp("shop")
		} else if round > 0 {
			e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"operation": {"sync": {}}}`)
		}
		for range 2 {
			for fatal, deadline := writes()+1+random.IntN(7), time.Now().Add(3*time.Second); writes() < fatal && time.Now().Before(deadline); {
				time.Sleep(2 * time.Millisecond)
			}
			replica.Kill()
			e2e.Must(t, replica.Start(t.Context()))
		}
		app := e.AwaitApp("shop", fmt.Sprint("has finished round ", round), func(app *v1alpha1.FleetApp) bool { return done(app, round+1) })
		if number := app.Status.OperationState.Number; number != int64(round+1) {
			t.Fatalf("%d changes took %d operations", round+1, number)
		}
		for _, hook := range []string{"migrate", "smoke"} {
			if runs := e.Requests("dev").Writes().For("jobs", hook).Where(func(r sandbox.Request) bool { return r.Code == 201 }); len(runs) != round+1 {
				t.Fatalf("%d changes ran %s %d times:\n%s", round+1, hook, len(runs), runs)
			}
		}
	}
}
