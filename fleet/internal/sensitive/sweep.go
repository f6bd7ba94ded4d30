package sensitive

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
	pageSize               = 200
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

// sweep holds one record's values at a time, and reads only those of apps that are gone.
func sweep(ctx context.Context, live client.Reader, c client.Writer, key []byte, namespace string, now time.Time) error {
	orphans, err := listOrphans(ctx, live, namespace)
	if err != nil || len(orphans) == 0 {
		return err
	}
	byObject := map[string][]string{}
	err = eachSecret(ctx, live, namespace, orphans, func(secret *corev1.Secret) error {
		r, err := open(secret, key)
		if err != nil {
			// One of a later format stays.
			return err
		}
		for _, id := range r.Objects {
			byObject[id] = append(byObject[id], secret.Name)
		}
		return nil
	})
	used := map[string]bool{}
	unlisted := eachPage(ctx, live, v1alpha1.FleetAppList{}, func(apps *v1alpha1.FleetAppList) {
		for i := range apps.Items {
			for id := range heldBy(&apps.Items[i]) {
				for _, name := range byObject[id] {
					used[name] = true
				}
			}
		}
	}, client.InNamespace(namespace))
	if unlisted != nil {
		return unlisted
	}
	return errors.Join(err, eachSecret(ctx, live, namespace, orphans, func(secret *corev1.Secret) error { return age(ctx, c, secret, !used[secret.Name], now) }))
}

// listOrphans names the records whose app is gone. An app is older than its record, so in this order none is missed.
func listOrphans(ctx context.Context, c client.Reader, namespace string) (map[string]bool, error) {
	orphans := map[string]bool{}
	secrets := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	err := eachPage(ctx, c, secrets, func(page *metav1.PartialObjectMetadataList) {
		for i := range page.Items {
			orphans[page.Items[i].Name] = true
		}
	}, client.InNamespace(namespace), client.MatchingLabels{hub.LabelStored: storedKind})
	if err != nil || len(orphans) == 0 {
		return nil, err
	}
	apps := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "FleetAppList"}}
	err = eachPage(ctx, c, apps, func(page *metav1.PartialObjectMetadataList) {
		for i := range page.Items {
			delete(orphans, namePrefix+string(page.Items[i].UID))
		}
	}, client.InNamespace(namespace))
	return orphans, err
}

func eachPage[L any, P interface {
	*L
	client.ObjectList
}](ctx context.Context, c client.Reader, empty L, visit func(P), options ...client.ListOption) error {
	for next := ""; ; {
		page := P(new(empty))
		if err := c.List(ctx, page, append(slices.Clip(options), client.Limit(pageSize), client.Continue(next))...); err != nil {
			return err
		}
		visit(page)
		if next = page.GetContinue(); next == "" {
			return nil
		}
	}
}

// eachSecret goes on after an error. It takes the Secret that had one out of names.
func eachSecret(ctx context.Context, c client.Reader, namespace string, names map[string]bool, visit func(*corev1.Secret) error) (first error) {
	for name := range names {
		secret := &corev1.Secret{}
		err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, secret)
		if err == nil {
			err = visit(secret)
		}
		if err != nil {
			delete(names, name)
		}
		if !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
			first = cmp.Or(first, err)
		}
	}
	return first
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
