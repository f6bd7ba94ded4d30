package source

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"k8s.io/client-go/util/cert"

	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

var one = files{"a": "1"}

func newRepoWithOne(t *testing.T, options ...gitserver.Option) *gitserver.Repo {
	repo := newRepo(t, options...)
	must(repo.Commit("", one))
	return repo
}

func TestPasswordsAndTokens(t *testing.T) {
	t.Parallel()
	repo := newRepoWithOne(t, gitserver.WithMiddleware(gate(func(w http.ResponseWriter, r *http.Request) bool {
		return r.Header.Get("Authorization") == "Bearer "+password || needLogin(w, r)
	})))
	ref := Ref{RepoURL: repo.URL}
	s := storeWith(t, login(strings.TrimSuffix(repo.URL, ".git")+"/"))
	wantFiles(t, s, ref, one)
	for name, content := range must(gitserver.ReadFiles(os.DirFS(s.options.Dir), "")) {
		if strings.Contains(name+content, password) {
			t.Errorf("the password is in %s", name)
		}
	}
	wantFiles(t, storeWith(t, secret("repository", "token", keys{"url": repo.URL, "bearerToken": password})), ref, one)
	wantFiles(t, storeWith(t), Ref{RepoURL: strings.Replace(repo.URL, "//", "//bot:"+password+"@", 1)}, one)

	wantRefusal(t, errorOf(open(t, storeWith(t), ref)), "wants credentials (401")
	wantRefusal(t, errorOf(open(t, storeWith(t), Ref{RepoURL: strings.Replace(repo.URL, "//", "//eve:"+password+"@", 1)})), "credentials in the URL")
	for phrase, data := range map[string]keys{
		"refused the credentials of the Secret wrong": {"username": "eve", "password": password},
		"sets enableLfs, which is not supported":      {"enableLfs": "true"},
		"insecure in the Secret wrong must be true":   {"insecure": "maybe"},
		"proxy in the Secret wrong must be a URL":     {"proxy": password},
		"tlsClientCertData and tlsClientCertKey":      {"tlsClientCertKey": password},
		"holds no PEM certificate":                    {"tlsCACertData": "x"},
	} {
		data["url"] = repo.URL
		wantRefusal(t, errorOf(open(t, storeWith(t, secret("repository", "wrong", data)), ref)), phrase)
	}
}

func TestAProjectsCopyIsNotServedToAnother(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	commit := must(repo.Commit("", one))
	repo.RequireLogin("bot", password)
	ours := login(repo.URL)
	ours.Data["project"] = []byte("shop")
	s := storeWith(t, ours, secret("repository", "guess", keys{"url": repo.URL, "project": "other", "username": "bot", "password": "guess"}))
	wantFiles(t, s, Ref{RepoURL: repo.URL, Project: "shop"}, one)
	for _, project := range []string{"", "default", "other"} {
		ref := Ref{RepoURL: repo.URL, Project: project}
		wantRefusal(t, errorOf(s.Resolve(t.Context(), ref, time.Time{})), "401")
		wantRefusal(t, errorOf(s.Open(t.Context(), ref, commit)), "401")
	}
	s.options.Secrets = nil
	wantRefusal(t, errorOf(s.Open(t.Context(), Ref{RepoURL: repo.URL, Project: "shop"}, commit)), "401")
}

func TestPermitIsAskedAboutEveryRepositoryEvenWithACopy(t *testing.T) {
	t.Parallel()
	library, parent, charts := newRepo(t), newRepo(t), newHelmServer(t)
	commit := must(parent.Apply(gitserver.Change{
		Files: files{".gitmodules": "[submodule \"lib\"]\npath = lib\nurl = " + library.URL}, Submodules: keys{"lib": must(library.Commit("", one))},
	}))
	check(charts.Publish(chart("1.0.0", "a")))
	var forbidden string
	s := newStore(t, Options{
		Secrets: listing(secret("repository", "charts", keys{"url": charts.URL, "name": "ours"})),
		Permit: func(project, repoURL string) error {
			if repoURL == forbidden {
				return fmt.Errorf("not for %s", project)
			}
			return nil
		},
	})
	s.limits.recent = time.Hour
	read := func(ref Ref, name string) error {
		tree, err := s.Open(t.Context(), ref, ref.Revision)
		if err != nil {
			return err
		}
		return errorOf(tree.ReadFile(name))
	}
	git, alias := Ref{RepoURL: parent.URL, Revision: commit}, Ref{RepoURL: "@ours", Chart: "web"}
	alias.Revision = must(s.Resolve(t.Context(), alias, time.Now()))
	for _, c := range []struct {
		ref       Ref
		name, url string
	}{{git, "lib/a", library.URL}, {git, "lib/a", parent.URL}, {alias, "Chart.yaml", charts.URL}} {
		for range 2 {
			forbidden = c.url
			wantRefusal(t, read(c.ref, c.name), "not for default")
			exempt := c.ref
			exempt.Exempt = true
			check(read(exempt, c.name))
			forbidden = ""
			check(read(c.ref, c.name))
		}
	}
	forbidden = parent.URL
	wantRefusal(t, errorOf(s.Resolve(t.Context(), git, time.Time{})), "not for default")
}

// newPKI returns a certificate for loopback with its authority, its key, and a server's settings that use them.
func newPKI() (chain, key string, server *tls.Config) {
	chainPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("git.invalid", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	check(err)
	return string(chainPEM), string(keyPEM), &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(chainPEM, keyPEM))}}
}

func TestPrivateAuthoritiesAndClientCertificates(t *testing.T) {
	t.Parallel()
	chain, key, config := newPKI()
	ref := Ref{RepoURL: newRepoWithOne(t, gitserver.WithTLS(config)).URL}
	with := func(data keys) *Store {
		data["url"] = ref.RepoURL
		return storeWith(t, secret("repository", "tls", data))
	}
	wantRefusal(t, errorOf(open(t, storeWith(t), ref)), "is not trusted", "tlsCACertData")
	wantFiles(t, with(keys{"tlsCACertData": chain}), ref, one)
	wantFiles(t, with(keys{"insecure": "true"}), ref, one)
	wantFiles(t, newStore(t, Options{ConfigMap: configMap("argocd-tls-certs-cm", keys{"127.0.0.1": chain})}), ref, one)

	strict := config.Clone()
	strict.ClientAuth, strict.MaxVersion = tls.RequireAnyClientCert, tls.VersionTLS12
	ref.RepoURL = newRepoWithOne(t, gitserver.WithTLS(strict)).URL
	wantRefusal(t, errorOf(open(t, with(keys{"tlsCACertData": chain}), ref)), "tlsClientCertData")
	wantFiles(t, with(keys{"tlsCACertData": chain, "tlsClientCertData": chain, "tlsClientCertKey": key}), ref, one)
}

func TestCredentialsDoNotFollowARedirectToAnotherServer(t *testing.T) {
	t.Parallel()
	chain, key, config := newPKI()
	config.ClientAuth = tls.RequestClientCert
	var seen witness
	elsewhere := newRepoWithOne(t, gitserver.WithTLS(config), gitserver.WithMiddleware(gate(seen.admit)))
	plain := newRepoWithOne(t)
	home := newRepoWithOne(t, gitserver.WithTLS(config), gitserver.WithMiddleware(gate(func(w http.ResponseWriter, r *http.Request) bool {
		name, rest, _ := strings.Cut(r.URL.RequestURI()[1:], "/")
		if target, ok := map[string]string{"renamed": "/team/shop.git", "away": elsewhere.URL, "plain": plain.URL}[name]; ok {
			http.Redirect(w, r, target+"/"+rest, http.StatusMovedPermanently)
			return false
		}
		return needLogin(w, r)
	})))
	server := strings.TrimSuffix(home.URL, "team/shop.git")
	s := storeWith(t, secret("repo-creds", "all", keys{
		"url": server, "username": "bot", "password": password, "tlsCACertData": chain, "tlsClientCertData": chain, "tlsClientCertKey": key,
	}))
	wantFiles(t, s, Ref{RepoURL: server + "renamed"}, one)
	wantFiles(t, s, Ref{RepoURL: server + "away"}, one)
	elsewhere.RequireLogin("bot", password)
	wantRefusal(t, errorOf(open(t, s, Ref{RepoURL: server + "away"})), "they go only to")
	seen.wantOnlyAnonymous(t)
	wantRefusal(t, errorOf(open(t, s, Ref{RepoURL: server + "plain"})), "redirects from HTTPS to http")
}

func TestRequestsGoThroughTheSecretsProxy(t *testing.T) {
	t.Parallel()
	target := must(url.Parse(newRepoWithOne(t).URL))
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	proxy := httptest.NewServer(gate(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusProxyAuthRequired)
		}
		return r.Header.Get("Proxy-Authorization") != ""
	})(forward))
	defer proxy.Close()
	through := func(proxy, url string) (*Store, Ref) {
		return storeWith(t, secret("repository", "proxied", keys{"url": url, "proxy": proxy})), Ref{RepoURL: url}
	}
	s, ref := through(strings.Replace(proxy.URL, "//", "//u:"+password+"@", 1), "http://git.invalid/team/shop")
	wantFiles(t, s, ref, one)
	s, ref = through(proxy.URL, "https://git.invalid/team/shop")
	wantRefusal(t, errorOf(open(t, s, ref)), "407")
}

func TestAGitHubAppGetsOneTokenUntilItIsRefused(t *testing.T) {
	t.Parallel()
	repo, key := newRepoWithOne(t), must(rsa.GenerateKey(rand.Reader, 2048))
	var issued atomic.Int32
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v3/repos/team/shop/installation", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"id": 7}`) })
	routes.HandleFunc("POST /api/v3/app/installations/7/access_tokens", func(w http.ResponseWriter, _ *http.Request) {
		token := fmt.Sprint("token-", issued.Add(1))
		repo.RequireLogin("x-access-token", token)
		fmt.Fprintf(w, `{"token": %q, "expires_at": %q}`, token, time.Now().Add(time.Hour).Format(time.RFC3339))
	})
	api := httptest.NewServer(gate(func(w http.ResponseWriter, r *http.Request) bool {
		_, err := jwt.Parse(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), func(*jwt.Token) (any, error) { return &key.PublicKey, nil },
			jwt.WithIssuer("42"), jwt.WithExpirationRequired(), jwt.WithValidMethods([]string{"RS256"}))
		if err != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return err == nil
	})(routes))
	defer api.Close()
	app := func(id, installation string) *Store {
		return storeWith(t, secret("repository", "app", keys{
			"url": repo.URL, "githubAppID": id, "githubAppInstallationID": installation, "githubAppEnterpriseBaseUrl": api.URL + "/api/v3",
			"githubAppPrivateKey": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		}))
	}
	s, ref := app("42", "7"), Ref{RepoURL: repo.URL}
	wantFiles(t, s, ref, one)
	wantFiles(t, s, ref, one)
	if issued.Load() != 1 {
		t.Errorf("%d tokens were issued, want 1", issued.Load())
	}
	repo.RequireLogin("x-access-token", "revoked")
	wantRefusal(t, errorOf(open(t, s, ref)), "401")
	wantFiles(t, s, ref, one)
	wantFiles(t, app("42", ""), ref, one)
	wantRefusal(t, errorOf(open(t, app("43", "7"), ref)), "check githubAppID")
}

func TestSubmodulesAreFetchedWhenRead(t *testing.T) {
	t.Parallel()
	var seen witness
	server := newGitServer(t, gitserver.WithMiddleware(gate(needLogin)))
	parent, library, public := must(server.Create("team/shop")), must(server.Create("team/lib")), newRepo(t, gitserver.WithMiddleware(gate(seen.admit)))
	module := func(path, url string) string {
		return fmt.Sprintf("[submodule %q]\n\tpath = %s\n\turl = %s\n", path, path, url)
	}
	inner := must(public.Commit("", one))
	pinned := must(library.Apply(gitserver.Change{
		Files:      files{"v": "old", ".gitmodules": module("deep", public.URL)},
		Submodules: keys{"deep": inner}, Symlinks: keys{"out": "../../top"},
	}))
	must(library.Commit("", files{"v": "new"}))
	must(parent.Apply(gitserver.Change{
		Files:      files{"top": "t", ".gitmodules": module("vendor/lib", "../lib.git") + module("local", "file://"+public.Dir)},
		Submodules: keys{"vendor/lib": pinned, "local": inner, "stray": inner},
	}))
	tree := must(open(t, newStore(t, Options{AllowFile: true, Secrets: listing(login(parent.URL))}), Ref{RepoURL: parent.URL}))
	must(tree.ReadFile("top"))
	must(tree.Digest("."))
	if library.Fetches() != 0 {
		t.Error("a submodule was fetched before it was read")
	}
	library.SetDown(true)
	wantOutage(t, errorOf(tree.ReadFile("vendor/lib/v")), "submodule vendor/lib", "503")
	library.SetDown(false)
	for name, want := range (files{"vendor/lib/v": "old", "vendor/lib/deep/a": "1"}) {
		if got, err := tree.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
		}
	}
	seen.wantOnlyAnonymous(t)
	wantRefusal(t, errorOf(tree.ReadFile("vendor/lib/out")), "leads outside")
	wantRefusal(t, errorOf(tree.ReadDir("local")), "may include")
	wantRefusal(t, errorOf(fs.ReadDir(tree, "stray")), "submodule stray", ".gitmodules gives no url")
}
