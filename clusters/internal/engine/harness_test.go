package engine_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{Workloads: true}) }

// site is one test's namespace on the shared member, and flotilla's connection to that.
type site struct {
	t       *testing.T
	member  *sandbox.Cluster
	ns      string
	config  *rest.Config
	cluster *clusters.Cluster
	apps    []*app
	// confinedTo is for the next connection.
	confinedTo []string
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := &site{t: t, member: e2e.Shared(t, "dev")}
	s.ns = e2e.Namespace(t, s.member)
	s.config = s.member.ConfigFor(s.ns, sandbox.GroupMasters)
	s.failOver()
	return s
}

// failOver connects anew, with nothing in memory or on disk.
func (s *site) failOver() {
	if s.cluster != nil {
		s.cluster.Close()
	}
	cluster, err := clusters.Open(s.t.Context(), clusters.Options{
		Name: "dev", Config: s.config, Namespaces: s.confinedTo, HubID: "hub", DigestKey: []byte("0123456789abcdef0123456789abcdef"),
		CacheFile: filepath.Join(s.t.TempDir(), "cache"),
	})
	e2e.Must(s.t, err)
	s.t.Cleanup(cluster.Close)
	s.cluster = cluster
}

func (s *site) expand(text string) string { return strings.ReplaceAll(text, "${NS}", s.ns) }

func (s *site) parse(manifests ...string) []*unstructured.Unstructured {
	s.t.Helper()
	objects, err := sandbox.Parse(s.expand(strings.Join(manifests, "\n---\n")))
	e2e.Must(s.t, err)
	return objects
}

// requests returns what flotilla has asked of the member.
func (s *site) requests() sandbox.Requests { return e2e.Audit(s.t, s.member).By(s.ns) }

// writes lists flotilla's accepted writes since a time, as "verb resource/name".
func (s *site) writes(since time.Time) []string {
	var list []string
	for _, r := range s.requests().Since(since).Writes().Accepted() {
		list = append(list, fmt.Sprintf("%s %s/%s", r.Verb, r.Resource, r.Name))
	}
	return list
}

func (s *site) wantWrites(since time.Time, want ...string) {
	s.t.Helper()
	if got := s.writes(since); !slices.Equal(got, want) {
		s.t.Fatalf("writes:\n got %q\nwant %q", got, want)
	}
}

// wantOrder checks that the first of each of these writes came in this order.
func (s *site) wantOrder(since time.Time, want ...string) {
	s.t.Helper()
	got, last := s.writes(since), -1
	for _, write := range want {
		at := slices.Index(got, s.expand(write))
		if at <= last {
			s.t.Fatalf("%q is missing or out of order in %q", write, got)
		}
		last = at
	}
}

// runs counts the times that flotilla created a hook.
func (s *site) runs(resource, name string) int {
	return len(s.requests().Writes().For(resource, name).Where(func(r sandbox.Request) bool { return r.Code == 201 }))
}

func (s *site) identify(manifest string) *unstructured.Unstructured {
	obj := s.parse(manifest)[0]
	if obj.GetNamespace() == "" {
		obj.SetNamespace(s.ns)
	}
	return obj
}

// live returns the cluster's object of a manifest's identity, or nil.
func (s *site) live(manifest string) *unstructured.Unstructured {
	s.t.Helper()
	obj := s.identify(manifest)
	err := s.member.Client.Get(s.t.Context(), client.ObjectKeyFromObject(obj), obj)
	if apierrors.IsNotFound(err) {
		return nil
	}
	e2e.Must(s.t, err)
	return obj
}

// field prints a live object's field, such as "spec.replicas".
func (s *site) field(manifest, path string) string {
	s.t.Helper()
	obj := s.live(manifest)
	if obj == nil {
		s.t.Fatalf("not in the cluster:\n%s", manifest)
	}
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, strings.Split(path, ".")...)
	return fmt.Sprint(value)
}

func (s *site) wantField(manifest, path, want string) {
	s.t.Helper()
	if got := s.field(manifest, path); got != want {
		s.t.Fatalf("%s is %s, want %s", path, got, want)
	}
}

func (s *site) wantPresent(manifests ...string) {
	s.t.Helper()
	for _, manifest := range manifests {
		if obj := s.live(manifest); obj == nil || obj.GetDeletionTimestamp() != nil {
			s.t.Fatalf("was deleted:\n%s", manifest)
		}
	}
}

func (s *site) awaitGone(manifests ...string) {
	s.t.Helper()
	for _, manifest := range manifests {
		e2e.Eventually(s.t, "the object is gone", func() error {
			if obj := s.live(manifest); obj != nil {
				return fmt.Errorf("%s %s is there, with finalizers %v", obj.GetKind(), obj.GetName(), obj.GetFinalizers())
			}
			return nil
		})
	}
}

// edit is someone else's strategic or, for a custom kind, JSON merge patch.
func (s *site) edit(manager, manifest, patch string) {
	s.t.Helper()
	obj, kind := s.identify(manifest), types.StrategicMergePatchType
	if !sandbox.Scheme.Recognizes(obj.GroupVersionKind()) {
		kind = types.MergePatchType
	}
	e2e.Must(s.t, s.member.Client.Patch(s.t.Context(), obj, client.RawPatch(kind, []byte(s.expand(patch))), client.FieldOwner(manager)))
}

func (s *site) create(manager, manifest string) {
	s.t.Helper()
	e2e.Must(s.t, s.member.Client.Create(s.t.Context(), s.identify(manifest), client.FieldOwner(manager)))
}

func (s *site) remove(manifest string) {
	s.t.Helper()
	e2e.Must(s.t, s.member.Client.Delete(s.t.Context(), s.identify(manifest), client.PropagationPolicy("Background")))
}
