package desired

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	firstRendersAtOnce = 4
	// longestSlot keeps a source that hangs from holding up the other apps.
	longestSlot = time.Second
)

// Limiter runs a few first renders at a time, so that an app whose objects have changed can go ahead.
// Otherwise an edit made while the replica was down would wait for every app.
type Limiter struct {
	slots chan struct{}

	mu sync.Mutex
	// limited has a channel for each app that is yet to render. Closing it exempts the app.
	limited map[types.NamespacedName]chan struct{}
}

func newLimiter() *Limiter {
	return &Limiter{slots: make(chan struct{}, firstRendersAtOnce), limited: map[types.NamespacedName]chan struct{}{}}
}

// Add makes the app's next render wait for a slot.
func (l *Limiter) Add(key types.NamespacedName) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.limited[key] = make(chan struct{})
}

// Exempt lets the app render at once from now on.
func (l *Limiter) Exempt(key types.NamespacedName) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if exempt, ok := l.limited[key]; ok {
		close(exempt)
		delete(l.limited, key)
	}
}

// wait returns once the app may render. Call done when it has.
func (l *Limiter) wait(ctx context.Context, key types.NamespacedName) (done func()) {
	l.mu.Lock()
	exempt, ok := l.limited[key]
	l.mu.Unlock()
	if !ok {
		return func() {}
	}
	defer l.Exempt(key)
	select {
	case l.slots <- struct{}{}:
		free := sync.OnceFunc(func() { <-l.slots })
		timer := time.AfterFunc(longestSlot, free)
		return func() {
			timer.Stop()
			free()
		}
	case <-exempt:
	case <-ctx.Done():
	}
	return func() {}
}
