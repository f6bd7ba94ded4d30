package main

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestAMistypedDiffDoesNotReadAsADifference(t *testing.T) {
	for _, line := range []string{"diff", "diff --file x", "app diff", "app diff a b", "app diff a --revison x"} {
		root := newRootCommand()
		root.SetErr(io.Discard)
		root.SetArgs(strings.Fields(line))
		if err := root.ExecuteContext(t.Context()); !errors.Is(err, exitCode(2)) {
			t.Errorf("flotilla %s: got %v, want exit status 2", line, err)
		}
	}
}
