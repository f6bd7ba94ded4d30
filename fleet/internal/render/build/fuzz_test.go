package build

import (
	"strconv"
	"strings"
	"testing"
)

func FuzzARedactedTextHoldsNoSecret(f *testing.F) {
	f.Add("got ", "pass\"word\nsecond line", "word\nsec")
	f.Fuzz(func(t *testing.T, around, one, two string) {
		text := Redact(around+one+two+strconv.Quote(one)+around+two, []string{one, two})
		for _, secret := range []string{one, two} {
			if len(secret) >= minSecret && !strings.Contains(secret, "*") && strings.Contains(text, secret) {
				t.Errorf("%q is in %q", secret, text)
			}
		}
	})
}
