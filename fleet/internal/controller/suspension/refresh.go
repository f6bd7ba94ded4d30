package suspension

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// Refresh has all that the scope covers read its sources, so that the next Plan knows of every commit made so far.
// It returns the first failure, and asks the others all the same.
func (r *Resumption) Refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, refreshesTimeout)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(parallelRefreshes)
	for one := range r.readers {
		meta := metav1.ObjectMeta{Namespace: one.Namespace, Name: one.Name}
		kind, subject := "app", client.Object(&v1alpha1.FleetApp{ObjectMeta: meta})
		if one.isSet {
			kind, subject = "set", &v1alpha1.FleetSet{ObjectMeta: meta}
		}
		group.Go(func() error {
			if err := apprequest.Refresh(ctx, r.hub, subject); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("%s %s: %w", kind, one.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}
