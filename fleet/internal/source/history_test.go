package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnAncestryCreditsEachCommitToTheMergeThatBroughtIt(t *testing.T) {
	// x and y branch off a. d merges x, and e merges y, which contains x.
	graph := map[string]string{"e": "d y", "d": "b x", "y": "x", "x": "a", "b": "a"}
	ancestry := ancestryOf("e", func(commit string) []string { return strings.Fields(graph[commit]) })
	for limit, want := range map[int]string{9: "[[e y] [d x] [b] [a]]", 3: "[[e y] [d]]", 2: "[[e y]]"} {
		if got := fmt.Sprint(newest(ancestry, limit)); got != want {
			t.Errorf("of at most %d commits: got %s, want %s", limit, got, want)
		}
	}
}
