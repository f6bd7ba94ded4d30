package stored_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/e2e/stored"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// gossipAddress stands for the replica's in a stored Lease.
const gossipAddress = "${GOSSIP}"

var firstCommit = gitserver.Files{
	"chart/Chart.yaml":  "{apiVersion: v2, name: shop, version: 1.0.0}",
	"chart/values.yaml": "version: v1",
	// The server rewrites the CronJob's quantity, and no second render repeats the Secret.
	"chart/templates/shop.yaml": `
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {version: {{ .Values.version }} }}
---
{apiVersion: v1, kind: Secret, metadata: {name: made-up}, data: {word: {{ randAlphaNum 12 | b64enc }} }}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "@daily"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "report:{{ .Values.version }}", resources: {requests: {cpu: "0.5"}}}]}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {generateName: hook-, annotations: {argocd.argoproj.io/hook: PreSync}}}
{{- if ne .Values.version "v3" }}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: until-v3}}
{{- end }}
`,
	"migrating/objects.yaml": `
apiVersion: v1
kind: Pod
metadata: {generateName: migrate-, annotations: {argocd.argoproj.io/hook: PreSync}}
spec: {restartPolicy: Never, containers: [{name: main, image: migrate}]}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {version: migrated}}
`,
	"data/settings.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}",
	"data/claim.yaml": `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {volumeName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`,
	"deleted/settings.yaml":     "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {version: back}}",
	"linked/kustomization.yaml": `{resources: ["` + fileURL + `"]}`,
	"plugged/settings.in": `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {version: WORD}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {generateName: hook-, annotations: {argocd.argoproj.io/hook: PreSync}}}
`,
	"parts/changed/settings.yaml": settingsAt("v1"),
	"parts/same/settings.yaml":    settingsAt("v1"),
	"frozen/kustomization.yaml":   "{resources: [role.yaml], labels: [{pairs: {team: shop}}]}",
	"frozen/role.yaml":            "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: shop}}",
}

const shop = `
apiVersion: flotilla.dev/v1alpha1
kind: FleetProject
metadata: {name: shop}
spec:
  sourceRepos: ["` + repoURL + `"]
  destinations: [{name: member, namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: shop}
spec:
  goTemplate: true
  generators: [{list: {elements: [{env: dev}, {env: prod}]}}]
  template:
    metadata: {name: "shop-{{.env}}", labels: {env: "{{.env}}"}}
    spec:
      project: shop
      source: {repoURL: "` + repoURL + `", targetRevision: main, path: chart}
      destination: {name: member, namespace: "{{.env}}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
        - {name: dev, matchExpressions: [{key: env, operator: In, values: [dev]}]}
        - {name: prod, matchExpressions: [{key: env, operator: In, values: [prod]}], approval: true}
`

func loneApp(name string) string {
	return strings.ReplaceAll(`
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: NAME, labels: {app: NAME}, finalizers: [resources-finalizer.argocd.argoproj.io]}
spec:
  project: shop
  source: {repoURL: "`+repoURL+`", targetRevision: main, path: NAME}
  destination: {server: "`+memberURL+`", namespace: NAME}
  syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
`, "NAME", name)
}

// TestRecord writes the folder of a new version. It leaves a set at its third release, which prod
// has yet to get; an app whose hook is running; one that is suspended; one whose claim waits for
// confirmation; the record of one that was deleted; what a receiver has been told; an app that a plugin has
// rendered; a set that reads a file by URL; and one with an app that two releases have left unchanged.
func TestRecord(t *testing.T) {
	version := os.Getenv("FLOTILLA_RECORD")
	if version == "" {
		t.Skip("FLOTILLA_RECORD names the version to record")
	}
	dir := filepath.Join("testdata", version)
	if _, err := os.Stat(dir); err == nil {
		t.Fatalf("%s exists, and what a version has stored never changes", dir)
	}
	f := newFixture(t)
	e2e.Must(t, f.Hub.Client.Create(t.Context(), f.access))
	f.servesFile.Store(true)
	f.startPlugin("recorded")
	e2e.Must(t, f.replica.Start(t.Context()))
	commit := f.Commit(firstCommit)
	f.Apply(receiverSecret(f.webhook.URL))
	f.Apply(shop + "---" + parts + "---" + loneApp("migrating") + "---" + loneApp("frozen") + "---" + loneApp("data") + "---" + loneApp("deleted"))
	e2e.Must(t, f.Hub.Client.Delete(t.Context(), f.awaitReason("deleted", v1alpha1.ReasonAppReady)))
	f.AwaitGone(f.Hub, "deleted", &v1alpha1.FleetApp{})
	f.awaitReason("data", string(v1alpha1.HealthProgressing))
	f.awaitApproval()
	for _, next := range []string{"v2", "v3"} {
		f.CLI("rollout", "approve", "shop", "--step", "prod", "--reason", "dev looks well")
		f.AwaitRollout("shop", commit)
		f.AwaitRollout("parts", commit)
		commit = f.Commit(gitserver.Files{"chart/values.yaml": "version: " + next, "data/claim.yaml": "# gone", "parts/changed/settings.yaml": settingsAt(next)})
		f.RefreshSet("parts")
		f.RefreshSet("shop")
		f.awaitApproval()
	}
	f.AwaitRollout("parts", commit)
	f.recordRenders(commit)
	f.RefreshApp("data")
	f.awaitReason("data", v1alpha1.ReasonAwaitingConfirmation)
	f.CLI("rollout", "pause", "shop", "--reason", "lunch")
	f.CLI("rollout", "resume", "shop")
	f.awaitApproval()
	f.awaitReason("frozen", v1alpha1.ReasonAppReady)
	f.recordAnOutage()
	f.CLI("suspend", "app", "frozen", "--reason", "an incident")
	f.AwaitApp("frozen", "is suspended", isSuspended)
	f.AwaitSet("shop", "tells what prod is to get", func(s *v1alpha1.FleetSet) bool {
		return len(s.Status.Diffs) > 0 && len(s.Status.History[len(s.Status.History)-1].Images) > 0
	})
	f.AwaitApp("migrating", "waits for its hook", func(app *v1alpha1.FleetApp) bool {
		return app.Status.OperationState != nil && strings.Contains(app.Status.OperationState.Message, "migrate-")
	})

	// The hub is read while the replica holds its Lease and its claims, as a crash would leave it.
	files := map[string][]byte{"hub.yaml": f.dumpHub()}
	e2e.Must(t, f.replica.Stop())
	files["member.yaml"] = f.dumpMember()
	history, err := f.Repo.Git("fast-export", gitserver.Main)
	e2e.Must(t, err)
	files["repository.txt"] = []byte(history + "\n")
	caches, err := filepath.Glob(filepath.Join(f.replica.DataDir, "clusters", "member-*.db"))
	if err != nil || len(caches) != 1 {
		t.Fatalf("want one cache file, got %q, %v", caches, err)
	}
	files[filepath.Base(caches[0])+".gz"] = compress(t, caches[0])
	files[stored.ObjectsFile] = f.recordObjects()

	e2e.Must(t, os.MkdirAll(dir, 0o755))
	for name, content := range files {
		e2e.Must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
}

func (f *fixture) dumpHub() []byte {
	f.T.Helper()
	kinds := []string{"v1 Secret", "coordination.k8s.io/v1 Lease"}
	for _, kind := range flotillaKinds() {
		// A ticket lasts for one request.
		if kind != "FleetTicket" {
			kinds = append(kinds, v1alpha1.GroupVersion.String()+" "+kind)
		}
	}
	objects := f.list(f.Hub, client.InNamespace(f.Namespace), kinds...)
	for _, object := range objects {
		if object.GetUID() == f.access.UID {
			unstructured.RemoveNestedField(object.Object, "data", "config")
		} else if object.GetName() == receiverName {
			unstructured.RemoveNestedField(object.Object, "data", "url")
		}
	}
	return bytes.ReplaceAll(f.encode(objects), []byte(f.replica.GossipAddress), []byte(gossipAddress))
}

func (f *fixture) dumpMember() []byte {
	f.T.Helper()
	// This write is later than the versions in the cache file, so that Plant passes them too.
	f.Patch(f.member, "kube-system", &corev1.Namespace{}, `{"metadata": {"annotations": {"recorded": "true"}}}`)
	named, err := labels.Parse("kubernetes.io/metadata.name in (kube-system, dev, prod, migrating, frozen, data, deleted, linked, plugged, changed, same)")
	e2e.Must(f.T, err)
	return f.encode(slices.Concat(
		f.list(f.member, client.MatchingLabelsSelector{Selector: named}, "v1 Namespace"),
		slices.DeleteFunc(f.list(f.member, client.InNamespace("kube-system"), "v1 ConfigMap"), func(o *unstructured.Unstructured) bool {
			return !strings.HasPrefix(o.GetName(), "flotilla-")
		}),
		f.list(f.member, client.HasLabels{v1alpha1.LabelManaged},
			"v1 ConfigMap", "v1 Secret", "v1 ServiceAccount", "v1 Pod", "v1 PersistentVolumeClaim", "batch/v1 CronJob", "rbac.authorization.k8s.io/v1 ClusterRole")))
}

// list reads kinds that are written as "apiVersion kind". Each must have an object.
func (f *fixture) list(cluster *sandbox.Cluster, which client.ListOption, kinds ...string) (objects []*unstructured.Unstructured) {
	f.T.Helper()
	for _, kind := range kinds {
		apiVersion, name, _ := strings.Cut(kind, " ")
		var list unstructured.UnstructuredList
		list.SetAPIVersion(apiVersion)
		list.SetKind(name + "List")
		e2e.Must(f.T, cluster.Client.List(f.T.Context(), &list, which))
		if len(list.Items) == 0 {
			f.T.Fatalf("%s holds no %s: have the recording make one", cluster.Name, name)
		}
		for i := range list.Items {
			objects = append(objects, &list.Items[i])
		}
	}
	return objects
}

func (f *fixture) encode(objects []*unstructured.Unstructured) (documents []byte) {
	f.T.Helper()
	for _, object := range objects {
		text, err := yaml.Marshal(object.Object)
		e2e.Must(f.T, err)
		documents = append(append(documents, "---\n"...), text...)
	}
	return documents
}

func compress(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	e2e.Must(t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(content)
	e2e.Must(t, errors.Join(err, packer.Close()))
	return packed.Bytes()
}
