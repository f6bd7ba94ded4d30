package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// storedApps returns a list of that many apps, as a controller has written them.
func storedApps(t testing.TB, count int) (list v1alpha1.FleetAppList) {
	text, err := os.ReadFile("../../test/e2e/stored/testdata/383b2e8/hub.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var apps []v1alpha1.FleetApp
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		if strings.Contains(document, "\nkind: FleetApp\n") {
			var app v1alpha1.FleetApp
			if err := yaml.Unmarshal([]byte(document), &app); err != nil {
				t.Fatal(err)
			}
			app.ManagedFields = nil
			apps = append(apps, app)
		}
	}
	for i := range count {
		list.Items = append(list.Items, apps[i%len(apps)])
	}
	return list
}

func printed(t *testing.T, format outputFormat, value any) string {
	var out bytes.Buffer
	if err := format.print(&out, value, nil); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestBothFormatsHoldWhatTheStandardEncoderGives(t *testing.T) {
	list := storedApps(t, 20)
	list.Items[0].Annotations = map[string]string{"b": "<&>\u2028\xff", "a": "é"}
	want, err := json.MarshalIndent(list, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	var fromJSON, fromYAML any
	if err := json.Unmarshal(want, &fromJSON); err != nil {
		t.Fatal(err)
	}
	if err := yaml.UnmarshalStrict([]byte(printed(t, "yaml", list)), &fromYAML); err != nil {
		t.Fatal(err)
	}
	// The replacement of an invalid byte needs no escape.
	unescaped := strings.NewReplacer(`\ufffd`, "\ufffd")
	if diff := cmp.Diff(unescaped.Replace(string(want))+"\n", unescaped.Replace(printed(t, "json", list))) + cmp.Diff(fromJSON, fromYAML); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkOutput(b *testing.B) {
	list := storedApps(b, 10_000)
	for _, format := range []outputFormat{"json", "yaml"} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				if err := format.print(io.Discard, list, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
