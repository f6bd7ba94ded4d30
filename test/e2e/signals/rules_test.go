package signals_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/test/e2e"
)

const (
	root      = "../../../"
	rulesFile = root + "config/monitoring/alerts.yaml"
	casesFile = "testdata/alerts_test.yaml"
)

type alert struct {
	Alert, Expr string
	Annotations struct{ Runbook string }
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	e2e.Must(t, err)
	return string(data)
}

func alerts(t *testing.T) []alert {
	t.Helper()
	var file struct{ Groups []struct{ Rules []alert } }
	e2e.Must(t, yaml.Unmarshal([]byte(read(t, rulesFile)), &file))
	if len(file.Groups) != 1 || len(file.Groups[0].Rules) == 0 {
		t.Fatalf("want one group of rules, got %+v", file)
	}
	return file.Groups[0].Rules
}

func TestEachAlertFiresOnItsFaultAlone(t *testing.T) {
	t.Parallel()
	path, err := exec.LookPath("promtool")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("promtool is not on PATH")
	}
	e2e.Must(t, err)
	for _, args := range [][]string{{"check", "rules", rulesFile}, {"test", "rules", casesFile}} {
		if out, err := exec.CommandContext(t.Context(), path, args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", strings.Join(args, " "), err, out)
		}
	}
}

func TestEachAlertHasACaseAndARunbook(t *testing.T) {
	manual, cases := read(t, root+"docs/monitoring.md"), read(t, casesFile)
	for _, a := range alerts(t) {
		if a.Annotations.Runbook != "docs/monitoring.md#"+strings.ToLower(a.Alert) || !strings.Contains(manual, "\n### "+a.Alert+"\n") {
			t.Errorf("%s has no entry at %q", a.Alert, a.Annotations.Runbook)
		}
		if !strings.Contains(cases, "- alertname: "+a.Alert+"\n") {
			t.Errorf("%s never fires in %s", a.Alert, casesFile)
		}
	}
}
