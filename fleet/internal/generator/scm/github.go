package scm

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator/web"
)

// GitHubServer describes GitHub, or the GitHub Enterprise server at address.
func GitHubServer(address, token string) web.Server {
	address = cmp.Or(address, "https://api.github.com")
	if u, err := url.Parse(address); err == nil && !strings.Contains("."+u.Host, ".api.") {
		address = withSuffix(address, "/api/v3")
	}
	header := authorization("Bearer", token)
	header.Set("Accept", "application/vnd.github+json")
	return web.Server{URL: address, Header: header}
}

// GitHub is an organization on GitHub.
type GitHub struct {
	API
	Spec *v1alpha1.GitHubOrganization
}

// githubRepository is also Gitea's.
type githubRepository struct {
	ID            int64    `json:"id"`
	Name          string   `json:"name"`
	Owner         user     `json:"owner"`
	SSHURL        string   `json:"ssh_url"`
	CloneURL      string   `json:"clone_url"`
	HTMLURL       string   `json:"html_url"`
	DefaultBranch string   `json:"default_branch"`
	Topics        []string `json:"topics"`
	Archived      bool     `json:"archived"`
	Empty         bool     `json:"empty"`
}

type user struct {
	Login string `json:"login"`
}

type label struct {
	Name string `json:"name"`
}

func labelNames(labels []label) []string {
	var names []string
	for _, l := range labels {
		names = append(names, l.Name)
	}
	return names
}

func (g GitHub) repositories(ctx context.Context) ([]Repository, error) {
	listed, err := list[githubRepository](ctx, g.API, route("/orgs/%s/repos", g.Spec.Organization), url.Values{"per_page": {pageSize}})
	var repos []Repository
	for _, r := range listed {
		if !r.Archived || !g.Spec.ExcludeArchivedRepos {
			repos = append(repos, Repository{
				ID: r.ID, Organization: r.Owner.Login, Name: r.Name,
				SSHURL: r.SSHURL, HTTPSURL: r.CloneURL, Labels: r.Topics, Branch: r.DefaultBranch,
			})
		}
	}
	return repos, err
}

func (g GitHub) branchesOf(ctx context.Context, repo Repository) ([]branch, error) {
	path := route("/repos/%s/%s/branches", repo.Organization, repo.Name)
	return g.branches(ctx, path, url.PathEscape(repo.Branch), g.Spec.AllBranches, url.Values{"per_page": {pageSize}})
}

// hasPath serves GitHub and Gitea.
func (a API) hasPath(ctx context.Context, repo Repository, path string) (bool, error) {
	contents := route("/repos/%s/%s/contents/", repo.Organization, repo.Name) + keepSlashes(path)
	return found(a.get(ctx, contents+"?ref="+url.QueryEscape(repo.Branch), nil))
}

// GitHubPullRequests lists a repository's open pull requests.
func GitHubPullRequests(ctx context.Context, a API, owner, repo string) ([]PullRequest, error) {
	return a.pulls(ctx, owner, repo, url.Values{"per_page": {pageSize}})
}

func (a API) pulls(ctx context.Context, owner, repo string, query url.Values) ([]PullRequest, error) {
	type end struct {
		Ref string `json:"ref"`
		SHA string `json:"sha"`
	}
	type pull struct {
		Number int64   `json:"number"`
		Title  string  `json:"title"`
		User   user    `json:"user"`
		Head   end     `json:"head"`
		Base   end     `json:"base"`
		Labels []label `json:"labels"`
	}
	query.Set("state", "open")
	listed, err := list[pull](ctx, a, route("/repos/%s/%s/pulls", owner, repo), query)
	pulls := make([]PullRequest, len(listed))
	for i, p := range listed {
		pulls[i] = PullRequest{
			Number: p.Number, Title: p.Title, Author: p.User.Login,
			Branch: p.Head.Ref, TargetBranch: p.Base.Ref, HeadSHA: p.Head.SHA, Labels: labelNames(p.Labels),
		}
	}
	return pulls, err
}
