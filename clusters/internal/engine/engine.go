// Package engine compares, syncs and deletes apps in one cluster.
//
// An operation is a series of passes, each of which goes as far as it can without waiting. All
// that a pass must know of the earlier ones is in the operation's results, the app's inventory and
// the cluster. What the engine keeps in memory only saves requests.
package engine

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/cache"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/health"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

const (
	// parallelism bounds the requests that one app has under way.
	parallelism = 8
	// taskTimeout bounds the requests for one object. The API server's own limit is 60 s.
	taskTimeout = 90 * time.Second
	// conflictRetries is how often a write is tried again at once on an object that keeps changing.
	conflictRetries = 5
)

// Engine works on one cluster.
type Engine struct {
	Conn  *connect.Conn
	Cache *cache.Cache
	// Hub is the ID that marks carry.
	Hub string
	// DigestKey keeps the digest of a Secret's manifest from confirming a guess at its values.
	DigestKey string
	Health    func() *health.Assessor

	// attempts and troubles go by the app's name.
	attempts table[string, *attempt]
	troubles table[string, troubles]
	// bindingModes goes by a claim's namespace and class.
	bindingModes table[string, bindingMode]
	sightings    sightings
}

// client returns the client for an object's kind. An empty version is the preferred one.
func (e *Engine) client(ctx context.Context, ref v1alpha1.ObjectRef, version string) (dynamic.ResourceInterface, error) {
	if err := e.Conn.Allows(ref); err != nil {
		return nil, refusal{err}
	}
	resource, err := e.Conn.Resolve(ctx, plan.Kind(ref).WithVersion(version))
	if err != nil {
		return nil, err
	}
	if resource.Namespaced != (ref.Namespace != "") {
		return nil, waitFor(soon, "the kind of %s, whose scope has only now become known", ref)
	}
	return e.Conn.Acting.Resource(resource.GroupVersionResource).Namespace(ref.Namespace), nil
}

// get asks the server, and returns nil for an object that is absent. Secret values are in the clear.
func (e *Engine) get(ctx context.Context, ref v1alpha1.ObjectRef, version string) (*unstructured.Unstructured, error) {
	client, err := e.client(ctx, ref, version)
	if is[wait](err) {
		return nil, nil // No object has an identity of the wrong scope.
	}
	if err != nil {
		return nil, err
	}
	obj, err := client.Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return obj, err
}

// fresh is get in the cache's form, for which an object of a kind that is not served is absent.
func (e *Engine) fresh(ctx context.Context, ref v1alpha1.ObjectRef, version string) (*unstructured.Unstructured, error) {
	obj, err := e.get(ctx, ref, version)
	if obj == nil {
		if notServed(err) {
			err = nil
		}
		return nil, err
	}
	return e.redacted(obj), nil
}

// cached reads the cache, which for an object that was applied before also notices a stripped label.
func (e *Engine) cached(ctx context.Context, ref v1alpha1.ObjectRef, version string, entry v1alpha1.InventoryEntry) (*unstructured.Unstructured, error) {
	if applied(entry) {
		return e.Cache.Expect(ctx, ref, version)
	}
	return e.Cache.Get(ctx, ref, version)
}

// marked reports whether the app was the last to apply the object, and in which operation.
func (e *Engine) marked(obj *unstructured.Unstructured, app string) (operation int64, ok bool) {
	m, ok := mark.Of(obj)
	return m.Operation, ok && m.Hub == e.Hub && m.App == app
}

// otherApp names the app that last applied the object, if that is not this one.
func (e *Engine) otherApp(obj *unstructured.Unstructured, app string) string {
	switch m, ok := mark.Of(obj); {
	case ok && m.Hub != e.Hub:
		return fmt.Sprintf("%s of another hub", m.App)
	case ok && m.App != app:
		return m.App
	}
	return ""
}

// sharedWith names another app that applied the object and still wants it.
func (e *Engine) sharedWith(obj *unstructured.Unstructured, app *App) string {
	other := e.otherApp(obj, app.Name)
	if m, _ := mark.Of(obj); other != "" && m.Hub == e.Hub && app.Elsewhere != nil {
		other, _ = app.Elsewhere(m.Object)
	}
	return other
}

func terminating(obj *unstructured.Unstructured) bool { return obj.GetDeletionTimestamp() != nil }

func version(obj *unstructured.Unstructured) string { return obj.GroupVersionKind().Version }

func (e *Engine) namespaces(ctx context.Context) (dynamic.ResourceInterface, error) {
	resource, err := e.Conn.Resolve(ctx, plan.Kind(plan.Namespace("")).WithVersion("v1"))
	if err != nil {
		return nil, err
	}
	return e.Conn.Acting.Resource(resource.GroupVersionResource), nil
}
