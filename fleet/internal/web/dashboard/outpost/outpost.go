// Package outpost follows a hub for a dashboard outside the controller, as far as one user may.
package outpost

import (
	"context"
	"fmt"
	"slices"
	"strings"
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
	surveyEvery   = 5 * time.Second
	surveyTimeout = 20 * time.Second
)

// Outpost gives a dashboard what a replica's cache and ring would.
type Outpost struct {
	config *rest.Config
	user   *signin.User
	// namespaces has the controller's first.
	namespaces []string
	survey     atomic.Pointer[survey]
}

type survey struct {
	liveness.Replicas
	err error
}

// Open checks that the hub answers, and surveys the replicas until ctx ends.
func Open(ctx context.Context, config *rest.Config, namespace string, teams []string) (*Outpost, error) {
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
	o := &Outpost{config: config, user: user, namespaces: []string{namespace}}
	for _, project := range projects.Items {
		teams = slices.Concat(teams, project.Spec.SourceNamespaces)
	}
	for _, team := range teams {
		if len(validation.IsDNS1123Label(team)) == 0 && !slices.Contains(o.namespaces, team) {
			o.namespaces = append(o.namespaces, team)
		}
	}
	probe := &liveness.Probe{Config: config, Client: user.Client, Namespace: namespace}
	look := func(ctx context.Context) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
		defer cancel()
		replicas, err := probe.Look(ctx)
		o.survey.Store(&survey{replicas, err})
		return false, nil
	}
	_, _ = look(ctx)
	go func() { _ = wait.PollUntilContextCancel(ctx, surveyEvery, false, look) }()
	return o, nil
}

// Current returns why the hub cannot be followed, or nil.
func (o *Outpost) Current() error { return o.survey.Load().err }

// Doubt says why no status can be trusted, or is empty.
func (o *Outpost) Doubt() string { return o.survey.Load().Doubt }

// Live reports whether an owner is known to be running.
func (o *Outpost) Live(claim v1alpha1.Ownership) bool {
	return slices.Contains(o.survey.Load().Running, claim.Owner)
}

// Watch is hub.Hub's, for the namespaces in which the user may list and watch the kind. It returns
// when changed has heard of all that exists.
func (o *Outpost) Watch(ctx context.Context, kind client.Object, changed func(old, current client.Object)) error {
	gvk, err := o.user.Client.GroupVersionKindFor(kind)
	if err != nil {
		return err
	}
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	namespaces, readable := o.namespaces, map[string]cache.Config{}
	if _, isCluster := kind.(*v1alpha1.FleetCluster); isCluster {
		namespaces = namespaces[:1]
	}
	for _, namespace := range namespaces {
		right := signin.Right{Verb: "list", Resource: resource.Resource, Namespace: namespace}
		if lists, err := o.user.May(ctx, right); err != nil {
			return err
		} else if !lists {
			continue
		}
		right.Verb = "watch"
		if err := o.user.Must(ctx, right); err != nil {
			return err
		}
		readable[namespace] = cache.Config{}
	}
	if len(readable) == 0 {
		return nil
	}
	httpClient, err := hub.InformerClient(o.config)
	if err != nil {
		return err
	}
	c, err := cache.New(o.config, cache.Options{
		HTTPClient: httpClient, Scheme: hub.Scheme, Mapper: o.user.Client.RESTMapper(), DefaultNamespaces: readable, DefaultTransform: cache.TransformStripManagedFields(),
	})
	if err != nil {
		return err
	}
	registration, err := hub.Follow(ctx, c, kind, changed)
	if err != nil {
		return err
	}
	go func() { _ = c.Start(ctx) }()
	if !toolscache.WaitForCacheSync(ctx.Done(), registration.HasSynced) {
		return fmt.Errorf("read the %s of %s: %w", resource.Resource, strings.Join(namespaces, ", "), ctx.Err())
	}
	return nil
}
