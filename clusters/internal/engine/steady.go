package engine

import (
	"encoding/json"
	"hash/maphash"
	"sync"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/cache"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/health"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// An object is steady if a comparison has found it its app's own, in sync and healthy. It stays so until
// one of that verdict's inputs changes, and need not be decoded meanwhile. So an app of many objects, or of
// large ones, pays little more than for those that have changed.

// verdictInputs are all that such a verdict follows from.
type verdictInputs struct {
	app, ignored, manifest string
	options                directive.Options
	entry                  v1alpha1.InventoryEntry
	live                   uint64
}

// verdictKey is a hash of verdictInputs, or 0 for an object whose verdict has other inputs too.
type verdictKey uint64

var verdictSeed = maphash.MakeSeed()

// steadyVerdicts holds the keys of a cluster's steady objects.
type steadyVerdicts struct {
	mu   sync.Mutex
	keys map[verdictKey]struct{}
	// limit keeps the keys of former states from piling up.
	limit int
}

// steadyObjects is one call's view of them.
type steadyObjects struct {
	verdicts *steadyVerdicts
	cache    *cache.Cache
	monitor  *monitor
	rules    *health.Assessor
	owner    decide.Owner
	// ignored stands for the app's ignoreDifferences.
	ignored string
}

func (e *Engine) steadyObjects(owner decide.Owner) steadyObjects {
	ignored, _ := json.Marshal(owner.App.Spec.IgnoreDifferences) // It holds only strings.
	return steadyObjects{&e.steady, e.client.Cache, e.monitor, e.monitor.rules(), owner, string(ignored)}
}

// find reports whether an ordinary object is known to be steady, and returns the key under which it would be.
func (s steadyObjects) find(obj *desired.Object, entry v1alpha1.InventoryEntry) (key verdictKey, steady bool) {
	// A rule may read the clock, and a claim's health depends on its class.
	if obj.Problem != nil || entry.Sent != obj.Digest || obj.HasRepeats() || !s.rules.BuiltInAlone(plan.Kind(obj.Ref)) || deletion.IsClaim(obj.Ref) || s.owner.YieldsToOwn(entry) {
		return 0, false
	}
	live := s.cache.Checksum(obj.Ref, obj.Version())
	if live == 0 {
		return 0, false
	}
	// Its address changes with each copy, and it matters only to an object that is created.
	entry.Replicas = nil
	key = verdictKey(maphash.Comparable(verdictSeed, verdictInputs{s.owner.App.Name, s.ignored, obj.Digest, obj.Options, entry, live}))
	s.verdicts.mu.Lock()
	defer s.verdicts.mu.Unlock()
	_, steady = s.verdicts.keys[key]
	return key, steady
}

// add takes a key from before the object was read. If that has changed since, the key does not come up again.
func (s steadyObjects) add(key verdictKey) {
	// The verdict may be that of a rule which has come meanwhile.
	if key == 0 || s.monitor.rules() != s.rules {
		return
	}
	v := s.verdicts
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.keys) >= v.limit {
		if v.limit = 2*s.cache.Stats().Values + 1; v.keys == nil || len(v.keys) >= v.limit {
			v.keys = map[verdictKey]struct{}{}
		}
	}
	v.keys[key] = struct{}{}
}
