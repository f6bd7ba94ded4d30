package app

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	firstRendersAtOnce = 4
	// longestTurn keeps a source that hangs from holding up the other apps.
	longestTurn = time.Second
)

// turns puts the renders with which a session begins in a line, so that an app whose objects have
// changed can pass it. Otherwise an edit made while the replica was down would wait for every app.
type turns struct {
	slots chan struct{}

	mu sync.Mutex
	// waiting has a channel for each app that has yet to take its turn. Closing it lets the app pass.
	waiting map[types.NamespacedName]chan struct{}
}

func newTurns() *turns {
	return &turns{slots: make(chan struct{}, firstRendersAtOnce), waiting: map[types.NamespacedName]chan struct{}{}}
}

func (t *turns) add(key types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waiting[key] = make(chan struct{})
}

// hurry takes an app out of the line for good.
func (t *turns) hurry(key types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if pass, ok := t.waiting[key]; ok {
		close(pass)
		delete(t.waiting, key)
	}
}

// take waits until the app may render. Call done when it has.
func (t *turns) take(ctx context.Context, key types.NamespacedName) (done func()) {
	t.mu.Lock()
	pass, ok := t.waiting[key]
	t.mu.Unlock()
	if !ok {
		return func() {}
	}
	defer t.hurry(key)
	select {
	case t.slots <- struct{}{}:
		free := sync.OnceFunc(func() { <-t.slots })
		timer := time.AfterFunc(longestTurn, free)
		return func() {
			timer.Stop()
			free()
		}
	case <-pass:
	case <-ctx.Done():
	}
	return func() {}
}
