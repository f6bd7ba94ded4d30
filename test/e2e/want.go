package e2e

import (
	"fmt"
	"strings"
	"testing"

	"flotilla.dev/flotilla/test/sandbox"
)

// WantNone fails the test if there are requests, and shows them under what.
func WantNone(t testing.TB, what string, requests sandbox.Requests) {
	t.Helper()
	if len(requests) > 0 {
		t.Errorf("not wanted: %s\n%s", what, requests)
	}
}

// WantText fails the test for each of parts that text lacks.
func WantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// AwaitMetric waits until a replica's metric, summed over the series with these labels, is want.
func AwaitMetric(t testing.TB, replica *sandbox.Replica, want float64, name string, labels ...string) {
	t.Helper()
	Eventually(t, fmt.Sprint(replica.ID, " has ", name, labels, " at ", want), func() error {
		got, err := replica.Metric(t.Context(), name, labels...)
		if err == nil && got != want {
			return fmt.Errorf("it is %v", got)
		}
		return err
	})
}
