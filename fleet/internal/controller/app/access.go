package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/index"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/review"
	"flotilla.dev/flotilla/fleet/internal/sensitive"
	"flotilla.dev/flotilla/fleet/internal/workload"
)

const (
	// keepTimeout bounds how long an operation waits for the logs of a failed hook.
	keepTimeout = 10 * time.Second
	// restartReport bounds the wait for a status that tells of a restart. None comes for a workload without pods.
	restartReport = 3 * time.Second
)

// Access returns an app's way into a cluster that this replica owns: by the owner's connection, and within the app's project.
func (c *Controller) Access(ctx context.Context, app *v1alpha1.FleetApp) (*workload.Access, error) {
	_, access, err := c.access(app)
	if err != nil {
		return nil, err
	}
	return access, Conceal(ctx, access, review.AncestryOn(c.options.Hub, c.options.Renderer), app)
}

const hiddenAnywhere = "the app decrypts files, or a plugin renders it"

// Conceal has an Access also mask the secrets that an app has deployed earlier, and those that it has got from above.
func Conceal(ctx context.Context, access *workload.Access, ancestry review.Ancestry, app *v1alpha1.FleetApp) error {
	known, err := sensitive.Load(ctx, ancestry.Live, ancestry.Key, app)
	if known.Anywhere {
		access.HideValues = cmp.Or(access.HideValues, hiddenAnywhere)
	}
	present, earlier, above := access.Mask, build.Redactor(known.Values), ancestry.Of(ctx, app)
	mask := func(text string) string { return above.Redact(present(earlier(text))) }
	if access.Mask = mask; above != nil {
		access.HideValues = cmp.Or(access.HideValues, "the app's parent or generator may have put a secret into its spec")
	}
	if above != nil && ancestry.Renderer != nil {
		inherited := above.Mask(ctx, app)
		access.MaskName, access.Mask = mask, func(text string) string { return inherited(mask(text)) }
	}
	return err
}

func (c *Controller) access(app *v1alpha1.FleetApp) (*session, *workload.Access, error) {
	c.mu.Lock()
	s := c.sessions[app.Status.Cluster]
	c.mu.Unlock()
	name, registered := app.Status.ClusterDisplayName(), c.options.Hub.Cluster(app.Status.Cluster)
	switch {
	case s == nil || registered == nil:
		return nil, nil, apierrors.NewServiceUnavailable("cluster " + name + " is changing its owner: try again")
	case !s.state().Connected:
		return nil, nil, apierrors.NewServiceUnavailable("cluster " + name + " is not connected")
	}
	grant, err := c.placement.Grant(index.Key(app), &app.Spec, registered)
	if err != nil {
		return nil, nil, err
	}
	var confined clusters.App
	c.placement.Confine(&confined, grant)
	access, err := newAccess(s.Cluster, app, &confined)
	if err != nil {
		return nil, nil, err
	}
	w := s.worker(index.Key(app))
	if w == nil || w.secrets.Load() == nil {
		access.HideValues = "the app has not been rendered since this replica took it up, so its secrets are not known"
	} else if w.secrets.Load().anywhere {
		access.HideValues = hiddenAnywhere
	}
	if w != nil {
		// A log that is followed outlasts renders.
		access.Mask = func(text string) string { return w.secrets.Load().mask(text) }
	}
	return s, access, nil
}

// knownSecrets is what a worker's renders tell of an app's secrets.
type knownSecrets struct {
	// earlier hides the values of all renders. last also knows what a plugin has put outside Secrets.
	earlier  func() func(string) string
	last     func(string) string
	anywhere bool
}

// mask takes a k that may be nil.
func (k *knownSecrets) mask(text string) string {
	if k == nil {
		return text
	}
	return k.last(k.earlier()(text))
}

func (w *worker) noteSecrets() {
	if t := w.sources.LastGood(); t != nil && t.Mask != nil {
		seen := w.sources.Secrets()
		w.secrets.Store(&knownSecrets{sync.OnceValue(func() func(string) string { return build.Redactor(seen.Values) }), t.Mask, seen.Anywhere})
	}
}

func newAccess(member *clusters.Cluster, app *v1alpha1.FleetApp, confined *clusters.App) (*workload.Access, error) {
	access, err := workload.New(app, member.ConfigAs(confined.User))
	if err != nil {
		return nil, err
	}
	access.Permit = func(ref v1alpha1.ObjectRef) error { return confined.Permit(ref, nil) }
	return access, nil
}

// Restart restarts workloads of an app whose cluster this replica owns. Its writes pass the fence, like a sync's.
func (c *Controller) Restart(ctx context.Context, app *v1alpha1.FleetApp, request workload.RestartRequest, user string) (workload.Restarted, error) {
	s, access, err := c.access(app)
	if err != nil {
		return workload.Restarted{}, err
	}
	mayWrite := func() error {
		if why := s.suspension(app); why != "" {
			return errors.New(why)
		}
		return s.hub.MayWrite(s.Name)
	}
	if err := cmp.Or(mayWrite(), decide.CheckRestart(app)); err != nil {
		return workload.Restarted{}, apierrors.NewBadRequest("nothing was restarted: " + err.Error())
	}
	done, err := access.Restart(cluster.WithWriteCheck(ctx, mayWrite), request, s.hub.Now())
	subject := subjectOf(&decide.State{Record: &decide.Record{App: app}, Cluster: s.describe()}, s.hub.Namespace)
	for _, ref := range done.Workloads {
		subject.Log(s.hub.Log).Info("restarted a workload", "object", ref.String(), "user", user)
		c.events.Record(context.WithoutCancel(ctx), s.Hub, app, event.Event{
			Subject: subject, Reason: "Restarted", Message: fmt.Sprintf("%s restarted %s on cluster %s", user, ref, app.Status.ClusterDisplayName()),
		})
	}
	if err == nil {
		// Whoever waits for the app next must not take the health of the old pods for that of the new.
		_ = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, restartReport, true, func(context.Context) (bool, error) {
			current := s.hub.Summaries.Get(index.Key(app))
			return current == nil || current.ResourceVersion != app.ResourceVersion, nil
		})
	}
	return done, err
}

// hookKeeper stores the logs and Events of failed hooks, before anything can delete those.
type hookKeeper struct {
	// kept describes the hooks that were last read.
	kept string
}

func (k *hookKeeper) keep(ctx context.Context, s *decide.State, r *decide.Render, cluster *clusterClient, record *record) {
	op := s.Progress.OperationState
	failing := workload.Failing(op)
	if len(failing) == 0 {
		return
	}
	which := fmt.Sprint(op.ID, failing)
	if which == k.kept {
		return
	}
	k.kept = which
	ctx, cancel := context.WithTimeout(ctx, keepTimeout)
	defer cancel()
	app := &v1alpha1.FleetApp{ObjectMeta: s.App.ObjectMeta, Status: v1alpha1.FleetAppStatus{OperationState: op}}
	access, err := newAccess(cluster.member, app, new(cluster.describe(s, nil, nil)))
	if err == nil {
		access.Mask = cmp.Or(r, s.Sources.Render).Redact
		err = Conceal(ctx, access, review.AncestryOn(cluster.hub, nil), s.App)
	}
	if err == nil {
		// A kubelet that does not answer must leave time to store the rest.
		reading, stop := context.WithTimeout(ctx, keepTimeout/2)
		defer stop()
		if hooks := access.ReadFailedHooks(reading, cluster.hub.Now()); hooks != nil {
			// One that cannot be read is replaced all the same.
			earlier, _ := workload.LoadFailedHooks(ctx, record.fenced, cluster.hub.DigestKey, app)
			hooks.Inherit(earlier)
			err = hooks.Store(ctx, record.fenced, cluster.hub.DigestKey, app)
		}
	}
	if err != nil {
		cluster.log(s).Warn("cannot keep the logs of a failed hook", "error", err)
	}
}
