package remote

import (
	"strings"
	"testing"
)

// Credentials and projects go by an address's String, which must therefore name the same server.
func FuzzAnAddressSurvivesItsOwnSpelling(f *testing.F) {
	for _, raw := range []string{"https://me:word@Git.Example:443/a/b.git/", "git@git.example:a/b", "ssh://git@[::1]:2222/a%20b", "registry.example/charts", "file:///srv/a", "git@#", "::443"} {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		a, err := Parse(raw)
		if err != nil || a.Scheme == File {
			return
		}
		again, err := Parse(a.String())
		if err != nil || !again.SameServer(a) || again.Identity() != a.Identity() || again.User+again.Password != "" {
			t.Errorf("%+v is spelt %q, which reads as %+v, %v", a, a, again, err)
		}
	})
}

func FuzzAPasswordIsNeverShown(f *testing.F) {
	f.Add("https://me:", "@git.example/a")
	f.Add("https://me:", "\n@git.example/a")
	f.Add("https://me:a/b#", "%@git.example:x/../a?b")
	f.Fuzz(func(t *testing.T, before, after string) {
		const password = "correct-horse"
		if !strings.HasPrefix(before, "https://me:") || !strings.Contains(after, "@") || strings.Contains(before+after, "horse") {
			t.Skip()
		}
		if _, err := Parse(before + password + after); err != nil && strings.Contains(err.Error(), password) {
			t.Error(err)
		}
	})
}
