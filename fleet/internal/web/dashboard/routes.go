package dashboard

import (
	"net/http"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
)

const apiRoot = "/api/v1"

// route is one operation of the API. The OpenAPI file is made from these.
type route struct {
	method, path, summary string
	query                 []parameter
	// request is nil for an operation without a body.
	request, answer reflect.Type
	// open is for what needs no sign-in, and waits for what takes ?wait.
	open, waits bool
	serve       http.HandlerFunc
}

type parameter struct{ name, kind, description string }

// Session says who is signed in, if anyone, and how to sign in.
type Session struct {
	User    string          `json:"user,omitempty"`
	Methods []signin.Method `json:"methods"`
}

// Credentials are a Kubernetes token, or an ID token that the hub accepts.
type Credentials struct {
	Token string `json:"token"`
}

func (d *dashboard) routes() []route {
	session := reflect.TypeFor[Session]()
	return []route{
		watched(d, "/fleet", "The heat map of clusters by sets, trouble first.", d.fleet,
			parameter{"q", "string", "Words that must be in the name of an app, its namespace, its set or its cluster."},
			parameter{"labels", "string", "A selector for the clusters' labels."},
			parameter{"state", "string", "Only apps in this state."},
			parameter{"limit", "integer", "The most rows to send: 100 by default, and at most 10000."}),
		watched(d, "/sets", "Every set that the user may list.", d.sets),
		watched(d, "/sets/{namespace}/{name}", "A rollout with its steps, timeline and history.", d.set),
		posted[Request](d, "/sets/{namespace}/{name}/actions", "Approve, Pause, Resume, Retry, Abort, Rollback, Suspend or Unsuspend, as the user.", d.act),
		fetched(d, "/sets/{namespace}/{name}/resumption", "What would be written once the set's suspensions are lifted.", d.resumption),
		watched(d, "/apps/{namespace}/{name}", "An app with its objects' states and its last operation.", d.app),
		fetched(d, "/apps/{namespace}/{name}/tree", "What the app's objects own, and their Events, from its cluster.", d.tree),
		fetched(d, "/apps/{namespace}/{name}/diff", "What a sync would change, by a dry run.", d.diff),
		watched(d, "/clusters/{name}", "A cluster's connection, owner, cache and apps.", d.cluster),
		fetched(d, "/shards", "The replicas, their load and recent handoffs.", d.shards),
		{method: http.MethodGet, path: "/session", summary: "Who is signed in.", answer: session, open: true, serve: d.session},
		{method: http.MethodPost, path: "/session", summary: "Sign in with a token.", request: reflect.TypeFor[Credentials](), answer: session, open: true, serve: d.signIn},
		{method: http.MethodDelete, path: "/session", summary: "Sign out.", answer: session, open: true, serve: d.signOut},
		fetched(d, "/openapi.json", "This description.", func(call) (node, error) { return describe(d.routes()), nil }),
	}
}

func watched[T any](d *dashboard, path, summary string, build func(call) (T, error), query ...parameter) route {
	query = append(query, parameter{"wait", "integer", "With If-None-Match, how many seconds to wait for another answer: at most 10."})
	return route{method: http.MethodGet, path: path, summary: summary, query: query, answer: reflect.TypeFor[T](), waits: true, serve: live(d, build)}
}

func fetched[T any](d *dashboard, path, summary string, build func(call) (T, error)) route {
	return route{method: http.MethodGet, path: path, summary: summary, answer: reflect.TypeFor[T](), serve: once(d, build)}
}

func posted[R, T any](d *dashboard, path, summary string, build func(call) (T, error)) route {
	r := fetched(d, path, summary, build)
	r.method, r.request = http.MethodPost, reflect.TypeFor[R]()
	return r
}

func (d *dashboard) sessionOf(user *signin.User) Session {
	if user == nil {
		return Session{Methods: d.Gate.Methods()}
	}
	return Session{user.Name, d.Gate.Methods()}
}

func (d *dashboard) session(w http.ResponseWriter, r *http.Request) {
	user, err := d.Gate.User(w, r)
	if apierrors.IsUnauthorized(err) {
		err = nil
	}
	reply(w, r, d.sessionOf(user), err)
}

func (d *dashboard) signIn(w http.ResponseWriter, r *http.Request) {
	credentials, err := decode[Credentials](r)
	var user *signin.User
	if err == nil {
		user, err = d.Gate.SignIn(w, r, credentials.Token)
	}
	reply(w, r, d.sessionOf(user), err)
}

func (d *dashboard) signOut(w http.ResponseWriter, r *http.Request) {
	d.Gate.SignOut(w, r)
	reply(w, r, d.sessionOf(nil), nil)
}
