package rollout_test

import (
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

func TestWhichDeletionsAreGuarded(t *testing.T) {
	const every = "deletionGuard: {maxCount: 0, maxPercent: 0}"
	for _, c := range []struct {
		policy string
		pulls  bool
		// Of total deployed apps, count leave, and added are new.
		count, total, added int
		want                bool
	}{
		{"", false, 0, 0, 0, false},
		{"", false, 1, 1, 0, true},
		{"", false, 2, 2, 2, false},
		{"", false, 4, 4, 4, true},
		{"", false, 3, 4, 0, false},
		{"", false, 4, 15, 0, true},
		{"", false, 4, 15, 9, true},
		{"", false, 4, 16, 0, false},
		{"", false, 251, 1000, 0, true},
		{every, false, 1, 1000, 0, true},
		{every, false, 0, 1000, 0, false},
		{"deletionGuard: {allowEmpty: true}", false, 2, 2, 0, false},
		{"", true, 9, 9, 0, false},
		{"", true, 8, 9, 0, false},
		{every, true, 1, 1, 0, true},
		{"deletionGuard: {allowEmpty: false}", true, 9, 9, 0, true},
	} {
		var policy v1alpha1.SetSyncPolicy
		if err := yaml.UnmarshalStrict([]byte(c.policy), &policy); err != nil {
			t.Fatal(err)
		}
		in := rollout.Input{Latest: "r2", Releases: map[string][]rollout.Target{"r2": nil}, Apps: map[string]rollout.App{}, Guard: rollout.NewGuard(&policy, c.pulls)}
		for i := range c.total + c.added {
			name := fmt.Sprintf("app-%04d", i)
			if i < c.total {
				in.Apps[name] = rollout.App{Release: "r1"}
			}
			if i < c.count {
				in.Leaving = append(in.Leaving, rollout.Leaver{Name: name, Deployed: true})
			} else {
				in.Releases["r2"] = append(in.Releases["r2"], rollout.Target{Name: name})
			}
		}
		d := rollout.Plan(in)
		if held := d.Status.Deletion != nil; held != c.want || held && len(d.Delete) > 0 || !held && len(d.Delete) != c.count {
			t.Errorf("%+v: the guard has %+v, and %d apps are deleted", c, d.Status.Deletion, len(d.Delete))
		}
	}
}
