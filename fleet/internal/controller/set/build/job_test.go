package build

import (
	"maps"
	"testing"
)

func TestOnlyStoredReleasesAreRememberedAsAmended(t *testing.T) {
	var target Target
	target.noteAmended("r1", "a", []string{"r1"})
	target.noteAmended("r2", "a", []string{"r1", "r2"})
	target.noteAmended("r3", "b", []string{"r2", "r3"})
	if got := maps.Collect(target.amended.Range); !maps.Equal(got, map[any]any{"r2": "a", "r3": "b"}) {
		t.Errorf("it remembers %v", got)
	}
}
