package hub

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// GetInformer returns, for a kind that teams have, an informer whose AddEventHandler covers all
// admitted namespaces, now and later.
func (s *namespaces) GetInformer(ctx context.Context, obj client.Object, opts ...cache.InformerGetOption) (cache.Informer, error) {
	own, err := s.Cache.GetInformer(ctx, obj, opts...)
	if kind := teamKind(obj); err == nil && kind >= 0 {
		return multiInformer{own, s, kind}, nil
	}
	return own, err
}

type multiInformer struct {
	cache.Informer
	namespaces *namespaces
	kind       int
}

// listener is one handler of one kind. It counts as synced once it has heard of the controller's namespace.
type listener struct {
	toolscache.ResourceEventHandlerRegistration
	kind int
	// mu gives the handler one event at a time, as a single informer would.
	mu      sync.Mutex
	handler toolscache.ResourceEventHandler
	feeds   map[*team]*feed
}

// feed passes one namespace's events to a listener.
type feed struct {
	to           *listener
	registration toolscache.ResourceEventHandlerRegistration
	// closed and known are guarded by the listener's mu. known holds the objects that it believes to
	// exist, and is nil for a namespace that never goes.
	closed bool
	known  map[string]any
}

func (f *feed) deliver(obj any, exists bool, event func()) {
	f.to.mu.Lock()
	defer f.to.mu.Unlock()
	if f.closed {
		return
	}
	if named, ok := withoutTombstone(obj).(metav1.Object); ok && f.known != nil {
		if f.known[named.GetName()] = obj; !exists {
			delete(f.known, named.GetName())
		}
	}
	event()
}

func (f *feed) OnAdd(obj any, initial bool) {
	f.deliver(obj, true, func() { f.to.handler.OnAdd(obj, initial) })
}

func (f *feed) OnUpdate(old, obj any) {
	f.deliver(obj, true, func() { f.to.handler.OnUpdate(old, obj) })
}

func (f *feed) OnDelete(obj any) {
	f.deliver(obj, false, func() { f.to.handler.OnDelete(obj) })
}

func (j multiInformer) AddEventHandler(handler toolscache.ResourceEventHandler) (_ toolscache.ResourceEventHandlerRegistration, err error) {
	l := &listener{kind: j.kind, handler: handler, feeds: map[*team]*feed{}}
	if l.ResourceEventHandlerRegistration, err = j.Informer.AddEventHandler(&feed{to: l}); err != nil {
		return nil, err
	}
	j.namespaces.changing.Lock()
	defer j.namespaces.changing.Unlock()
	j.namespaces.listeners[l] = struct{}{}
	for _, t := range j.namespaces.allTeams() {
		l.follow(t)
	}
	return l, nil
}

func (j multiInformer) RemoveEventHandler(registration toolscache.ResourceEventHandlerRegistration) error {
	l, ok := registration.(*listener)
	if !ok {
		return j.Informer.RemoveEventHandler(registration)
	}
	j.namespaces.changing.Lock()
	defer j.namespaces.changing.Unlock()
	delete(j.namespaces.listeners, l)
	for t, f := range l.feeds {
		_ = t.informers[l.kind].RemoveEventHandler(f.registration)
	}
	return j.Informer.RemoveEventHandler(l.ResourceEventHandlerRegistration)
}

func (l *listener) follow(t *team) {
	f := &feed{to: l, known: map[string]any{}}
	var err error
	// Only an informer that has stopped refuses, and then the replica is stopping.
	if f.registration, err = t.informers[l.kind].AddEventHandler(f); err == nil {
		l.feeds[t] = f
	}
}

// forget tells the listener that the team's objects are gone.
func (l *listener) forget(t *team) {
	f := l.feeds[t]
	if f == nil {
		return
	}
	delete(l.feeds, t)
	l.mu.Lock()
	defer l.mu.Unlock()
	f.closed = true
	for _, obj := range f.known {
		l.handler.OnDelete(obj)
	}
}

func (s *namespaces) add(namespace string, t *team) {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	s.teams[namespace] = t
	s.mu.Unlock()
	s.apps.admit(t.stores.apps)
	for l := range s.listeners {
		l.follow(t)
	}
}

func (s *namespaces) remove(namespace string) {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	t := s.teams[namespace]
	delete(s.teams, namespace)
	s.mu.Unlock()
	t.stop()
	s.apps.dismiss(t.stores.apps)
	for l := range s.listeners {
		l.forget(t)
	}
}
