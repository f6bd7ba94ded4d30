package fields

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAdditionsAreWhatOnlyPeopleOwn(t *testing.T) {
	manifest := parse(t, "spec: {env: [{name: A}], tags: [a]}")
	const ours = `{"f:env": {'k:{"name":"A"}': {".": {}, "f:name": {}}}, "f:tags": {'v:"a"': {}}}`
	for _, c := range []struct {
		name, spec string
		sets       map[string]string
		want       []string
	}{
		{"an item", "{env: [{name: A}, {name: B}]}", map[string]string{"kubectl-set": `{"f:env": {'k:{"name":"B"}': {".": {}, "f:name": {}}}}`}, []string{"spec.env[name=B]"}},
		{"a member of a set", "{tags: [a, b]}", map[string]string{"Mozilla": `{"f:tags": {'v:"b"': {}}}`}, []string{`spec.tags["b"]`}},
		{"part of a new map", "{limits: {cpu: 1, memory: 1}}", map[string]string{"k9s": `{"f:limits": {".": {}, "f:cpu": {}}}`, "resizer": `{"f:limits": {"f:memory": {}}}`}, []string{"spec.limits.cpu"}},
		{"a field that a controller owns too", "{a: 1}", map[string]string{"kubectl": `{"f:a": {}}`, "operator": `{"f:a": {}}`}, nil},
		{"an edit of a webhook's item", "{env: [{name: A}, {name: B, value: b}]}", map[string]string{"kubectl-edit": `{"f:env": {'k:{"name":"B"}': {"f:value": {}}}}`}, nil},
		{"a plugin's request", "{restartAt: now}", map[string]string{"kubectl-argo-rollouts": `{"f:restartAt": {}}`}, nil},
		{"a guard of data", "{deletionPolicy: Orphan, externalName: a}", map[string]string{"kubectl-patch": `{"f:deletionPolicy": {}, "f:externalName": {}}`}, []string{"spec.externalName"}},
		{"a certificate", "{client: {caBundle: a}}", map[string]string{"kubectl-patch": `{"f:client": {"f:caBundle": {}}}`}, nil},
	} {
		c.sets["flotilla"] = ours
		live := owned(t, c.spec, c.sets)
		if got := paths(Additions(manifest, live, Policy{Kept: KeepNothing})); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if got := Additions(manifest, live, Policy{Kept: Keeping(manifest, live, live, Ignore{})}); len(got) > 0 {
			t.Errorf("%s: %q is not kept", c.name, paths(got))
		}
	}
}

func TestTheRecordOfAdditionsIsBounded(t *testing.T) {
	var values, set []string
	for i := range 2 * maxKept {
		values, set = append(values, fmt.Sprintf("k%d: 1", i)), append(set, fmt.Sprintf(`"f:k%d": {}`, i))
	}
	manifest := parse(t, "spec: {a: 1}")
	live := owned(t, "{"+strings.Join(values, ", ")+"}", map[string]string{"kubectl-edit": "{" + strings.Join(set, ", ") + "}"})
	policy := Policy{Kept: Keeping(manifest, live, live, Ignore{})}
	if len(policy.Kept) > maxKept*hashLength || len(Additions(manifest, live, policy)) > 0 || NewUpdate(manifest, live, policy).Needed() {
		t.Fatalf("the record %q is too long, or does not keep them all", policy.Kept)
	}
}

func TestOnlyAOneOfLosesTheMemberOfItsOldType(t *testing.T) {
	for spec, want := range map[string]bool{"{type: Disk, disk: {size: 1}}": true, "{type: disk, disk: text}": false, "{type: Disk, cache: {size: 1}}": false} {
		live := owned(t, spec, map[string]string{"flotilla": `{"f:type": {}}`})
		if got := NewUpdate(parse(t, "spec: {type: Bucket}"), live, Policy{}).Needed(); got != want {
			t.Errorf("%s: something is removed: %t", spec, got)
		}
	}
}

func TestAPatchKeepsOthersItemsInTheirPlaces(t *testing.T) {
	item := func(name string) string { return `'k:{"name":"` + name + `"}': {".": {}, "f:name": {}}` }
	live := owned(t, "{old: 1, default: 1, env: [{name: first}, {name: A}, {name: injected}, {name: DEBUG}, {name: B}, {name: gone}]}", map[string]string{
		"flotilla":    `{"f:old": {}, "f:env": {` + item("A") + ", " + item("B") + ", " + item("gone") + "}}",
		"kubectl-set": `{"f:env": {` + item("DEBUG") + "}}",
	})
	update := NewUpdate(parse(t, "spec: {env: [{name: A}, {name: new}, {name: B}]}"), live, Policy{Kept: KeepNothing})
	want := parse(t, "spec: {old: null, env: [{name: first}, {name: A}, {name: injected}, {name: new}, {name: B}]}")["spec"]
	if got := update.Patch()["spec"]; !update.Needed() || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestTheSearchFindsExactlyWhatMustGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		candidates := rapid.SliceOfNDistinct(rapid.IntRange(0, 999), 1, 100, rapid.ID).Draw(t, "candidates")
		culprits := rapid.SliceOfNDistinct(rapid.SampledFrom(candidates), 1, 3, rapid.ID).Draw(t, "culprits")
		asked := 0
		got := fewest(nil, candidates, func(removed []int) bool {
			asked++
			return !slices.ContainsFunc(culprits, func(culprit int) bool { return !slices.Contains(removed, culprit) })
		})
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(culprits))) || asked > 14*len(culprits) {
			t.Fatalf("found %v in %d dry runs", got, asked)
		}
	})
}

func TestThePullPolicyFollowsTheTag(t *testing.T) {
	for image, want := range map[string]string{
		"web": "Always", "web:latest": "Always", "example.com:5000/web": "Always", "web:latest@sha256:ab": "Always",
		"web:1": "IfNotPresent", "web@sha256:ab": "IfNotPresent", "example.com:5000/web:1": "IfNotPresent",
	} {
		if got := pullPolicy(image); got != want {
			t.Errorf("%s: got %s, want %s", image, got, want)
		}
	}
}
