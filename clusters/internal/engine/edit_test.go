package engine_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
)

// deployWithHelm leaves an object and the record of its release as helm install does.
func (s *site) deployWithHelm(release, manifest string) {
	obj := s.identify(manifest)
	annotations := map[string]string{"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": s.ns}
	for name, value := range obj.GetAnnotations() {
		annotations[name] = value
	}
	obj.SetAnnotations(annotations)
	e2e.Must(s.t, s.member.Client.Create(s.t.Context(), obj, client.FieldOwner("helm")))

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	e2e.Must(s.t, json.NewEncoder(packer).Encode(map[string]string{"name": release, "manifest": "---\n# Source: web/templates/web.yaml\n" + manifest + "\n"}))
	e2e.Must(s.t, packer.Close())
	record := s.identify(secret("sh.helm.release.v1."+release+".v1", "release: "+base64.StdEncoding.EncodeToString(packed.Bytes())))
	record.SetLabels(map[string]string{"owner": "helm", "name": release, "status": "deployed"})
	e2e.Must(s.t, s.member.Client.Create(s.t.Context(), record, client.FieldOwner("helm")))
}

func (s *site) jsonPatch(manager, manifest, patch string) {
	s.t.Helper()
	e2e.Must(s.t, s.member.Client.Patch(s.t.Context(), s.identify(manifest), client.RawPatch(types.JSONPatchType, []byte(patch)), client.FieldOwner(manager)))
}

// wantParts checks what a live field holds, or with a leading "!", what it does not.
func (s *site) wantParts(manifest, path string, parts ...string) {
	s.t.Helper()
	got := s.field(manifest, path)
	for _, part := range parts {
		if text, unwanted := strings.CutPrefix(part, "!"); strings.Contains(got, text) == unwanted {
			s.t.Fatalf("%s is %s, want %s", path, got, part)
		}
	}
}

// heals repairs the drift that the words name.
func (a *app) heals(words ...string) {
	a.t.Helper()
	a.reads(v1alpha1.SyncOutOfSync, words...)
	a.begin(heal).succeeds()
	a.reads(v1alpha1.SyncSynced)
}

const containers = "spec.template.spec.containers"

func inContainer(fields string) string {
	return `{"spec": {"template": {"spec": {"containers": [{"name": "main", ` + fields + `}]}}}}`
}

func withoutReplicas(manifest string) string {
	return strings.Replace(manifest, "  replicas: 1\n", "", 1)
}

func withReplicas(n int, manifest string) string {
	return strings.Replace(manifest, "replicas: 1", fmt.Sprint("replicas: ", n), 1)
}

func TestAOneOfChangesItsMemberInPlace(t *testing.T) {
	s := newSite(t)
	web, adopted := deployment("web", "image: web:1"), deployment("adopted", "image: web:1, livenessProbe: {httpGet: {port: 80}}")
	const recreate = "\n  strategy: {type: Recreate}"
	s.deployAs("helm", "create", adopted)
	a := s.app("web").sync(web, adopted)
	uid := s.field(web, "metadata.uid")
	a.sync(web+recreate, strings.Replace(adopted, "httpGet", "tcpSocket", 1)+recreate).staysSynced()
	s.wantField(web, "spec.strategy", "map[type:Recreate]")
	s.wantField(web, "metadata.uid", uid)
	s.wantField(adopted, "spec.strategy", "map[type:Recreate]")
	s.wantParts(adopted, containers, "tcpSocket", "!httpGet")
}

func TestARefusalRemovesOnlyWhatStandsInTheManifestsWay(t *testing.T) {
	s := newSite(t)
	definition := strings.Replace(crd("disk: {type: string, default: small}, bucket: {type: string}, mode: {type: string, default: disk}, zone: {type: string}, size: {type: integer}, floor: {type: integer}"),
		"spec: {type: object,", `spec: {type: object, x-kubernetes-validations: [{rule: "!(has(self.bucket) && has(self.zone))"}, {rule: "!has(self.floor) || self.size >= self.floor"}],`, 1)
	w := widget("w", "")
	a := s.app("web").sync(definition, widget("w", "size: 5"))
	s.edit("operator", w, `{"spec": {"zone": "a", "floor": 3}}`)
	a.staysSynced()
	a.render(definition, widget("w", "size: 2")).begin().fails("self.size >= self.floor")
	s.wantField(w, "spec", "map[disk:small floor:3 mode:disk size:5 zone:a]")
	a.sync(definition, widget("w", "size: 5, bucket: b"))
	s.wantField(w, "spec", "map[bucket:b disk:small floor:3 mode:disk size:5]")
}

func TestAListWithTwoItemsOfOneKeyIsWrittenAsItIs(t *testing.T) {
	s := newSite(t)
	container := func(n int) string {
		return fmt.Sprintf(`image: "web:%d", ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}],
      env: [{name: A, value: a}, {name: B, value: "$(A)"}, {name: A, value: b}]`, n)
	}
	web := deployment("web", container(1))
	a := s.app("web").sync(web, strings.Replace(job("migrate", "migrate:1", hook("PreSync")), `"migrate:1"`, `"migrate:1", ports: [{containerPort: 80}, {containerPort: 80}]`, 1))
	s.edit("injector", web, `{"spec": {"template": {"spec": {"containers": [{"name": "proxy", "image": "proxy:1"}]}}}}`)
	a.sync(deployment("web", container(2))).staysSynced()
	s.wantParts(web, containers, "web:2", "name:http", "name:metrics", "proxy:1", "[map[name:A value:a] map[name:B value:$(A)] map[name:A value:b]]")

	a.render(deployment("web", container(2)+", colour: red")).begin().fails("colour")
	a.sync(deployment("web", "image: web:2"))
	s.wantParts(web, containers, "!containerPort", "!env", "proxy:1")
}

func TestAListWithAnEmptyItemIsAccepted(t *testing.T) {
	s := newSite(t)
	pulling := func(secrets string) string {
		return strings.Replace(deployment("web", "image: web:1"), "spec: {containers", "spec: {imagePullSecrets: "+secrets+", containers", 1)
	}
	s.app("web").sync(pulling("[null]")).sync(pulling("[null, {name: registry}]")).staysSynced()
	s.wantField(pulling("[]"), "spec.template.spec.imagePullSecrets", "[map[] map[name:registry]]")
}

func TestAdoptingAVariableThatIsSetTwiceRestartsNoPod(t *testing.T) {
	s := newSite(t)
	web := deployment("web", "image: web:1, env: [{name: A, value: a}, {name: A, value: b}], ports: [{containerPort: 80}, {containerPort: 80}]")
	s.deployWithHelm("web", web)
	template := s.field(web, "spec.template")
	s.app("web").sync(web).sync(withReplicas(0, web)).staysSynced()
	s.wantField(web, "spec.template", template)
}

func TestAdoptionFromHelmRemovesWhatAnUpgradeWould(t *testing.T) {
	s := newSite(t)
	web := deployment("web", "image: web:1")
	s.deployWithHelm("web", withReplicas(2, deployment("web", "image: web:1, env: [{name: OLD, value: a}]")))
	s.deployWithHelm("db", secret("db", "user: a, password: b"))
	s.app("web").sync(withoutReplicas(web), secret("db", "user: a"))
	s.wantParts(web, containers, "!OLD")
	s.wantField(web, "spec.replicas", "2")
	s.wantParts(secret("db", ""), "data", "password")
}

func TestAnEditOfAnItemsKeyIsRepaired(t *testing.T) {
	s := newSite(t)
	named := func(name string) string {
		return strings.Replace(service(name), "{port: 80}", "{name: http, port: 80}", 1)
	}
	const renumber = `[{"op": "replace", "path": "/spec/ports/0/port", "value": 81}]`
	s.deployAs("helm", "create", named("adopted"))
	s.jsonPatch("kubectl-patch", named("adopted"), renumber)
	a := s.app("web").sync(named("web"), service("unnamed"), named("adopted"))
	s.wantParts(named("adopted"), "spec.ports", "port:80 ", "!port:81 ")
	for _, manager := range []string{"kubectl-patch", "some-script"} {
		for _, manifest := range []string{named("web"), service("unnamed"), named("adopted")} {
			address := s.field(manifest, "spec.clusterIP")
			s.jsonPatch(manager, manifest, renumber)
			a.heals("spec.ports[port=80]")
			s.wantParts(manifest, "spec.ports", "port:80 ", "!port:81 ")
			s.wantField(manifest, "spec.clusterIP", address)
		}
	}
}

func TestWhatAPersonAddsIsDriftAndWhatAControllerAddsIsNot(t *testing.T) {
	s := newSite(t)
	web, settings := withoutReplicas(deployment("web", "image: web:1")), configMap("web", "a: one")
	a := s.app("web")
	a.Spec.IgnoreDifferences = []v1alpha1.IgnoreDifference{
		{Group: "apps", Kind: "Deployment", JSONPointers: []string{"/spec/minReadySeconds"}, ManagedFieldsManagers: []string{"headlamp"}},
	}
	a.sync(web, settings)
	s.edit("reloader", web, inContainer(`"env": [{"name": "STAMP", "value": "1"}]`))
	s.edit("kubectl-rollout", web, `{"spec": {"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "then"}}}}}`)
	s.edit("k9s", web, `{"spec": {"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "now"}}}}}`)
	s.edit("kubectl-edit", web, `{"spec": {"replicas": 0, "minReadySeconds": 1}}`)
	s.edit("headlamp", web, `{"metadata": {"labels": {"trusted": "yes"}}}`)
	a.staysSynced()
	spec := s.field(web, "spec")

	for _, c := range []struct{ manager, manifest, patch, field string }{
		{"kubectl-set", web, inContainer(`"env": [{"name": "DEBUG", "value": "1"}]`), "containers[name=main].env[name=DEBUG]"},
		{"kubectl-edit", web, inContainer(`"readinessProbe": {"httpGet": {"port": 80}}`), "readinessProbe"},
		{"kubectl-patch", web, `{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null}}}`, "spec.strategy.type"},
		{"kubectl-label", settings, `{"metadata": {"labels": {"debug": "yes"}}}`, "metadata.labels.debug"},
		{"kubectl.exe", settings, `{"data": {"debug": "yes"}}`, "data.debug"},
	} {
		s.edit(c.manager, c.manifest, c.patch)
		start := time.Now()
		a.reads(v1alpha1.SyncOutOfSync, c.field, "by "+c.manager)
		e2e.WantNone(t, "request to find the drift", s.requests().Since(start).In(s.ns).For("configmaps", "web"))
		a.heals()
		s.wantField(web, "spec", spec)
		s.wantField(settings, "data", "map[a:one]")
		s.wantParts(settings, "metadata.labels", "!debug")
	}
	s.wantField(web, "metadata.labels.trusted", "yes")
}

func TestARepairDestroysNoData(t *testing.T) {
	s := newSite(t)
	db, filled, frozen := secret("db", "user: a"), configMap("filled", ""), configMap("frozen", "a: one")
	a := s.app("web").sync(db, filled, frozen)
	s.edit("kubectl-edit", db, `{"stringData": {"password": "only-copy"}}`)
	s.edit("kubectl-edit", filled, `{"data": {"licence": "only-copy"}, "metadata": {"finalizers": ["example.com/hold"], "annotations": {"helm.sh/resource-policy": "keep"}}}`)
	a.staysSynced()

	for _, manifest := range []string{db, filled} {
		s.edit("kubectl-label", manifest, `{"metadata": {"labels": {"debug": "yes"}}}`)
		a.heals("metadata.labels.debug")
	}
	// The server lets nobody take immutable off again.
	s.edit("kubectl-edit", frozen, `{"immutable": true, "metadata": {"labels": {"debug": "yes"}}}`)
	a.heals("immutable")
	s.wantParts(frozen, "metadata.labels", "!debug")

	a.sync(secret("db", "user: b"), configMap("filled", "a: one"), frozen).staysSynced()
	s.wantField(db, "data", "map[password:b25seS1jb3B5 user:Yg==]")
	s.wantField(filled, "data", "map[a:one licence:only-copy]")
	s.wantParts(filled, "metadata", "finalizers:[example.com/hold]", "helm.sh/resource-policy:keep")

	s.edit("kubectl-label", db, `{"metadata": {"labels": {"debug": "yes"}}}`)
	a.reads(v1alpha1.SyncOutOfSync, "metadata.labels.debug")
	progress := a.render(secret("db", "user: c")+"\ncolour: red", configMap("filled", "a: one"), frozen).begin().fails("colour")
	if strings.Contains(fmt.Sprint(progress), "b25seS1jb3B5") {
		t.Fatalf("the password shows: %+v", progress)
	}
	s.edit("kubectl-edit", filled, `{"metadata": {"finalizers": null}}`)
}

func TestAdditionsFromBeforeAnAdoptionOrAnUpgradeStay(t *testing.T) {
	s := newSite(t)
	adopted, upgraded := deployment("adopted", "image: web:1"), deployment("upgraded", "image: web:1, env: [{name: A}, {name: B}]")
	s.deployAs("helm", "create", adopted)
	s.edit("kubectl-set", adopted, inContainer(`"env": [{"name": "EARLY", "value": "1"}]`))
	a := s.app("web").sync(adopted, upgraded)
	s.jsonPatch("kubectl-edit", upgraded, `[{"op": "replace", "path": "/spec/template/spec/containers/0/env", "value": [{"name": "B"}, {"name": "A"}, {"name": "EARLY"}]}]`)
	a.reads(v1alpha1.SyncOutOfSync, "the order of", "EARLY")
	// An inventory of the first release has no such field.
	a.Inventory[1].Kept = ""
	a.staysSynced()

	for _, manifest := range []string{adopted, upgraded} {
		s.edit("kubectl-set", manifest, inContainer(`"env": [{"name": "LATE", "value": "1"}]`))
		a.heals("env[name=LATE]")
		s.wantParts(manifest, containers, "EARLY", "!LATE")
	}
	a.sync(deployment("adopted", "image: web:2, env: [{name: A}]"), deployment("upgraded", "image: web:2")).staysSynced()
	s.wantParts(adopted, containers, "EARLY", "web:2")
	s.wantParts(upgraded, containers, "EARLY", "web:2")
}

func TestACommitThatRemovesReplicasLeavesTheLiveCount(t *testing.T) {
	scaler := object("autoscaling/v2", "HorizontalPodAutoscaler", "web", "spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}", nil)
	web := deployment("web", "image: web:1")
	for name, before := range map[string]func(*app){
		"applied":  func(a *app) { a.sync(withReplicas(4, web)) },
		"adopted":  func(a *app) { a.deployAs("argocd-controller", "client-side", withReplicas(4, web)) },
		"replaced": func(a *app) { a.sync(withReplicas(4, web)).Spec.SyncPolicy.SyncOptions = []string{"Replace=true"} },
		"ignored": func(a *app) {
			a.sync(withReplicas(4, web)).Spec.IgnoreDifferences = []v1alpha1.IgnoreDifference{{Group: "apps", Kind: "Deployment", JSONPointers: []string{"/spec/replicas"}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			a := s.app("web")
			before(a)
			a.sync(withoutReplicas(web), scaler)
			s.wantField(web, "spec.replicas", "4")
			a.sync(withoutReplicas(web)+"\n  minReadySeconds: 1", scaler)
			s.wantField(web, "spec.replicas", "4")
			a.sync(withReplicas(0, web), scaler)
			s.wantField(web, "spec.replicas", "0")
		})
	}
}

func TestOnlyACountThatCanBeScaledOrARespectedFieldOutlivesItsManifest(t *testing.T) {
	s := newSite(t)
	definition := crd("replicas: {type: integer}, weight: {type: integer}, " + sized)
	a := s.app("web", "RespectIgnoreDifferences=true")
	a.Spec.IgnoreDifferences = []v1alpha1.IgnoreDifference{{Group: "*", Kind: "Widget", JSONPointers: []string{"/spec/weight"}}}
	a.sync(definition, widget("w", "size: 1, replicas: 3, weight: 7")).sync(definition, widget("w", "size: 1"))
	s.wantField(widget("w", ""), "spec", "map[size:1 weight:7]")
}
