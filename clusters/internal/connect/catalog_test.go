package connect

import (
	"errors"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestAGroupThatFailsIsNeverTakenAsGone(t *testing.T) {
	version := func(name string) metav1.GroupVersionForDiscovery {
		return metav1.GroupVersionForDiscovery{GroupVersion: "example.com/" + name, Version: name}
	}
	groups := []*metav1.APIGroup{{Name: "example.com", Versions: []metav1.GroupVersionForDiscovery{version("v1"), version("v2")}, PreferredVersion: version("v2")}}
	resources := []metav1.APIResource{{Name: "widgets/scale", Kind: "Scale"}, {Name: "widgets", Kind: "Widget", Verbs: []string{"list", "watch"}}}
	lists := []*metav1.APIResourceList{{GroupVersion: "example.com/v1", APIResources: resources}, {GroupVersion: "example.com/v2", APIResources: resources}}
	down := map[schema.GroupVersion]error{{Group: "example.com", Version: "v2"}: errors.New("the service is down")}
	widget := schema.GroupKind{Group: "example.com", Kind: "Widget"}

	c := newCatalog(&Conn{Name: "dev"})
	healthy := newSnapshot(groups, lists, nil, &snapshot{})
	for _, known := range []*snapshot{healthy, newSnapshot(groups, lists[:1], down, healthy)} {
		c.current.Store(known)
		if r, err := c.Lookup(widget.WithVersion("")); err != nil || r.Version != "v2" || !r.Watchable {
			t.Errorf("Lookup = %v, %v, want the preferred version v2", r, err)
		}
		if want := []string{"example.com/v1", "example.com/v1/Widget", "example.com/v2", "example.com/v2/Widget"}; !slices.Equal(c.Names(), want) {
			t.Errorf("Names = %q, want %q", c.Names(), want)
		}
	}

	c.current.Store(newSnapshot(groups, lists[:1], down, &snapshot{}))
	if _, err := c.Lookup(widget.WithVersion("v2")); err == nil || errors.Is(err, ErrNotServed) {
		t.Errorf("a version that never answered gave %v, want it unknown", err)
	}
	if _, err := c.Lookup(widget.WithVersion("v3")); !errors.Is(err, ErrNotServed) || !strings.Contains(err.Error(), "dev, which has v1") {
		t.Errorf("a version that is not served gave %v", err)
	}
}
