package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/cobra"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func leaves(cmd *cobra.Command) (all []*cobra.Command) {
	if !cmd.HasSubCommands() && !cmd.Hidden {
		return []*cobra.Command{cmd}
	}
	for _, child := range cmd.Commands() {
		all = append(all, leaves(child)...)
	}
	return all
}

func TestEveryCommandHasAnExampleAndTheSameFileAndOutputFlags(t *testing.T) {
	shows := []string{"list", "get", "status", "why", "history", "diff", "doctor", "health", "render", "generate", "argocd", "version"}
	for _, cmd := range leaves(newRootCommand()) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		if slices.Contains(shows, cmd.Name()) && cmd.Flags().ShorthandLookup("o") == nil {
			t.Errorf("%s has no -o", cmd.CommandPath())
		}
		if f := cmd.Flags().ShorthandLookup("f"); f != nil && !strings.HasSuffix(f.Usage, pathsUsage) {
			t.Errorf("%s has an -f of its own: %s", cmd.CommandPath(), f.Usage)
		}
	}
}

func execute(t *testing.T, stdin string, args ...string) (string, error) {
	var out strings.Builder
	root := newRootCommand()
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(io.Discard)
	root.SetArgs(args)
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func TestFilesDirectoriesAndStandardInputAreReadAlike(t *testing.T) {
	set := func(name string) string {
		return `{apiVersion: flotilla.dev/v1alpha1, kind: FleetSet, metadata: {name: ` + name + `}, spec: {generators: [{list: {elements: [{a: b}]}}],
  template: {metadata: {name: ` + name + `}, spec: {source: {repoURL: "https://git.example.com/a", path: a}, destination: {name: in-cluster}}}}}`
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"sets/a.yaml": set("a"), "sets/team one/B.YML": set("b"), "sets/.git/c.yaml": set("c"), "sets/._a.yaml": "\x00\x05",
		"sets/values.yaml": "replicas: 3", "sets/templates/d.yaml": "{{ if .Values.d }}: [", "sets/README.md": "# Sets",
		"typo/a.yaml": set("a"), "typo/b.yaml": set("b") + "}", "values/a.yaml": "replicas: 3", "empty/README.md": "",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	for _, c := range []struct{ args, apps, problem string }{
		{args: "-f sets", apps: "a b"},
		{args: "--file sets/a.yaml --filename -", apps: "a in"},
		{args: "-f sets -f sets/a.yaml", problem: `duplicate app name "a"`},
		{args: "-f typo", problem: "typo/b.yaml:"},
		{args: "-f sets/values.yaml", problem: "sets/values.yaml:1"},
		{args: "-f values", problem: "holds Kubernetes objects"},
		{args: "-f empty", problem: "holds no .yaml"},
		{args: "-f - --clusters -", problem: "only one file can be standard input"},
	} {
		out, err := execute(t, set("in"), strings.Fields("generate -o json "+c.args)...)
		if c.problem != "" {
			if err == nil || !strings.Contains(err.Error(), c.problem) || out != "" {
				t.Errorf("%s: got %q, %v; want %q", c.args, out, err, c.problem)
			}
			continue
		}
		var list objectList[v1alpha1.FleetApp]
		if err != nil || json.Unmarshal([]byte(out), &list) != nil {
			t.Fatalf("%s: got %q, %v", c.args, out, err)
		}
		var names []string
		for _, app := range list.Items {
			names = append(names, app.Name)
		}
		if got := strings.Join(names, " "); got != c.apps {
			t.Errorf("%s: got %q, want %q", c.args, got, c.apps)
		}
	}

	out, err := execute(t, "replicas: 7", "install", "-n", "a", "--image", "i", "--dry-run", "--skip-crds", "-f", "values", "-f", "-")
	if err != nil || !strings.Contains(out, "replicas: 7") {
		t.Errorf("the later values did not win: %v", err)
	}
}

func TestProgressShowsOnlyLongWorkAndLeavesNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var quick, long strings.Builder
		showProgress(&quick, 80, "reading").stop()
		p := showProgress(&long, 80, "reading")
		p.update("rendering\nweb")
		time.Sleep(1200 * time.Millisecond)
		p.stop()
		if quick.Len() > 0 || !strings.HasSuffix(long.String(), "\r\x1b[Krendering web (1s)\r\x1b[K") {
			t.Errorf("got %q and %q", quick.String(), long.String())
		}
	})
}

func TestAMissingArgumentShowsTheUsage(t *testing.T) {
	if _, err := execute(t, "", "status"); err == nil || !strings.Contains(err.Error(), "usage: flotilla status SET") {
		t.Errorf("the error is %v", err)
	}
}
