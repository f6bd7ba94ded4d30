package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/internal/wake"
)

const (
	retryEvery       = 2 * time.Second
	reconcileTimeout = time.Minute
)

// Run keeps a FleetCluster for each cluster Secret, and for the hub itself, until ctx ends.
// Every replica runs it, and acts on the names for which it is responsible.
func Run(ctx context.Context, h *hub.Hub, ring hub.Ring) error {
	woken := wake.New()
	ring.Subscribe(ctx, woken.Raise)
	for _, kind := range []client.Object{&corev1.Secret{}, &v1alpha1.FleetCluster{}} {
		err := h.Watch(ctx, kind, func(old, current client.Object) {
			if Affects(old, current) {
				woken.Raise()
			}
		})
		if err != nil {
			return err
		}
	}

	var logged []string
	for {
		var retry <-chan time.Time
		problems, err := reconcile(ctx, h, ring)
		if err != nil {
			problems, retry = append(problems, err.Error()), time.After(retryEvery)
		}
		for _, problem := range problems {
			if ctx.Err() == nil && !slices.Contains(logged, problem) {
				h.Log.Warn("a cluster cannot be registered", "cause", problem)
			}
		}
		logged = problems
		select {
		case <-ctx.Done():
			return nil
		case <-woken:
		case <-retry:
		}
	}
}

// Affects reports whether a change of a Secret or a FleetCluster can change what List returns, status aside.
func Affects(old, current client.Object) bool {
	isClusterSecret := func(obj client.Object) bool {
		secret, ok := obj.(*corev1.Secret)
		return ok && originOf(secret) != ""
	}
	before, wasCluster := old.(*v1alpha1.FleetCluster)
	after, isCluster := current.(*v1alpha1.FleetCluster)
	if wasCluster && isCluster {
		same := equality.Semantic.DeepEqual
		return before.UID != after.UID || before.Generation != after.Generation ||
			!same(before.Labels, after.Labels) || !same(withoutRefresh(before.Annotations), withoutRefresh(after.Annotations))
	}
	return wasCluster || isCluster || isClusterSecret(old) || isClusterSecret(current)
}

// withoutRefresh leaves out the request that concerns only the cluster's owner.
func withoutRefresh(annotations map[string]string) map[string]string {
	if _, asked := annotations[v1alpha1.AnnotationRefresh]; asked {
		annotations = maps.Clone(annotations)
		delete(annotations, v1alpha1.AnnotationRefresh)
	}
	return annotations
}

func reconcile(ctx context.Context, h *hub.Hub, ring hub.Ring) (problems []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, reconcileTimeout)
	defer cancel()
	known, err := read(ctx, h.Cache, h.Namespace)
	if err != nil {
		return nil, err
	}
	changes, refused := known.plan()
	for _, refusal := range refused {
		problems = append(problems, refusal.Error())
	}
	mine := func(c change) bool { return ring.Responsible("registration/" + c.name) }
	if !slices.ContainsFunc(changes, mine) {
		return problems, nil
	}

	// The two informers may lag each other, and another replica's write may be newer than both.
	if known, err = read(ctx, h.Live, h.Namespace); err != nil {
		return problems, err
	}
	changes, _ = known.plan()
	for _, c := range changes {
		if mine(c) {
			err = errors.Join(err, c.apply(ctx, h.Client))
		}
	}
	return problems, err
}

func (c change) apply(ctx context.Context, writer client.Client) (err error) {
	switch {
	case c.before == nil:
		err = client.IgnoreAlreadyExists(writer.Create(ctx, c.after))
	case c.after == nil:
		err = client.IgnoreNotFound(writer.Delete(ctx, c.before, client.Preconditions{UID: &c.before.UID}))
	default:
		// A patch, because the owner's status writes would make an update conflict.
		err = writer.Patch(ctx, c.after, client.MergeFrom(c.before))
	}
	if err != nil && !apierrors.IsConflict(err) {
		return fmt.Errorf("write FleetCluster %s: %w", c.name, err)
	}
	return nil
}
