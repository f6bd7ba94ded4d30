package connect

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is where a kind is served.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
	// Watchable says that the kind can be listed and watched.
	Watchable bool
}

// GroupVersionKind is the kind at this resource's version.
func (r Resource) GroupVersionKind() schema.GroupVersionKind {
	return r.GroupVersion().WithKind(r.Kind)
}

// Path is the URL path of an object, or with an empty name, of the collection.
func (r Resource) Path(namespace, name string) string {
	prefix := path.Join("/apis", r.Group, r.Version)
	if r.Group == "" {
		prefix = "/api/" + r.Version
	}
	if r.Namespaced && namespace != "" {
		prefix += "/namespaces/" + namespace
	}
	return path.Join(prefix, r.Resource, name)
}

// ErrNotServed is wrapped by the error, which names the kind and the cluster, for a kind or
// version that the cluster is known not to serve. Any other error means that it is not known.
var ErrNotServed = errors.New("not served")

// Catalog knows the APIs that one cluster serves.
type Catalog struct {
	conn    *Conn
	current atomic.Pointer[snapshot]

	discovering lock
	// These are of the last good discovery, and guarded by discovering. tag changes with the server's
	// list of APIs, and etag is empty without aggregated discovery.
	discovered time.Time
	tag, etag  string
}

func newCatalog(conn *Conn) *Catalog {
	c := &Catalog{conn: conn, discovering: make(lock, 1)}
	c.current.Store(&snapshot{})
	return c
}

// Lookup answers from the last discovery, and sends nothing. An empty version is the preferred one.
func (c *Catalog) Lookup(kind schema.GroupVersionKind) (Resource, error) {
	known := c.current.Load()
	if known.kinds == nil {
		return Resource{}, cmp.Or(c.conn.State().Problem, fmt.Errorf("the APIs of cluster %s are not known yet", c.conn.Name))
	}
	var others []string
	for _, r := range known.kinds[kind.GroupKind()] {
		if kind.Version == "" || kind.Version == r.Version {
			return r, nil
		}
		others = append(others, r.Version)
	}
	for version, err := range known.failed {
		if version.Group == kind.Group && (kind.Version == "" || kind.Version == version.Version) {
			return Resource{}, fmt.Errorf("cluster %s cannot say whether it serves %s: %w", c.conn.Name, kind.GroupKind(), err)
		}
	}
	if others != nil {
		return Resource{}, fmt.Errorf("version %s of kind %s is %w by cluster %s, which has %s",
			kind.Version, kind.GroupKind(), ErrNotServed, c.conn.Name, strings.Join(others, ", "))
	}
	name := kind.GroupKind().String()
	if kind.Version != "" {
		name = fmt.Sprintf("%s (%s)", kind.Kind, kind.GroupVersion())
	}
	return Resource{}, fmt.Errorf("kind %s is %w by cluster %s: install its CustomResourceDefinition first", name, ErrNotServed, c.conn.Name)
}

// HasStatus reports whether a kind is known to be served with a status subresource.
func (c *Catalog) HasStatus(kind schema.GroupVersionKind) bool {
	known := c.current.Load()
	return known.among(known.statuses, kind)
}

// HasScale reports whether a kind is known to be served with a scale subresource.
func (c *Catalog) HasScale(kind schema.GroupVersionKind) bool {
	known := c.current.Load()
	return known.among(known.scales, kind)
}

// Versions returns a kind's resources, the preferred version first. The caller must not change them.
func (c *Catalog) Versions(kind schema.GroupKind) []Resource { return c.current.Load().kinds[kind] }

// Resources returns each kind that can be listed, at its preferred version.
func (c *Catalog) Resources() []Resource {
	var all []Resource
	for _, resources := range c.current.Load().kinds {
		if resources[0].Watchable {
			all = append(all, resources[0])
		}
	}
	slices.SortFunc(all, func(a, b Resource) int { return cmp.Compare(a.String(), b.String()) })
	return all
}

// Names returns each served "group/version" and "group/version/Kind", sorted. The caller must not change it.
func (c *Catalog) Names() []string { return c.current.Load().apiVersions }

// Digest is for the Options.Discovery of a later connection to the cluster. It may be empty.
func (c *Catalog) Digest() string { return c.current.Load().digest }
