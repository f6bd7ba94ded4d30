package stored_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// parts has no hook, so its changes leave a basis on the member.
const parts = `
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: parts}
spec:
  generators: [{list: {elements: [{part: changed}, {part: same}]}}]
  template:
    metadata: {name: "parts-{{part}}"}
    spec:
      project: shop
      source: {repoURL: "` + repoURL + `", targetRevision: main, path: "parts/{{part}}"}
      destination: {name: member, namespace: "{{part}}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
`

func settingsAt(version string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {version: " + version + "}}"
}

// wantTheUnchangedAppKnown is for the versions that leave an app on the release that last changed it.
func (f *fixture) wantTheUnchangedAppKnown(stored []*unstructured.Unstructured) {
	was := as[v1alpha1.FleetSet](f.T, stored, "parts").Status
	first := as[v1alpha1.FleetApp](f.T, stored, "parts-same").Spec.Release.Name
	if first == was.Release || !rollout.HasRelease(&was, "parts-same", first) || rollout.HasRelease(&was, "parts-changed", first) {
		f.T.Errorf("the stored status of %s does not tell which app of %s is unchanged: %x", was.Release, first, was.UnchangedApps)
	}
	refresh := f.RefreshSet("parts")
	now := f.AwaitSet("parts", "has read its sources, and is complete", func(s *v1alpha1.FleetSet) bool {
		return s.Status.ObservedRefresh == refresh && s.Status.Phase == v1alpha1.RolloutCompleted
	}).Status
	if now.LatestRelease != was.LatestRelease || now.Weight != was.Weight || !rollout.HasRelease(&now, "parts-same", first) {
		f.T.Errorf("the status was %+v, and is %+v", was, now)
	}
	for _, name := range []string{"parts-same", "parts-changed"} {
		app, was := f.awaitReason(name, v1alpha1.ReasonAppReady), as[v1alpha1.FleetApp](f.T, stored, name)
		if app.Generation != was.Generation || app.Status.OperationState.ID != was.Status.OperationState.ID {
			f.T.Errorf("%s has gone from generation %d to %d, and to %+v", name, was.Generation, app.Generation, app.Status.OperationState)
		}
	}
	f.wantNone("write to an object with a basis", f.Requests("member").In("changed").Writes())
	f.wantHealedWithNoHook("same", "v1")
}

// smallSet deploys the folder of its name, to a namespace of that name.
func smallSet(name, generator string) string {
	return fmt.Sprintf(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: %[1]s}
spec:
  generators: [%[2]s]
  template:
    metadata: {name: "%[1]s-{{name}}"}
    spec:
      source: {repoURL: "${REPO}", path: %[1]s}
      destination: {name: member, namespace: "%[1]s-{{name}}"}
      syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}
`, name, generator)
}

const oneApp = "{list: {elements: [{name: app}]}}"

// recordWave returns the app "root", and the set "late" that it applies in wave 3.
func recordWave(e *e2e.Env) []client.Object {
	e.AllowHubDeploys()
	e.Commit(gitserver.Files{
		"late/settings.yaml": settingsAt("v1"),
		"root/late.yaml":     e.Expand(strings.Replace(smallSet("late", oneApp), "{name: late}", `{name: late, annotations: {argocd.argoproj.io/sync-wave: "3"}}`, 1)),
	})
	e.Apply(`{apiVersion: flotilla.dev/v1alpha1, kind: FleetApp, metadata: {name: root}, spec: {source: {repoURL: "${REPO}", path: root},
  destination: {name: in-cluster, namespace: "${NAMESPACE}"}, syncPolicy: {automated: {}}}}`)
	return []client.Object{
		e.AwaitSet("late", "knows its parent", func(s *v1alpha1.FleetSet) bool { return s.Status.Parent != nil }),
		e.AwaitApp("root", "is applied", func(app *v1alpha1.FleetApp) bool { return app.Status.Applied != nil && app.Status.Applied.Whole }),
	}
}

// recordLeaver returns the app "leaving-member", which the second release of its set has not changed, and that
// release once the app has left it.
func recordLeaver(e *e2e.Env) []client.Object {
	const member = "{clusters: {selector: {matchLabels: {env: member}}}}"
	commit := e.Commit(gitserver.Files{"leaving/settings.yaml": settingsAt("v1")})
	e.Apply(smallSet("leaving", member))
	e.AwaitRollout("leaving", commit)
	e.Apply(smallSet("leaving", member+", "+oneApp))
	e.AwaitRollout("leaving", commit)
	app := e.AwaitApp("leaving-member", "exists", func(*v1alpha1.FleetApp) bool { return true })
	e.Patch(e.Hub, "member", &corev1.Secret{}, `{"metadata": {"labels": {"env": null}}}`)
	return []client.Object{app, readSecret(e, e.Hub, "flotilla-release.leaving.2.1.0")}
}

// recordLostOperation returns the app "crashed-app" and its ConfigMap "settings". The app has applied a release of which
// the hub has got no status, and has then been given the next. The replica cannot write that status any more.
func recordLostOperation(e *e2e.Env, member *sandbox.Cluster) []client.Object {
	var lose atomic.Bool
	hub := e.Hub.Intercept(func(w http.ResponseWriter, r *http.Request, hub http.Handler) {
		if lose.Load() && strings.HasSuffix(r.URL.Path, "/fleetapps/crashed-app/status") {
			http.Error(w, "lost", http.StatusServiceUnavailable)
		} else {
			hub.ServeHTTP(w, r)
		}
	})
	e.T.Cleanup(hub.Close)
	replica := e.Replicas[0]
	e2e.Must(e.T, replica.Stop())
	replica.Hub.Host = hub.URL
	e2e.Must(e.T, replica.Start(e.T.Context()))
	commit := e.Commit(gitserver.Files{"crashed/settings.yaml": settingsAt("v1")})
	e.Apply(smallSet("crashed", oneApp))
	e.AwaitRollout("crashed", commit)

	lose.Store(true)
	there := *e
	there.Namespace = "crashed-app"
	e.Commit(gitserver.Files{"crashed/settings.yaml": settingsAt("v2")})
	e.RefreshSet("crashed")
	settings := e2e.Await(&there, member, "settings", "holds v2", func(c *corev1.ConfigMap) bool { return c.Data["version"] == "v2" })
	e.Commit(gitserver.Files{"crashed/settings.yaml": settingsAt("v3")})
	e.RefreshSet("crashed")
	return []client.Object{settings, e.AwaitApp("crashed-app", "has an unanswered release", func(app *v1alpha1.FleetApp) bool {
		return app.Annotations[v1alpha1.AnnotationUnanswered] != ""
	})}
}
