package hub

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	toolscache "k8s.io/client-go/tools/cache"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/internal/wake"
)

const (
	// longestLag is how long a watch is expected to take to deliver a version that the API server has
	// returned. After a restore of the hub it never will.
	longestLag = 2 * time.Minute
	// recheckEvery is how often an app is read whose wrong label keeps it from the watches.
	recheckEvery = 2 * time.Second
)

// cachedApp is what a store holds in place of a FleetApp.
type cachedApp struct {
	*v1alpha1.AppSummary
	// shard is the value of LabelShard, which the summary lacks.
	shard string
	whole wholeApp
}

// The indexes of apps. Those of controller-runtime would hold each app twice, and copy it for each answer.
const (
	indexSet         = "set"
	indexDestination = "destination"
	indexCluster     = "cluster"
)

func newAppIndexer() toolscache.Indexer {
	indexers := toolscache.Indexers{}
	for name, valueOf := range map[string]func(*cachedApp) string{
		indexSet:         func(app *cachedApp) string { return v1alpha1.SetOf(app) },
		indexDestination: func(app *cachedApp) string { return destination.Key(app.Spec.Destination) },
		indexCluster:     func(app *cachedApp) string { return app.Status.Cluster },
	} {
		indexers[name] = func(item any) ([]string, error) {
			if value := valueOf(item.(*cachedApp)); value != "" {
				return []string{value}, nil
			}
			return nil, nil
		}
	}
	return toolscache.NewIndexer(toolscache.MetaNamespaceKeyFunc, indexers)
}

// query selects items of a store. A store in memory fails only for an unknown index.
type query func(toolscache.Indexer) []any

var everyApp query = toolscache.Indexer.List

func byIndex(index, value string) query {
	return func(store toolscache.Indexer) []any {
		items, _ := store.ByIndex(index, value)
		return items
	}
}

func lookup[T any](store toolscache.Store, key types.NamespacedName) *T {
	item, _, _ := store.GetByKey(key.String())
	found, _ := item.(*T)
	return found
}

func keyOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// Newer reports whether one resourceVersion is later than another of the same kind.
func Newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

// span says that a store has had every change, up to a version, of the apps that a selector matches.
type span struct {
	selector
	version string
}

func (s *span) has(app *cachedApp) bool {
	return !Newer(app.ResourceVersion, s.version) && s.matches(app)
}

// appList is the answer to a list, by name.
type appList struct {
	span
	apps map[string]*cachedApp
}

// appStore holds the newest known version of each selected app of a namespace, whether a watch, a list or
// the answer to a write has brought it. A watch tells of an app that leaves its selector as of one that is
// deleted, so the store keeps such an app until a read has shown which it is.
type appStore struct {
	apps       toolscache.Indexer
	selection  atomic.Pointer[selection]
	summarizer *summarizer
	// rightShard is Hub's.
	rightShard func(*v1alpha1.AppSummary) string
	// doubted is raised when an app is to be read at once.
	doubted wake.Signal

	// watchers.mu guards the rest, and is held for every change of apps.
	watchers *appWatchers
	// watched has a span for each running watch, and passed those of lists and earlier watches, until the running ones are beyond them.
	watched, passed []*span
	// doubts says when to read each app of which no watch may tell.
	doubts map[types.NamespacedName]time.Time
}

func newAppStore(watchers *appWatchers, summarizer *summarizer, rightShard func(*v1alpha1.AppSummary) string) *appStore {
	s := &appStore{
		apps: newAppIndexer(), summarizer: summarizer, rightShard: rightShard, doubted: wake.New(), watchers: watchers, doubts: map[types.NamespacedName]time.Time{},
	}
	s.selection.Store(&selection{})
	return s
}

// get and find take a nil store for one that is empty.
func (s *appStore) get(key types.NamespacedName) *cachedApp {
	if s == nil {
		return nil
	}
	return lookup[cachedApp](s.apps, key)
}

// find also reports whether an app that the store lacks is known not to exist.
func (s *appStore) find(key types.NamespacedName) (app *cachedApp, known bool) {
	if s == nil {
		return nil, true
	}
	selected := s.selection.Load()
	app = s.get(key)
	return app, app != nil || selected.complete() && selected == s.selection.Load()
}

func (s *appStore) put(old, app *cachedApp) {
	_ = s.apps.Update(app)
	s.watchers.tell(s, old, app)
}

func (s *appStore) remove(app *cachedApp) {
	_ = s.apps.Delete(app)
	delete(s.doubts, keyOf(app))
	s.summarizer.lastOfSet.Delete(setKey(app))
	s.watchers.tell(s, app, nil)
}

func (s *appStore) doubt(app *cachedApp, after time.Duration) {
	if s.doubts[keyOf(app)] = time.Now().Add(after); after == 0 {
		s.doubted.Raise()
	}
}

// seen reports whether the store has had this version of an app, or a later one, or its deletion.
func (s *appStore) seen(app *cachedApp) bool {
	has := func(known *span) bool { return known.has(app) }
	return slices.ContainsFunc(s.watched, has) || slices.ContainsFunc(s.passed, has)
}

// foreign reports whether an app is not watched, and rightly so.
func (s *appStore) foreign(app *cachedApp) bool {
	return !s.selection.Load().covers(app) && app.shard == s.rightShard(app.AppSummary)
}

// returned notes an app that the API server has returned.
func (s *appStore) returned(whole *v1alpha1.FleetApp) {
	app := s.summarizer.summarize(whole, s.selection.Load())
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	old, covered := s.get(keyOf(app)), s.selection.Load().covers(app)
	if covered && s.seen(app) || old != nil && !Newer(app.ResourceVersion, old.ResourceVersion) {
		return
	}
	if s.put(old, app); covered {
		s.doubt(app, longestLag)
	} else {
		s.doubt(app, recheckEvery)
	}
}

// missing notes that the API server has not found an app.
func (s *appStore) missing(key types.NamespacedName) {
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	if app := s.get(key); app != nil {
		s.doubt(app, 0)
	}
}

// delivered notes a watch's event of an app that its selector matches.
func (s *appStore) delivered(watched *span, app *cachedApp) {
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	if old := s.get(keyOf(app)); !s.seen(app) && (old == nil || !Newer(old.ResourceVersion, app.ResourceVersion)) {
		if delete(s.doubts, keyOf(app)); old == nil || old.ResourceVersion != app.ResourceVersion {
			s.put(old, app)
		}
	}
	watched.version = app.ResourceVersion
}

// left notes that an app has been deleted, or has left a watch's selector.
func (s *appStore) left(watched *span, key types.NamespacedName, version string) {
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	switch app := s.get(key); {
	case app == nil || Newer(app.ResourceVersion, version):
	case s.selection.Load().complete():
		s.remove(app)
	default:
		s.doubt(app, 0)
	}
	watched.version = version
}

func (s *appStore) bookmark(watched *span, version string) {
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	watched.version = version
}

// due returns the apps that are to be read now.
func (s *appStore) due() (apps []*cachedApp) {
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	s.passed = slices.DeleteFunc(s.passed, func(old *span) bool {
		return !slices.ContainsFunc(s.watched, func(running *span) bool { return Newer(old.version, running.version) })
	})
	now := time.Now()
	maps.DeleteFunc(s.doubts, func(key types.NamespacedName, at time.Time) bool {
		switch app := s.get(key); {
		case at.After(now):
			return false
		case s.foreign(app):
			s.remove(app)
		default:
			apps = append(apps, app)
		}
		return true
	})
	return apps
}

// rechecked notes what a read of an app has given. That counts even if its version is earlier, as after a restore.
func (s *appStore) rechecked(old *cachedApp, live *v1alpha1.FleetApp, err error) {
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	switch {
	case s.get(keyOf(old)) != old:
		// Whatever has replaced it came later than the doubt.
	case apierrors.IsNotFound(err):
		s.remove(old)
	case err != nil:
		s.doubt(old, recheckEvery)
	default:
		app := s.summarizer.summarize(live, s.selection.Load())
		if s.foreign(app) {
			s.remove(old)
			return
		}
		if app.ResourceVersion != old.ResourceVersion {
			s.put(old, app)
		}
		if !s.selection.Load().covers(app) {
			s.doubt(app, recheckEvery)
		}
	}
}

// resync moves to a selection while no watch runs, and returns where those of its selectors are to begin.
// lists hold what it gains or, with anew, all of it.
func (s *appStore) resync(next *selection, lists []appList, anew bool) []*span {
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	if anew {
		s.watched, s.passed = nil, nil
	}
	var listed []*span
	for _, list := range lists {
		s.merge(list, anew)
		listed = append(listed, new(list.span))
	}
	before, earlier := s.selection.Swap(next), s.watched
	s.watched, s.passed = nil, slices.Concat(s.passed, earlier, listed)
	for i, selected := range next.selectors() {
		continued := earlier
		if len(earlier) > 1 && (i > 0 || next.sets.IsSuperset(before.sets)) {
			// It takes no apps over from the other watch, which may be quiet and so far behind.
			continued = earlier[i : i+1]
		}
		from := &span{selector: selected}
		for _, known := range slices.Concat(continued, listed) {
			if from.version == "" || Newer(from.version, known.version) {
				from.version = known.version
			}
		}
		s.watched = append(s.watched, from)
	}
	for _, item := range s.apps.List() {
		switch app := item.(*cachedApp); {
		case s.foreign(app):
			s.remove(app)
		case !next.covers(app):
			s.doubt(app, 0)
		case !s.summarizer.keepsWhole(app, next):
			app.whole.Store(nil)
		}
	}
	return s.watched
}

// merge takes a list for the truth up to its version.
func (s *appStore) merge(list appList, anew bool) {
	for _, item := range s.apps.List() {
		app := item.(*cachedApp)
		// A version beyond the list's may be from before a restore.
		if later := Newer(app.ResourceVersion, list.version); later && anew || !later && list.matches(app) && list.apps[app.Name] == nil {
			s.doubt(app, 0)
		}
	}
	for _, app := range list.apps {
		old := s.get(keyOf(app))
		beyond := func(running *span) bool { return Newer(running.version, list.version) && running.matches(app) }
		if old != nil && Newer(old.ResourceVersion, list.version) || old == nil && slices.ContainsFunc(s.watched, beyond) {
			continue
		}
		delete(s.doubts, keyOf(app))
		s.put(old, app)
	}
}
