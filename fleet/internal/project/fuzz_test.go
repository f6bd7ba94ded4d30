package project

import (
	"regexp"
	"strings"
	"testing"

	"flotilla.dev/flotilla/fleet/internal/source/remote"
)

func FuzzARefusedRepositoryIsRefusedInEverySpelling(f *testing.F) {
	f.Add("Team/Shop", "https://git.example/{a,b}/**")
	f.Add("a/b.c", "![a-z]*")
	f.Fuzz(func(t *testing.T, path, anyPattern string) {
		var other compiler
		if p := other.repo(anyPattern); other.err != nil && p.glob.Match(path) {
			t.Errorf("the wrong pattern %q matches", anyPattern)
		} else if len(anyPattern) < 40 {
			p.matches(path)
		}

		address := "https://git.example/" + path
		if _, err := remote.Parse(address); err != nil || !plainPath.MatchString(path) || strings.HasSuffix(strings.ToLower(path), ".git") {
			t.Skip()
		}
		var c compiler
		refusal := c.repo("!" + address)
		for _, spelling := range []string{
			address, address + "/", address + ".git", address + ".git/", " " + address, strings.ToUpper(address),
			"https://me:word@git.example:443/" + path, "https://git.example./" + path, "https://git.example//" + strings.ReplaceAll(path, "a", "%61"),
		} {
			if !refusal.excludes(spellRepo(spelling)) {
				t.Errorf("%q slips past !%s as %q (%v)", spelling, address, spellRepo(spelling), c.err)
			}
		}
	})
}

var plainPath = regexp.MustCompile(`^[\w.~-]+(/[\w.~-]+)*$`)
