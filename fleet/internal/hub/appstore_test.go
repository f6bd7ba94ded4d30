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
	toolscache "k8s.io/client-go/tools/cache"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func appAt(version int, cluster string) *v1alpha1.FleetApp {
	app := &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Namespace: "hub", Name: "web", UID: "1", ResourceVersion: strconv.Itoa(version)}}
	app.Status.Cluster, app.Status.Inventory = cluster, make([]v1alpha1.InventoryEntry, 2)
	return app
}

func newSummaries() (Summaries, *appStore) {
	indexers := toolscache.Indexers{}
	addAppIndexes(indexers)
	store := newAppStore(toolscache.NewIndexer(toolscache.MetaNamespaceKeyFunc, indexers))
	store.informed.Bookmark("1")
	return Summaries{namespaces: &namespaces{own: "hub", ownStores: &stores{apps: store}}}, store
}

func TestAReplicaReadsItsOwnWrites(t *testing.T) {
	// An event is a word and a version. The version's parity says whether the app is on cluster a or b.
	for events, want := range map[string]int{
		"written 2":                                    2,
		"informed 2, written 3":                        3,
		"written 2, informed 2":                        2,
		"informed 2, written 3, informed 4":            4,
		"informed 4, written 3":                        4,
		"written 3, written 2":                         3,
		"written 2, written 5, informed 2":             5,
		"written 2, informed 2, deleted 3":             0,
		"informed 2, deleted 4, written 3":             0,
		"written 2, bookmark 9":                        0,
		"written 2, notFound 0":                        0,
		"written 2, minutes 3":                         0,
		"informed 2, written 3, minutes 3":             3,
		"informed 2, written 3, conflict 0":            3,
		"informed 2, written 3, minutes 3, conflict 0": 2,
	} {
		synctest.Test(t, func(t *testing.T) {
			apps, store := newSummaries()
			key, clusters := keyOf(appAt(0, "")), []string{"a", "b"}
			for event := range strings.SplitSeq(events, ", ") {
				word, number, _ := strings.Cut(event, " ")
				n, _ := strconv.Atoi(number)
				switch app := appAt(n, clusters[n%2]); word {
				case "written":
					apps.answered(key, app, nil)
				case "informed":
					_ = store.informed.Update(newCachedApp(app, false))
				case "deleted":
					_ = store.informed.Delete(newCachedApp(app, false))
				case "bookmark":
					store.informed.Bookmark(number)
				case "notFound":
					apps.answered(key, nil, apierrors.NewNotFound(schema.GroupResource{}, "web"))
				case "conflict":
					apps.answered(key, nil, apierrors.NewConflict(schema.GroupResource{}, "web", errors.New("stale")))
				case "minutes":
					time.Sleep(time.Duration(n) * time.Minute)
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
	apps, store := newSummaries()
	elsewhere := false
	s := summarizer{ownedElsewhere: func(string) bool { return elsewhere }}
	inform := func(app *v1alpha1.FleetApp) *v1alpha1.AppSummary {
		cached, _ := s.transform(app)
		_ = store.informed.Update(cached)
		return apps.Get(keyOf(app))
	}
	want := func(when string, app *v1alpha1.AppSummary, held bool) {
		t.Helper()
		if whole := apps.Held(app); (whole != nil) != held || held && len(whole.Status.Inventory) != 2 || app.Status.Kinds[0].Count != 2 {
			t.Fatalf("%s it holds %+v for %+v", when, whole, app)
		}
	}

	first := inform(appAt(2, "dev"))
	want("as the owner", first, true)
	elsewhere = true
	apps.forgetWhole("dev")
	want("after another's claim", first, false)
	want("after a change on another's cluster", inform(appAt(3, "dev")), false)
	elsewhere = false
	successor := appAt(4, "dev")
	successor.UID = "2"
	want("for a new app of the name", inform(successor), true)
	want("for the deleted one", first, false)
}
