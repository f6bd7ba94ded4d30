package source

import (
	"testing"
	"time"

	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestANameThatIsBothATagAndABranchIsRefused(t *testing.T) {
	eachTransport(t, func(t *testing.T, repo *gitserver.Repo, url string, s *Store) {
		old, tip := must(repo.Commit("", files{"a": "old"})), must(repo.Commit("", files{"a": "new"}))
		for _, name := range []string{"env/prod", "20240101", "1.x"} {
			check(repo.Branch(name, tip))
		}
		for _, name := range []string{"main", "env/prod", "20240101", "v1.0.0"} {
			check(repo.Tag(name, old))
		}
		for _, name := range []string{"main", "env/prod", "20240101", "1.x"} {
			wantRefusal(t, errorOf(s.Resolve(t.Context(), Ref{RepoURL: url, Revision: name}, time.Time{})), "ambiguous", "write refs/heads/"+name)
		}
		for revision, want := range map[string]string{"HEAD": tip, "refs/heads/main": tip, "refs/tags/main": old, "refs/heads/1.x": tip, "1.*": old} {
			if got, err := s.Resolve(t.Context(), Ref{RepoURL: url, Revision: revision}, time.Time{}); got != want {
				t.Errorf("%s resolves to %s, %v; want %s", revision, got, err, want)
			}
		}
	})
}
