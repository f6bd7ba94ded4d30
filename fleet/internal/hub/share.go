package hub

import (
	"context"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/backoff"
)

const (
	// maxMisses is how many lists a Share waits for between two calls of Trim, before it takes the namespace in one.
	maxMisses = 4
	// clustersPerRead: to read one app by name costs the hub about as much as to list those of this many clusters.
	clustersPerRead = 4
	trimEvery       = 10 * time.Second
)

// Part names some of the hub's apps. The zero value names all.
type Part struct{ namespace, shard, set string }

// ClusterApps are those that Summaries.ForCluster returns.
func ClusterApps(cluster string) Part { return Part{shard: shardOf(cluster)} }

// SetApps are those that Summaries.OfSet returns.
func SetApps(namespace, set string) Part {
	if len(validation.IsValidLabelValue(set)) > 0 {
		// The hub would refuse the selector, and with it every other part.
		set = ""
	}
	return Part{namespace: namespace, set: set}
}

// In returns those of the apps that are in a namespace.
func (p Part) In(namespace string) Part {
	p.namespace = namespace
	return p
}

func (p Part) touches(namespace string) bool { return p.namespace == "" || p.namespace == namespace }

type need struct {
	// at is when the part was last asked for.
	at time.Time
	// owned is not 0 for a part that is owned.
	owned uint64
}

// shares joins what all Shares need to the watches of each namespace.
type shares struct {
	// mu also guards every Share, and the fields of appSync that say so.
	mu         sync.Mutex
	all        map[*Share]struct{}
	syncs      map[*appSync]struct{}
	registered sets.Set[string]
	claims     uint64
	// synced is closed when some namespace has reached a selection, or has given up.
	synced chan struct{}
}

func newShares() *shares {
	return &shares{all: map[*Share]struct{}{}, syncs: map[*appSync]struct{}{}, synced: make(chan struct{})}
}

func (g *shares) nextSync() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.synced
}

// change runs a change that nobody waits for, and has the watches follow soon if it reports true.
func (g *shares) change(do func() bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if do() {
		for y := range g.syncs {
			y.routine.Raise()
		}
	}
}

// Share is what one user of Summaries needs of the hub's apps. A replica watches what its Shares need, and
// the apps without LabelShard. An answer of Summaries is complete only for a part that some Share has.
type Share struct {
	apps  Summaries
	needs map[Part]need
	// absent says when Recall was last asked for each app that does not exist.
	absent map[types.NamespacedName]time.Time
	// misses and reads count the lists and the reads by name since the last Trim.
	misses, reads int
}

// NewShare returns one that needs nothing yet. It must be closed.
func (s Summaries) NewShare() *Share {
	share := &Share{apps: s, needs: map[Part]need{}, absent: map[types.NamespacedName]time.Time{}}
	s.shares.mu.Lock()
	defer s.shares.mu.Unlock()
	s.shares.all[share] = struct{}{}
	return share
}

// Lingering returns a Share that lets go of each part once nobody has asked for it for a time, until ctx ends.
func (s Summaries) Lingering(ctx context.Context, idle time.Duration) *Share {
	share := s.NewShare()
	go func() {
		defer share.Close()
		for backoff.Sleep(ctx, trimEvery) {
			share.Trim(time.Now().Add(-idle))
		}
	}()
	return share
}

// Close lets go of all parts. To watchers, the apps that are no longer watched are deleted.
func (s *Share) Close() {
	s.apps.shares.change(func() bool {
		delete(s.apps.shares.all, s)
		return len(s.needs) > 0
	})
}

// Trim lets go of the parts that have not been asked for since a time, but of no set that it owns.
func (s *Share) Trim(since time.Time) {
	s.apps.shares.change(func() bool {
		before := len(s.needs)
		maps.DeleteFunc(s.needs, func(part Part, n need) bool { return n.at.Before(since) && (n.owned == 0 || part.set == "") })
		maps.DeleteFunc(s.absent, func(_ types.NamespacedName, at time.Time) bool { return at.Before(since) })
		s.misses, s.reads = 0, 0
		return len(s.needs) < before
	})
}

// Need returns once Summaries and its watchers have a part's apps. It fails only when ctx ends.
func (s *Share) Need(ctx context.Context, part Part) error {
	g := s.apps.shares
	g.mu.Lock()
	s.needs[part] = need{time.Now(), s.needs[part].owned}
	met := s.met(part)
	if !met {
		if s.misses++; s.misses > maxMisses {
			whole := Part{namespace: part.namespace}
			// One that is new has no time, and so goes at the next Trim.
			s.needs[whole] = need{at: s.needs[whole].at}
		}
	}
	g.mu.Unlock()
	if met {
		return nil
	}
	return s.await(ctx, part)
}

// OwnClusters is Need for whoever answers for clusters. Their apps are held whole, and Summaries.Tends them.
func (s *Share) OwnClusters(ctx context.Context, clusters ...string) error {
	var parts []Part
	s.apps.shares.mu.Lock()
	for _, name := range clusters {
		part := ClusterApps(name)
		s.needs[part], parts = need{time.Now(), 1}, append(parts, part)
	}
	s.apps.shares.mu.Unlock()
	return s.await(ctx, parts...)
}

// OwnSet is Need for a set's new owner. It also waits for all that any replica has written to the apps so far.
func (s *Share) OwnSet(ctx context.Context, set types.NamespacedName) error {
	g, part := s.apps.shares, SetApps(set.Namespace, set.Name)
	g.mu.Lock()
	g.claims++
	s.needs[part] = need{time.Now(), g.claims}
	g.mu.Unlock()
	return s.await(ctx, part)
}

func (s *Share) await(ctx context.Context, parts ...Part) error {
	for g := s.apps.shares; ; {
		g.mu.Lock()
		met, synced := s.met(parts...), g.synced
		g.mu.Unlock()
		if met {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-synced:
		}
	}
}

// met hurries the namespaces that lack one of the parts, and reports whether none is to be waited for.
func (s *Share) met(parts ...Part) bool {
	met := true
	for y := range s.apps.shares.syncs {
		for _, part := range parts {
			n := s.needs[part]
			// A selection that is under way may be about to drop the part.
			if !part.touches(y.feed.namespace) || y.reached != nil && y.reached.meets(part, n) && y.planned.meets(part, n) {
				continue
			}
			y.urgent.Raise()
			// A team's namespace that is not served yet, or can no longer be read, holds up only itself.
			met = met && (y.reached == nil || y.unreadable && part.namespace == "")
		}
	}
	return met
}

// Find returns an app of any share, or nil if the hub has none. One that is found is watched from then on.
func (s *Share) Find(ctx context.Context, key types.NamespacedName) (*v1alpha1.AppSummary, error) {
	store := s.apps.store(key.Namespace)
	app, known := store.find(key)
	if !known {
		s.apps.shares.mu.Lock()
		s.reads++
		many := s.reads > max(maxMisses, len(store.selection.Load().foreign)/clustersPerRead)
		s.apps.shares.mu.Unlock()
		if many {
			err := s.Need(ctx, Part{namespace: key.Namespace})
			return s.apps.Get(key), err
		}
		live := &v1alpha1.FleetApp{}
		if err := s.apps.live.Get(ctx, key, live); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		app = store.summarizer.summarize(live, store.selection.Load())
	}
	if app == nil {
		return nil, nil
	}
	var err error
	if app.shard != "" {
		err = s.Need(ctx, Part{namespace: key.Namespace, shard: app.shard})
	}
	return app.AppSummary, err
}

// Recall is Find for whoever is about to create the app. An app that did not exist is not looked for again,
// until its creation has been refused, or Trim has forgotten it.
func (s *Share) Recall(ctx context.Context, key types.NamespacedName) (app *v1alpha1.AppSummary, err error) {
	g := s.apps.shares
	g.mu.Lock()
	_, absent := s.absent[key]
	g.mu.Unlock()
	if !absent || s.apps.Get(key) != nil {
		app, err = s.Find(ctx, key)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if s.absent[key] = time.Now(); app != nil || err != nil {
		delete(s.absent, key)
	}
	return app, err
}

// exists notes that an app's name is taken.
func (g *shares) exists(key types.NamespacedName) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for share := range g.all {
		delete(share.absent, key)
	}
}
