package connect

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestOnlyClustersWithTheSameAnswersShareACatalog(t *testing.T) {
	read := func(kind, freshness string, last *snapshot) *snapshot {
		t.Helper()
		groups := fmt.Appendf(nil, `{"items": [{"metadata": {"name": "example.com"}, "versions": [{"version": "v1", "freshness": %q,
			"resources": [{"resource": "things", "responseKind": {"group": "example.com", "version": "v1", "kind": %q}}]}]}]}`, freshness, kind)
		got, err := sharedSnapshot(listing{body: []byte("{}")}, listing{body: groups, etag: "the same for all"}, last)
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	widget := schema.GroupKind{Group: "example.com", Kind: "Widget"}
	widgets, gadgets := read("Widget", "Current", &snapshot{}), read("Gadget", "Current", &snapshot{})
	if widgets.kinds[widget] == nil || read("Widget", "Current", gadgets) != widgets {
		t.Error("the same answers gave two catalogs, or one without the kind")
	}
	if gadgets.kinds[widget] != nil {
		t.Error("a cluster got the kinds of another with the same ETag")
	}
	if read("Any", "Stale", widgets).kinds[widget] == nil || read("Any", "Stale", gadgets).kinds[widget] != nil {
		t.Error("a version that has failed must keep the kinds that its own cluster had")
	}
}
