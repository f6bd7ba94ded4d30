package desired

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/refs"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

// The objects of a render that is not repeatable are kept in an immutable Secret, one for each app
// and varyingKey. Whoever creates it first decides what every later owner deploys.
const (
	keptFormat = "2"
	// keptFormatOne is a list of the varying objects alone.
	keptFormatOne = "1"
	// labelKeptFor holds the app's UID, and labelKeptKey the varyingKey.
	labelKeptFor = "flotilla.dev/app-uid"
	labelKeptKey = "flotilla.dev/render"
)

// keptRender is how an app's render in its cluster differs from the one with no cluster.
type keptRender struct {
	// Objects take the place of the varying ones, and of any with the same identity.
	Objects []*unstructured.Unstructured `json:"objects"`
	// Dropped lists the objects that a lookup has made the chart leave out.
	Dropped []v1alpha1.ObjectRef `json:"dropped,omitempty"`
	// Cluster is the identity of the cluster that was read. It is empty in format 1, for which none was.
	Cluster string `json:"cluster,omitempty"`
	// Secrets are the values that messages about the objects must not show.
	Secrets []string `json:"secrets,omitempty"`
	// Plugin is set if a plugin has rendered some of the objects.
	Plugin *keptPlugin `json:"plugin,omitempty"`
}

// difference returns the keptRender that turns the objects of a render with no cluster into actual.
func difference(offline []*unstructured.Unstructured, varying []int, actual []*unstructured.Unstructured, namespace string) *keptRender {
	byID := func(objects []*unstructured.Unstructured) map[v1alpha1.ObjectRef][]*unstructured.Unstructured {
		groups := map[v1alpha1.ObjectRef][]*unstructured.Unstructured{}
		for _, obj := range objects {
			id := generated.IDOf(obj, namespace)
			groups[id] = append(groups[id], obj)
		}
		return groups
	}
	stable := without(offline, varying)
	before, after, kept := byID(stable), byID(actual), &keptRender{}
	for _, obj := range actual {
		if id := generated.IDOf(obj, namespace); !reflect.DeepEqual(before[id], after[id]) {
			kept.Objects = append(kept.Objects, obj)
		}
	}
	for _, obj := range stable {
		if id := generated.IDOf(obj, namespace); after[id] == nil {
			kept.Dropped = append(kept.Dropped, id)
		}
	}
	return kept
}

// over returns the objects that the kept render makes of those of a render with no cluster. Its own come last.
func (k *keptRender) over(offline []*unstructured.Unstructured, varying []int, namespace string) []*unstructured.Unstructured {
	gone := map[v1alpha1.ObjectRef]bool{}
	for _, id := range k.Dropped {
		gone[id] = true
	}
	for _, obj := range k.Objects {
		gone[generated.IDOf(obj, namespace)] = true
	}
	stable := slices.DeleteFunc(without(offline, varying), func(obj *unstructured.Unstructured) bool { return gone[generated.IDOf(obj, namespace)] })
	return append(stable, k.Objects...)
}

// without takes indexes that are sorted.
func without(objects []*unstructured.Unstructured, indexes []int) (rest []*unstructured.Unstructured) {
	for i, obj := range objects {
		if _, left := slices.BinarySearch(indexes, i); !left {
			rest = append(rest, obj)
		}
	}
	return rest
}

// use makes a render with no cluster into the one that is kept, or that is to be.
func (t *Target) use(k *keptRender, from origin) {
	namespace, mask, secrets := t.Spec.Destination.Namespace, t.Mask, k.Secrets
	t.Objects = k.over(t.Objects, t.varying, namespace)
	if from == keptOnHub {
		t.Objects = t.Adapter.Included(t.Objects)
	}
	t.Ignored = t.Adapter.Ignored(t.Spec, t.Objects)
	t.Refs, t.origin = refs.Of(t.Objects, namespace), from
	t.Mask = func(text string) string { return build.Redact(mask(text), secrets) }
	if t.secrets = slices.Concat(t.secrets, secrets); k.Plugin != nil {
		t.usePlugin(k)
	}
}

func keptName(app *v1alpha1.FleetApp, varyingKey string) string {
	return fmt.Sprintf("flotilla-render-%s-%s", app.UID, varyingKey)
}

// errHubUnread marks a failure to read what the hub keeps, which says nothing about the app.
var errHubUnread = errors.New("cannot read the hub")

// readKept returns nil if the hub has no render with this key.
func readKept(ctx context.Context, c client.Reader, key []byte, app *v1alpha1.FleetApp, varyingKey string) (*keptRender, error) {
	var secret corev1.Secret
	if err := c.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: keptName(app, varyingKey)}, &secret); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", errHubUnread, err)
	}
	return openKept(&secret, key)
}

func openKept(secret *corev1.Secret, key []byte) (*keptRender, error) {
	kept := &keptRender{}
	if string(secret.Data["format"]) == keptFormatOne {
		return kept, unseal(secret, keptFormatOne, key, &kept.Objects)
	}
	return kept, unseal(secret, keptFormat, key, kept)
}

// errOutdated says that the hub's generated values have changed since a render read them.
var errOutdated = errors.New("rendering again, because the app's generated values have changed")

// keep makes sure that the hub holds the objects that the target is about to deploy, and their values.
func (t *Target) keep(ctx context.Context, c client.Client, key []byte, app *v1alpha1.FleetApp) error {
	d := t.draft
	if d == nil {
		return nil
	}
	secret, err := sealedSecret(app, keptName(app, t.varyingKey), keptFormat, d.render, key)
	if err != nil {
		return err
	}
	secret.Labels, secret.Immutable = map[string]string{hub.LabelStored: "render", labelKeptFor: string(app.UID), labelKeptKey: t.varyingKey}, new(true)
	// The values go first: a render that is made again finds them.
	err = d.values.write(ctx, c, key, app)
	if err == nil && d.replaces {
		err = client.IgnoreNotFound(c.Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: secret.Namespace, Name: secret.Name}}))
	}
	if err == nil {
		err = c.Create(ctx, secret)
	}
	switch {
	case apierrors.IsAlreadyExists(err), apierrors.IsConflict(err), apierrors.IsNotFound(err):
		d.outdated = true
		return errOutdated
	case err != nil:
		return fmt.Errorf("keep the app's generated values on the hub: %w", err)
	}
	t.draft, t.origin = nil, keptOnHub
	return nil
}

func listKept(ctx context.Context, c client.Reader, app *v1alpha1.FleetApp, except string) ([]corev1.Secret, error) {
	selector, err := labels.Parse(fmt.Sprintf("%s=%s,%s!=%s", labelKeptFor, app.UID, labelKeptKey, except))
	if err != nil {
		return nil, err
	}
	var list corev1.SecretList
	err = c.List(ctx, &list, client.InNamespace(app.Namespace), client.MatchingLabelsSelector{Selector: selector})
	return list.Items, err
}

// DiscardOthers deletes the app's other kept renders, once this one is deployed.
func (t *Target) DiscardOthers(ctx context.Context, c client.Client, app *v1alpha1.FleetApp) error {
	if t.origin != keptOnHub {
		return nil
	}
	secrets, err := listKept(ctx, c, app, t.varyingKey)
	for i := range secrets {
		if err := c.Delete(ctx, &secrets[i]); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return err
}
