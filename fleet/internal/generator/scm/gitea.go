package scm

import (
	"context"
	"net/url"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator/web"
)

// GiteaServer describes the Gitea server at address.
func GiteaServer(address, token string, insecure bool) web.Server {
	return web.Server{URL: withSuffix(address, "/api/v1"), Header: authorization("token", token), Insecure: insecure}
}

// Gitea is an organization on a Gitea server.
type Gitea struct {
	API
	Spec *v1alpha1.GiteaOrganization
}

// giteaPage asks for the most that a server allows by default.
func giteaPage() url.Values { return url.Values{"limit": {"50"}} }

// repositories follows Argo CD in taking the issue labels, not the topics, and the page's URL for https.
func (g Gitea) repositories(ctx context.Context) ([]Repository, error) {
	listed, err := list[githubRepository](ctx, g.API, route("/orgs/%s/repos", g.Spec.Owner), giteaPage())
	if err != nil {
		return nil, err
	}
	var repos []Repository
	for _, r := range listed {
		if r.Empty || (r.Archived && g.Spec.ExcludeArchivedRepos) {
			continue
		}
		labels, err := list[label](ctx, g.API, route("/repos/%s/%s/labels", g.Spec.Owner, r.Name), giteaPage())
		// A repository with issues and pull requests turned off has no list of labels.
		if err != nil && !web.IsNotFound(err) {
			return nil, err
		}
		repos = append(repos, Repository{
			ID: r.ID, Organization: g.Spec.Owner, Name: r.Name,
			SSHURL: r.SSHURL, HTTPSURL: r.HTMLURL, Labels: labelNames(labels), Branch: r.DefaultBranch,
		})
	}
	return repos, nil
}

func (g Gitea) branchesOf(ctx context.Context, repo Repository) ([]branch, error) {
	path := route("/repos/%s/%s/branches", repo.Organization, repo.Name)
	return g.branches(ctx, path, keepSlashes(repo.Branch), g.Spec.AllBranches, giteaPage())
}

// GiteaPullRequests lists a repository's open pull requests.
func GiteaPullRequests(ctx context.Context, a API, owner, repo string) ([]PullRequest, error) {
	return a.pulls(ctx, owner, repo, giteaPage())
}
