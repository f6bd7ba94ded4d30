package cache

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sort"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/clusters/internal/store"
)

// maxGone bounds the memory of objects that are known not to exist.
const maxGone = 10_000

// ownWrites is what flotilla knows ahead of the watch. None of it is saved.
type ownWrites struct {
	// written lies over the table until the watch has passed each write.
	written map[string]write
	// unseen has the keys of written in the order in which the watch will pass them.
	unseen []unseenWrite
	// deleting holds the accepted deletions whose objects the table still has.
	deleting map[string]deletion
	// gone holds the keys under which there is no object, with or without the label.
	gone map[string]bool
	// floor is the revision of the last list. Events and writes up to it are in the table already.
	floor uint64
	// changes counts events and writes, so that an answer from the server can be told to be overtaken.
	changes uint64
}

type write struct {
	record   record
	revision uint64
	at       time.Time
}

type unseenWrite struct {
	key      string
	revision uint64
}

type deletion struct {
	uid string
	at  time.Time
}

func set[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

func (o *ownWrites) passed(resourceVersion string) {
	reached := revision(resourceVersion)
	for ; len(o.unseen) > 0 && o.unseen[0].revision <= reached; o.unseen = o.unseen[1:] {
		if key := o.unseen[0].key; o.written[key].revision <= reached {
			delete(o.written, key)
		}
	}
	if len(o.written) == 0 {
		// A map keeps the room that it once needed.
		o.written, o.unseen = nil, nil
	}
}

func (o *ownWrites) add(key string, w write) {
	set(&o.written, key, w)
	at := sort.Search(len(o.unseen), func(i int) bool { return o.unseen[i].revision > w.revision })
	o.unseen = slices.Insert(o.unseen, at, unseenWrite{key, w.revision})
}

func (o *ownWrites) saw(key string, before, after record) {
	o.changes++
	delete(o.gone, key)
	if d, ok := o.deleting[key]; ok && d.uid == before.uid() && d.uid != after.uid() {
		delete(o.deleting, key)
		if after == nil {
			o.noteGone(key)
		}
	}
}

func (o *ownWrites) noteGone(key string) {
	if len(o.gone) >= maxGone {
		clear(o.gone)
	}
	set(&o.gone, key, true)
}

// listed forgets what a list has seen. Its start counts as well as its version, because a restored
// etcd has lost writes of higher versions.
func (o *ownWrites) listed(began time.Time, resourceVersion string) {
	o.changes++
	o.floor = revision(resourceVersion)
	o.passed(resourceVersion)
	maps.DeleteFunc(o.written, func(_ string, w write) bool { return w.at.Before(began) })
	maps.DeleteFunc(o.deleting, func(_ string, d deletion) bool { return d.at.Before(began) })
	o.gone = nil
}

// get returns an object, nil if there is none, or why that is not known.
func (w *watch) get(ctx context.Context, key string) (*unstructured.Unstructured, error) {
	for {
		found, deleting, waiting, err := w.tryGet(key)
		if waiting != nil {
			select {
			case <-waiting:
				continue
			case <-ctx.Done():
				return nil, w.unknown(ctx.Err())
			}
		}
		if found == nil {
			return nil, err
		}
		obj, err := found.object(w.target.Resource)
		if err != nil {
			return nil, w.unknown(err)
		}
		if deleting.uid == found.uid() && obj.GetDeletionTimestamp() == nil {
			obj.SetDeletionTimestamp(&metav1.Time{Time: deleting.at})
		}
		return obj, nil
	}
}

func (w *watch) tryGet(key string) (_ record, _ deletion, waiting <-chan struct{}, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.used, w.asked = time.Now(), false
	if w.waiting != nil || w.problem != nil {
		return nil, deletion{}, w.waiting, w.problem
	}
	found, err := w.record(key)
	if errors.Is(err, store.ErrLost) {
		w.distrust(ReasonDamaged)
		w.interrupt()
		return nil, deletion{}, w.waiting, err
	}
	return found, w.own.deleting[key], nil, err
}

// record needs mu.
func (w *watch) record(key string) (record, error) {
	if written, ok := w.own.written[key]; ok {
		return written.record, nil
	}
	if w.table == nil {
		return nil, nil
	}
	return w.table.Get(key)
}

func (w *watch) wrote(key string, written record, resourceVersion string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.own.changes++
	delete(w.own.gone, key)
	reached := max(w.own.floor, w.own.written[key].revision)
	if w.table != nil {
		reached = max(reached, revision(w.table.Version()))
	}
	if at := revision(resourceVersion); at > reached {
		w.own.add(key, write{written, at, time.Now()})
	}
}

func (w *watch) deleted(key, uid string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	held, _ := w.record(key)
	if uid == "" {
		uid = held.uid()
	}
	// A list that is under way may bring an object that the table does not have yet.
	if uid != "" && (uid == held.uid() || w.needed != "") {
		set(&w.own.deleting, key, deletion{uid, time.Now()})
	}
}

func (w *watch) knownGone(key string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.own.gone[key]
}

func (w *watch) changeCount() uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.own.changes
}

// noteGone remembers the server's answer, unless something has changed since it was asked.
func (w *watch) noteGone(key string, changes uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.own.changes == changes {
		w.own.noteGone(key)
	}
}
