package tombstone

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
)

func TestAFullStoreDropsTheOldestAndFitsInAConfigMap(t *testing.T) {
	uid := types.UID(strings.Repeat("f", 36))
	text := func(at int) string {
		data, _ := json.Marshal(Tombstone{App: uid, Identity: uid, Created: 2e9, Operation: 1e6, Whole: true, Undecided: true, At: 2e9 + int64(at)})
		return string(data)
	}
	data := map[string]string{formatKey: format}
	for i := range capacity {
		data[key(fmt.Sprint("shop/", i))] = text(i)
	}
	data = with(data, key("shop/new"), text(capacity))
	if len(data) != capacity+1 || data[key("shop/0")] != "" || decode(data[key("shop/1")]) == nil || decode(data[key("shop/new")]) == nil {
		t.Errorf("%d keys are left, and the oldest holds %q", len(data), data[key("shop/0")])
	}
	for key, text := range data {
		data[key] = new(Store).signed(key, text)
	}
	if encoded, _ := json.Marshal(data); len(encoded) > 1<<20/2 {
		t.Errorf("it takes %d bytes", len(encoded))
	}
}
