// Package scm lists repositories and pull requests on GitHub, GitLab and Gitea. A list is whole, or it is an error.
package scm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"flotilla.dev/flotilla/fleet/internal/generator/web"
)

const (
	pageSize = "100"
	maxPages = 1000
	// maxReadings is how often a list that changes between its pages is read.
	maxReadings = 4
)

// Repository is one branch of a repository.
type Repository struct {
	ID                 int64
	Organization, Name string
	SSHURL, HTTPSURL   string
	Labels             []string
	Branch, SHA        string
}

// PullRequest is a pull request, or a merge request of GitLab.
type PullRequest struct {
	Number                        int64
	Title, Author                 string
	Branch, TargetBranch, HeadSHA string
	Labels                        []string
}

// API is a connection to one provider.
type API struct {
	Client *web.Client
	Server web.Server
}

func (a API) get(ctx context.Context, path string, into any) (web.Answer, error) {
	return a.Client.Do(ctx, a.Server, http.MethodGet, path, nil, into)
}

// found turns a 404 into false.
func found(_ web.Answer, err error) (bool, error) {
	if web.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// list reads every page. An item slips from one page to the one before it when an earlier item goes
// meanwhile, and would seem to be gone itself, so several pages count only once two readings agree.
func list[T any](ctx context.Context, a API, path string, query url.Values) ([]T, error) {
	var earlier []T
	for range maxReadings {
		items, pages, err := readPages[T](ctx, a, path, query)
		if err != nil || pages == 1 || reflect.DeepEqual(items, earlier) {
			return items, err
		}
		earlier = items
	}
	return nil, fmt.Errorf("the list %s changed during each of %d readings; it is read again at the next poll", path, maxReadings)
}

func readPages[T any](ctx context.Context, a API, path string, query url.Values) (all []T, pages int, err error) {
	for page := 1; page <= maxPages; page++ {
		query.Set("page", strconv.Itoa(page))
		var items []T
		answer, err := a.get(ctx, path+"?"+query.Encode(), &items)
		if page > 1 && web.IsNotFound(err) {
			// Callers take a 404 to mean that there is no such list.
			return nil, 0, errors.New(err.Error())
		}
		if err != nil {
			return nil, 0, err
		}
		all = append(all, items...)
		// Some of Gitea's lists give only their length.
		total, _ := strconv.Atoi(answer.Header.Get("X-Total-Count"))
		hasNext := slices.ContainsFunc(answer.Header.Values("Link"), func(link string) bool { return strings.Contains(link, `rel="next"`) })
		if !hasNext && answer.Header.Get("X-Next-Page") == "" && (len(all) >= total || len(items) == 0) {
			return all, page, nil
		}
	}
	return nil, 0, fmt.Errorf("the list %s has more than the limit of %d pages", path, maxPages)
}

// route formats a path with each argument as one segment.
func route(format string, segments ...string) string {
	escaped := make([]any, len(segments))
	for i, segment := range segments {
		escaped[i] = url.PathEscape(segment)
	}
	return fmt.Sprintf(format, escaped...)
}

// keepSlashes escapes a path in a repository for the APIs that take it as several segments.
func keepSlashes(path string) string { return strings.ReplaceAll(url.PathEscape(path), "%2F", "/") }

// withSuffix returns an API's address, which users may write with or without its suffix.
func withSuffix(address, suffix string) string {
	return strings.TrimSuffix(strings.TrimRight(address, "/"), suffix) + suffix
}

func authorization(scheme, token string) http.Header {
	if token == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {scheme + " " + token}}
}

// branch is a branch as all three providers give it, but for the name of its commit's field.
type branch struct {
	Name   string `json:"name"`
	Commit struct {
		SHA string `json:"sha"`
		ID  string `json:"id"`
	} `json:"commit"`
}

// branches lists those under path: all of them, or the default one if the repository has any.
func (a API) branches(ctx context.Context, path, defaultBranch string, all bool, query url.Values) ([]branch, error) {
	if all {
		return list[branch](ctx, a, path, query)
	}
	var b branch
	if ok, err := found(a.get(ctx, path+"/"+defaultBranch, &b)); !ok {
		return nil, err
	}
	return []branch{b}, nil
}
