package stored_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// recordObjects returns stored.ObjectsFile. Its controller has a namespace of its own, and comes after the dumps.
func (f *fixture) recordObjects() []byte {
	e := e2e.NewOn(f.T, f.Hub)
	gateway := e.StartWithGateway(1, f.replica.Args...)
	objects := map[string]client.Object{}
	for _, object := range slices.Concat(
		recordAgent(e, e2e.Shared(f.T, "edge"), gateway.URL()),
		recordFailedHook(e, f.member),
		recordSecretValues(e),
		recordWave(e),
		recordLeaver(e),
		[]client.Object{recordAccount(e, e2e.Shared(f.T, "added")), readSecret(e, e.Hub, "flotilla-identity")},
		recordLostOperation(e, f.member),
	) {
		object.SetManagedFields(nil)
		objects[object.GetName()] = object
	}
	text, err := json.MarshalIndent(objects, "", " ")
	e2e.Must(f.T, err)
	return append(text, '\n')
}

func readSecret(e *e2e.Env, cluster *sandbox.Cluster, name string) *corev1.Secret {
	return e2e.Await(e, cluster, name, "exists", func(*corev1.Secret) bool { return true })
}

// recordAgent returns the hub's record of the join, and a key of the agent's that is later than that.
func recordAgent(e *e2e.Env, member *sandbox.Cluster, url string) []client.Object {
	agent := e.Invite("edge", member, url)
	e2e.Must(e.T, agent.Start(e.T.Context()))
	e2e.Must(e.T, agent.Stop())
	joined := readSecret(e, e.Hub, "flotilla-cluster-edge")

	agent.Args = []string{"--rotate-after=1s"}
	e2e.Must(e.T, agent.Start(e.T.Context()))
	home := *e
	home.Namespace = agent.Namespace
	key := e2e.Await(&home, member, "flotilla-agent-key", "is rotated", func(s *corev1.Secret) bool { return bytes.Contains(s.Data["key"], []byte("endorsements")) })
	e2e.Must(e.T, agent.Stop())
	var namespace corev1.Namespace
	e2e.Must(e.T, member.Client.Get(e.T.Context(), client.ObjectKey{Name: agent.Namespace}, &namespace))
	return []client.Object{joined, key, &namespace, readSecret(&home, member, "flotilla-agent-invitation")}
}

// recordFailedHook returns the app "failed", and what was kept of its hook. A stand-in gives the pod's log.
func recordFailedHook(e *e2e.Env, member *sandbox.Cluster) []client.Object {
	front := member.Intercept(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if path.Base(r.URL.Path) == "log" {
			fmt.Fprintln(w, "2026-01-02T03:04:05Z the column exists")
		} else {
			cluster.ServeHTTP(w, r)
		}
	})
	e.T.Cleanup(front.Close)
	e.Register("member", member, front.URL, nil)
	e.Commit(gitserver.Files{"failed/hook.yaml": `{apiVersion: v1, kind: Pod, metadata: {name: migrate, annotations: {argocd.argoproj.io/hook: PreSync}},
  spec: {restartPolicy: Never, containers: [{name: main, image: migrate}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`})
	e.Apply(`{apiVersion: flotilla.dev/v1alpha1, kind: FleetApp, metadata: {name: failed}, spec: {source: {repoURL: "${REPO}", path: failed},
  destination: {name: member, namespace: "${NAMESPACE}"}, syncPolicy: {automated: {}, retry: {limit: 0}}}}`)

	pod := e2e.Await(e, member, "migrate", "exists", func(*corev1.Pod) bool { return true })
	e2e.Must(e.T, member.Client.Create(e.T.Context(), &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: pod.Namespace, Name: "migrate"},
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Type:           corev1.EventTypeWarning, Reason: "FailedMount", Message: "the disk is slow", Count: 2,
	}))
	pod.Status.Phase = corev1.PodFailed
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 3}}}}
	e2e.Must(e.T, member.Client.Status().Update(e.T.Context(), pod))
	app := e.AwaitApp("failed", "has failed", func(app *v1alpha1.FleetApp) bool {
		return app.Status.OperationState != nil && app.Status.OperationState.Phase == v1alpha1.OperationFailed
	})
	return []client.Object{app, readSecret(e, e.Hub, "flotilla-hooks-"+string(app.UID))}
}

// recordSecretValues returns the app "secretive", whose plugin has put its word into a Secret, and what the hub remembers of that.
func recordSecretValues(e *e2e.Env) []client.Object {
	e.Commit(gitserver.Files{"secretive/settings.in": "{apiVersion: v1, kind: Secret, metadata: {name: password}, stringData: {password: WORD-password}}"})
	e.Apply(`{apiVersion: flotilla.dev/v1alpha1, kind: FleetApp, metadata: {name: secretive}, spec: {source: {repoURL: "${REPO}", path: secretive, plugin: {name: word}},
  destination: {name: member, namespace: "${NAMESPACE}"}, syncPolicy: {automated: {}}}}`)
	app := e.AwaitApp("secretive", "is synced", func(app *v1alpha1.FleetApp) bool { return app.Status.Sync.Status == v1alpha1.SyncSynced })
	return []client.Object{app, readSecret(e, e.Hub, "flotilla-sensitive-"+string(app.UID))}
}

// recordAccount returns the Secret that flotilla cluster add makes, without its token.
func recordAccount(e *e2e.Env, member *sandbox.Cluster) client.Object {
	e2e.Must(e.T, member.CreateNamespace(e.T.Context(), "shop"))
	e.Members["added"] = member
	e.CLI("cluster", "add", "added", "--namespaces", "shop")
	secret := readSecret(e, e.Hub, "flotilla-cluster-added")
	delete(secret.Data, "config")
	return secret
}
