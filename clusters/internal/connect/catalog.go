package connect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// catalog is one discovery's result. It is never changed, and clusters may share it.
type catalog struct {
	// kinds holds each kind's resources, the preferred version first. It is nil before the first discovery.
	kinds map[schema.GroupKind][]Resource
	// statuses and scales hold the resources that have a subresource of that name.
	statuses, scales map[schema.GroupVersionResource]bool
	// failed holds the API versions that the server names but could not describe.
	failed      map[schema.GroupVersion]error
	apiVersions []string
}

// newCatalog keeps what last knew of a version that has failed: its kinds have not gone away, and
// a chart that found them missing would drop their objects.
func newCatalog(groups []*metav1.APIGroup, lists []*metav1.APIResourceList, failed map[schema.GroupVersion]error, last *catalog) *catalog {
	next := &catalog{
		kinds: map[schema.GroupKind][]Resource{}, failed: failed,
		statuses: map[schema.GroupVersionResource]bool{}, scales: map[schema.GroupVersionResource]bool{},
	}
	names := map[string]bool{}
	add := func(r Resource) {
		kind := r.GroupVersionKind().GroupKind()
		next.kinds[kind] = append(next.kinds[kind], r)
		names[r.GroupVersion().String()] = true
		names[r.GroupVersion().String()+"/"+r.Kind] = true
	}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil || failed[version] != nil {
			continue
		}
		for _, r := range list.APIResources {
			if parent, ok := strings.CutSuffix(r.Name, "/status"); ok {
				next.statuses[version.WithResource(parent)] = true
			} else if parent, ok := strings.CutSuffix(r.Name, "/scale"); ok {
				next.scales[version.WithResource(parent)] = true
			} else if !strings.Contains(r.Name, "/") {
				watchable := slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "watch")
				add(Resource{version.WithResource(r.Name), r.Kind, r.Namespaced, watchable})
			}
		}
	}
	for _, resources := range last.kinds {
		for _, r := range resources {
			if failed[r.GroupVersion()] != nil {
				add(r)
			}
		}
	}
	for version := range failed {
		names[version.String()] = true
	}
	next.apiVersions = slices.Sorted(maps.Keys(names))
	next.order(groups)
	return next
}

func (c *catalog) order(groups []*metav1.APIGroup) {
	rank := map[string]int{}
	for _, group := range groups {
		for i, version := range group.Versions {
			rank[version.GroupVersion] = i - len(group.Versions)
		}
		rank[group.PreferredVersion.GroupVersion] = -len(group.Versions) - 1
	}
	for _, resources := range c.kinds {
		slices.SortFunc(resources, func(a, b Resource) int {
			return cmp.Or(cmp.Compare(rank[a.GroupVersion().String()], rank[b.GroupVersion().String()]), cmp.Compare(a.String(), b.String()))
		})
	}
}

func (c *catalog) equal(other *catalog) bool {
	return slices.Equal(c.apiVersions, other.apiVersions) && maps.EqualFunc(c.kinds, other.kinds, slices.Equal) &&
		maps.EqualFunc(c.failed, other.failed, func(error, error) bool { return true })
}

// lacks reports whether other has a kind that c has not.
func (c *catalog) lacks(other *catalog) bool {
	for kind := range other.kinds {
		if c.kinds[kind] == nil {
			return true
		}
	}
	return false
}

// Lookup answers from the last discovery, and sends nothing. An empty version is the preferred one.
func (c *Conn) Lookup(kind schema.GroupVersionKind) (Resource, error) {
	known := c.catalog.Load()
	if known.kinds == nil {
		return Resource{}, cmp.Or(c.State().Problem, fmt.Errorf("the APIs of cluster %s are not known yet", c.Name))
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
			return Resource{}, fmt.Errorf("cluster %s cannot say whether it serves %s: %w", c.Name, kind.GroupKind(), err)
		}
	}
	if others != nil {
		return Resource{}, fmt.Errorf("version %s of kind %s is %w by cluster %s, which has %s",
			kind.Version, kind.GroupKind(), ErrNotServed, c.Name, strings.Join(others, ", "))
	}
	name := kind.GroupKind().String()
	if kind.Version != "" {
		name = fmt.Sprintf("%s (%s)", kind.Kind, kind.GroupVersion())
	}
	return Resource{}, fmt.Errorf("kind %s is %w by cluster %s: install its CustomResourceDefinition first", name, ErrNotServed, c.Name)
}

// HasStatus reports whether a kind is known to be served with a status subresource.
func (c *Conn) HasStatus(kind schema.GroupVersionKind) bool {
	known := c.catalog.Load()
	return known.among(known.statuses, kind)
}

// HasScale reports whether a kind is known to be served with a scale subresource.
func (c *Conn) HasScale(kind schema.GroupVersionKind) bool {
	known := c.catalog.Load()
	return known.among(known.scales, kind)
}

func (c *catalog) among(resources map[schema.GroupVersionResource]bool, kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(c.kinds[kind.GroupKind()], func(r Resource) bool {
		return r.Version == kind.Version && resources[r.GroupVersionResource]
	})
}

// Versions returns a kind's resources, the preferred version first. The caller must not change them.
func (c *Conn) Versions(kind schema.GroupKind) []Resource { return c.catalog.Load().kinds[kind] }

// Resources returns each kind that can be listed, at its preferred version.
func (c *Conn) Resources() []Resource {
	var all []Resource
	for _, resources := range c.catalog.Load().kinds {
		if resources[0].Watchable {
			all = append(all, resources[0])
		}
	}
	slices.SortFunc(all, func(a, b Resource) int { return cmp.Compare(a.String(), b.String()) })
	return all
}

// APIVersions returns each served "group/version" and "group/version/Kind", sorted. The caller must not change it.
func (c *Conn) APIVersions() []string { return c.catalog.Load().apiVersions }
