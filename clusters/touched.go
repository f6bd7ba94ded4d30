package clusters

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// touchedFor outlasts a failover, in which an object may change while no subscriber acts on it.
const touchedFor = 10 * time.Minute

// touchedApps holds the apps whose objects have changed lately.
type touchedApps struct {
	mu    sync.Mutex
	at    map[string]time.Time
	swept time.Time
}

func (t *touchedApps) add(app string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.at == nil {
		t.at = map[string]time.Time{}
	}
	if time.Since(t.swept) > touchedFor {
		t.sweep()
	}
	t.at[app] = time.Now()
}

func (t *touchedApps) list() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sweep()
	return slices.Collect(maps.Keys(t.at))
}

func (t *touchedApps) sweep() {
	t.swept = time.Now()
	maps.DeleteFunc(t.at, func(_ string, at time.Time) bool { return t.swept.Sub(at) > touchedFor })
}
