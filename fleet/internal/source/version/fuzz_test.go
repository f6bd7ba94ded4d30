package version

import (
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
)

func FuzzTheHighestIsInRangeInAnyOrder(f *testing.F) {
	f.Add("1.2.*", "1.2.0 v1.2.10 1.2.10+b 1.3.0 main")
	f.Add(">=1.0.0-0 <2 || ^3", "1.0.0-rc.1 1.0.0-rc.10 1.0.0-1 3")
	f.Fuzz(func(t *testing.T, within, list string) {
		names := strings.Fields(list)
		got, err := Highest(within, slices.Values(names))
		slices.Reverse(names)
		if reversed, _ := Highest(within, slices.Values(names)); reversed != got {
			t.Fatalf("got %q, and %q in reverse", got, reversed)
		}
		constraint, invalid := semver.NewConstraint(within)
		if err == nil && (invalid != nil || !slices.Contains(names, got) || !constraint.Check(semver.MustParse(got))) {
			t.Fatalf("got %q", got)
		}
		for _, name := range names {
			if v, notVersion := semver.NewVersion(name); invalid == nil && notVersion == nil && constraint.Check(v) && (err != nil || v.GreaterThan(semver.MustParse(got))) {
				t.Errorf("got %q, %v, although there is %q", got, err, name)
			}
		}
	})
}
