package hub

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/backoff"
	"flotilla.dev/flotilla/internal/wake"
)

const (
	// routineDelay gathers the changes of a selection that nobody waits for.
	routineDelay = time.Second
	// maxRest bounds the pause after a list, in which the gains for the next one gather.
	maxRest = time.Second
	// unreadableAfter outlasts the refusals of an API server that is starting.
	unreadableAfter = 4 * time.Second
	// watchSeconds ends a watch that the server may have forgotten.
	watchSeconds     = 600
	parallelRechecks = 16
)

var syncRetries = backoff.Policy{First: 250 * time.Millisecond, Max: 10 * time.Second}

// appSync keeps one namespace's store at the selection that the Shares ask for. When that changes, it lists
// only what is gained, and resumes the watches with other selectors. An informer would list everything.
type appSync struct {
	store  *appStore
	feed   appFeed
	shares *shares
	log    *slog.Logger
	// team is false for the controller's namespace.
	team            bool
	urgent, routine wake.Signal

	// These are guarded by shares.mu. planned is reached, or is on its way.
	reached, planned *selection
	unreadable       bool

	// watches is nil while everything is to be listed.
	watches *appWatches
	// failedAt is when a watch last failed, and failures how many have done so in quick succession.
	failedAt time.Time
	failures int
}

// run returns when ctx ends. It closes filled once the store has its first selection.
func (y *appSync) run(ctx context.Context, filled chan<- struct{}) {
	y.shares.change(func() bool { y.shares.syncs[y] = struct{}{}; return false })
	defer y.report(func() { delete(y.shares.syncs, y) })
	go y.recheck(ctx)
	for delay := time.Duration(0); ctx.Err() == nil; {
		began := time.Now()
		if err := y.sync(ctx); err != nil {
			if delay = syncRetries.Next(delay); ctx.Err() == nil {
				y.log.Warn("cannot list the apps of a namespace", "namespace", y.feed.namespace, "error", err)
			}
			_, malformed := errors.AsType[*json.SemanticError](err)
			y.report(func() { y.unreadable = y.team && delay >= unreadableAfter && (malformed || apierrors.IsForbidden(err)) })
			backoff.Sleep(ctx, delay)
			continue
		}
		if delay = 0; filled != nil {
			close(filled)
			filled = nil
		}
		backoff.Sleep(ctx, y.rest(time.Since(began)))
		y.wait(ctx)
	}
}

// rest returns the pause after a list. A gained cluster is listed in every namespace, and small ones answer
// too quickly for any gains to gather, so the pause grows with their number.
func (y *appSync) rest(took time.Duration) time.Duration {
	y.shares.mu.Lock()
	defer y.shares.mu.Unlock()
	return min(took*time.Duration(len(y.shares.syncs)), maxRest)
}

// wait returns when there may be something to list, or another selection.
func (y *appSync) wait(ctx context.Context) {
	for routine, due := y.routine, (<-chan time.Time)(nil); ; {
		select {
		case <-routine:
			routine, due = nil, time.After(routineDelay)
			continue
		case err := <-y.watches.failed:
			y.log.Debug("listing the apps of a namespace anew", "namespace", y.feed.namespace, "cause", err)
			y.watches.stop()
			if time.Since(y.failedAt) > 2*syncRetries.Max {
				y.failures = 0
			}
			backoff.Sleep(ctx, syncRetries.Delay(y.failures))
			y.watches, y.failedAt, y.failures = nil, time.Now(), y.failures+1
		case <-due:
		case <-y.urgent:
		case <-ctx.Done():
		}
		return
	}
}

// report tells those who wait for parts of a change.
func (y *appSync) report(change func()) {
	y.shares.mu.Lock()
	defer y.shares.mu.Unlock()
	change()
	close(y.shares.synced)
	y.shares.synced = make(chan struct{})
}

func (y *appSync) sync(ctx context.Context) error {
	y.shares.mu.Lock()
	before, next := y.reached, newSelection(y.feed.namespace, y.shares.registered, y.shares.all)
	y.planned = next
	y.shares.mu.Unlock()

	anew, wanted := y.watches == nil, next.selectors()
	if !anew {
		if next.equal(before) {
			y.report(func() { y.unreadable = false })
			return nil
		}
		// The watches go on meanwhile, so a large gain delays no other app.
		wanted = next.gains(before)
	}
	lists := make([]appList, len(wanted))
	for i, selected := range wanted {
		var err error
		if lists[i], err = y.list(ctx, selected, next); err != nil {
			return err
		}
	}
	if !anew {
		y.watches.stop()
	}
	y.watches = y.watch(ctx, next, y.store.resync(next, lists, anew))
	y.report(func() { y.reached, y.unreadable = next, false })
	return nil
}

// list names no version, so it shows every write that has been answered. It has no
// pages, each of which the hub would have to search for.
func (y *appSync) list(ctx context.Context, selected selector, next *selection) (appList, error) {
	apps := map[string]*cachedApp{}
	listed, err := y.feed.each(ctx, metav1.ListOptions{LabelSelector: selected.String()}, func(app *v1alpha1.FleetApp) {
		apps[app.Name] = y.store.summarizer.summarize(app, next)
	})
	return appList{span{selected, listed.ResourceVersion}, apps}, err
}

// appWatches are those of one selection.
type appWatches struct {
	// failed has the error of each that cannot be resumed.
	failed chan error
	stop   func()
}

func (y *appSync) watch(ctx context.Context, of *selection, spans []*span) *appWatches {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	w := &appWatches{make(chan error, len(spans)), func() { cancel(); running.Wait() }}
	for _, watched := range spans {
		running.Go(func() {
			for ctx.Err() == nil {
				if err := y.follow(ctx, of, watched); err != nil && !apierrors.IsTooManyRequests(err) {
					w.failed <- err
					return
				}
				backoff.Sleep(ctx, syncRetries.First)
			}
		})
	}
	return w
}

// follow runs one request. Only it changes the version of watched.
func (y *appSync) follow(ctx context.Context, of *selection, watched *span) error {
	events, err := y.feed.watch(ctx, metav1.ListOptions{LabelSelector: watched.String(), ResourceVersion: watched.version, TimeoutSeconds: new(int64(watchSeconds))})
	if err != nil {
		return err
	}
	defer events.Stop()
	// A watcher that is stopped does not take the broken read for an error.
	defer context.AfterFunc(ctx, events.Stop)()
	for event := range events.ResultChan() {
		switch app, _ := event.Object.(*v1alpha1.FleetApp); event.Type {
		case watch.Error:
			return apierrors.FromObject(event.Object)
		case watch.Bookmark:
			y.store.bookmark(watched, app.ResourceVersion)
		case watch.Deleted:
			y.store.left(watched, keyOf(app), app.ResourceVersion)
		default:
			y.store.delivered(watched, y.store.summarizer.summarize(app, of))
		}
	}
	return nil
}

// recheck reads the apps that the store is in doubt about, until ctx ends.
func (y *appSync) recheck(ctx context.Context) {
	for tick := time.Tick(recheckEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		case <-y.store.doubted:
		}
		var reads errgroup.Group
		reads.SetLimit(parallelRechecks)
		for _, app := range y.store.due() {
			reads.Go(func() error {
				live, err := y.get(ctx, keyOf(app))
				y.store.rechecked(app, live, err)
				return nil
			})
		}
		_ = reads.Wait()
	}
}

func (y *appSync) get(ctx context.Context, key types.NamespacedName) (*v1alpha1.FleetApp, error) {
	body, err := y.feed.client.Get().Namespace(key.Namespace).Resource(appResource).Name(key.Name).Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return decodeApp(jsontext.NewDecoder(body, decoding))
}
