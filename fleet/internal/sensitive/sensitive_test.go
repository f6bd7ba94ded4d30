package sensitive

import (
	"slices"
	"strings"
	"testing"
)

func TestTheNewestValuesStayAndOnlyANewOneIsWritten(t *testing.T) {
	large := func(letter string) string { return strings.Repeat(letter, maxBytes/3) }
	known := Known{}
	for i, step := range []struct {
		newer Known
		want  []string
		grew  bool
	}{
		{Known{}, nil, false},
		{Known{Values: []string{"old", "old", "\xff"}}, []string{"old"}, true},
		{Known{Values: []string{"new"}}, []string{"new", "old"}, true},
		{Known{Values: []string{"old"}}, []string{"old", "new"}, false},
		{Known{Anywhere: true}, []string{"old", "new"}, true},
		{Known{Values: []string{strings.Repeat("x", maxBytes)}}, []string{"old", "new"}, false},
		{Known{Values: []string{large("b"), large("a")}}, []string{large("b"), large("a"), "old", "new"}, true},
		{Known{Values: []string{large("c")}}, []string{large("c"), large("b"), "old", "new"}, true},
	} {
		var grew bool
		if known, grew = known.With(step.newer); grew != step.grew || !slices.Equal(known.Values, step.want) || known.Anywhere != (i >= 4) {
			t.Errorf("step %d gives %.10q, %t, %t", i, known.Values, known.Anywhere, grew)
		}
	}
}
