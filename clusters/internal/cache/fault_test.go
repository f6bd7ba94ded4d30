package cache

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/proxy"
)

func status(code int32) metav1.Status {
	return metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: code, Message: http.StatusText(int(code))}
}

func refuse(w http.ResponseWriter, code int32) {
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(status(code))
}

func expireInStream(w http.ResponseWriter) {
	_ = json.NewEncoder(w).Encode(map[string]any{"type": "ERROR", "object": status(http.StatusGone)})
}

func forConfigMaps(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/configmaps") }

func TestARestartResumesWithoutAListAndShowsNothingOld(t *testing.T) {
	r := sharedRig(t)
	for _, name := range []string{"kept", "edited", "deleted"} {
		r.put(name, "old")
	}
	r.start()
	r.awaitEqual(configMaps)
	r.stop()

	r.put("edited", "new")
	r.put("created", "new")
	r.remove(configMaps, "deleted")
	since := time.Now()
	r.start()
	for name, want := range map[string]string{"kept": "old", "edited": "new", "created": "new", "deleted": absent} {
		if got := valueOf(r.known(configMaps, name)); got != want {
			t.Errorf("the first answer for %s is %s, want %s", name, got, want)
		}
	}
	if lists := r.requests().Since(since).Where(sandbox.Request.IsList); len(lists) > 0 {
		t.Errorf("the restart listed:\n%s", lists)
	}
}

func TestAQuietKindResumesWithoutAList(t *testing.T) {
	r := sharedRig(t)
	// No other test writes this kind, so the server's watch cache of it stays behind etcd.
	quiet := schema.GroupVersionKind{Version: "v1", Kind: "PodTemplate"}
	r.start()
	r.awaitEqual(quiet)
	r.stop()
	since := time.Now()
	r.start()
	r.known(quiet, "any")
	if lists := r.requests().Since(since).Where(sandbox.Request.IsList); len(lists) > 0 {
		t.Errorf("the restart listed:\n%s", lists)
	}
}

func TestADeletionUnderThrottlingAndExpiryLeavesNoGhost(t *testing.T) {
	r := sharedRig(t)
	var throttled, expire atomic.Bool
	front := r.intercept(func(w http.ResponseWriter, request *http.Request, cluster http.Handler) {
		switch {
		case throttled.Load() && forConfigMaps(request):
			refuse(w, http.StatusTooManyRequests)
		case isWatch(request) && expire.Swap(false):
			expireInStream(w)
		default:
			cluster.ServeHTTP(w, request)
		}
	})
	r.put("ghost", "1")
	r.put("edited", "1")
	r.start()
	r.awaitEqual(configMaps)

	throttled.Store(true)
	front.Disconnect()
	r.awaitUnknown(configMaps, "ghost", "Too Many Requests")
	r.remove(configMaps, "ghost")
	r.put("edited", "2")
	expire.Store(true)
	throttled.Store(false)
	if ghost, edited := valueOf(r.known(configMaps, "ghost")), valueOf(r.known(configMaps, "edited")); ghost != absent || edited != "2" {
		t.Errorf("the first answers are %s and %s, want %s and 2", ghost, edited, absent)
	}
	r.awaitEqual(configMaps)
	r.wantLists(ReasonExpired, 1)
}

func TestAListThatBreaksOffIsNeverTakenAsWhole(t *testing.T) {
	faults := map[string]func(http.ResponseWriter){
		"the continue token expires": func(w http.ResponseWriter) { refuse(w, http.StatusGone) },
		"a page is cut short": func(w http.ResponseWriter) {
			fmt.Fprint(w, `{"kind": "ConfigMapList", "metadata": {"resourceVersion": "1"}, "items": [`)
		},
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			r := sharedRig(t)
			var failures atomic.Int32
			r.intercept(func(w http.ResponseWriter, request *http.Request, cluster http.Handler) {
				if request.URL.Query().Has("continue") && failures.Add(1) <= 2 {
					r.remove(configMaps, "a")
					fault(w)
					return
				}
				request.URL.RawQuery = strings.Replace(request.URL.RawQuery, "limit="+pageLength, "limit=2", 1)
				cluster.ServeHTTP(w, request)
			})
			for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
				r.put(name, "1")
			}
			r.start()
			if last, first := valueOf(r.known(configMaps, "f")), valueOf(r.known(configMaps, "a")); last != "1" || first != absent {
				t.Errorf("the first answers are f=%s and a=%s, want 1 and %s", last, first, absent)
			}
			r.awaitEqual(configMaps)
			r.wantLists(ReasonFirst, 1)
		})
	}
}

// linkedRig holds the ConfigMap "a", through a proxy.
func linkedRig(t *testing.T) (*rig, *proxy.Proxy) {
	r := sharedRig(t)
	link := r.throughProxy()
	r.put("a", "1")
	r.start()
	r.awaitEqual(configMaps)
	return r, link
}

func TestASilentConnectionIsReplaced(t *testing.T) {
	r, link := linkedRig(t)
	link.Silence()
	r.put("a", "2")
	r.awaitEqual(configMaps)
	r.wantLists(ReasonExpired, 0)
}

func TestAHangingClusterIsUnknown(t *testing.T) {
	r, link := linkedRig(t)
	told := r.timesTold("")
	link.Hang()
	r.put("a", "2")
	r.awaitTold("", told)
	r.awaitUnknown(configMaps, "a", "not connected")
	link.Heal()
	if got := valueOf(r.known(configMaps, "a")); got != "2" {
		t.Errorf("the first answer is %s, want 2", got)
	}
}

func TestAnotherClusterBehindTheAddressGetsNoWriteAndSharesNoObject(t *testing.T) {
	r := sharedRig(t)
	other := e2e.Shared(t, "other")
	e2e.Must(t, other.CreateNamespace(t.Context(), r.namespace))
	link := r.throughProxy()
	r.put("first", "1")
	r.start()
	r.awaitEqual(configMaps)

	link.Redirect(other.Address)
	e2e.Eventually(t, "the change is noticed", func() error {
		if problem := r.Conn.State().Problem; !errors.Is(problem, connect.ErrReplaced) {
			return fmt.Errorf("the problem is %w", problem)
		}
		return nil
	})
	r.awaitUnknown(configMaps, "first", "another cluster")
	resource, err := r.Conn.APIs.Lookup(configMaps)
	e2e.Must(t, err)
	// The link closes its sockets meanwhile, which may fail the question of who answers.
	e2e.Eventually(t, "a write is told of the other cluster", func() error {
		_, err := r.Conn.Client(resource, r.namespace).Create(t.Context(), r.blank(configMaps, "misdirected"), metav1.CreateOptions{})
		if err == nil || !strings.Contains(err.Error(), "write held back") {
			t.Fatalf("a write gave %v, want it held back", err)
		} else if !errors.Is(err, connect.ErrReplaced) {
			return err
		}
		return nil
	})

	r.stop()
	r.cluster = other
	r.put("second", "1")
	r.start()
	if got := valueOf(r.known(configMaps, "first")); got != absent {
		t.Errorf("the first cluster's object reads %s on the second", got)
	}
	r.awaitEqual(configMaps)
	r.wantLists(ReasonReplaced, 1)
	if writes := r.requests().Writes(); len(writes) > 0 {
		t.Errorf("the second cluster was written to:\n%s", writes)
	}
}

const anySchema = "schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}"

func TestACRDThatGoesReturnsAndChangesItsVersion(t *testing.T) {
	r := sharedRig(t)
	group := r.namespace + ".example.com"
	serve := func(served, unserved string) schema.GroupVersionKind {
		e2e.Must(t, r.cluster.Apply(t.Context(), "", fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: %[2]s, served: true, storage: true, %[4]s}
  - {name: %[3]s, served: false, storage: false, %[4]s}
`, group, served, unserved, anySchema)))
		return schema.GroupVersionKind{Group: group, Version: served, Kind: "Widget"}
	}
	r.start()
	v1 := serve("v1", "v2")
	r.apply(r.managed(v1, "w", "first"))
	r.await(v1, "w", "first")

	crd := &unstructured.Unstructured{}
	crd.SetGroupVersionKind(schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"})
	crd.SetName("widgets." + group)
	e2e.Must(t, r.cluster.Client.Delete(t.Context(), crd))
	e2e.Eventually(t, "the kind is no longer served", func() error {
		if _, err := r.Conn.APIs.Lookup(v1); !errors.Is(err, connect.ErrNotServed) || len(r.watches()) > 0 {
			return fmt.Errorf("Lookup gives %w, with %d watches", err, len(r.watches()))
		}
		return nil
	})
	r.await(v1, "w", absent)

	told := r.timesTold("")
	serve("v1", "v2")
	r.apply(r.managed(v1, "w", "second"))
	r.awaitTold("", told)
	r.await(v1, "w", "second")

	v2 := serve("v2", "v1")
	r.apply(r.managed(v2, "w", "third"))
	r.await(v1, "w", "third")
	r.awaitEqual(v2)
}

func TestAKindWhoseConversionWebhookIsDownIsUnknown(t *testing.T) {
	r := sharedRig(t)
	webhook := httptest.NewTLSServer(http.NotFoundHandler())
	defer webhook.Close()
	group := r.namespace + ".example.com"
	e2e.Must(t, r.cluster.Apply(t.Context(), "", fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %[2]q}}}
  versions:
  - {name: v1, served: true, storage: true, %[3]s}
  - {name: v2, served: true, storage: false, %[3]s}
`, group, webhook.URL, anySchema)))
	stored := r.managed(schema.GroupVersionKind{Group: group, Version: "v1", Kind: "Gadget"}, "g", "1")
	e2e.Eventually(t, "the gadget is created", func() error { return r.cluster.Client.Create(t.Context(), stored) })
	r.start()

	r.awaitUnknown(schema.GroupVersionKind{Group: group, Version: "v2", Kind: "Gadget"}, "g", "cannot watch Gadget")
	r.put("a", "1")
	r.await(configMaps, "a", "1")
}

func TestAStreamWithoutPingsIsRenewedWhenItGoesSilent(t *testing.T) {
	r := sharedRig(t)
	var watches atomic.Int32
	var deaf atomic.Bool
	r.intercept(func(w http.ResponseWriter, request *http.Request, cluster http.Handler) {
		if isWatch(request) && watches.Add(1) == 1 {
			defer func() { <-request.Context().Done() }()
			w = deafWriter{w, &deaf}
		}
		cluster.ServeHTTP(w, request)
	})
	r.options.Config.NextProtos = []string{"http/1.1"}
	r.put("a", "1")
	r.start()
	r.awaitEqual(configMaps)
	if r.Conn.Pinged() {
		t.Fatal("the connection is HTTP/2, so the test proves nothing")
	}
	deaf.Store(true)
	r.put("a", "2")
	r.awaitEqual(configMaps)
}

func TestTheAuditFindsWhatTheWatchMissedAndNothingElse(t *testing.T) {
	r := sharedRig(t)
	var deaf atomic.Bool
	r.intercept(func(w http.ResponseWriter, request *http.Request, cluster http.Handler) {
		if isWatch(request) {
			w = deafWriter{w, &deaf}
		}
		cluster.ServeHTTP(w, request)
	})
	for _, name := range []string{"edited", "deleted", "kept"} {
		r.put(name, "1")
	}
	r.start()
	r.awaitEqual(configMaps)
	w := r.watches()[0]

	var churn sync.WaitGroup
	churn.Go(func() {
		for i := range 30 {
			r.put("busy", fmt.Sprint(i))
			r.remove(configMaps, "busy")
		}
	})
	e2e.Must(t, w.audit(t.Context()))
	churn.Wait()
	r.put("kept", "2")
	r.awaitEqual(configMaps)
	if found := r.Stats().Differences; found != 0 {
		t.Fatalf("an audit of a true cache found %d differences", found)
	}

	deaf.Store(true)
	r.put("edited", "2")
	r.put("created", "1")
	r.remove(configMaps, "deleted")
	e2e.Must(t, w.audit(t.Context()))
	r.awaitEqual(configMaps)
	r.wantLists(ReasonAudit, 1)
	if found := r.Stats().Differences; found != 3 {
		t.Errorf("the audit found %d differences, want 3", found)
	}
}

// deafWriter loses a response's body while deaf is set.
type deafWriter struct {
	http.ResponseWriter
	deaf *atomic.Bool
}

func (d deafWriter) Unwrap() http.ResponseWriter { return d.ResponseWriter }

func (d deafWriter) Write(p []byte) (int, error) {
	if d.deaf.Load() {
		return len(p), nil
	}
	return d.ResponseWriter.Write(p)
}

func TestAFileThatIsCutWhileInUseIsRebuilt(t *testing.T) {
	r := sharedRig(t)
	r.put("a", "1")
	r.start()
	r.awaitEqual(configMaps)
	r.store.Flush()
	e2e.Must(t, os.Truncate(r.path, 0))
	if got := valueOf(r.known(configMaps, "a")); got != "1" {
		t.Errorf("the first answer is %s, want 1", got)
	}
	r.awaitEqual(configMaps)
	if stats := r.Stats(); stats.SetAside != 1 || stats.Lists[ReasonDamaged] == 0 {
		t.Errorf("stats = %+v, want a file set aside and a list for that", stats)
	}
}

func TestRestartsAndRestoresOfTheServer(t *testing.T) {
	t.Parallel()
	r := newRig(t, e2e.Own(t, "restored", sandbox.ClusterOptions{OwnEtcd: true, BriefAudit: true}))
	link := r.throughProxy()
	r.put("a", "before")
	r.start()
	r.awaitEqual(configMaps)
	snapshot, err := r.cluster.Snapshot()
	e2e.Must(t, err)
	advance := func(writes int) {
		for i := range writes {
			r.put("filler", fmt.Sprint(time.Now(), i))
		}
	}
	behindACut := func(fault func()) {
		link.Cut()
		r.awaitUnknown(configMaps, "a", "not connected")
		fault()
		link.Heal()
	}

	t.Log("a restart and a compaction, with an edit that the history no longer has")
	behindACut(func() {
		r.put("a", "edited")
		e2e.Must(t, r.cluster.Compact(t.Context()))
		e2e.Must(t, r.cluster.Restart(t.Context()))
	})
	if got := valueOf(r.known(configMaps, "a")); got != "edited" {
		t.Errorf("the first answer is %s, want edited", got)
	}
	r.wantLists(ReasonExpired, 1)

	t.Log("a restore that leaves the saved version in the future")
	advance(60)
	r.awaitEqual(configMaps)
	behindACut(func() { e2e.Must(t, r.cluster.Restore(t.Context(), snapshot)) })
	if got := valueOf(r.known(configMaps, "a")); got != "before" {
		t.Errorf("the first answer is %s, want before", got)
	}
	r.wantLists(ReasonRewound, 1)

	t.Log("a restore that has overtaken the saved version")
	advance(30)
	r.put("a", "lost")
	r.awaitEqual(configMaps)
	r.stop()
	e2e.Must(t, r.cluster.Restore(t.Context(), snapshot))
	advance(70)
	r.audit = 2 * time.Second
	r.start()
	r.awaitEqual(configMaps)
	r.wantLists(ReasonAudit, 1)
}
