package hub

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"path"
	goruntime "runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/internal/backoff"
)

// fakeHub serves apps as an API server's watch cache does, with random delays. An app that leaves a
// selector is sent as deleted, in its earlier form.
type fakeHub struct {
	client.Reader
	mu     sync.Mutex
	random *rand.Rand
	apps   map[string]*v1alpha1.FleetApp
	// history has the change to version i+2 at i. A watch from before compacted is refused.
	history   [][2]*v1alpha1.FleetApp
	compacted int
	changed   chan struct{}
	// lists and gets count requests, and listed and sent the apps in lists and in watches.
	lists, gets, listed, sent int
	// latency, unless it is 0, replaces the random delays.
	latency time.Duration
}

func (h *fakeHub) version() int { return len(h.history) + 1 }

// write stores an app, or deletes it for nil.
func (h *fakeHub) write(name string, app *v1alpha1.FleetApp) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.history = append(h.history, [2]*v1alpha1.FleetApp{h.apps[name], app})
	if delete(h.apps, name); app != nil {
		app.ResourceVersion, h.apps[name] = strconv.Itoa(h.version()), app
	}
	close(h.changed)
	h.changed = make(chan struct{})
}

func (h *fakeHub) lag(ctx context.Context) bool {
	h.mu.Lock()
	d := cmp.Or(h.latency, time.Duration(h.random.IntN(2)*h.random.IntN(400))*time.Millisecond)
	h.mu.Unlock()
	return backoff.Sleep(ctx, d)
}

func (h *fakeHub) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.gets++; h.apps[key.Name] == nil {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	h.apps[key.Name].DeepCopyInto(into.(*v1alpha1.FleetApp))
	return nil
}

func (h *fakeHub) RoundTrip(r *http.Request) (*http.Response, error) {
	query := r.URL.Query()
	selector, err := labels.Parse(query.Get("labelSelector"))
	if err != nil {
		return nil, err
	}
	matches := func(app *v1alpha1.FleetApp) bool { return app != nil && selector.Matches(labels.Set(app.Labels)) }
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}}
	var answer any
	if name := path.Base(r.URL.Path); name != appResource {
		app := &v1alpha1.FleetApp{}
		if answer = app; h.Get(r.Context(), client.ObjectKey{Name: name}, app) != nil {
			response.StatusCode, answer = http.StatusNotFound, nil
		}
	} else if from, err := strconv.Atoi(query.Get("resourceVersion")); err == nil {
		body, events := io.Pipe()
		go func() { events.CloseWithError(h.stream(r.Context(), json.NewEncoder(events), from, matches)) }()
		response.Body = body
		return response, nil
	} else {
		h.mu.Lock()
		list := &v1alpha1.FleetAppList{ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(h.version())}}
		for _, app := range h.apps {
			if matches(app) {
				list.Items = append(list.Items, *app)
			}
		}
		h.lists, h.listed, answer = h.lists+1, h.listed+len(list.Items), list
		h.mu.Unlock()
	}
	h.lag(r.Context())
	body, err := json.Marshal(answer)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}

func (h *fakeHub) stream(ctx context.Context, out *json.Encoder, version int, matches func(*v1alpha1.FleetApp) bool) error {
	type event struct {
		Type   string `json:"type"`
		Object any    `json:"object"`
	}
	for ctx.Err() == nil {
		h.mu.Lock()
		changes, changed, expired := h.history[version-1:], h.changed, version < h.compacted
		h.mu.Unlock()
		if expired {
			return out.Encode(event{"ERROR", apierrors.NewResourceExpired("too old").ErrStatus})
		} else if len(changes) == 0 {
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		version++
		next := event{"MODIFIED", changes[0][1]}
		if before := changes[0][0]; !matches(changes[0][1]) {
			if !matches(before) {
				continue
			}
			before = before.DeepCopy()
			before.ResourceVersion, next = strconv.Itoa(version), event{"DELETED", before}
		}
		h.mu.Lock()
		h.sent++
		h.mu.Unlock()
		if h.lag(ctx) {
			if err := out.Encode(next); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

var fakeClusters, fakeSets = []string{"a", "b", "c", "d", "e", "f"}, []string{"", "web", "api"}

func fakeApp(name, cluster, set string) *v1alpha1.FleetApp {
	app := &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Namespace: "hub", Name: name, Labels: map[string]string{destination.LabelShard: shardOf(cluster)}}}
	if app.Spec.Destination.Name = cluster; set != "" {
		app.Labels[v1alpha1.LabelSet], app.OwnerReferences = set, []metav1.OwnerReference{{Kind: "FleetSet", Name: set, Controller: new(true)}}
	}
	return app
}

// followFake runs a test, in a bubble, with Summaries that follow a hub with one app of each set on each cluster.
func followFake(t *testing.T, seed uint64, test func(*testing.T, *fakeHub, Summaries)) {
	synctest.Test(t, func(t *testing.T) {
		fake := &fakeHub{random: rand.New(rand.NewPCG(seed, 1)), apps: map[string]*v1alpha1.FleetApp{}, changed: make(chan struct{})}
		apps, store := newSummaries(func(string) bool { return false })
		apps.live, apps.shares.registered = fake, sets.New[string]()
		for _, cluster := range fakeClusters {
			apps.shares.registered.Insert(shardOf(cluster))
			for _, set := range fakeSets {
				fake.write(set+cluster, fakeApp(set+cluster, cluster, set))
			}
		}
		fake.fill(t, apps, "hub", store)
		test(t, fake, apps)
	})
}

// fill keeps a store current. Every namespace has the same apps.
func (h *fakeHub) fill(t *testing.T, apps Summaries, namespace string, store *appStore) {
	reader, err := appClient(&rest.Config{Host: "http://127.0.0.1", QPS: -1}, &http.Client{Transport: h})
	must(t, err)
	syncApps(t.Context(), t.Context(), &Hub{Namespace: "hub", Summaries: apps, appReader: reader, Log: slog.New(slog.DiscardHandler)}, namespace, store)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inHub(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: "hub", Name: name}
}

func TestAReplicaListsWhatItGainsAndHearsOfNothingElse(t *testing.T) {
	followFake(t, 1, func(t *testing.T, hub *fakeHub, apps Summaries) {
		want := func(when string, lists, listed, sent, cached int) {
			t.Helper()
			time.Sleep(time.Minute)
			hub.mu.Lock()
			defer hub.mu.Unlock()
			if got := [4]int{hub.lists, hub.listed, hub.sent, len(apps.All())}; got != [4]int{lists, listed, sent, cached} {
				t.Errorf("%s: lists, listed, sent and cached apps are %v", when, got)
			}
			hub.lists, hub.listed, hub.sent = 0, 0, 0
		}
		changeAll := func() {
			for name, app := range maps.Clone(hub.apps) {
				hub.write(name, app.DeepCopy())
			}
		}
		want("at the start", 1, 0, 0, 0)
		first, second, set := apps.NewShare(), apps.NewShare(), apps.NewShare()
		must(t, first.OwnClusters(t.Context(), "a", "b"))
		want("with two clusters", 1, 6, 0, 6)
		must(t, second.OwnClusters(t.Context(), "b", "c"))
		want("with a third", 1, 3, 0, 9)
		must(t, set.OwnSet(t.Context(), inHub("web")))
		set.Trim(time.Now().Add(time.Second))
		want("with a set", 1, 6, 0, 12)
		changeAll()
		want("after a change of all 18 apps", 0, 0, 12, 12)
		first.Close()
		want("without a cluster", 0, 0, 0, 10)

		must(t, apps.Lingering(t.Context(), 90*time.Second).Need(t.Context(), Part{}))
		time.Sleep(time.Minute)
		if n := len(apps.All()); n != 18 {
			t.Errorf("for a view of all it has %d apps", n)
		}
		hub.sent = 0
		want("when nobody has looked for a while", 1, 12, 0, 10)
	})
}

func TestAFailoverTakesFewListsHoweverManyNamespacesThereAre(t *testing.T) {
	followFake(t, 1, func(t *testing.T, hub *fakeHub, apps Summaries) {
		const namespaces, clusters, latency = 20, 100, 10 * time.Millisecond
		hub.mu.Lock()
		hub.latency = latency
		hub.mu.Unlock()
		for i := range namespaces - 1 {
			_, store := newSummaries(func(string) bool { return false })
			hub.fill(t, apps, fmt.Sprint("team", i), store)
		}
		time.Sleep(time.Minute)
		before := hub.lists
		var claims sync.WaitGroup
		for i := range clusters {
			claims.Go(func() {
				began := time.Now()
				if err := apps.NewShare().OwnClusters(t.Context(), fmt.Sprint("gained", i)); err != nil || time.Since(began) > maxRest {
					t.Errorf("a claim waited for %v: %v", time.Since(began), err)
				}
			})
			time.Sleep(latency)
		}
		claims.Wait()
		if lists := hub.lists - before; lists > clusters+2*namespaces {
			t.Errorf("it took %d lists", lists)
		}
	})
}

func TestTheAppsOfAGainedClusterAreTendedAsSoonAsTheyAreToldOf(t *testing.T) {
	followFake(t, 1, func(t *testing.T, _ *fakeHub, apps Summaries) {
		var workers sync.WaitGroup
		must(t, apps.Watch(t.Context(), func(_, app *v1alpha1.AppSummary) {
			workers.Go(func() {
				if !apps.Tends(keyOf(app), nil) {
					t.Errorf("app %s is left to nobody", app.Name)
				}
			})
			// The worker is quicker than the store.
			for range 100 {
				goruntime.Gosched()
			}
		}))
		must(t, apps.NewShare().OwnClusters(t.Context(), "a"))
		workers.Wait()
	})
}

func TestASetLooksOnceForEachAppThatItLacks(t *testing.T) {
	followFake(t, 1, func(t *testing.T, hub *fakeHub, apps Summaries) {
		share := apps.NewShare()
		recall := func(name string) *v1alpha1.AppSummary {
			app, err := share.Recall(t.Context(), inHub(name))
			must(t, err)
			return app
		}
		for range 3 {
			began := time.Now()
			for i := range 100 {
				if app := recall(fmt.Sprint("new", i)); app != nil {
					t.Fatalf("it finds %+v", app)
				}
			}
			share.Trim(began)
			time.Sleep(time.Minute)
		}
		if hub.gets > maxMisses || hub.lists != 2 || len(apps.All()) > 0 {
			t.Errorf("it made %d reads and %d lists, and keeps %d apps", hub.gets, hub.lists, len(apps.All()))
		}
		hub.write("new7", fakeApp("new7", "f", "api"))
		apps.answered(inHub("new7"), nil, apierrors.NewAlreadyExists(schema.GroupResource{}, "new7"))
		if recall("new7") == nil || apps.Get(inHub("new7")) == nil {
			t.Error("it does not watch the app that has taken a name")
		}
	})
}

// The replica owns cluster a and the set web throughout, and gains and loses the rest at random.
func TestNoAppOfAShareIsLostWhileLabelsAndSharesChange(t *testing.T) {
	for seed := range uint64(12) {
		followFake(t, seed, func(t *testing.T, hub *fakeHub, apps Summaries) {
			random, own, others := rand.New(rand.NewPCG(seed, 2)), apps.NewShare(), map[string]*Share{}
			pick := func(from []string) string { return from[random.IntN(len(from))] }
			must(t, own.OwnClusters(t.Context(), "a"))
			must(t, own.OwnSet(t.Context(), inHub("web")))
			// These stay what they are, whatever happens to their labels.
			steady, restless := []string{"a", "apia", "weba", "webb", "webc"}, []string{"x", "y", "z", "webd", "apie", "b"}
			must(t, apps.Watch(t.Context(), func(old, current *v1alpha1.AppSummary) {
				if current == nil && slices.Contains(steady, old.Name) || old != nil && current != nil && Newer(old.ResourceVersion, current.ResourceVersion) {
					t.Errorf("seed %d: app %s went from version %s to %+v", seed, old.Name, old.ResourceVersion, current)
				}
			}))
			mend := func(name string) {
				if app := hub.apps[name]; app != nil {
					hub.write(name, fakeApp(name, app.Spec.Destination.Name, v1alpha1.SetOf(app)))
				}
			}
			for range 100 {
				switch random.IntN(8) {
				case 0:
					app := hub.apps[pick(steady)].DeepCopy()
					app.Labels[destination.LabelShard], app.Labels[v1alpha1.LabelSet] = shardOf(pick(append(fakeClusters, "none"))), pick(fakeSets)
					hub.write(app.Name, app)
				case 1:
					mend(pick(steady))
				case 2, 3:
					app := fakeApp(pick(restless), pick(fakeClusters), pick(fakeSets))
					if hub.write(app.Name, app); random.IntN(2) == 0 {
						go func() {
							hub.lag(t.Context())
							apps.answered(keyOf(app), app.DeepCopy(), nil)
						}()
					}
				case 4:
					hub.write(pick(restless), nil)
				case 5, 6:
					name := pick(append(fakeClusters, "api", "all"))
					if share := others[name]; share != nil {
						share.Close()
						delete(others, name)
						break
					}
					others[name] = apps.NewShare()
					switch name {
					case "all":
						must(t, others[name].Need(t.Context(), Part{}))
					case "api":
						must(t, others[name].OwnSet(t.Context(), inHub(name)))
					default:
						must(t, others[name].OwnClusters(t.Context(), name))
					}
					if (name == "all" || name == "api" || name == "f") && apps.Get(inHub("apif")) == nil {
						t.Errorf("seed %d: the wait for %s ended without its apps", seed, name)
					}
				case 7:
					hub.mu.Lock()
					hub.compacted = max(hub.compacted, hub.version()-random.IntN(20))
					hub.mu.Unlock()
				}
				time.Sleep(time.Duration(random.IntN(2)*random.IntN(700)) * time.Millisecond)
			}
			for _, name := range steady {
				mend(name)
			}
			time.Sleep(time.Minute)
			want, got := map[string]string{}, map[string]string{}
			for name, app := range hub.apps {
				if cluster, set := app.Spec.Destination.Name, v1alpha1.SetOf(app); cluster == "a" || set == "web" || others[cluster] != nil || others[set] != nil || others["all"] != nil {
					want[name] = app.ResourceVersion
				}
			}
			for _, app := range apps.All() {
				got[app.Name] = app.ResourceVersion
			}
			if !maps.Equal(got, want) {
				t.Errorf("seed %d: it holds\n%v, and not\n%v", seed, got, want)
			}
		})
	}
}
