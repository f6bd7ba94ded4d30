package hub

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/diff"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/randfill"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// feedOf answers every request with body.
func feedOf(t *testing.T, body string) appFeed {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
	t.Cleanup(server.Close)
	apps, err := appClient(&rest.Config{Host: server.URL}, server.Client())
	if err != nil {
		t.Fatal(err)
	}
	return appFeed{client: apps, namespace: "hub"}
}

func newFiller() *randfill.Filler {
	return randfill.NewWithSeed(1).NilChance(0.1).NumElements(1, 2).Funcs(
		func(raw *runtime.RawExtension, c randfill.Continue) {
			raw.Raw = fmt.Appendf(nil, `{"n":[%d,null]}`, c.Int63())
		},
		func(fields *metav1.FieldsV1, _ randfill.Continue) { _ = fields.UnmarshalJSON([]byte(`{"f:spec":{}}`)) },
		func(d *metav1.Duration, c randfill.Continue) { d.Duration = time.Duration(c.Intn(1000)) * time.Second },
	)
}

func TestAWatchOfClustersDecodesAsClientGoDoes(t *testing.T) {
	fill, stream := newFiller(), ""
	want := make([]v1alpha1.FleetCluster, 50)
	for i := range want {
		var sent v1alpha1.FleetCluster
		fill.Fill(&sent)
		sent.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("FleetCluster"))
		body, err := json.Marshal(&sent)
		must(t, err)
		_, _, err = codecs.UniversalDeserializer().Decode(body, nil, &want[i])
		must(t, err)
		stream += fmt.Sprintf(`{"type":"MODIFIED","object":%s}`+"\n", body)
	}
	w, err := clusterSource(nil, feedOf(t, stream).client, "hub").WatchWithContext(t.Context(), metav1.ListOptions{})
	must(t, err)
	defer w.Stop()
	for i := range want {
		if got := (<-w.ResultChan()).Object; !equality.Semantic.DeepEqual(got, runtime.Object(&want[i])) {
			t.Fatal(diff.Diff(&want[i], got))
		}
	}
}

func TestAppsDecodeAsClientGoDecodesThem(t *testing.T) {
	fill := newFiller()
	var sent, want v1alpha1.FleetAppList
	fill.NumElements(1, 2).Fill(&sent.ListMeta)
	sent.Items = make([]v1alpha1.FleetApp, 100)
	for i := range sent.Items {
		fill.Fill(&sent.Items[i])
		sent.Items[i].Status.Unreadable = ""
	}
	// So long an inventory is sent packed.
	sent.Items[0].Status.Inventory = slices.Repeat([]v1alpha1.InventoryEntry{{Sent: strings.Repeat("a", 1000)}}, 1500)
	body, err := json.Marshal(&sent)
	if err == nil {
		_, _, err = codecs.UniversalDeserializer().Decode(body, nil, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i := range want.Items {
		want.Items[i].ManagedFields = nil
	}
	got, err := feedOf(t, string(body)).list(t.Context(), metav1.ListOptions{})
	if err != nil || !equality.Semantic.DeepEqual(got, &want) {
		t.Fatalf("%v\n%s", err, diff.Diff(&want, got))
	}
}

func TestAListThatBreaksOffIsAnError(t *testing.T) {
	const whole = `{"items":[{"metadata":{"name":"a"}},{"metadata":{"name":"b"}}],"metadata":{"resourceVersion":"7"}}`
	for cut := range len(whole) {
		if list, err := feedOf(t, whole[:cut]).list(t.Context(), metav1.ListOptions{}); err == nil {
			t.Fatalf("%s gave %+v", whole[:cut], list)
		}
	}
}

func TestWhatAWatchOfAppsTells(t *testing.T) {
	const added = `{"type":"ADDED","object":{"metadata":{"name":"a","resourceVersion":"1"}}}` + "\n"
	for stream, want := range map[string][]string{
		added + `{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"5"}}}`:                {"ADDED 1", "BOOKMARK 5"},
		`{"type":"DELETED","object":{"metadata":{"resourceVersion":"2"},"later":true}}`:            {"DELETED 2"},
		`{"type":"ERROR","object":{"kind":"Status","code":410,"reason":"Expired"}}`:                {"expired"},
		added + `{"type":"MODIFIED","object":{"metadata":{"resourceVersion":"2"},"status":{"syn`:   {"ADDED 1"},
		`{"type":"MODIFIED","object":{"metadata":{"resourceVersion":"2"},"status":"a word"}}`:      {"error"},
		`{"type":"ADDED","object":{"metadata":{"resourceVersion":"2"},"status":{"history":"a"}}}`:  {"ADDED 2"},
		`{"object":{"metadata":{"resourceVersion":"2"}},"type":"ADDED"}` + "\n" + `{"type":"ADD"}`: {"error"},
		`{"type":"ADDED"}`: {"error"},
	} {
		w, err := feedOf(t, stream).watch(t.Context(), metav1.ListOptions{})
		if err != nil {
			t.Fatal(err)
		}
		var told []string
		for event := range w.ResultChan() {
			switch {
			case event.Type != watch.Error:
				told = append(told, fmt.Sprint(event.Type, " ", event.Object.(*v1alpha1.FleetApp).ResourceVersion))
			case apierrors.IsResourceExpired(apierrors.FromObject(event.Object)):
				told = append(told, "expired")
			default:
				told = append(told, "error")
			}
		}
		if !slices.Equal(told, want) {
			t.Errorf("%s\ntold %v, want %v", stream, told, want)
		}
	}
}
