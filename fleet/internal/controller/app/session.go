package app

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/member"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// workersPerCluster bounds how many apps of one cluster are worked on at once.
const workersPerCluster = 16

// session runs the apps of one cluster. Each cluster has its own, so a slow one holds up no other.
type session struct {
	member.Session
	controller *Controller
	log        *slog.Logger
	queue      *queue
	residents  residents
	turns      *turns

	mu      sync.Mutex
	entries map[types.NamespacedName]*entry
	// unchecked holds the apps whose status is from before this session.
	unchecked map[types.NamespacedName]struct{}
	// caps is replaced only when it changes, so its address identifies it.
	caps *render.Capabilities
}

func newSession(c *Controller, m member.Session) *session {
	s := &session{
		Session: m, controller: c, log: c.hub.Log.With("cluster", m.Name), queue: newQueue(), turns: newTurns(),
		entries: map[types.NamespacedName]*entry{}, unchecked: map[types.NamespacedName]struct{}{},
	}
	s.residents.wake = s.queue.Add
	return s
}

func (s *session) run(ctx context.Context) {
	defer func() {
		s.queue.stop()
		s.controller.entries.Add(-int64(len(s.entries)))
	}()
	cluster := cmp.Or(s.registration(), &v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: s.Name}})
	for _, app := range s.controller.hub.AppsNear(cluster) {
		if home, _ := s.controller.homes.of(ctx, app); home == s.Name {
			key := client.ObjectKeyFromObject(app)
			s.unchecked[key] = struct{}{}
			s.residents.expect(key, app)
			s.turns.add(key)
			s.queue.Add(key)
		}
	}
	if s.Cluster != nil {
		s.Cluster.Subscribe(ctx, s.clusterChanged)
	}
	if len(s.unchecked) == 0 {
		s.Checked()
	}
	s.queue.start(ctx, workersPerCluster, s.log, s.reconcile)
	<-ctx.Done()
}

// clusterChanged queues the app, which is "namespace/name", or every app for "".
func (s *session) clusterChanged(app string) {
	if namespace, name, ok := strings.Cut(app, "/"); ok {
		// A mark may name an app that is gone, or that is in a namespace which the hub does not watch.
		key := types.NamespacedName{Namespace: namespace, Name: name}
		s.turns.hurry(key)
		if s.entry(key) != nil {
			s.queue.Add(key)
		}
		return
	}
	for key := range s.residents.all() {
		s.queue.Add(key)
	}
}

// checked notes that the app's status on the hub is true.
func (s *session) checked(key types.NamespacedName) {
	s.mu.Lock()
	_, awaited := s.unchecked[key]
	delete(s.unchecked, key)
	last := awaited && len(s.unchecked) == 0
	s.mu.Unlock()
	if last {
		s.Checked()
	}
}

func (s *session) state() clusters.State {
	if s.Cluster == nil {
		return clusters.State{Message: s.Problem}
	}
	return s.Cluster.State()
}

func (s *session) capabilities(state clusters.State) *render.Capabilities {
	apis := s.Cluster.APIVersions()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.caps == nil || s.caps.KubeVersion != state.Version || !slices.Equal(s.caps.APIVersions, apis) {
		s.caps = &render.Capabilities{KubeVersion: state.Version, APIVersions: apis}
	}
	return s.caps
}

func (s *session) entry(key types.NamespacedName) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entries[key]
}

func (s *session) addEntry(ctx context.Context, key types.NamespacedName) *entry {
	e := &entry{key: key}
	e.jobs.ctx, e.cancelJobs = context.WithCancel(ctx)
	e.jobs.wake = func() { s.queue.Add(key) }
	e.jobs.longestWait = s.controller.poll
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries[key] = e
	s.controller.entries.Add(1)
	return e
}

func (s *session) removeEntry(e *entry) {
	e.cancelJobs()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.entries, e.key)
	s.controller.entries.Add(-1)
}
