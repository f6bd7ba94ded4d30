package cache

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"

	"flotilla.dev/flotilla/clusters/internal/connect"
)

const (
	// A server does not say when it has replayed what a watch missed. It sends that at once, so the
	// replay counts as over at the first gap of replayGap, or of a tenth of it after replayLimit.
	replayGap   = 200 * time.Millisecond
	replayLimit = time.Second

	// A stream lasts longStream where pings would find it dead, and otherwise shortStream.
	longStream  = 5 * time.Minute
	shortStream = 15 * time.Second
	// A stream is given up when it outlasts its time by overdue.
	overdue = 5 * time.Second
)

var errSilent = errors.New("the stream has gone silent")

type event struct {
	Type   apiwatch.EventType
	Object json.RawMessage
}

// stream applies events from the table's version on. It returns nil when the server ends the stream.
func (w *watch) stream(ctx context.Context, at *position) error {
	conn := w.cache.Conn
	w.mu.Lock()
	version := w.table.Version()
	w.mu.Unlock()
	if version == "" {
		return apierrors.NewResourceExpired("there is no version to watch from")
	}
	length := wait.Jitter(shortStream, 0.2)
	if conn.Pinged() {
		length = wait.Jitter(longStream, 1)
	}
	due := time.Now().Add(length)
	ctx, cancel := context.WithTimeoutCause(ctx, length+overdue, errSilent)
	defer cancel()
	body, err := conn.Open(ctx, w.target.request(url.Values{
		"watch": {"true"}, "resourceVersion": {version}, "allowWatchBookmarks": {"true"},
		"timeoutSeconds": {strconv.Itoa(int(length.Seconds()))},
	}))
	if err != nil {
		return err
	}
	defer body.Close()

	// The checks follow the request, because it may itself have opened a socket to somewhere else.
	if breaks := conn.Breaks(); breaks != at.breaks {
		if err := conn.Confirm(ctx); err != nil {
			return err
		}
		if err := w.checkVersion(ctx, version); err != nil {
			return err
		}
		at.breaks = breaks
	}

	if err := w.consume(ctx, newDecoder(body), at); !errors.Is(err, io.EOF) {
		return err
	}
	return w.checkEnd(due)
}

func (w *watch) consume(ctx context.Context, events decoder, at *position) error {
	if !at.behind {
		w.current()
	}
	for began := time.Now(); ; {
		var e event
		endWait := w.awaitGap(at, began)
		err := events.next(&e)
		endWait()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return connect.Plain(err)
		}
		if err := w.apply(e); err != nil {
			return err
		}
	}
}

// awaitGap makes a watch that is behind current, unless end is called before a gap has passed.
func (w *watch) awaitGap(at *position, began time.Time) (end func()) {
	if !at.behind {
		return func() {}
	}
	gap, passed := replayGap, make(chan struct{})
	if time.Since(began) >= replayLimit {
		gap /= 10
	}
	timer := time.AfterFunc(gap, func() {
		defer close(passed)
		w.current()
	})
	return func() {
		if !timer.Stop() {
			<-passed
			at.behind = false
		}
	}
}

func (w *watch) apply(e event) error {
	if e.Type == apiwatch.Error {
		status := &apierrors.StatusError{}
		if err := json.Unmarshal(e.Object, &status.ErrStatus); err != nil {
			return fmt.Errorf("read an error event: %w", err)
		}
		return status
	}
	m, err := readMetadata(e.Object)
	if err != nil {
		return fmt.Errorf("read an event: %w", err)
	}
	if e.Type == apiwatch.Bookmark || w.wasListed(m.ResourceVersion) {
		w.bookmark(m.ResourceVersion)
		return nil
	}
	var after record
	switch e.Type {
	case apiwatch.Added, apiwatch.Modified:
		if after, err = w.cache.newRecord(w.target.Resource, m, e.Object); err != nil {
			return err
		}
	case apiwatch.Deleted:
	default:
		return fmt.Errorf("the server sent an event of the unknown type %.20q", e.Type)
	}

	before, err := w.change(w.cache.key(w.target.Resource, m.Namespace, m.Name), after, m.ResourceVersion)
	if err != nil {
		return err
	}
	if changesAPIs(w.target.Resource) {
		w.cache.Conn.Poke()
	}
	for _, app := range slices.Compact([]string{before.app(), after.app()}) {
		if app != "" && app != otherHub {
			w.cache.Changed(app)
		}
	}
	// An object that an app still counts as its own may have lost its mark.
	if before != nil && before.app() == "" && after.app() == "" && (after == nil || w.target.Name != "") {
		w.cache.Changed("")
	}
	return nil
}

func (w *watch) wasListed(version string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return revision(version) != 0 && revision(version) <= w.own.floor
}

// change and bookmark leave a distrusted table without a version.
func (w *watch) change(key string, after record, version string) (before record, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.needed != "" {
		return nil, context.Canceled
	}
	if before, err = w.table.Set(key, after, version); err != nil {
		return nil, err
	}
	w.own.passed(version)
	w.own.saw(key, before, after)
	if w.touched != nil {
		w.touched[key] = true
	}
	return before, nil
}

func (w *watch) bookmark(version string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.needed == "" {
		w.table.Advance(version)
		w.own.passed(version)
	}
}
