package hub

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

func appAt(version int, cluster string) *v1alpha1.FleetApp {
	app := &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Namespace: "hub", Name: "web", UID: "1", ResourceVersion: strconv.Itoa(version)}}
	app.Status.Cluster, app.Status.Inventory = cluster, make([]v1alpha1.InventoryEntry, 2)
	return app
}

// newSummaries has an empty store. An app's right label is that of its destination's name.
func newSummaries(ownedElsewhere func(string) bool) (Summaries, *appStore) {
	watchers := newAppWatchers()
	store := newAppStore(watchers, &summarizer{ownedElsewhere: ownedElsewhere}, func(app *v1alpha1.AppSummary) string {
		if set := v1alpha1.SetOf(app); app.Spec.Destination.Name == "" || set != "" && set != app.Labels[v1alpha1.LabelSet] {
			return ""
		}
		return shardOf(app.Spec.Destination.Name)
	})
	watchers.admit(store)
	return Summaries{namespaces: &namespaces{own: "hub", ownStores: &stores{apps: store}, apps: watchers}, shares: newShares()}, store
}

func listAt(version int, selected *selection, apps ...*cachedApp) []appList {
	list := appList{span{selected.selectors()[0], strconv.Itoa(version)}, map[string]*cachedApp{}}
	for _, app := range apps {
		list.apps[app.Name] = app
	}
	return []appList{list}
}

func TestAReplicaReadsItsOwnWrites(t *testing.T) {
	notFound := apierrors.NewNotFound(schema.GroupResource{}, "web")
	// An event is a word and a version. The version's parity says whether the app is on cluster a or b.
	// With "read", the hub has that version for any app that is in doubt, or none for 0.
	for events, want := range map[string]int{
		"written 2":                                          2,
		"informed 2, written 3":                              3,
		"written 2, informed 2":                              2,
		"informed 2, written 3, informed 4":                  4,
		"informed 4, written 3":                              4,
		"written 3, written 2":                               3,
		"written 2, written 5, informed 2":                   5,
		"written 2, informed 2, deleted 3":                   0,
		"informed 2, deleted 4, written 3":                   0,
		"written 5, deleted 4":                               5,
		"bookmark 9, written 2":                              0,
		"written 2, notFound 0, read 0":                      0,
		"written 2, read 0":                                  2,
		"written 2, minutes 3, read 0":                       0,
		"written 2, informed 2, minutes 3, read 0":           2,
		"informed 2, written 3, minutes 3, read 3":           3,
		"informed 2, written 3, conflict 0, read 2":          3,
		"informed 2, written 3, minutes 3, read 2":           2,
		"informed 6, relisted 3":                             3,
		"informed 2, written 101, relisted 2":                101,
		"informed 2, written 101, relisted 2, read 2":        2,
		"informed 2, relisted 0, read 0":                     0,
		"informed 2, relisted 4, informed 101, informed 102": 102,
	} {
		synctest.Test(t, func(t *testing.T) {
			apps, store := newSummaries(func(string) bool { return true })
			key, clusters, all := keyOf(appAt(0, "")), []string{"a", "b"}, &selection{}
			watched := store.resync(all, listAt(1, all), true)[0]
			for event := range strings.SplitSeq(events, ", ") {
				word, number, _ := strings.Cut(event, " ")
				n, _ := strconv.Atoi(number)
				switch app := appAt(n, clusters[n%2]); word {
				case "written":
					apps.answered(key, app, nil)
				case "informed":
					store.delivered(watched, store.summarizer.summarize(app, all))
				case "deleted":
					store.left(watched, key, number)
				case "bookmark":
					store.bookmark(watched, number)
				case "relisted":
					watched = store.resync(all, listAt(100, all, []*cachedApp{store.summarizer.summarize(app, all)}[:min(n, 1)]...), true)[0]
				case "notFound":
					apps.answered(key, nil, notFound)
				case "conflict":
					apps.answered(key, nil, apierrors.NewConflict(schema.GroupResource{}, "web", errors.New("stale")))
				case "minutes":
					time.Sleep(time.Duration(n) * time.Minute)
				case "read":
					for _, doubted := range store.due() {
						if n == 0 {
							store.rechecked(doubted, nil, notFound)
						} else {
							store.rechecked(doubted, app, nil)
						}
					}
				}
			}
			if elsewhere := apps.OnCluster(clusters[(want+1)%2]); len(elsewhere) > 0 {
				t.Errorf("%s: version %s is listed", events, elsewhere[0].ResourceVersion)
			}
			listed, got := apps.OnCluster(clusters[want%2]), apps.Get(key)
			if want == 0 && (got != nil || len(listed) > 0) || want > 0 && (len(listed) != 1 || listed[0] != got || got.ResourceVersion != strconv.Itoa(want)) {
				t.Errorf("%s: want version %d, got %+v and %d listed", events, want, got, len(listed))
			}
		})
	}
}

func TestAReplicaHoldsAnAppWholeOnlyWhileItMayServeIt(t *testing.T) {
	elsewhere := false
	apps, store := newSummaries(func(string) bool { return elsewhere })
	watching := &selection{registered: sets.New(shardOf("dev"))}
	owning := &selection{registered: watching.registered, owned: map[Part]uint64{ClusterApps("dev"): 1}}
	watched := store.resync(watching, listAt(1, watching), true)[0]
	inform := func(app *v1alpha1.FleetApp) *v1alpha1.AppSummary {
		store.delivered(watched, store.summarizer.summarize(app, store.selection.Load()))
		return apps.Get(keyOf(app))
	}
	labelled := func(version int) *v1alpha1.FleetApp {
		app := appAt(version, "dev")
		app.UID, app.Labels = "2", map[string]string{destination.LabelShard: shardOf("dev")}
		return app
	}
	want := func(when string, app *v1alpha1.AppSummary, held bool) {
		t.Helper()
		if whole := apps.Held(app); (whole != nil) != held || held && len(whole.Status.Inventory) != 2 || app.Status.Kinds[0].Count != 2 || app.Labels != nil {
			t.Fatalf("%s it holds %+v for %+v", when, whole, app)
		}
	}

	first := inform(appAt(2, "dev"))
	want("without a label or another owner", first, true)
	elsewhere = true
	apps.forgetWhole("dev")
	want("after another's claim", first, false)
	want("after a change on another's cluster", inform(appAt(3, "dev")), false)
	elsewhere = false
	successor := appAt(4, "dev")
	successor.UID = "2"
	want("for a new app of the name", inform(successor), true)
	want("for the deleted one", first, false)

	want("with the label of a cluster that it does not own", inform(labelled(5)), false)
	store.resync(owning, listAt(5, owning, store.summarizer.summarize(labelled(5), owning)), false)
	want("as the owner", apps.Get(keyOf(first)), true)
	store.resync(watching, nil, false)
	want("after its claim", apps.Get(keyOf(first)), false)
}

func TestOnlyAnAppThatConcernsOneClusterHasItsLabel(t *testing.T) {
	cluster := func(name, server string) *v1alpha1.FleetCluster {
		return &v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.FleetClusterSpec{Server: server}}
	}
	clusters := destination.NewIndex([]*v1alpha1.FleetCluster{cluster("dev", "https://dev"), cluster("prod", "https://prod"), cluster("hub", v1alpha1.InClusterServer)})
	type summary = v1alpha1.AppSummary
	ofSet := []metav1.OwnerReference{{Kind: "FleetSet", Name: "web", Controller: new(true)}}
	for name, c := range map[string]struct {
		change   func(*summary)
		labelled bool
	}{
		"new":                    {func(*summary) {}, true},
		"by server":              {func(a *summary) { a.Spec.Destination = v1alpha1.Destination{Server: "https://dev/"} }, true},
		"deployed":               {func(a *summary) { a.Status.Cluster = "dev" }, true},
		"of a set":               {func(a *summary) { a.OwnerReferences, a.Labels = ofSet, map[string]string{v1alpha1.LabelSet: "web"} }, true},
		"a team's, deployed":     {func(a *summary) { a.Namespace, a.Status.Cluster = "team", "dev" }, true},
		"a team's, new":          {func(a *summary) { a.Namespace = "team" }, false},
		"without its set's name": {func(a *summary) { a.OwnerReferences = ofSet }, false},
		"on no cluster":          {func(a *summary) { a.Spec.Destination.Name = "typo" }, false},
		"moving":                 {func(a *summary) { a.Status.Cluster = "prod" }, false},
		"moved":                  {func(a *summary) { a.Status.LeftBehind = make([]v1alpha1.FormerDestinationSummary, 1) }, false},
		"on the hub":             {func(a *summary) { a.Spec.Destination.Name = "hub" }, false},
		"a parent": {func(a *summary) {
			a.Status.Kinds = []v1alpha1.KindCount{{Kind: schema.GroupKind{Group: v1alpha1.GroupVersion.Group, Kind: "FleetApp"}}}
		}, false},
	} {
		app := &summary{ObjectMeta: metav1.ObjectMeta{Namespace: "flotilla"}, Spec: v1alpha1.FleetAppSpec{Destination: v1alpha1.Destination{Name: "dev"}}}
		c.change(app)
		if got := rightShard(app, clusters, "flotilla"); c.labelled && got != shardOf("dev") || !c.labelled && got != "" {
			t.Errorf("%s: the label is %q", name, got)
		}
	}
}

// Replicas of two builds would undo each other's labels.
func TestTheHashOfAClusterIsAStoredFormat(t *testing.T) {
	if got := shardOf("prod"); got != "tr4ok" {
		t.Errorf("it is %q", got)
	}
}
