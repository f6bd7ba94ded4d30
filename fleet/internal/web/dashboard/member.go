package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/inspect"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/workload"
)

const (
	treeTimeout = 15 * time.Second
	diffTimeout = 2 * time.Minute
)

// Visit is one request for a subresource of an app, which takes a way into its cluster.
type Visit struct {
	Request     *http.Request
	Subresource v1alpha1.AppSubresource
	User        string
	App         *v1alpha1.AppSummary
	// Cluster is nil if the app has none, or this server does not know it.
	Cluster *v1alpha1.FleetCluster
}

// Members reaches the apps' clusters.
type Members interface {
	// Vouched returns the user of a request that a replica or a ticket has already authorised, or "".
	Vouched(r *http.Request, app types.NamespacedName, subresource v1alpha1.AppSubresource) (user string, err error)
	// Relay returns the way to the server that answers a visit, or nil if that is this one. The other methods are for that case.
	Relay(Visit) (http.RoundTripper, error)
	Access(context.Context, *v1alpha1.FleetApp, *v1alpha1.FleetCluster) (*workload.Access, error)
	// Diff returns what a sync of an app would change, or with waiting, the release that its set has yet to give it.
	Diff(ctx context.Context, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster, waiting bool) ([]clusters.ObjectDiff, error)
	FailedHooks(context.Context, *v1alpha1.FleetApp) (*workload.FailedHooks, error)
	Restart(ctx context.Context, app *v1alpha1.FleetApp, request workload.RestartRequest, user string) (workload.Restarted, error)
}

// visit is a Visit that this server answers.
type visit struct {
	*http.Request
	user    string
	app     *v1alpha1.FleetApp
	cluster *v1alpha1.FleetCluster
}

// onMember serves a subresource of an app to a user who has the right to it, here or at the server that reaches its cluster.
func (d *dashboard) onMember(subresource v1alpha1.AppSubresource, serve func(http.ResponseWriter, visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		key := types.NamespacedName{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
		v, err := d.authorize(w, r, key, subresource)
		var next http.RoundTripper
		if err == nil {
			next, err = d.Members.Relay(v)
		}
		if next != nil && err == nil {
			relay(w, r, next)
			return
		}
		here := visit{Request: r, user: v.User}
		if err == nil {
			here.app, here.cluster, err = d.whole(r.Context(), key)
		}
		if err != nil {
			fail(w, r, err)
			return
		}
		serve(w, here)
	}
}

// authorize checks the right before anything tells whether the app exists.
func (d *dashboard) authorize(w http.ResponseWriter, r *http.Request, key types.NamespacedName, subresource v1alpha1.AppSubresource) (v Visit, err error) {
	v = Visit{Request: r, Subresource: subresource}
	if v.User, err = d.Members.Vouched(r, key, subresource); err != nil {
		return v, err
	}
	if v.User == "" {
		user, err := d.user(w, r)
		if err != nil {
			return v, err
		}
		if err := user.Must(r.Context(), rightTo(key, subresource)); err != nil {
			return v, err
		}
		v.User = user.Name
	}
	if v.App, v.Cluster, err = d.find(r.Context(), key); err != nil {
		return v, err
	}
	if v.App.Status.Cluster == "" {
		why := cmp.Or(v1alpha1.Readiness(v.App.Status.Conditions).Message, "no replica has taken it up yet")
		return v, apierrors.NewServiceUnavailable(fmt.Sprintf("app %s is on no cluster: %s", key.Name, why))
	}
	return v, nil
}

func rightTo(app types.NamespacedName, subresource v1alpha1.AppSubresource) signin.Right {
	return signin.Right{Verb: subresource.Verb(), Resource: resourceApps, Subresource: string(subresource), Namespace: app.Namespace, Name: app.Name}
}

// relay passes on none of the user's credentials.
func relay(w http.ResponseWriter, r *http.Request, next http.RoundTripper) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(logsTimeout + time.Minute))
	proxy := httputil.ReverseProxy{
		Transport: next, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL, p.Out.Host, p.Out.Header = &url.URL{Scheme: "https", Path: r.URL.Path, RawQuery: r.URL.RawQuery}, "", http.Header{}
			p.Out.Header.Set("Content-Type", r.Header.Get("Content-Type"))
		},
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode == http.StatusUnauthorized {
				// That is about the ticket, and must not sign the user out.
				response.StatusCode = http.StatusBadGateway
			}
			for name := range w.Header() {
				response.Header.Del(name)
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { fail(w, r, err) },
	}
	proxy.ServeHTTP(w, r)
}

// takeSlot bounds the readings of member clusters, so that viewers cannot crowd out the syncs.
func takeSlot(ctx context.Context, slots chan struct{}) (release func(), err error) {
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, apierrors.NewServiceUnavailable("too many clusters are being read for the dashboard: try again")
	}
}

// fromMember answers a visit with what read returns.
func fromMember[T any](d *dashboard, subresource v1alpha1.AppSubresource, timeout time.Duration, read func(context.Context, visit) (T, error)) http.HandlerFunc {
	return d.onMember(subresource, func(w http.ResponseWriter, v visit) {
		ctx, cancel := context.WithTimeout(v.Context(), timeout)
		defer cancel()
		var answer T
		release, err := takeSlot(ctx, d.memberReads)
		if err == nil {
			defer release()
			answer, err = read(ctx, v)
		}
		reply(w, v.Request, answer, err)
	})
}

func (d *dashboard) tree(ctx context.Context, v visit) (inspect.Tree, error) {
	access, err := d.Members.Access(ctx, v.app, v.cluster)
	if err != nil {
		return inspect.Tree{}, err
	}
	tree := access.Tree(ctx)
	hooks, err := d.Members.FailedHooks(ctx, v.app)
	if err != nil {
		tree.Gaps = append(tree.Gaps, err.Error())
	}
	return inspect.DescribeTree(tree, access.Events(ctx, tree, hooks), hooks), nil
}

func (d *dashboard) diff(ctx context.Context, v visit) (inspect.Diff, error) {
	if v.cluster == nil || v.cluster.Status.Connection.State == v1alpha1.ConnectionDisconnected {
		return inspect.Diff{}, apierrors.NewServiceUnavailable("cluster " + v.app.Status.ClusterDisplayName() + " is not connected")
	}
	objects, err := d.Members.Diff(ctx, v.app.DeepCopy(), v.cluster, v.URL.Query().Get("waiting") == "true")
	if _, unanswered := errors.AsType[*url.Error](err); unanswered && v.app.Namespace != v.cluster.Namespace {
		err = errors.New("the cluster or a source does not answer")
	}
	if err != nil {
		// The member's status code must not pass for the hub's word on the user.
		return inspect.Diff{}, fmt.Errorf("compare app %s with cluster %s: %s", v.app.Name, v.cluster.DisplayName(), err.Error())
	}
	return inspect.DescribeDiff(objects)
}

func (d *dashboard) manifest(ctx context.Context, v visit) (workload.Manifest, error) {
	query := v.URL.Query()
	ref := v1alpha1.ObjectRef{Group: query.Get("group"), Kind: query.Get("kind"), Namespace: query.Get("namespace"), Name: query.Get("name")}
	if ref.Kind == "" || ref.Name == "" {
		return workload.Manifest{}, apierrors.NewBadRequest("give the object's kind and name")
	}
	access, err := d.Members.Access(ctx, v.app, v.cluster)
	if err != nil {
		return workload.Manifest{}, err
	}
	return access.Manifest(ctx, ref)
}

func (d *dashboard) restart(ctx context.Context, v visit) (workload.Restarted, error) {
	request, err := decode[workload.RestartRequest](v.Request)
	if err != nil {
		return workload.Restarted{}, err
	}
	return d.Members.Restart(ctx, v.app, request, v.user)
}
