package source

import "sync"

// catalog is a server's list of refs or versions. Searching one for a range reads all of it, and
// every app that follows that range asks at each poll, so each search is made once.
type catalog[T, Found any] struct {
	content  T
	searches sync.Map
}

func (l *catalog[T, Found]) find(wanted string, search func(T) (Found, error)) (Found, error) {
	once, known := l.searches.Load(wanted)
	if !known {
		once, _ = l.searches.LoadOrStore(wanted, sync.OnceValues(func() (Found, error) { return search(l.content) }))
	}
	return once.(func() (Found, error))()
}
