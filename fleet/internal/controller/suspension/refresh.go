package suspension

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/apprequest"
)

const (
	parallelRefreshes = 32
	// refreshesTimeout keeps a large fleet, or a source that is down, from delaying a resume for long.
	refreshesTimeout = time.Minute
)

// reader is a set, or an app that reads its own sources.
type reader struct {
	client.ObjectKey
	isSet bool
}

// readerOf returns an app's set if it has one, so that a set is asked once for all its apps.
func readerOf(app *v1alpha1.FleetApp, scope v1alpha1.SuspensionScope) reader {
	if set := v1alpha1.SetOf(app); set != "" && scope.App == "" {
		return reader{client.ObjectKey{Namespace: app.Namespace, Name: set}, true}
	}
	return reader{client.ObjectKeyFromObject(app), false}
}

// RefreshAndPlan is Plan after all that the scope covers has read its sources, so it knows of every commit made so far.
func RefreshAndPlan(ctx context.Context, c client.Client, namespace string, scope v1alpha1.SuspensionScope) (*Resumption, error) {
	p, err := newPlanner(ctx, c, namespace, scope)
	if err != nil {
		return nil, err
	}
	early, err := p.knownReaders(ctx)
	if err != nil {
		return nil, err
	}
	unread := refresh(ctx, c, early)
	r, err := p.plan(ctx)
	if err != nil {
		return nil, err
	}
	if late := r.readers.Difference(early); len(late) > 0 {
		unread = cmp.Or(unread, refresh(ctx, c, late))
		if r, err = p.plan(ctx); err != nil {
			return nil, err
		}
	}
	r.Unread = unread
	return r, nil
}

// knownReaders returns those of a suspended set or fleet that can be told without the sets' apps, which then
// need to be listed only once.
func (p *planner) knownReaders(ctx context.Context) (sets.Set[reader], error) {
	readers := sets.New[reader]()
	if !p.scope.Fleet && p.scope.Set == "" {
		return readers, nil
	}
	if own, _, err := p.suspensions(ctx); len(own) == 0 {
		return readers, err
	}
	if p.scope.Set != "" {
		return readers.Insert(reader{client.ObjectKey{Namespace: p.namespace, Name: p.scope.Set}, true}), nil
	}
	all, err := p.lister.Sets(ctx)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	for i := range all {
		// One that no controller serves would never answer.
		if all[i].Status.Apps > 0 {
			readers.Insert(reader{client.ObjectKeyFromObject(&all[i]), true})
		}
	}
	lone, err := p.lister.Apps(ctx, "!"+v1alpha1.LabelSet)
	for i := range lone {
		readers.Insert(readerOf(&lone[i], p.scope))
	}
	return readers, err
}

// refresh returns the first failure, and asks the others all the same.
func refresh(ctx context.Context, c client.Client, readers sets.Set[reader]) error {
	ctx, cancel := context.WithTimeout(ctx, refreshesTimeout)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(parallelRefreshes)
	for one := range readers {
		meta := metav1.ObjectMeta{Namespace: one.Namespace, Name: one.Name}
		kind, subject := "app", client.Object(&v1alpha1.FleetApp{ObjectMeta: meta})
		if one.isSet {
			kind, subject = "set", &v1alpha1.FleetSet{ObjectMeta: meta}
		}
		group.Go(func() error {
			if err := apprequest.Refresh(ctx, c, subject); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("%s %s: %w", kind, one.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}
