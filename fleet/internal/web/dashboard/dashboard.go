// Package dashboard serves the pages of the dashboard, and the API behind them.
package dashboard

import (
	"context"
	"net/http"
	"net/url"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
)

// policy lets the page load and reach nothing but this server, and makes the browser refuse any text as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'none'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Apps is what a dashboard needs of hub.Summaries.
type Apps interface {
	Watch(ctx context.Context, changed func(old, current *v1alpha1.AppSummary)) error
	Whole(context.Context, *v1alpha1.AppSummary) (*v1alpha1.FleetApp, error)
}

// Options connect a dashboard to a fleet.
type Options struct {
	// Namespace is the controller's.
	Namespace string
	Gate      *signin.Gate
	// Watch is hub.Hub's.
	Watch func(ctx context.Context, kind client.Object, changed func(old, current client.Object)) error
	Apps  Apps
	// NeedApps returns once Apps has told of all apps, and NeedApp of one. They are nil if it always has.
	NeedApps func(context.Context) error
	NeedApp  func(context.Context, types.NamespacedName) error
	// Current returns why what Watch and Live have told may be out of date, or nil.
	Current func() error
	// Live reports whether an owner is running.
	Live func(v1alpha1.Ownership) bool
	// Doubt says why no status can be trusted, or is empty. It is nil in a replica.
	Doubt func() string
	// Namespaces returns those whose sets and apps are followed.
	Namespaces func() []string
	Members    Members
}

type dashboard struct {
	Options
	mirror *mirror
	// These hold a token for each reading of a member cluster, and for each stream of logs.
	memberReads, logStreams chan struct{}
}

// New returns the handler of every path. It follows the hub until ctx ends.
// The URL of a request must have the scheme by which the browser knows the server.
func New(ctx context.Context, o Options) (http.Handler, error) {
	d := &dashboard{Options: o, mirror: newMirror(), memberReads: make(chan struct{}, 4), logStreams: make(chan struct{}, maxLogStreams)}
	for _, kind := range []client.Object{&v1alpha1.FleetCluster{}, &v1alpha1.FleetSet{}} {
		if err := o.Watch(ctx, kind, d.mirror.note); err != nil {
			return nil, err
		}
	}
	if err := o.Apps.Watch(ctx, d.mirror.noteApp); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	for _, route := range d.routes() {
		mux.HandleFunc(route.method+" "+apiRoot+route.path, route.serve)
	}
	mux.HandleFunc("GET /api/", func(w http.ResponseWriter, r *http.Request) {
		send(w, r, http.StatusNotFound, Problem{"the API has no such path: see " + apiRoot + "/openapi.json"})
	})
	mux.HandleFunc("GET /auth/start", func(w http.ResponseWriter, r *http.Request) {
		to, err := o.Gate.Begin(w, r, r.URL.Query().Get("next"))
		redirect(w, to, err)
	})
	mux.HandleFunc("GET "+signin.CallbackPath, func(w http.ResponseWriter, r *http.Request) {
		to, err := o.Gate.Finish(w, r)
		redirect(w, to, err)
	})
	mux.HandleFunc("GET /", servePage)
	return guard(mux), nil
}

// redirect leaves it to the sign-in page to show an error.
func redirect(w http.ResponseWriter, to string, err error) {
	if err != nil {
		http.SetCookie(w, &http.Cookie{Name: "flotilla-error", Value: url.PathEscape(err.Error()), Path: "/", MaxAge: 10, SameSite: http.SameSiteLaxMode})
		to = "/"
	}
	// http.Redirect would clean the path, which can turn it into another site's address.
	w.Header().Set("Location", to)
	w.WriteHeader(http.StatusSeeOther)
}

func guard(next http.Handler) http.Handler {
	sameOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if sameOrigin.Check(r) != nil {
			send(w, r, http.StatusForbidden, Problem{"a page of another site may not act here"})
			return
		}
		next.ServeHTTP(w, r)
	})
}
