// Package usercache follows a hub for a dashboard outside the controller, as far as one user may.
package usercache

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/hub/liveness"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
)

const (
	checkEvery   = 5 * time.Second
	checkTimeout = 20 * time.Second
)

// Cache gives a dashboard what a replica's cache and ring would.
type Cache struct {
	config         *rest.Config
	user           *signin.User
	informerClient *http.Client
	// namespaces has the controller's first.
	namespaces []string
	replicas   atomic.Pointer[lastCheck]
}

type lastCheck struct {
	liveness.Replicas
	err error
}

// Open checks that the hub answers, and checks on the replicas until ctx ends.
func Open(ctx context.Context, config *rest.Config, namespace string, teams []string) (*Cache, error) {
	user, err := signin.Recognise(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("sign in to %s: %w", config.Host, err)
	}
	var projects v1alpha1.FleetProjectList
	if err := user.Client.List(ctx, &projects, client.InNamespace(namespace)); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%s lacks flotilla's CRDs; choose the hub with --context: %w", config.Host, err)
	} else if err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("list the projects of namespace %s: %w", namespace, err)
	}
	u := &Cache{config: config, user: user, namespaces: []string{namespace}}
	if u.informerClient, err = hub.InformerClient(config); err != nil {
		return nil, err
	}
	for _, project := range projects.Items {
		teams = slices.Concat(teams, project.Spec.SourceNamespaces)
	}
	for _, team := range teams {
		if len(validation.IsDNS1123Label(team)) == 0 && !slices.Contains(u.namespaces, team) {
			u.namespaces = append(u.namespaces, team)
		}
	}
	probe := &liveness.Probe{Config: config, Client: user.Client, Namespace: namespace}
	check := func(ctx context.Context) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		replicas, err := probe.Replicas(ctx)
		u.replicas.Store(&lastCheck{replicas, err})
		return false, nil
	}
	_, _ = check(ctx)
	go func() { _ = wait.PollUntilContextCancel(ctx, checkEvery, false, check) }()
	return u, nil
}

// Current returns why the hub cannot be followed, or nil.
func (u *Cache) Current() error { return u.replicas.Load().err }

// Doubt says why no status can be trusted, or is empty.
func (u *Cache) Doubt() string { return u.replicas.Load().Doubt }

// Live reports whether an owner is known to be running.
func (u *Cache) Live(claim v1alpha1.Ownership) bool {
	return slices.Contains(u.replicas.Load().Running, claim.Owner)
}

// Watch is hub.Hub's, for the namespaces in which the user may list and watch the kind. It returns
// when changed has heard of all that exists.
func (u *Cache) Watch(ctx context.Context, kind client.Object, changed func(old, current client.Object)) error {
	listed, err := u.follow(ctx, kind, changed)
	if err != nil {
		return err
	}
	return await(ctx, listed)
}

// follow is Watch that does not wait. Its result tells, for each namespace, whether that has been listed.
func (u *Cache) follow(ctx context.Context, kind client.Object, changed func(old, current client.Object)) (listed []toolscache.DoneChecker, err error) {
	gvk, err := u.user.Client.GroupVersionKindFor(kind)
	if err != nil {
		return nil, err
	}
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	namespaces := u.namespaces
	if _, isCluster := kind.(*v1alpha1.FleetCluster); isCluster {
		namespaces = namespaces[:1]
	}
	for _, namespace := range namespaces {
		right := signin.Right{Verb: "list", Resource: resource.Resource, Namespace: namespace}
		if lists, err := u.user.May(ctx, right); err != nil {
			return nil, err
		} else if !lists {
			continue
		}
		right.Verb = "watch"
		if err := u.user.Must(ctx, right); err != nil {
			return nil, err
		}
		c, err := u.newCache(namespace)
		if err != nil {
			return nil, err
		}
		registration, err := hub.Follow(ctx, c, kind, changed)
		if err != nil {
			return nil, err
		}
		go func() { _ = c.Start(ctx) }()
		listed = append(listed, registration.HasSyncedChecker())
	}
	return listed, nil
}

func (u *Cache) newCache(namespace string) (cache.Cache, error) {
	newInformer, err := hub.Informers(u.config, u.informerClient, namespace)
	if err != nil {
		return nil, err
	}
	return cache.New(u.config, cache.Options{
		HTTPClient: u.informerClient, Scheme: hub.Scheme, Mapper: u.user.Client.RESTMapper(), NewInformer: newInformer,
		DefaultNamespaces: map[string]cache.Config{namespace: {}}, DefaultTransform: cache.TransformStripManagedFields(),
	})
}

func await(ctx context.Context, listed []toolscache.DoneChecker) error {
	for _, one := range listed {
		select {
		case <-one.Done():
		case <-ctx.Done():
			return fmt.Errorf("read the hub: %w", ctx.Err())
		}
	}
	return nil
}

// Apps is a dashboard.Apps.
type Apps struct {
	Cache  *Cache
	listed []toolscache.DoneChecker
}

// Watch is Cache.Watch for apps, but leaves the waiting to Need.
func (a *Apps) Watch(ctx context.Context, changed func(old, current *v1alpha1.AppSummary)) (err error) {
	summary := func(object client.Object) *v1alpha1.AppSummary {
		if app, ok := object.(*v1alpha1.FleetApp); ok {
			return app.Summary()
		}
		return nil
	}
	a.listed, err = a.Cache.follow(ctx, &v1alpha1.FleetApp{}, func(old, current client.Object) { changed(summary(old), summary(current)) })
	return err
}

// Need returns once Watch has told of all apps.
func (a *Apps) Need(ctx context.Context) error { return await(ctx, a.listed) }

// Whole reads an app from the API server.
func (a *Apps) Whole(ctx context.Context, summary *v1alpha1.AppSummary) (*v1alpha1.FleetApp, error) {
	app := &v1alpha1.FleetApp{}
	return app, a.Cache.user.Client.Get(ctx, client.ObjectKey{Namespace: summary.Namespace, Name: summary.Name}, app)
}

// Namespaces returns those that are followed, as far as the user may.
func (u *Cache) Namespaces() []string { return u.namespaces }
