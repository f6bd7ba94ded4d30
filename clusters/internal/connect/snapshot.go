package connect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// snapshot is one discovery's result. It is never changed, and clusters may share it.
type snapshot struct {
	// kinds holds each kind's resources, the preferred version first. It is nil before the first discovery.
	kinds map[schema.GroupKind][]Resource
	// statuses and scales hold the resources that have a subresource of that name.
	statuses, scales map[schema.GroupVersionResource]bool
	// failed holds the API versions that the server names but could not describe.
	failed      map[schema.GroupVersion]error
	apiVersions []string
	// digest is the key under which it is shared, or empty. etag is that of the answer that it was read from.
	digest, etag string
}

// newSnapshot keeps what last knew of a version that has failed: its kinds have not gone away, and
// a chart that found them missing would drop their objects.
func newSnapshot(groups []*metav1.APIGroup, lists []*metav1.APIResourceList, failed map[schema.GroupVersion]error, last *snapshot) *snapshot {
	next := &snapshot{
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

func (s *snapshot) order(groups []*metav1.APIGroup) {
	rank := map[string]int{}
	for _, group := range groups {
		for i, version := range group.Versions {
			rank[version.GroupVersion] = i - len(group.Versions)
		}
		rank[group.PreferredVersion.GroupVersion] = -len(group.Versions) - 1
	}
	for _, resources := range s.kinds {
		slices.SortFunc(resources, func(a, b Resource) int {
			return cmp.Or(cmp.Compare(rank[a.GroupVersion().String()], rank[b.GroupVersion().String()]), cmp.Compare(a.String(), b.String()))
		})
	}
}

func (s *snapshot) equal(other *snapshot) bool {
	return slices.Equal(s.apiVersions, other.apiVersions) && maps.EqualFunc(s.kinds, other.kinds, slices.Equal) &&
		maps.EqualFunc(s.failed, other.failed, func(error, error) bool { return true })
}

// lacks reports whether other has a kind that s has not.
func (s *snapshot) lacks(other *snapshot) bool {
	for kind := range other.kinds {
		if s.kinds[kind] == nil {
			return true
		}
	}
	return false
}

func (s *snapshot) among(resources map[schema.GroupVersionResource]bool, kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(s.kinds[kind.GroupKind()], func(r Resource) bool {
		return r.Version == kind.Version && resources[r.GroupVersionResource]
	})
}
