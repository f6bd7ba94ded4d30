package decide_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestALargeSetMakesTheAppsOfLaterStepsOnlyWhenTheyAreNeeded(t *testing.T) {
	const prod = 120
	apps := "web-dev=web@1"
	for i := range prod {
		apps += fmt.Sprintf(" web%d-prod=web%[1]d@1", i)
	}
	for event, want := range map[string]struct{ made, given int }{
		"commit c1":        {1, 1},
		"healthy web-dev":  {1 + prod, 1 + prod},
		"degraded web-dev": {1 + prod, 1},
		"observed web-dev": {1 + prod, 1},
		"Pause shop":       {1 + prod, 1},
		"later":            {1 + prod, 1},
		"set other {spec: {dependsOn: [shop]}}; release other": {1 + prod, 1},
	} {
		s := &scenario{t: t}
		s.run("reset")
		s.run("steps shop; release shop " + apps)
		s.run(event)
		out := s.out.String()
		if made, given := strings.Count(out, "shop creates"), strings.Count(out, "release=r1"); made != want.made || given != want.given || strings.Contains(out, "shop updates") {
			t.Errorf("after %q, %d apps are made and %d have the release:\n%s", event, made, given, out)
		}
	}
}
