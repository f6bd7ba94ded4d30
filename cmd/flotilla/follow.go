package main

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// follow calls seen with an object as it was read, and with each later version, until seen is done or
// ctx ends. list is an empty list of the object's kind. It outlasts a hub that is away for a while.
func follow[T client.Object](ctx context.Context, c client.WithWatch, object T, list client.ObjectList, seen func(T) (done bool, err error)) error {
	if done, err := seen(object); done || err != nil {
		return err
	}
	f := follower[T]{hub: c, list: list, seen: seen, last: object}
	for {
		if done, err := f.watch(ctx); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

type follower[T client.Object] struct {
	hub  client.WithWatch
	list client.ObjectList
	seen func(T) (done bool, err error)
	last T
	// gap says that the hub's history does not reach back to last.
	gap bool
}

// watch follows one stream. It returns an error only if another stream would be of no use.
func (f *follower[T]) watch(ctx context.Context) (done bool, err error) {
	key, from := client.ObjectKeyFromObject(f.last), f.last.GetResourceVersion()
	deleted := fmt.Errorf("%s was deleted", key)
	if f.gap {
		from = ""
	}
	events, err := f.hub.Watch(ctx, f.list, client.InNamespace(key.Namespace),
		client.MatchingFields{"metadata.name": key.Name}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: from}})
	if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
		return true, fmt.Errorf("watch %s: %w", key, err)
	}
	if err != nil {
		f.gap = true
		return false, nil
	}
	defer events.Stop()
	// A stream from the present says nothing of a deletion before it.
	if f.gap && apierrors.IsNotFound(f.hub.Get(ctx, key, f.last.DeepCopyObject().(T))) {
		return true, deleted
	}
	for event := range events.ResultChan() {
		current, ok := event.Object.(T)
		if f.gap = !ok; f.gap {
			break
		}
		if event.Type == watch.Deleted || current.GetUID() != f.last.GetUID() {
			return true, deleted
		}
		if current.GetResourceVersion() != f.last.GetResourceVersion() {
			f.last = current
			if done, err := f.seen(current); done || err != nil {
				return true, err
			}
		}
	}
	return false, nil
}
