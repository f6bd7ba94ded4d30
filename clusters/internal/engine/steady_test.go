package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestAVerdictOnAnUnchangedObjectFollowsAllElseThatItRestsOn(t *testing.T) {
	const settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {value: git}"
	s := newSite(t)
	a := s.app("web").sync(settings)
	steady := func() {
		t.Helper()
		a.reads(v1alpha1.SyncSynced)
		a.healthNow(v1alpha1.HealthHealthy)
	}

	steady()
	a.Yields = func(clusters.Trace) bool { return true }
	if c := a.reads(v1alpha1.SyncSynced); len(c.Yielded) != 1 {
		t.Errorf("it yields to %v, want its own mark", c.Yielded)
	}
	a.Yields = nil

	steady()
	a.Inventory[0].Operation++
	a.reads(v1alpha1.SyncOutOfSync, v1alpha1.AnnotationMark)
	a.Inventory[0].Operation--

	steady()
	rules, err := clusters.ParseHealthRules(clusters.HealthRuleSource{Data: map[string]string{
		"ours.yaml": `{version: 1, rules: [{group: "", kinds: [ConfigMap], checks: [{status: Suspended}]}]}`,
	}})
	e2e.Must(t, err)
	s.cluster.SetHealthRules(rules)
	a.healthNow(v1alpha1.HealthSuspended)
	s.cluster.SetHealthRules(clusters.HealthRules{})

	steady()
	s.edit("person", settings, `{"data": {"value": "by hand"}}`)
	a.reads(v1alpha1.SyncOutOfSync, "data.value")
	a.Spec.IgnoreDifferences = []v1alpha1.IgnoreDifference{{Kind: "ConfigMap", JSONPointers: []string{"/data/value"}}}
	steady()
	a.Spec.IgnoreDifferences = nil
	a.reads(v1alpha1.SyncOutOfSync, "data.value")
	a.begin(heal).succeeds()
	s.wantField(settings, "data.value", "git")
}

func TestAnAppIsComparedAgainOnlyIfItsHealthCheckReadsTheClock(t *testing.T) {
	s := newSite(t)
	a := s.app("web").sync("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: certificate}\ndata: {expires: '99999999999'}")
	for now, timed := range map[string]bool{"os.time()": true, "cost or 0": false} {
		script := `return {status = (` + now + `) < tonumber(obj.data.expires) and "Healthy" or "Degraded"}`
		rules, err := clusters.ParseHealthRules(clusters.HealthRuleSource{Data: map[string]string{"resource.customizations.health.ConfigMap": script}})
		e2e.Must(t, err)
		s.cluster.SetHealthRules(rules)
		if after := a.isHealth(v1alpha1.HealthHealthy).RecheckAfter; (after > 0) != timed {
			t.Errorf("with %s the next comparison is due after %s", now, after)
		}
	}
}

// This test is not parallel, since it counts the process's allocations.
func TestComparingUnchangedObjectsDoesNotDecodeThem(t *testing.T) {
	const keys = 5000
	s := &site{t: t, member: e2e.Shared(t, "dev")}
	s.ns = e2e.Namespace(t, s.member)
	s.config = s.member.ConfigFor(s.ns, sandbox.GroupMasters)
	s.failOver()
	var data strings.Builder
	for i := range keys {
		fmt.Fprintf(&data, "key-%d: value, ", i)
	}
	a := s.app("web").sync("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: large}\ndata: {" + data.String() + "}")
	e2e.Eventually(t, "a comparison allocates far less than the object's fields would", func() error {
		if count := testing.AllocsPerRun(3, func() { a.reads(v1alpha1.SyncSynced) }); count > keys/5 {
			return fmt.Errorf("it makes %.0f allocations", count)
		}
		return nil
	})
}
