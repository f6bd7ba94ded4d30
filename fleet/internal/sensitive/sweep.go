package sensitive

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

const (
	// annotationUnused says since when a record's app is gone, and no other holds one of its objects.
	annotationUnused = "flotilla.dev/unused-since"
	// keepUnused is the time for a new app to take up the objects that one has left.
	keepUnused             = 30 * 24 * time.Hour
	firstSweep, sweepEvery = 20 * time.Minute, 12 * time.Hour
)

// Run deletes the records that no app needs, until ctx ends.
func Run(ctx context.Context, h *hub.Hub, ring hub.Ring) error {
	for wait := firstSweep; ; wait = sweepEvery {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
		if !ring.Responsible("sensitive") {
			continue
		}
		for _, namespace := range h.Namespaces() {
			if err := sweep(ctx, h.Live, h.Client, h.DigestKey, namespace, h.Now()); err != nil && ctx.Err() == nil {
				h.Log.Warn("cannot remove the secret values of deleted apps", "namespace", namespace, "error", err)
			}
		}
	}
}

func sweep(ctx context.Context, live client.Reader, c client.Writer, key []byte, namespace string, now time.Time) error {
	// An app is older than its record, so in this order none is missed.
	var secrets corev1.SecretList
	if err := live.List(ctx, &secrets, client.InNamespace(namespace), client.MatchingLabels{hub.LabelStored: storedKind}); err != nil || len(secrets.Items) == 0 {
		return err
	}
	unused := map[string]*record{}
	for i := range secrets.Items {
		// One of a later format stays.
		if r, err := open(&secrets.Items[i], key); err == nil {
			unused[strings.TrimPrefix(r.secret.Name, namePrefix)] = r
		}
	}
	if err := dropUsed(ctx, live, namespace, unused); err != nil {
		return err
	}
	var errs []error
	for i := range secrets.Items {
		secret := &secrets.Items[i]
		if err := age(ctx, c, secret, unused[strings.TrimPrefix(secret.Name, namePrefix)] != nil, now); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// dropUsed takes out of records, which go by their app's UID, those that an app of the namespace would load.
func dropUsed(ctx context.Context, c client.Reader, namespace string, records map[string]*record) error {
	byObject := map[string][]string{}
	for uid, r := range records {
		for _, id := range r.Objects {
			byObject[id] = append(byObject[id], uid)
		}
	}
	for next := ""; ; {
		var apps v1alpha1.FleetAppList
		if err := c.List(ctx, &apps, client.InNamespace(namespace), client.Limit(200), client.Continue(next)); err != nil {
			return fmt.Errorf("list the apps: %w", err)
		}
		for i := range apps.Items {
			app := &apps.Items[i]
			delete(records, string(app.UID))
			for id := range heldBy(app) {
				for _, uid := range byObject[id] {
					delete(records, uid)
				}
			}
		}
		if next = apps.Continue; next == "" {
			return nil
		}
	}
}

// age starts or ends a record's time out of use, and deletes it once that has lasted long enough.
func age(ctx context.Context, c client.Writer, secret *corev1.Secret, unused bool, now time.Time) error {
	since, err := time.Parse(time.RFC3339, secret.Annotations[annotationUnused])
	switch marked := err == nil; {
	case unused && !marked:
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, annotationUnused, now.UTC().Format(time.RFC3339))
	case !unused && marked:
		delete(secret.Annotations, annotationUnused)
	case unused && now.Sub(since) >= keepUnused:
		return c.Delete(ctx, secret, client.Preconditions{ResourceVersion: &secret.ResourceVersion})
	default:
		return nil
	}
	return c.Update(ctx, secret)
}
