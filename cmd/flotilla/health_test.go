package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flotilla.dev/flotilla/fleet"
)

func TestHealthJudgesAFileByEachFormOfRules(t *testing.T) {
	const (
		objects = "\ufeff# saved on Windows\r\n---\r\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\r\n---\r\n---\r\n" +
			"{apiVersion: v1, kind: List, items: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: b}, status: {phase: Blue}}]}"
		rules  = "{version: 1, rules: [{group: example.com, kinds: [Widget], checks: [{status: Suspended}]}]}"
		script = `return {status = "Degraded"}`
	)
	t.Chdir(t.TempDir())
	write := func(name, content string) {
		t.Helper()
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(args ...string) (string, error) {
		var out strings.Builder
		root := newRootCommand()
		root.SetArgs(append([]string{"health"}, args...))
		root.SetIn(strings.NewReader(objects))
		root.SetOut(&out)
		err := root.Execute()
		return out.String(), err
	}
	write("rules.yaml", rules)
	write("ours.yaml", fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: flotilla-health-rules}, data: {a.yaml: %q}}", rules))
	write("argocd.yaml", fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {url: x, resource.customizations.health.example.com_Widget: %q}}", script))
	write("checks/example.com/Widget/health.lua", script)
	write("faulty.yaml", strings.Replace(rules, "Suspended", "Fine", 1))
	write("other.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}")
	packed, err := run("pack", "checks")
	if err != nil {
		t.Fatal(err)
	}
	write("packed.yaml", packed)

	for path, want := range map[string]string{
		"": "Unknown", "rules.yaml": "Suspended", "ours.yaml": "Suspended", "argocd.yaml": "Degraded", "checks": "Degraded",
		"checks/example.com/Widget/health.lua": "Degraded", "packed.yaml": "Degraded", "faulty.yaml": "Unknown",
	} {
		args := []string{"-f", "-", "-o", "json"}
		if path != "" {
			args = append(args, "--rules", path)
		}
		out, err := run(args...)
		var got []fleet.ObjectHealth
		if (err != nil) != (path == "faulty.yaml") || json.Unmarshal([]byte(out), &got) != nil || len(got) != 2 ||
			got[0] != (fleet.ObjectHealth{Kind: "ConfigMap", Name: "a", Status: "Healthy"}) || string(got[1].Status) != want {
			t.Errorf("--rules %s: want %s, got %v\n%s", path, want, err, out)
		}
	}
	for path, want := range map[string]string{"other.yaml": "neither argocd-cm", "absent": "no such file", "checks/example.com/Widget": "holds no GROUP/KIND"} {
		if _, err := run("-f", "-", "--rules", path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--rules %s: got %v", path, err)
		}
	}
}
