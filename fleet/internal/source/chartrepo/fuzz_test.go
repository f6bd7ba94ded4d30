package chartrepo

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.yaml.in/yaml/v3"
)

func FuzzAnIndexReadsByChartAsItDoesWhole(f *testing.F) {
	f.Add(index)
	f.Add("apiVersion: v1\nentries:\n  a: []\n  b:\n    - {version: 1.0.0, removed: true}\nserverInfo: {}\n")
	f.Add("apiVersion: v1\nentries:\n  a: &a [{version: 1.0.0}]\n  <<: {a: [], b: []}\n")
	f.Add("note: \"\nentries:\n  a: []\ngenerated: \"\nentries: {b: []}\n")
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := parseByChart([]byte(text))
		var whole struct{ Entries charts }
		if ok && yaml.Unmarshal([]byte(text), &whole) == nil && !cmp.Equal(got, whole.Entries, cmpopts.EquateEmpty()) {
			t.Errorf("got %v, want %v", got, whole.Entries)
		}
	})
}
