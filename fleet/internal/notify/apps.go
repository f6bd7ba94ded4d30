package notify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/notify/decide"
	"flotilla.dev/flotilla/internal/backoff"
	"flotilla.dev/flotilla/internal/wake"
)

const (
	// The least time between two sweeps of a namespace. A team's Secrets are not cached, so its sweep costs a request.
	ownPace, teamPace = time.Second, 5 * time.Second
	// recheck is the most time between two sweeps while some app is not well, or an outage is open.
	recheck = time.Minute
	// maxCause leaves room for 50 apps in the smallest message that a receiver takes, Teams' 28 kB.
	maxCause = 400
)

// Apps tells receivers what happens to apps outside a rollout. One replica does so for each namespace.
type Apps struct {
	Hub  *hub.Hub
	Ring hub.Ring
	// Allow returns why a namespace may not send to a URL. Its error does not repeat the URL.
	Allow func(namespace string, to *url.URL) error

	events  *event.Recorder
	mu      sync.Mutex
	changed map[string]wake.Signal
}

// Run returns when ctx ends.
func (a *Apps) Run(ctx context.Context) error {
	a.events, a.changed = event.NewRecorder(corev1.SchemeGroupVersion.WithKind("Secret"), a.Hub.Log, a.Hub.Now), map[string]wake.Signal{}
	a.Ring.Subscribe(ctx, func() {
		for _, namespace := range a.Hub.Namespaces() {
			a.wake(ctx, namespace)
		}
	})
	err := errors.Join(
		a.Hub.Summaries.Watch(ctx, func(old, current *v1alpha1.AppSummary) {
			if current == nil {
				a.wake(ctx, old.Namespace)
			} else if old == nil || a.news(old) != a.news(current) {
				a.wake(ctx, current.Namespace)
			}
		}),
		a.Hub.Watch(ctx, &v1alpha1.FleetSet{}, func(old, current client.Object) {
			if old == nil {
				a.wake(ctx, current.GetNamespace())
			} else if current == nil || setHasNews(old.(*v1alpha1.FleetSet), current.(*v1alpha1.FleetSet)) {
				a.wake(ctx, old.GetNamespace())
			}
		}),
		a.Hub.Watch(ctx, &corev1.Secret{}, func(_, current client.Object) {
			if current != nil && current.GetLabels()[v1alpha1.LabelSecretType] == secretType {
				a.wake(ctx, current.GetNamespace())
			}
		}),
	)
	if err != nil && ctx.Err() == nil {
		return err
	}
	// Nothing tells of a team's first receiver, nor of a namespace whose apps are all in other replicas' shares.
	for backoff.Sleep(ctx, recheck) {
		for _, namespace := range a.Hub.Namespaces() {
			if !a.Hub.Summaries.Complete(namespace) {
				a.wake(ctx, namespace)
			}
		}
	}
	return nil
}

// news is what a sweep may have to act on.
type news struct {
	condition decide.Condition
	deployed  time.Time
}

func (a *Apps) news(app *v1alpha1.AppSummary) news {
	s := decide.OfApp(app, nil, a.Hub.Now())
	return news{s.Condition, s.Deployed}
}

// setHasNews looks beyond the phase, which is Blocked for an approval and for a failure alike.
func setHasNews(old, current *v1alpha1.FleetSet) bool {
	return old.Status.Phase != current.Status.Phase || decide.OfSet(old).Condition != decide.OfSet(current).Condition || !maps.Equal(old.Labels, current.Labels)
}

func (a *Apps) wake(ctx context.Context, namespace string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.changed[namespace] == nil {
		a.changed[namespace] = wake.New()
		go a.serve(ctx, namespace, a.changed[namespace])
	}
	a.changed[namespace].Raise()
}

func (a *Apps) serve(ctx context.Context, namespace string, changed wake.Signal) {
	secrets, pace := a.Hub.Live, teamPace
	if namespace == a.Hub.Namespace {
		secrets, pace = a.Hub.Cache, ownPace
	}
	listeners, share := map[types.UID]*listener{}, a.Hub.Summaries.NewShare()
	defer share.Close()
	for again := (<-chan time.Time)(nil); backoff.Sleep(ctx, pace); {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-again:
		}
		if again = nil; !a.Hub.Serves(namespace) || !a.Ring.Responsible("notifications/"+namespace) {
			clear(listeners)
			share.Trim(time.Now())
			continue
		}
		began := time.Now()
		wait, err := a.sweep(ctx, secrets, share, namespace, listeners)
		if err == nil {
			share.Trim(began)
		} else if ctx.Err() == nil {
			a.Hub.Log.Warn("cannot tell the receivers of a namespace of its apps", "namespace", namespace, "error", err)
			wait = teamPace
		}
		if wait > 0 {
			again = time.After(wait)
		}
	}
}

// sweep brings each receiver of a namespace up to date, and returns how soon to do so again, or 0.
func (a *Apps) sweep(ctx context.Context, secrets client.Reader, share *hub.Share, namespace string, listeners map[types.UID]*listener) (time.Duration, error) {
	receivers, err := listReceivers(ctx, secrets, namespace)
	if err != nil {
		return 0, err
	}
	receivers = slices.DeleteFunc(receivers, func(s corev1.Secret) bool { return !hearsOfApps(&s) })
	for uid := range listeners {
		if !slices.ContainsFunc(receivers, func(s corev1.Secret) bool { return s.UID == uid }) {
			delete(listeners, uid)
		}
	}
	if len(receivers) == 0 {
		return 0, nil
	}
	if err := share.Need(ctx, hub.Part{}.In(namespace)); err != nil {
		return 0, err
	}
	subjects, err := a.subjects(ctx, namespace)
	if err != nil {
		return 0, err
	}
	waits, errs := make([]time.Duration, len(receivers)), make([]error, len(receivers))
	var group sync.WaitGroup
	for i := range receivers {
		secret := &receivers[i]
		if listeners[secret.UID] == nil {
			listeners[secret.UID] = &listener{apps: a}
		}
		l := listeners[secret.UID]
		group.Go(func() { waits[i], errs[i] = l.update(ctx, secret, selected(secret, subjects)) })
	}
	group.Wait()
	if waits = slices.DeleteFunc(waits, func(d time.Duration) bool { return d == 0 }); len(waits) == 0 {
		return 0, errors.Join(errs...)
	}
	return slices.Min(waits), errors.Join(errs...)
}

// labelled is a subject with the labels by which receivers select it: its set's, or else its own.
type labelled struct {
	decide.Subject
	labels labels.Set
}

func (a *Apps) subjects(ctx context.Context, namespace string) ([]labelled, error) {
	var list v1alpha1.FleetSetList
	if err := a.Hub.Cache.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("list the sets: %w", err)
	}
	var all []labelled
	sets, now := map[string]*v1alpha1.FleetSet{}, a.Hub.Now()
	for i := range list.Items {
		set := &list.Items[i]
		sets[set.Name], all = set, append(all, labelled{decide.OfSet(set), set.Labels})
	}
	for _, app := range a.Hub.Summaries.InNamespace(namespace) {
		if set := sets[v1alpha1.SetOf(app)]; set != nil {
			all = append(all, labelled{decide.OfApp(app, &set.Status, now), set.Labels})
		} else {
			all = append(all, labelled{decide.OfApp(app, nil, now), app.Labels})
		}
	}
	slices.SortFunc(all, func(a, b labelled) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

// selected returns the subjects that a receiver asks for. Only one that pages someone takes sets: the others have the rollout's events.
func selected(secret *corev1.Secret, all []labelled) (some []decide.Subject) {
	selector, err := labels.Parse(field(secret, "sets"))
	if err != nil {
		selector = labels.Everything()
	}
	rollouts := pages(secret) && asksFor(secret, v1alpha1.EventFailed)
	failures, deployments := asksFor(secret, decide.Degraded), !pages(secret) && asksFor(secret, decide.Deployed)
	for _, s := range all {
		if s.Name == "" && !rollouts || !selector.Matches(s.labels) {
			continue
		}
		if s.Message = excerpt.Head(s.Message, maxCause); s.Name != "" && !failures && s.Condition == decide.Failing {
			s.Condition = decide.Unsettled
		}
		if !deployments {
			s.Deployed = time.Time{}
		}
		some = append(some, s.Subject)
	}
	return some
}
