package cache

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
)

// maxNamedWatches bounds the objects that are followed by name. Further ones are read when they are asked for.
const maxNamedWatches = 64

// Get returns a copy of an object that has flotilla's label, in the form of Redact.
// (nil, nil) means absent, as every object of a kind that is not served is. An error means
// unknown, and says why.
//
// version is the API version wanted, without the group; if it is empty or not served, any will do.
// The first Get of a kind starts its watch and waits some seconds for the list. A kind that nobody
// gets is dropped in the end, so every comparison must get all its objects.
func (c *Cache) Get(ctx context.Context, ref v1alpha1.ObjectRef, version string) (*unstructured.Unstructured, error) {
	obj, _, err := c.get(ctx, ref, version)
	return obj, err
}

// Prefetch starts the watch that a Get would, and does not wait. A reader of several kinds thus waits for
// one list's round trips, and not for each kind's in turn.
func (c *Cache) Prefetch(ref v1alpha1.ObjectRef, version string) { c.prefetch(ref, version) }

func (c *Cache) prefetch(ref v1alpha1.ObjectRef, version string) *watch {
	resource, err := c.resourceFor(ref, version)
	if ref = scoped(ref, resource); err == nil && c.store != nil && resource.Watchable && c.Conn.Allows(ref) == nil {
		return c.watch(c.targetOf(resource, ref.Namespace), true)
	}
	return nil
}

// Warm is Prefetch for kinds that apps are only likely to read, and waits for their lists. It drops a
// watch that fails meanwhile. One that fails later is not reported as unknown until an app reads it.
func (c *Cache) Warm(ctx context.Context, kinds []v1alpha1.ObjectRef) {
	var watches []*watch
	for _, ref := range kinds {
		if w := c.prefetch(ref, ""); w != nil {
			w.unread.Store(true)
			watches = append(watches, w)
		}
	}
	for _, w := range watches {
		if _, err := w.get(ctx, noObject); err != nil && ctx.Err() == nil && !errors.Is(err, errSlow) {
			c.drop(w)
		}
	}
}

// get also returns the watch that answered, if one did.
func (c *Cache) get(ctx context.Context, ref v1alpha1.ObjectRef, version string) (*unstructured.Unstructured, *watch, error) {
	if err := c.Conn.State().Problem; err != nil {
		return nil, nil, err
	}
	resource, err := c.resourceFor(ref, version)
	if errors.Is(err, connect.ErrNotServed) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	ref = scoped(ref, resource)
	if err := c.Conn.Allows(ref); err != nil {
		return nil, nil, err
	}
	if c.store == nil || !resource.Watchable {
		obj, err := c.fetch(ctx, resource, ref)
		if obj != nil {
			obj = c.Redact(obj)
		}
		return obj, nil, err
	}
	w := c.watch(c.targetOf(resource, ref.Namespace), true)
	if w == nil {
		return nil, nil, c.disconnected()
	}
	if w.unread.Swap(false) && w.trouble() != nil {
		// Stats has left it out so far.
		c.Changed("")
	}
	key := c.key(resource, ref.Namespace, ref.Name)
	obj, err := w.get(ctx, key)
	if obj != nil {
		w.lastFound.Store(&key)
	}
	if errors.Is(err, errDropped) {
		return c.get(ctx, ref, version)
	}
	return obj, w, err
}

// Expect is Get for an object that was applied before. It also finds one that has lost the label:
// on a miss it asks the server, once, and then follows the object by name.
func (c *Cache) Expect(ctx context.Context, ref v1alpha1.ObjectRef, version string) (*unstructured.Unstructured, error) {
	obj, w, err := c.get(ctx, ref, version)
	if w == nil || err != nil {
		return obj, err
	}
	resource := w.target.Resource
	ref = scoped(ref, resource)
	key, byName := c.key(resource, ref.Namespace, ref.Name), target{resource, ref.Namespace, ref.Name}
	if named := c.watch(byName, false); named != nil {
		if obj == nil {
			if obj, err = named.get(ctx, key); obj != nil || (err != nil && !errors.Is(err, errDropped)) {
				return obj, err
			}
		}
		c.drop(named)
	}
	if obj != nil || w.knownGone(key) {
		return obj, nil
	}

	changes := w.changeCount()
	switch obj, err = c.fetch(ctx, resource, ref); {
	case err != nil:
		return nil, err
	case obj == nil:
		w.noteGone(key, changes)
		return nil, nil
	case labelled(obj):
		c.Wrote(obj)
	case c.namedWatches() < maxNamedWatches:
		if named := c.watch(byName, true); named != nil {
			// The watch's own list is newer, and no change after it goes unreported.
			if followed, err := named.get(ctx, key); err == nil {
				return followed, nil
			}
		}
	}
	return c.Redact(obj), nil
}

// Wrote records the server's unredacted response to a real write, so that Get sees it at once.
func (c *Cache) Wrote(obj *unstructured.Unstructured) {
	resource, err := c.Conn.APIs.Lookup(obj.GroupVersionKind())
	if err != nil {
		return
	}
	if changesAPIs(resource) {
		c.Conn.Poke()
	}
	raw, err := json.Marshal(obj.Object)
	if err != nil {
		return
	}
	m, err := readMetadata(raw)
	if err != nil {
		return
	}
	written, err := c.newRecord(resource, m, raw)
	if err != nil {
		return
	}
	key := c.key(resource, m.Namespace, m.Name)
	if w := c.watch(target{resource, m.Namespace, m.Name}, false); w != nil {
		w.wrote(key, written, m.ResourceVersion)
	}
	if !labelled(obj) {
		written = nil
	}
	if w := c.watch(c.targetOf(resource, m.Namespace), false); w != nil {
		w.wrote(key, written, m.ResourceVersion)
	}
}

// Deleted records an accepted deletion. Get then gives the object with a deletionTimestamp until
// the watch says that it is gone.
func (c *Cache) Deleted(ref v1alpha1.ObjectRef, uid types.UID) {
	for _, resource := range c.Conn.APIs.Versions(schema.GroupKind{Group: ref.Group, Kind: ref.Kind}) {
		ref := scoped(ref, resource)
		for _, t := range []target{c.targetOf(resource, ref.Namespace), {resource, ref.Namespace, ref.Name}} {
			if w := c.watch(t, false); w != nil {
				w.deleted(c.key(resource, ref.Namespace, ref.Name), string(uid))
			}
		}
	}
}

// resourceFor falls back on a version that is watched already, and then on the preferred one.
func (c *Cache) resourceFor(ref v1alpha1.ObjectRef, version string) (connect.Resource, error) {
	kind := schema.GroupKind{Group: ref.Group, Kind: ref.Kind}
	if version != "" {
		if resource, err := c.Conn.APIs.Lookup(kind.WithVersion(version)); !errors.Is(err, connect.ErrNotServed) {
			return resource, err
		}
	}
	for _, resource := range c.Conn.APIs.Versions(kind) {
		if c.watch(c.targetOf(resource, ref.Namespace), false) != nil {
			return resource, nil
		}
	}
	return c.Conn.APIs.Lookup(kind.WithVersion(""))
}

func (c *Cache) watch(t target, start bool) *watch {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link == nil {
		return nil
	}
	w := c.link.watches[t]
	if w == nil && start {
		w = c.start(t, ReasonFirst)
	}
	return w
}

func (c *Cache) namedWatches() (n int) {
	for _, w := range c.watches() {
		if w.target.Name != "" {
			n++
		}
	}
	return n
}

// fetch asks the server for one object, and does not redact it.
func (c *Cache) fetch(ctx context.Context, resource connect.Resource, ref v1alpha1.ObjectRef) (*unstructured.Unstructured, error) {
	// No object has such a name, and it must not steer the URL.
	if ref.Name == "" || len(content.IsPathSegmentName(ref.Name))+len(content.IsPathSegmentName(ref.Namespace)) > 0 {
		return nil, nil
	}
	raw, err := c.Conn.Read(ctx, connect.Request{Path: resource.Path(ref.Namespace, ref.Name)})
	var obj *unstructured.Unstructured
	if err == nil {
		obj, err = decode(resource, raw)
	}
	if err == nil || apierrors.IsNotFound(err) {
		err = c.Conn.Confirm(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s on cluster %s: %w", ref, c.Conn.Name, err)
	}
	return obj, nil
}

func scoped(ref v1alpha1.ObjectRef, resource connect.Resource) v1alpha1.ObjectRef {
	if !resource.Namespaced {
		ref.Namespace = ""
	}
	return ref
}

func labelled(obj *unstructured.Unstructured) bool {
	value, _, _ := unstructured.NestedString(obj.Object, "metadata", "labels", v1alpha1.LabelManaged)
	return value == "true"
}
