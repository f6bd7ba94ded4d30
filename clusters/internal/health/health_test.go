package health

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// objectOf reads the object of a line in the form of testdata/builtin.txt, and returns the line's parts.
func objectOf(t *testing.T, line string) (*unstructured.Unstructured, []string) {
	t.Helper()
	parts := append(strings.Split(strings.TrimSpace(line), " | "), "")
	apiVersion, kind, _ := strings.Cut(parts[0], " ")
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, "--- {apiVersion: %s, kind: %s, %s}", apiVersion, kind, parts[1]), &obj.Object); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	obj.SetGeneration(2)
	obj.SetNamespace("shop")
	return obj, parts
}

// wantState checks one such line.
func wantState(t *testing.T, a *Assessor, line string) {
	t.Helper()
	obj, parts := objectOf(t, line)
	got := a.Of(obj)
	if string(got.Status) != parts[2] || !strings.Contains(got.Message, parts[3]) || (got.Message == "") != (got.Status == v1alpha1.HealthHealthy) {
		t.Errorf("%s\n\tgot %s: %s", strings.TrimSpace(line), got.Status, got.Message)
	}
}

func TestBuiltInAndShippedRules(t *testing.T) {
	for _, file := range []string{"testdata/builtin.txt", "testdata/shipped.txt", "testdata/conventions.txt"} {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			if strings.TrimSpace(line) != "" && line[0] != '#' {
				wantState(t, nil, line)
			}
		}
	}
	for _, r := range shipped() {
		if _, err := r.compile(); err != nil {
			t.Error(err)
		}
	}
}

func TestWorstKeepsTheFirstCauseOfTheWorstState(t *testing.T) {
	var worst v1alpha1.HealthStatus
	for _, state := range []v1alpha1.HealthStatus{healthy, suspended("a"), degraded("b"), progressing("c"), degraded("d"), healthy} {
		worst = Worst(worst, state)
	}
	if worst != degraded("b") {
		t.Errorf("got %+v", worst)
	}
}

const userRules = `version: 1
rules:
- group: example.com
  kinds: [Database]
  checks:
  - {when: "self.status.phase == 'Failed'", status: Degraded, message: self.status.error}
  - {when: "self.status.phase == 'Running' && self.status.size >= 1.5", status: Healthy}
  - when: self.status.phase == 'Slow' && self.status.list.all(a, self.status.list.all(b, self.status.list.all(c, a == c)))
    status: Healthy
- {group: networking.k8s.io, kinds: [Ingress], checks: [{status: Healthy}]}
- {group: "cert-*", kinds: ["*"], checks: [{status: Suspended, message: "'ours'"}]}
`

func TestUsersRulesComeFirst(t *testing.T) {
	for _, content := range []string{userRules, "\ufeff# ours\r\n---\r\n" + strings.ReplaceAll(userRules, "\n", "\r\n")} {
		a, err := New(Source{Data: map[string]string{"ours.yaml": content, "empty.yaml": "# none yet\n"}})
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range []string{
			`example.com/v1 Database | spec: {} | Progressing | waiting for the field "status"`,
			`example.com/v1 Database | status: {phase: Failed, error: disk full} | Degraded | disk full`,
			`example.com/v1 Database | status: {phase: Failed} | Degraded | self.status.phase == 'Failed'`,
			`example.com/v1 Database | status: {phase: Running, size: 2} | Healthy`,
			`example.com/v1 Database | status: {phase: Running, size: 2, observedGeneration: 1} | Progressing | not yet seen`,
			`example.com/v1 Database | status: {phase: Running, size: 1} | Progressing | no check of health rule 1 in ours.yaml`,
			`example.com/v1 Database | status: {phase: Running, size: large} | Unknown | check 2`,
			`networking.k8s.io/v1 Ingress | spec: {} | Healthy`,
			`cert-manager.io/v1 Certificate | spec: {} | Suspended | ours`,
		} {
			wantState(t, a, line)
		}
	}
}

func TestARuleThatRunsAwayIsStopped(t *testing.T) {
	a, _ := New(Source{Data: map[string]string{"ours.yaml": userRules}})
	wantState(t, a, "example.com/v1 Database | status: {phase: Slow, list: ["+strings.Repeat("0,", 500)+"]} | Unknown | cost limit")
}

func TestAFaultyRuleOpensNoGate(t *testing.T) {
	for _, c := range []struct{ old, new, phrase, others string }{
		{"== 'Failed'", "= 'Failed'", "check 1: when: line 1, column 19", "Healthy"},
		{"self.status.phase == 'Failed'", "1 + 1", "not a bool", "Healthy"},
		{"self.status.error", "it failed", "quote plain text", "Healthy"},
		{"Degraded", "Broken", `status is "Broken"`, "Healthy"},
		{"version: 1", "version: 2", "version: 1", "Unknown"},
		{"  kinds: [Database]", "  kind: Database", `"kind"`, "Unknown"},
		{"example.com", "example.com/v1", "without its version", "Unknown"},
		{"[Database]", "[Database", "line", "Unknown"},
		{"- {group: networking", "---\nversion: 1\nrules:\n- {group: networking", "several documents", "Unknown"},
	} {
		a, err := New(Source{Data: map[string]string{"ours.yaml": strings.Replace(userRules, c.old, c.new, 1)}})
		if err == nil {
			t.Errorf("%q is accepted", c.new)
		}
		wantState(t, a, "example.com/v1 Database | status: {phase: Running, size: 2} | Unknown | "+c.phrase)
		wantState(t, a, "example.com/v1 Widget | status: {phase: Ready} | "+c.others)
		wantState(t, a, "v1 Service | spec: {} | Healthy")
	}
}

func TestOnlyANewCustomResourceWithoutStatusOrRuleIsWaitedFor(t *testing.T) {
	created := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		apiVersion, kind string
		status           map[string]any
		age              time.Duration
		want             v1alpha1.HealthCode
	}{
		{"example.com/v1", "Widget", nil, statusPatience - time.Second, v1alpha1.HealthProgressing},
		{"example.com/v1", "Widget", nil, -time.Minute, v1alpha1.HealthProgressing},
		{"example.com/v1", "Widget", nil, statusPatience, v1alpha1.HealthHealthy},
		{"example.com/v1", "Widget", map[string]any{"phase": "Up"}, 0, v1alpha1.HealthHealthy},
		{"batch/v1", "CronJob", nil, 0, v1alpha1.HealthHealthy},
		{"networking.istio.io/v1", "VirtualService", nil, 0, v1alpha1.HealthHealthy},
		{"monitoring.coreos.com/v1", "ServiceMonitor", nil, 0, v1alpha1.HealthHealthy},
	} {
		obj := &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": c.apiVersion, "kind": c.kind, "status": c.status, "metadata": map[string]any{"creationTimestamp": created.Format(time.RFC3339)},
		}}
		if got := (&Assessor{}).Observe(obj, Circumstances{Now: created.Add(c.age), KindHasStatus: true}); got.Status != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
