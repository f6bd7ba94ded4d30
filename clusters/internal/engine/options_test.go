package engine_test

import (
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
)

func reselected(manifest string) string {
	return strings.ReplaceAll(manifest, "app: web", "app: other")
}

func TestForceRecreatesOnlyWhatWouldBeAccepted(t *testing.T) {
	s := newSite(t)
	web := deployment("web", "image: web:1")
	a := s.app("web").sync(web)
	uid := s.field(web, "metadata.uid")
	start := time.Now()
	a.render(reselected(web)).begin().fails("field is immutable")

	invalid := deployment("web", "image: web:1, ports: [{containerPort: 99999}]")
	for _, set := range [][]string{{"Force=true"}, {"Force=true", "Replace=true"}} {
		a.Spec.SyncPolicy.SyncOptions = set
		a.render(invalid).begin().fails("between 1 and 65535")
		a.render(reselected(invalid)).begin().fails("between 1 and 65535")
		a.render(reselected(deployment("web", "image: web:1", options("Delete=false")))).begin().fails("field is immutable")
	}
	s.wantWrites(start)

	a.Spec.SyncPolicy.SyncOptions = nil
	a.render(reselected(web)).begin(func(op *clusters.Operation) {
		op.Request.SyncStrategy = &v1alpha1.SyncStrategy{Hook: &v1alpha1.SyncStrategyOptions{Force: true}}
	}).succeeds()
	a.reads(v1alpha1.SyncSynced)
	if s.field(web, "metadata.uid") == uid {
		t.Fatal("the Deployment was not created anew")
	}
	a.sync(deployment("web", "image: web:1", options("Force=true")))
	s.wantField(web, "spec.selector.matchLabels.app", "web")
}

func TestForceWithReplaceRunsAJobOnceASync(t *testing.T) {
	s := newSite(t)
	manifests := []string{job("report", "report:1", options("Force=true,Replace=true")), configMap("after", "", wave(1))}
	a := s.app("web").sync(manifests...).sync(manifests...)
	a.crash()
	a.succeeds()
	a.begin(heal).succeeds()
	a.begin(func(op *clusters.Operation) { op.Request.SyncOptions = []string{"ApplyOutOfSyncOnly=true"} }).succeeds()
	if n := s.runs("jobs", "report"); n != 2 {
		t.Fatalf("the Job ran %d times in two syncs", n)
	}
}

func TestReplaceDropsWhatOthersAdded(t *testing.T) {
	s := newSite(t)
	a := s.app("web", "Replace=true", "ServerSideApply=true").sync(configMap("web", "a: one"), service("web"))
	s.edit("someone", configMap("web", ""), `{"data": {"extra": "x"}}`)
	start := time.Now()
	a.sync(configMap("web", "a: two"), service("web")).staysSynced()
	s.wantField(configMap("web", ""), "data", "map[a:two]")
	s.wantWrites(start, "update configmaps/web")

	a.Spec.SyncPolicy.SyncOptions = []string{"ServerSideApply=false"}
	a.sync(configMap("web", "b: three"), service("web"))
	s.wantField(configMap("web", ""), "data", "map[b:three]")
}

func TestValidateFalseDropsUnknownFields(t *testing.T) {
	s := newSite(t)
	odd := deployment("web", "image: web:1, imagePolicy: Always, colour: red") + "\n  speed: 3"
	s.app("web", "Validate=false").sync(odd, crd(sized), widget("w", "size: 1, a.b: 2"), job("odd", "odd:1", hook("PreSync"))+"\n  speed: 3").staysSynced()
	s.wantField(widget("w", ""), "spec", "map[size:1]")
}

func TestWhatChartsCommonlyEmitIsAccepted(t *testing.T) {
	s := newSite(t)
	twice := deployment("web", "image: web:1, args: null, resources: {}, env: [{name: A, value: one}, {name: A, value: two}]")
	exported := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, creationTimestamp: null, resourceVersion: '5', uid: abc, labels: null, annotations: null}\ndata: null"
	s.app("web").sync(twice, exported, configMap("twin", "a: one"), configMap("twin", "a: two"),
		crd(sized+", tags: {type: array, items: {type: string}}"), widget("w", "size: 1, tags: null")).staysSynced()
	if got := s.field(twice, "spec.template.spec.containers"); !strings.Contains(got, "env:[map[name:A value:two]]") {
		t.Fatalf("containers: %s", got)
	}
	s.wantField(configMap("twin", ""), "data.a", "two")
}

func TestFailOnSharedResource(t *testing.T) {
	s := newSite(t)
	first := s.app("first").sync(configMap("shared", "a: one"), configMap("own", ""))
	start := time.Now()
	second := s.app("second", "FailOnSharedResource=true").render(configMap("shared", "a: two"), configMap("more", ""))
	second.begin().fails("ConfigMap ${NS}/shared", "belongs to app ${NS}/first")
	s.wantWrites(start)

	first.render(configMap("own", ""))
	second.begin().succeeds()
	s.wantField(configMap("shared", ""), "data.a", "two")
}

func TestTwoAppsDoNotHealOneObjectAgainstEachOther(t *testing.T) {
	s := newSite(t)
	first := s.app("first").sync(configMap("shared", "a: one"))
	s.app("second").sync(configMap("shared", "a: two"))
	if c := first.reads(v1alpha1.SyncOutOfSync, "last applied by app ${NS}/second", "data.a"); len(c.Drifted) > 0 {
		t.Fatalf("a heal is asked for: %+v", c.Drifted)
	}
}

func TestIgnoredFieldsKeepTheirLiveValues(t *testing.T) {
	for name, rule := range map[string]v1alpha1.IgnoreDifference{
		"pointer": {Group: "apps", Kind: "Deployment", JSONPointers: []string{"/spec/replicas"}},
		"jq":      {Group: "apps", Kind: "Deployment", Name: "web", JQPathExpressions: []string{".spec | select(.replicas > 0) | .replicas"}},
		"manager": {Group: "*", Kind: "*", ManagedFieldsManagers: []string{"autoscaler"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			a, web := s.app("web"), deployment("web", "image: web:1")
			a.Spec.IgnoreDifferences = []v1alpha1.IgnoreDifference{rule}
			a.sync(web)
			s.edit("autoscaler", web, `{"spec": {"replicas": 4}}`)
			a.staysSynced()
			for _, image := range []string{"web:2", "web:3"} {
				a.sync(deployment("web", "image: "+image))
				s.wantField(web, "spec.replicas", "4")
				if got := s.field(web, "spec.template.spec.containers"); !strings.Contains(got, image) {
					t.Fatalf("containers: %s", got)
				}
			}
			a.Spec.SyncPolicy.SyncOptions = []string{"RespectIgnoreDifferences=false"}
			a.sync(web)
			s.wantField(web, "spec.replicas", "1")
		})
	}
}

func TestRespectIgnoreDifferencesKeepsEvenWhatNobodyElseWrote(t *testing.T) {
	s := newSite(t)
	a := s.app("web")
	a.Spec.IgnoreDifferences = []v1alpha1.IgnoreDifference{{Kind: "Secret", JSONPointers: []string{"/data/password"}}}
	a.sync(secret("db", "password: one, user: a")).sync(secret("db", "password: two, user: a"))
	s.wantField(secret("db", ""), "data.password", "dHdv")

	a.Spec.SyncPolicy.SyncOptions = []string{"RespectIgnoreDifferences=true"}
	a.sync(secret("db", "password: three, user: b"))
	s.wantField(secret("db", ""), "data", "map[password:dHdv user:Yg==]")
}

func TestForceKeepsALiveCountThatTheManifestDoesNotDecide(t *testing.T) {
	counted := deployment("web", "image: web:1")
	uncounted := strings.Replace(counted, "  replicas: 1\n", "", 1)
	for name, c := range map[string]struct {
		manifest   string
		ignored    bool
		live, want string
	}{
		"none":    {uncounted, false, "3", "3"},
		"zero":    {uncounted, false, "0", "0"},
		"ignored": {counted, true, "3", "3"},
		"named":   {counted, false, "3", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			a := s.app("web", "Force=true")
			if c.ignored {
				a.Spec.IgnoreDifferences = []v1alpha1.IgnoreDifference{{Group: "apps", Kind: "Deployment", JSONPointers: []string{"/spec/replicas"}}}
			}
			a.sync(c.manifest)
			s.edit("autoscaler", c.manifest, `{"metadata": {"finalizers": ["example.com/slow"]}, "spec": {"replicas": `+c.live+`}}`)
			a.failOver()
			a.render(reselected(c.manifest)).begin().waits("the old Deployment")
			s.edit("autoscaler", c.manifest, `{"metadata": {"finalizers": null}}`)
			s.awaitGone(c.manifest)
			a.crash()
			a.succeeds()
			s.wantField(c.manifest, "spec.selector.matchLabels.app", "other")
			s.wantField(c.manifest, "spec.replicas", c.want)
			a.staysSynced()
			a.sync(reselected(strings.Replace(c.manifest, "web:1", "web:2", 1)))
			s.wantField(c.manifest, "spec.replicas", c.want)
		})
	}
}
