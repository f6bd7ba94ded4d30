package generator

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator/expand"
	"flotilla.dev/flotilla/fleet/internal/generator/scm"
	"flotilla.dev/flotilla/fleet/internal/generator/web"
)

var errOneProvider = errors.New("set exactly one of github, gitlab and gitea")

// oldest is the time from which on a generator's remembered answers are still good. It allows for a
// timer that fires a little early.
func (in *Inputs) oldest(n *node) time.Time {
	if due := time.Now().Add(-n.interval / 10 * 9); n.interval > 0 && due.After(in.NotBefore) {
		return due
	}
	return in.NotBefore
}

func (p *evaluation) repositories(ctx context.Context, spec *v1alpha1.SCMProviderGenerator, oldest time.Time) ([]params, error) {
	if protocol := spec.CloneProtocol; protocol != "" && protocol != "ssh" && protocol != "https" {
		return nil, fmt.Errorf("cloneProtocol is ssh or https, not %q", protocol)
	}
	var org scm.Organization
	var api scm.API
	var err error
	switch hub, lab, tea := spec.GitHub, spec.GitLab, spec.Gitea; {
	case hub != nil && lab == nil && tea == nil:
		api, err = p.servers.gitHub(ctx, scm.GitHubApp{Address: hub.API, Owner: hub.Organization}, hub.TokenRef, hub.AppSecretName)
		org = scm.GitHub{API: api, Spec: hub}
	case hub == nil && lab != nil && tea == nil:
		api, err = p.servers.gitLab(ctx, lab.API, lab.TokenRef, lab.CARef, lab.Insecure)
		org = scm.GitLab{API: api, Spec: lab}
	case hub == nil && lab == nil && tea != nil:
		api, err = p.servers.gitea(ctx, tea.API, tea.TokenRef, tea.Insecure)
		org = scm.Gitea{API: api, Spec: tea}
	default:
		err = errOneProvider
	}
	if err != nil {
		return nil, err
	}
	if err := p.servers.allow(api.Server); err != nil {
		return nil, err
	}
	repos, err := web.Remember(p.Web, []any{api.Server, spec}, oldest, func() ([]scm.Repository, error) {
		return scm.Repositories(ctx, org, spec.Filters)
	})
	rows := make([]params, len(repos))
	for i, repo := range repos {
		url := repo.SSHURL
		if spec.CloneProtocol == "https" {
			url = repo.HTTPSURL
		}
		rows[i] = p.shape(params{
			"organization": repo.Organization, "repository": repo.Name, "repository_id": repo.ID, "url": url,
			"branch": repo.Branch, "branchNormalized": expand.Normalize(repo.Branch),
			"sha": repo.SHA, "short_sha": shorten(repo.SHA, 8), "short_sha_7": shorten(repo.SHA, 7),
			"labels": strings.Join(repo.Labels, ","),
		})
	}
	return rows, err
}

func (p *evaluation) pullRequests(ctx context.Context, spec *v1alpha1.PullRequestGenerator, oldest time.Time) ([]params, error) {
	var list func() ([]scm.PullRequest, error)
	var labels []string
	var api scm.API
	var err error
	switch hub, lab, tea := spec.GitHub, spec.GitLab, spec.Gitea; {
	case hub != nil && lab == nil && tea == nil:
		api, err = p.servers.gitHub(ctx, scm.GitHubApp{Address: hub.API, Owner: hub.Owner, Repo: hub.Repo}, hub.TokenRef, hub.AppSecretName)
		labels, list = hub.Labels, func() ([]scm.PullRequest, error) { return scm.GitHubPullRequests(ctx, api, hub.Owner, hub.Repo) }
	case hub == nil && lab != nil && tea == nil:
		api, err = p.servers.gitLab(ctx, lab.API, lab.TokenRef, lab.CARef, lab.Insecure)
		list = func() ([]scm.PullRequest, error) { return scm.GitLabMergeRequests(ctx, api, lab) }
	case hub == nil && lab == nil && tea != nil:
		api, err = p.servers.gitea(ctx, tea.API, tea.TokenRef, tea.Insecure)
		labels, list = tea.Labels, func() ([]scm.PullRequest, error) { return scm.GiteaPullRequests(ctx, api, tea.Owner, tea.Repo) }
	default:
		err = errOneProvider
	}
	if err != nil {
		return nil, err
	}
	if err := p.servers.allow(api.Server); err != nil {
		return nil, err
	}
	pulls, err := web.Remember(p.Web, []any{api.Server, spec}, oldest, func() ([]scm.PullRequest, error) {
		pulls, err := list()
		if err != nil && (!spec.ContinueOnRepoNotFoundError || !web.IsNotFound(err)) {
			return nil, err
		}
		return scm.FilterPullRequests(pulls, labels, spec.Filters)
	})
	rows := make([]params, len(pulls))
	for i, pull := range pulls {
		rows[i] = params{
			"number": strconv.FormatInt(pull.Number, 10), "title": pull.Title, "author": pull.Author,
			"branch": pull.Branch, "branch_slug": expand.Slug(pull.Branch, 50, true),
			"target_branch": pull.TargetBranch, "target_branch_slug": expand.Slug(pull.TargetBranch, 50, true),
			"head_sha": pull.HeadSHA, "head_short_sha": shorten(pull.HeadSHA, 8), "head_short_sha_7": shorten(pull.HeadSHA, 7),
		}
		if p.set.Spec.GoTemplate {
			rows[i]["labels"] = pull.Labels
		}
	}
	return rows, err
}

// allow comes before any use of a remembered answer, so that a limit also holds for what is known.
// Requests stay on their server, redirects included.
func (s servers) allow(server web.Server) error {
	address, err := server.Address()
	if err != nil || s.Allow == nil {
		return err
	}
	return s.Allow(address)
}

func shorten(sha string, length int) string { return sha[:min(len(sha), length)] }

func (s servers) gitHub(ctx context.Context, app scm.GitHubApp, ref *v1alpha1.SecretKeyRef, appSecret string) (scm.API, error) {
	if appSecret == "" {
		token, err := s.token(ctx, ref, scm.GitHubServer(app.Address, ""))
		return scm.API{Client: s.Web, Server: scm.GitHubServer(app.Address, token)}, err
	}
	app, err := s.withAppSecret(ctx, app, appSecret)
	if err != nil {
		return scm.API{}, fmt.Errorf("appSecretName: %w", err)
	}
	if err := s.allow(scm.GitHubServer(app.Address, "")); err != nil {
		return scm.API{}, err
	}
	token, err := app.Token(ctx, s.Web)
	if err != nil {
		return scm.API{}, fmt.Errorf("sign in as the GitHub App of Secret %s: %w", appSecret, err)
	}
	return scm.API{Client: s.Web, Server: scm.GitHubServer(app.Address, token)}, nil
}

func (s servers) gitLab(ctx context.Context, address string, ref *v1alpha1.SecretKeyRef, caRef *v1alpha1.ConfigMapKeyRef, insecure bool) (scm.API, error) {
	var ca string
	if caRef != nil {
		data, err := s.Objects.configMap(ctx, s.set.Namespace, caRef.ConfigMapName, caRef.Key)
		if err != nil {
			return scm.API{}, fmt.Errorf("caRef: %w", err)
		}
		ca = data[caRef.Key]
	}
	token, err := s.token(ctx, ref, scm.GitLabServer(address, "", ca, insecure))
	return scm.API{Client: s.Web, Server: scm.GitLabServer(address, token, ca, insecure)}, err
}

func (s servers) gitea(ctx context.Context, address string, ref *v1alpha1.SecretKeyRef, insecure bool) (scm.API, error) {
	token, err := s.token(ctx, ref, scm.GiteaServer(address, "", insecure))
	return scm.API{Client: s.Web, Server: scm.GiteaServer(address, token, insecure)}, err
}
