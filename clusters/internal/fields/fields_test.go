package fields

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	obj := map[string]any{}
	if err := yaml.Unmarshal([]byte(text), &obj); err != nil {
		t.Fatal(err)
	}
	return obj
}

// owned returns a live object whose spec has the given sets of fields, by manager.
func owned(t *testing.T, spec string, sets map[string]string) map[string]any {
	var entries []string
	for manager, set := range sets {
		entries = append(entries, fmt.Sprintf(`{manager: %s, fieldsV1: {"f:spec": %s}}`, manager, set))
	}
	return parse(t, fmt.Sprintf("{spec: %s, metadata: {managedFields: [%s]}}", spec, strings.Join(entries, ", ")))
}

func ignoring(t *testing.T, rule v1alpha1.IgnoreDifference) Ignore {
	rule.Kind = "*"
	rules, err := Compile([]v1alpha1.IgnoreDifference{rule})
	if err != nil {
		t.Fatal(err)
	}
	return rules.For(v1alpha1.ObjectRef{Kind: "Thing"})
}

func paths(deviations Deviations) (list []string) {
	for _, deviation := range deviations {
		list = append(list, deviation.Path)
	}
	return list
}

func TestIgnoredPartsOfAListThatIsReplacedWhole(t *testing.T) {
	manifest := parse(t, "spec: {routes: [{name: a, weight: 100, timeout: 5}]}")
	live := owned(t, "{routes: [{name: canary}, {name: a, weight: 20, timeout: 5}]}", map[string]string{"rollouts": `{"f:routes": {}}`})
	ignore := ignoring(t, v1alpha1.IgnoreDifference{JQPathExpressions: []string{
		".spec.routes[].weight", `.spec.routes[] | select(.name == "canary")`, ".spec.absent[].x",
	}})
	if got := Deviate(manifest, live, ignore); len(got) > 0 {
		t.Fatalf("deviations: %+v", got)
	}
	if got := Deviate(manifest, live, Ignore{}); len(got) != 1 || got[0].Path != "spec.routes" || got[0].Manager != "rollouts" {
		t.Fatalf("deviations without rules: %+v", got)
	}
	got := Keep(parse(t, "spec: {routes: [{name: a, weight: 100, timeout: 9}, {name: b, weight: 1}]}"), live, ignore, false)
	if want := parse(t, "spec: {routes: [{name: canary}, {name: a, weight: 20, timeout: 9}, {name: b, weight: 1}]}"); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestItemsArePairedByKeyAndSetsByValue(t *testing.T) {
	manifest := parse(t, "spec: {tags: [a, b], ports: [{port: 53, name: tcp}, {port: 53, protocol: UDP, name: udp}, {port: 80}]}")
	live := owned(t, "{tags: [c, a], ports: [{port: 9, protocol: TCP}, {port: 53, protocol: UDP, name: udp}, {port: 53, protocol: TCP, name: dns}]}",
		map[string]string{"flotilla": `{"f:tags": {'v:"a"': {}}, "f:ports": {'k:{"port":53,"protocol":"UDP"}': {".": {}, "f:name": {}}}}`})
	want := []string{"spec.ports[port=53].name", "spec.ports[port=80]", "spec.tags"}
	if got := paths(Deviate(manifest, live, Ignore{})); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestATrustedManagerExcusesOnlyTheFieldsThatItOwns(t *testing.T) {
	manifest := parse(t, "spec: {a: 1, b: 1}")
	live := owned(t, "{a: 2, b: 2}", map[string]string{"trusted": `{".": {}, "f:a": {}}`, "someone": `{"f:b": {}}`})
	got := Deviate(manifest, live, ignoring(t, v1alpha1.IgnoreDifference{ManagedFieldsManagers: []string{"trusted"}}))
	if !slices.Equal(paths(got), []string{"spec.b"}) {
		t.Fatalf("deviations: %+v", got)
	}
}

func TestOnlyAChangeBeyondWhatWasAcceptedIsDrift(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		manifest, live := map[string]any{}, map[string]any{}
		size := rapid.IntRange(1, 3*maxHashes).Draw(t, "size")
		for i := range size {
			name := fmt.Sprint("f", i)
			manifest[name], live[name] = "1000m", rapid.SampledFrom([]any{"1000m", "1", nil}).Draw(t, "accepted")
		}
		accepted := Deviate(manifest, live, Ignore{})
		digest := accepted.Digest()
		live["added"] = "by another"
		if got := Deviate(manifest, live, Ignore{}).Beyond(digest); len(got) > 0 || len(digest) > maxHashes*hashLength {
			t.Fatalf("digest %q, drift %+v", digest, got)
		}
		changed := fmt.Sprint("f", rapid.IntRange(0, size-1).Draw(t, "changed"))
		live[changed] = "2"
		got := paths(Deviate(manifest, live, Ignore{}).Beyond(digest))
		if !slices.Contains(got, changed) || len(accepted) <= maxHashes && len(got) != 1 {
			t.Fatalf("%s changed, and the drift is %q", changed, got)
		}
	})
}

func TestBadRulesAreRefusedByField(t *testing.T) {
	for want, rule := range map[string]v1alpha1.IgnoreDifference{
		`[0].jsonPointers: "spec/replicas"`:  {JSONPointers: []string{"spec/replicas"}},
		`[0].jqPathExpressions: ".spec["`:    {JQPathExpressions: []string{".spec["}},
		`[0].jqPathExpressions: "nothing(1)`: {JQPathExpressions: []string{"nothing(1)"}},
	} {
		if _, err := Compile([]v1alpha1.IgnoreDifference{rule}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAPointerMayEscapeASlashAndAQueryMayNotRunForEver(t *testing.T) {
	ignore := ignoring(t, v1alpha1.IgnoreDifference{JSONPointers: []string{"/spec/a~1b"}, JQPathExpressions: []string{"select(range(1e12) | false)"}})
	if err := ignore.Check(parse(t, "spec: {}")); err == nil || !strings.Contains(err.Error(), "[0].jqPathExpressions") || !strings.Contains(err.Error(), "limit") {
		t.Errorf("the query's failure is %v", err)
	}
	if got := paths(Deviate(parse(t, "spec: {a/b: 1, c: 1}"), parse(t, "spec: {a/b: 2, c: 2}"), ignore)); !slices.Equal(got, []string{"spec.c"}) {
		t.Fatalf("deviations: %q", got)
	}
}

func TestNormalizeLeavesItsInputAlone(t *testing.T) {
	for given, want := range map[string]string{
		"{apiVersion: v1, kind: Secret, metadata: {uid: x}, data: {a: YQ==, b: Yg==}, stringData: {b: c}}": "{apiVersion: v1, kind: Secret, metadata: {}, data: {a: YQ==, b: Yw==}}",

		"{apiVersion: v1, kind: Pod, spec: {containers: [{env: [{name: A, value: a}, {name: B}, {name: A, value: b}]}]}}": "{apiVersion: v1, kind: Pod, spec: {containers: [{env: [{name: A, value: b}, {name: B}]}]}}",

		"{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: [{clientConfig: {caBundle: ''}}]}": "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: [{clientConfig: {}}]}",
	} {
		manifest := parse(t, given)
		before := runtime.DeepCopyJSON(manifest)
		got, err := Normalize(manifest)
		if err != nil || !reflect.DeepEqual(got, parse(t, want)) || !reflect.DeepEqual(manifest, before) {
			t.Errorf("%s gave %v, %v and became %v", given, got, err, manifest)
		}
	}
}

func TestOnlyTheNullsThatAreRefusedAreDropped(t *testing.T) {
	manifest := parse(t, "spec: {rules: [{labels: null}, {labels: {a: b}}], tags: null, values: {gone: null}}")
	got, dropped := WithoutNulls(manifest, `"w" is invalid: [spec.rules[0].labels: Invalid value: "null": must be of type object: "null", spec.tags: Invalid value: "null": x]`)
	if want := parse(t, "spec: {rules: [{}, {labels: {a: b}}], values: {gone: null}}"); !dropped || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
