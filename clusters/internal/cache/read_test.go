package cache

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func (r *rig) intercept(handle func(http.ResponseWriter, *http.Request, http.Handler)) *sandbox.Interceptor {
	front := r.cluster.Intercept(handle)
	r.t.Cleanup(front.Close)
	r.options.Config.Host = front.URL
	return front
}

func (r *rig) strip(name string) {
	r.t.Helper()
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: null}}}`, v1alpha1.LabelManaged)
	e2e.Must(r.t, client.IgnoreNotFound(r.cluster.Client.Patch(r.t.Context(), r.blank(configMaps, name), client.RawPatch(types.MergePatchType, patch))))
}

func isWatch(r *http.Request) bool { return r.URL.Query().Has("watch") }

func TestOnlyLabelledObjectsOfUsedKindsAreHeld(t *testing.T) {
	r := sharedRig(t)
	r.put("ours", "1")
	r.apply(r.blank(configMaps, "theirs"))
	r.apply(r.managed(secrets, "unused", "1"))
	r.start()
	r.awaitEqual(configMaps)
	r.await(configMaps, "theirs", absent)

	told := r.timesTold("apps/ours")
	foreign := r.blank(configMaps, "foreign")
	mark.Stamp(foreign, "another-hub", "apps/foreign", 1)
	r.apply(foreign)
	r.put("ours", "2")
	r.awaitTold("apps/ours", told)
	if r.timesTold("apps/foreign")+r.timesTold(otherHub) > 0 {
		t.Error("subscribers were told of another hub's app")
	}
	if got := valueOf(r.known(configMaps, "ours")); got != "2" {
		t.Errorf("after its app was told, the object reads %s, want 2", got)
	}
	if asked := r.requests().For("secrets", ""); len(asked) > 0 {
		t.Errorf("nobody used Secrets, yet the server was asked:\n%s", asked)
	}
}

func TestReadsSeeOwnWritesBeforeTheWatchDoes(t *testing.T) {
	r := sharedRig(t)
	var gate sync.RWMutex
	r.intercept(func(w http.ResponseWriter, request *http.Request, cluster http.Handler) {
		if isWatch(request) {
			w = gatedWriter{w, &gate}
		}
		cluster.ServeHTTP(w, request)
	})
	r.put("changed", "old")
	doomed := r.put("doomed", "1")
	r.start()
	r.awaitEqual(configMaps)

	gate.Lock()
	r.put("changed", "theirs")
	r.Wrote(r.put("changed", "ours"))
	r.Wrote(r.put("created", "ours"))
	r.remove(configMaps, "doomed")
	r.Deleted(r.ref(configMaps, "doomed"), doomed.GetUID())
	for _, name := range []string{"changed", "created"} {
		if got := valueOf(r.known(configMaps, name)); got != "ours" {
			t.Errorf("%s reads %s, want ours", name, got)
		}
	}
	if obj := r.known(configMaps, "doomed"); obj == nil || obj.GetDeletionTimestamp() == nil {
		t.Errorf("the deleted object reads %v, want it with a deletionTimestamp", obj)
	}
	gate.Unlock()

	r.await(configMaps, "doomed", absent)
	stale := r.put("changed", "late")
	r.put("changed", "latest")
	r.await(configMaps, "changed", "latest")
	r.Wrote(stale)
	if got := valueOf(r.known(configMaps, "changed")); got != "latest" {
		t.Errorf("a write that the watch had passed reads %s, want latest", got)
	}
	r.awaitEqual(configMaps)
}

// gatedWriter holds a response's body while the gate is locked.
type gatedWriter struct {
	http.ResponseWriter
	gate *sync.RWMutex
}

func (g gatedWriter) Unwrap() http.ResponseWriter { return g.ResponseWriter }

func (g gatedWriter) Write(p []byte) (int, error) {
	g.gate.RLock()
	defer g.gate.RUnlock()
	return g.ResponseWriter.Write(p)
}

func TestAnObjectThatLostItsLabelIsFollowedByName(t *testing.T) {
	r := sharedRig(t)
	r.put("stripped", "1")
	r.start()
	expect := func(want string) {
		t.Helper()
		e2e.Eventually(t, "the object reads "+want, func() error {
			obj, err := r.Expect(t.Context(), r.ref(configMaps, "stripped"), "v1")
			if err == nil && valueOf(obj) != want {
				err = fmt.Errorf("it reads %s", valueOf(obj))
			}
			return err
		})
	}
	expect("1")
	r.strip("stripped")
	r.await(configMaps, "stripped", absent)
	expect("1")

	told := r.timesTold("apps/stripped")
	r.remove(configMaps, "stripped")
	r.awaitTold("apps/stripped", told)
	expect(absent)

	since := time.Now()
	for range 5 {
		expect(absent)
	}
	r.put("stripped", "2")
	expect("2")
	if reads := r.requests().Since(since).For("configmaps", "stripped"); len(reads) > 0 {
		t.Errorf("an object that was known to be gone was read again:\n%s", reads)
	}
}

func TestAKindThatNobodyReadsIsDropped(t *testing.T) {
	r := sharedRig(t)
	r.put("used", "1")
	r.apply(r.managed(secrets, "unused", "1"))
	r.start()
	r.awaitEqual(configMaps, secrets)

	for i, asked := range [][]string{{"apps/used", "apps/unused"}, {"apps/used", ""}, {"apps/used"}} {
		before := map[string]int{"": r.timesTold(""), "apps/used": r.timesTold("apps/used"), "apps/unused": r.timesTold("apps/unused")}
		if r.Stats().Values != 2 {
			t.Fatalf("before sweep %d, %d objects are left", i+1, r.Stats().Values)
		}
		r.sweep(time.Now().Add(time.Duration(i+1) * idleAfter))
		for app, told := range before {
			if got := r.timesTold(app) > told; got != slices.Contains(asked, app) {
				t.Errorf("sweep %d must ask %q, and asked %q: %t", i+1, asked, app, got)
			}
		}
		r.known(configMaps, "used")
	}
	r.awaitEqual(configMaps)
	r.wantLists(ReasonFirst, 2)
}

func TestSecretValuesReachNeitherReadersNorTheFile(t *testing.T) {
	r := sharedRig(t)
	const password = "correct-horse-battery"
	for _, name := range []string{"db-5f8c7hash", "twin"} {
		secret := r.managed(secrets, name, password)
		e2e.Must(t, unstructured.SetNestedField(secret.Object, `{"stringData":{"value":"`+password+`"}}`, "metadata", "annotations", corev1.LastAppliedConfigAnnotation))
		e2e.Must(t, unstructured.SetNestedField(secret.Object, "Prune=false", "metadata", "annotations", "argocd.argoproj.io/sync-options"))
		r.apply(secret)
	}
	r.put("plain-name", "checksum-of-a-secret")
	r.start()
	r.awaitEqual(configMaps, secrets)

	held := r.known(secrets, "db-5f8c7hash")
	if held.GetAnnotations()["argocd.argoproj.io/sync-options"] != "Prune=false" {
		t.Errorf("the sync options were lost: %v", held.GetAnnotations())
	}
	if valueOf(held) == valueOf(r.known(secrets, "twin")) {
		t.Error("two Secrets can be told to have the same value")
	}
	other := Cache{Options: Options{Key: []byte("another key")}}
	if other.digest("value") == r.digest("value") {
		t.Error("the digest does not depend on the key")
	}
	r.stop()

	file, err := os.ReadFile(r.path)
	e2e.Must(t, err)
	if !bytes.Contains(file, []byte("plain-name")) {
		t.Fatal("the file does not hold the objects, so it proves nothing")
	}
	values := []string{password, base64.StdEncoding.EncodeToString([]byte(password))}
	for _, value := range values {
		if strings.Contains(fmt.Sprint(held), value) {
			t.Errorf("a reader was given %q", value)
		}
	}
	for _, text := range append(values, valueOf(held), "5f8c7hash", "checksum-of-a-secret") {
		if bytes.Contains(file, []byte(text)) {
			t.Errorf("the file holds %q", text)
		}
	}
}

func TestNamespacedRightsAreEnough(t *testing.T) {
	r := sharedRig(t)
	r.options.Config = r.cluster.ConfigFor(r.user)
	r.grant("namespaces, configmaps")
	r.put("a", "1")
	r.start()
	r.awaitEqual(configMaps)
	r.stop()
	r.put("a", "2")
	r.start()
	r.awaitEqual(configMaps)
	r.wantLists(ReasonFirst, 0)

	for _, ref := range []v1alpha1.ObjectRef{{Kind: "ConfigMap", Namespace: "default", Name: "a"}, {Kind: "Namespace", Name: "default"}} {
		if _, err := r.Get(t.Context(), ref, ""); err == nil || !strings.Contains(err.Error(), "registered for") {
			t.Errorf("Get(%s) = %v, want it refused as outside the registration", ref, err)
		}
	}
}

// grant lets the cache's user read these resources in its namespace, and nothing else.
func (r *rig) grant(resources string) {
	r.t.Helper()
	e2e.Must(r.t, r.cluster.Apply(r.t.Context(), r.namespace, fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: cache}
rules: [{apiGroups: [""], resources: [%s], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: cache}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: cache}
subjects: [{kind: User, name: %q}]
`, resources, r.user)))
}

func TestAForbiddenKindIsUnknownAndOthersGoOn(t *testing.T) {
	r := sharedRig(t)
	r.options.Config = r.cluster.ConfigFor(r.user)
	r.grant("namespaces, configmaps")
	r.apply(r.managed(secrets, "s", "1"))
	r.start()
	r.awaitUnknown(secrets, "s", "secrets is forbidden")
	r.put("a", "1")
	r.await(configMaps, "a", "1")
	if unknown := r.Stats().Unknown; len(unknown) != 1 {
		t.Errorf("unknown kinds = %q, want Secrets alone", unknown)
	}

	told := r.timesTold("")
	r.grant("namespaces, configmaps, secrets")
	r.awaitTold("", told)
	r.awaitEqual(configMaps, secrets)
}
