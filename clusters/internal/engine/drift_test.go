package engine_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestDriftIsNamedAndHealed(t *testing.T) {
	s := newSite(t)
	web, settings, db := deployment("web", "image: web:1, args: [a, b]"), configMap("web", "a: one, b: ''"), secret("db", "password: first-secret")
	policy := object("networking.k8s.io/v1", "NetworkPolicy", "deny", "spec: {podSelector: {}}", nil)
	a := s.app("web").sync(web, settings, db, policy, job("migrate", "migrate:1", hook("PreSync")))
	for _, c := range []struct{ manifest, patch, field, manager string }{
		{web, `{"spec": {"replicas": 3}}`, "spec.replicas", "someone"},
		{web, `{"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "web:9"}]}}}}`, "spec.template.spec.containers[name=main].image", "someone"},
		{web, `{"spec": {"template": {"spec": {"containers": [{"name": "main", "args": ["a"]}]}}}}`, "spec.template.spec.containers[name=main].args", "someone"},
		{settings, `{"data": {"b": null}}`, "data.b", ""},
		{settings, `{"metadata": {"labels": null}}`, "metadata.labels.flotilla.dev/managed", ""},
		{settings, `{"metadata": {"annotations": null}}`, "metadata.annotations.flotilla.dev/mark", ""},
		{db, `{"stringData": {"password": "second-secret"}}`, "data.password", "someone"},
		{policy, `{"spec": {"podSelector": {"matchLabels": {"a": "b"}}}}`, "spec.podSelector", "someone"},
	} {
		s.edit("someone", c.manifest, c.patch)
		drifted := a.reads(v1alpha1.SyncOutOfSync, c.field, c.manager).Drifted
		if len(drifted) != 1 || !reflect.DeepEqual(drifted[0].Fields, []string{c.field}) || drifted[0].Manager != c.manager {
			t.Fatalf("after %s: %+v", c.patch, drifted)
		}
		start := time.Now()
		a.begin(heal).succeeds()
		a.reads(v1alpha1.SyncSynced)
		if got := s.writes(start); len(got) != 1 {
			t.Fatalf("after %s the heal wrote %q", c.patch, got)
		}
	}
	s.wantField(policy, "spec.podSelector", "map[]")
	s.wantField(settings, "data", "map[a:one b:]")

	s.remove(settings)
	a.isHealth(v1alpha1.HealthMissing, "ConfigMap ${NS}/web")
	a.reads(v1alpha1.SyncOutOfSync, "was deleted in the cluster")
	a.begin(heal).succeeds()
	a.reads(v1alpha1.SyncSynced)
	if n := s.runs("jobs", "migrate"); n != 1 {
		t.Fatalf("the hook ran %d times", n)
	}
}

func TestAHealDeploysNothingNew(t *testing.T) {
	s := newSite(t)
	a := s.app("web").sync(configMap("a", "v: one"), configMap("b", "v: one"), configMap("old", ""))
	s.edit("someone", configMap("a", ""), `{"data": {"v": "x"}}`)
	a.reads(v1alpha1.SyncOutOfSync, "data.v")
	start := time.Now()
	a.render(configMap("a", "v: one"), configMap("b", "v: two"), configMap("new", "")).begin(heal).succeeds()
	s.wantWrites(start, "patch configmaps/a")
}

func TestDefaultsNormalFormsAndOthersFieldsAreNoDrift(t *testing.T) {
	s := newSite(t)
	db := object("apps/v1", "StatefulSet", "db", `spec:
  replicas: 0
  serviceName: db
  selector: {matchLabels: {app: db}}
  updateStrategy: {}
  template:
    metadata: {labels: {app: db}}
    spec:
      hostNetwork: false
      containers:
      - name: db
        image: db:1
        ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]
        resources: {requests: {cpu: 1000m, memory: 1024Mi}, limits: {cpu: 2}}
      - {name: side, image: side:1, resources: {}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`, nil)
	aggregate := object("rbac.authorization.k8s.io/v1", "ClusterRole", "${NS}",
		"rules: []\naggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}}]}", nil)
	a := s.app("web").sync(db, service("web"), aggregate)
	s.edit("someone", db, `{"metadata": {"labels": {"a": "b"}}, "spec": {"replicas": 1, "updateStrategy": {"rollingUpdate": {"partition": 1}},
		"template": {"spec": {"containers": [{"name": "injected", "image": "proxy:1"}, {"name": "side", "resources": {"limits": {"cpu": "1"}}}]}}}}`)
	s.edit("someone", db, `{"spec": {"replicas": 0}}`)
	start := time.Now()
	a.staysSynced()
	if got := s.requests().Since(start).Where(func(r sandbox.Request) bool { return r.Verb == "patch" }); len(got) > 0 {
		t.Fatalf("a comparison sent\n%s", got)
	}

	s.edit("someone", db, `{"spec": {"template": {"spec": {"containers": [{"name": "db", "resources": {"requests": {"cpu": "500m"}}}]}}}}`)
	if got := a.reads(v1alpha1.SyncOutOfSync, "requests.cpu").Drifted[0].Fields; len(got) != 1 {
		t.Fatalf("fields: %q", got)
	}
}

func TestAKeyThatLeavesStringDataLeavesTheSecret(t *testing.T) {
	s := newSite(t)
	s.app("web").sync(secret("db", "a: one, b: two")).sync(secret("db", "a: one"))
	s.wantField(secret("db", ""), "data", "map[a:b25l]")
}

func TestAStuckAppSaysWhyDownToThePod(t *testing.T) {
	s := newSite(t)
	a := s.app("web").sync(deployment("web", "image: web:9-missing"))
	if c := a.isHealth(v1alpha1.HealthProgressing, "Deployment.apps ${NS}/web", "ImagePullBackOff", "web:9-missing"); c.RecheckAfter == 0 {
		t.Fatal("no comparison is asked for that would renew the cause")
	}
	a.sync(deployment("web", "image: web:9-missing", `argocd.argoproj.io/ignore-healthcheck: "true"`)).isHealth(v1alpha1.HealthHealthy)
}

func TestAWaveWaitsForTheFirstStatusOfACustomResourceThatDeclaresOne(t *testing.T) {
	s := newSite(t)
	reporting := strings.Replace(crd(sized), "properties: {spec:", "properties: {status: {type: object, x-kubernetes-preserve-unknown-fields: true}, spec:", 1) +
		"\n    subresources: {status: {}}"
	a := s.app("web").render(reporting, widget("db", "size: 1"), configMap("next", "", wave(1)))
	a.begin().waits("Widget.${NS}.example.com ${NS}/db", "no controller has given it a status")
	if s.live(configMap("next", "")) != nil {
		t.Fatal("the next wave began")
	}
	a.compares("the widget is Progressing", func(c clusters.Comparison) error {
		if state := c.Resources[1].Health; state.Status != v1alpha1.HealthProgressing || c.RecheckAfter == 0 {
			return fmt.Errorf("it is %+v, and is looked at again after %s", state, c.RecheckAfter)
		}
		return nil
	})
	seen := client.RawPatch(types.MergePatchType, []byte(`{"status": {"observedGeneration": 1}}`))
	e2e.Must(t, s.member.Client.Status().Patch(t.Context(), s.identify(widget("db", "")), seen))
	a.succeeds()
	a.isHealth(v1alpha1.HealthHealthy)
}

func TestDiffIsTheServersDryRunWithSecretsMasked(t *testing.T) {
	s := newSite(t)
	a := s.app("web").sync(deployment("web", "image: web:1"), service("web"), secret("db", "same: first-secret, key: second-secret"), secret("old", "key: third-secret"))
	s.edit("another-tool", secret("db", ""), `{"metadata": {"annotations": {"example.com/original": "key: second-secret"}}}`)
	a.render(deployment("web", "image: web:2"), service("web"), secret("db", "same: first-secret, key: fourth-secret"),
		namespace("${NS}-new"), in("${NS}-new", secret("new", "key: fifth-secret")), configMap("bad", "a: 1"), job("migrate", "migrate:1", hook("PreSync")))
	start := time.Now()
	oneOff, err := clusters.Open(t.Context(), clusters.Options{Name: "dev", Config: s.config, HubID: "hub", DigestKey: []byte("any key will do")})
	e2e.Must(t, err)
	defer oneOff.Close()
	diffs, err := oneOff.Diff(t.Context(), a.App)
	e2e.Must(t, err)
	s.wantWrites(start)

	byName := map[string]clusters.ObjectDiff{}
	for _, diff := range diffs {
		byName[diff.Ref.Name] = diff
	}
	data, _, _ := unstructured.NestedStringMap(byName["db"].Target.Object, "data")
	defaulted, _, _ := unstructured.NestedString(byName["web"].Target.Object, "spec", "strategy", "type")
	text, err := json.Marshal(diffs)
	e2e.Must(t, err)
	for what, ok := range map[string]bool{
		"six objects differ":              len(diffs) == 6,
		"the target has defaults":         defaulted == "RollingUpdate",
		"the changed key is told":         data["same"] == "********" && data["key"] == "******** (changed)",
		"the new object has no live side": byName["new"].Live == nil && byName["new"].Problem == "",
		"the pruned one has no target":    byName["old"].Live != nil && byName["old"].Target == nil,
		"the bad one has its cause":       strings.Contains(byName["bad"].Problem, "expected string"),
		"no value shows":                  !strings.Contains(string(text), "-secret") && !strings.Contains(string(text), "Zmlyc3Qtc2VjcmV0"),
	} {
		if !ok {
			t.Errorf("not so: %s, in %s", what, text)
		}
	}
}
