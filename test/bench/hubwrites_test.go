package bench_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

const sampleSet = `
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: %[1]s}
spec:
  generators: [{list: {elements: [{name: dev}]}}]
  template:
    metadata: {name: %[1]s, labels: {env: "{{name}}"}}
    spec:
      source: {repoURL: "${REPO}", targetRevision: main, path: %[1]s}
      destination: {name: "{{name}}", namespace: "${NAMESPACE}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
`

// sampleSizes are the objects of each set's app.
var sampleSizes = map[string]int{"small": 1, "large": 30}

// BenchmarkHubWrites measures what each kind of write costs the hub. A replica first makes the
// objects, in three releases, and stops. Copies of them are then written, under one watch.
func BenchmarkHubWrites(b *testing.B) {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("FLOTILLA_BENCH_COPIES"), "1000"))
	if err != nil || count < 1 {
		b.Fatal("FLOTILLA_BENCH_COPIES must be a number above 0")
	}
	hub := e2e.Own(b, "hub", sandbox.ClusterOptions{OwnEtcd: true, BriefAudit: true, Flags: []string{"--profiling=true"}})
	h := &hubCosts{Env: e2e.NewOn(b, hub), api: discovery.NewDiscoveryClientForConfigOrDie(hub.Config).RESTClient()}
	h.measure("install-crds", 1, h.installCRDs)
	lease := h.makeSamples()

	empty := h.heapAfterRestart()
	apps := h.copies("fleetapps", h.sample("FleetApp", "small"), count)
	h.writeApps("app", apps)
	h.report(float64(h.heap().live-empty)/1024/float64(count), "app/busy-heap-KiB")
	h.report(float64(h.heapAfterRestart()-empty)/1024/float64(count), "app/heap-KiB")
	stored, err := apps.at(h.api.Get(), 0).DoRaw(b.Context())
	e2e.Must(b, err)
	h.report(float64(len(stored)), "app/bytes")

	few := max(count/4, 1)
	h.writeApps("app-of-30", h.copies("fleetapps", h.sample("FleetApp", "large"), few))
	for _, other := range []struct{ name, kind, sample string }{{"cluster", "FleetCluster", "dev"}, {"set", "FleetSet", "small"}} {
		c := h.copies("fleet"+other.name+"s", h.sample(other.kind, other.sample), few)
		c.each(c.create)
		c.each(c.putWholeStatus)
		h.measure(other.name+"-status", few, func() { c.each(c.putWholeStatus) })
	}
	leases := h.copies("leases", lease, few)
	leases.each(leases.create)
	h.measure("lease", few, func() { leases.each(leases.renew) })
}

// hubCosts measures one hub.
type hubCosts struct {
	*e2e.Env
	api rest.Interface
}

// installCRDs takes them from FLOTILLA_BENCH_CRDS, if that names the config/crd of another version.
func (h *hubCosts) installCRDs() {
	ctx := h.T.Context()
	e2e.Must(h.T, h.Hub.ApplyDir(ctx, cmp.Or(os.Getenv("FLOTILLA_BENCH_CRDS"), "../../config/crd")))
	// The hub compiles a kind's rules when it is first asked for it.
	for _, list := range []client.ObjectList{
		&v1alpha1.FleetAppList{}, &v1alpha1.FleetSetList{}, &v1alpha1.FleetClusterList{}, &v1alpha1.FleetProjectList{},
		&v1alpha1.FleetActionList{}, &v1alpha1.FleetApprovalList{}, &v1alpha1.FleetSuspensionList{},
	} {
		e2e.Must(h.T, h.Hub.Client.List(ctx, list))
	}
}

// makeSamples returns the replica's Lease, which does not outlast it.
func (h *hubCosts) makeSamples() *unstructured.Unstructured {
	h.Register("dev", h.Hub, "", nil)
	replica := h.Start(1)[0]
	for release := range 3 {
		files := gitserver.Files{}
		for set, objects := range sampleSizes {
			for i := range objects {
				files[fmt.Sprintf("%s/%d.yaml", set, i)] = configMap(fmt.Sprint(set, i), strconv.Itoa(release))
			}
		}
		commit := h.Commit(files)
		for set := range sampleSizes {
			h.Apply(fmt.Sprintf(sampleSet, set))
			h.RefreshSet(set)
			h.AwaitRollout(set, commit)
		}
	}
	lease := &unstructured.Unstructured{}
	lease.SetGroupVersionKind(coordinationv1.SchemeGroupVersion.WithKind("Lease"))
	e2e.Must(h.T, h.Get(h.Hub, "flotilla-replica-"+replica.ID, lease))
	replica.Kill()
	return lease
}

func (h *hubCosts) sample(kind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	e2e.Must(h.T, h.Get(h.Hub, name, object))
	return object
}

// writeApps follows the life of a set's app, which has managedFields until its spec is first updated.
func (h *hubCosts) writeApps(name string, c *copies) {
	count := len(c.metadata)
	h.measure(name+"-create", count, func() { c.each(c.create) })
	h.measure(name+"-first-status", count, func() { c.each(c.putAppStatus) })
	c.each(c.putAppSpec)
	h.measure(name+"-spec", count, func() { c.each(c.putAppSpec) })
	h.measure(name+"-status", count, func() { c.each(c.putAppStatus) })
	h.measure(name+"-status-by-plain-client", count, func() { c.each(c.putWholeStatus) })
}

// measure reports the cost of one of count writes. Allocations vary less than time on a busy machine.
func (h *hubCosts) measure(name string, count int, write func()) {
	before := h.heap()
	saveProfile := h.profile(name)
	meter := startMeter(h.Env)
	write()
	used, _ := meter.finish()
	saveProfile()
	h.report(1000*used[partyHub].cpu/float64(count), name+"/hub-ms")
	h.report(1000*used[partyEtcd].cpu/float64(count), name+"/etcd-ms")
	h.report(float64(h.heap().allocated-before.allocated)/1024/float64(count), name+"/alloc-KiB")
}

func (h *hubCosts) report(value float64, unit string) {
	h.T.(*testing.B).ReportMetric(value, unit)
}

// profile takes the API server's CPU profile of five seconds, if FLOTILLA_BENCH_PROFILES is set.
func (h *hubCosts) profile(name string) (wait func()) {
	var group errgroup.Group
	if profileDir != "" {
		group.Go(func() error {
			data, err := h.api.Get().AbsPath("/debug/pprof/profile").Param("seconds", "5").DoRaw(h.T.Context())
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(profileDir, "hub-"+name+".cpu"), data, 0o644)
		})
	}
	return func() { e2e.Must(h.T, group.Wait()) }
}

type hubHeap struct{ live, allocated int64 }

var heapFigures = regexp.MustCompile(`# Alloc = (\d+)\n# TotalAlloc = (\d+)\n`)

// heap is the API server's, after a collection.
func (h *hubCosts) heap() (heap hubHeap) {
	text, err := h.api.Get().AbsPath("/debug/pprof/heap").Param("gc", "1").Param("debug", "1").DoRaw(h.T.Context())
	e2e.Must(h.T, err)
	_, err = fmt.Sscanf(string(heapFigures.Find(text)), "# Alloc = %d\n# TotalAlloc = %d", &heap.live, &heap.allocated)
	e2e.Must(h.T, err)
	return heap
}

// heapAfterRestart holds each app once, without the earlier versions that the watch cache keeps.
func (h *hubCosts) heapAfterRestart() int64 {
	e2e.Must(h.T, h.Hub.Restart(h.T.Context()))
	e2e.Eventually(h.T, "the hub has cached the apps", func() error {
		return h.api.Get().AbsPath("/apis", v1alpha1.GroupVersion.String(), "fleetapps").
			Param("resourceVersion", "0").Param("labelSelector", "none").Do(h.T.Context()).Error()
	})
	// The first collection only ages what the pools hold.
	h.heap()
	return h.heap().live
}

// copies are objects like a sample, in a namespace of their own.
type copies struct {
	*hubCosts
	path string
	like *unstructured.Unstructured
	// metadata is each copy's, as the hub last answered it.
	metadata []metav1.ObjectMeta
}

func (h *hubCosts) copies(resource string, like *unstructured.Unstructured, count int) *copies {
	c := &copies{hubCosts: h, like: like, path: strings.Join([]string{"/apis", like.GetAPIVersion(), "namespaces", e2e.Namespace(h.T, h.Hub), resource}, "/")}
	for i := range count {
		c.metadata = append(c.metadata, metav1.ObjectMeta{
			Name: fmt.Sprint("copy-", i), Labels: like.GetLabels(), Annotations: like.GetAnnotations(),
			OwnerReferences: like.GetOwnerReferences(), Finalizers: like.GetFinalizers(),
		})
	}
	var events io.ReadCloser
	e2e.Eventually(h.T, "a watch opens", func() (err error) {
		events, err = h.api.Get().AbsPath(c.path).Param("watch", "true").Stream(h.T.Context())
		return err
	})
	go func() {
		defer events.Close()
		_, _ = io.Copy(io.Discard, events)
	}()
	return c
}

func (c *copies) at(request *rest.Request, i int, subresource ...string) *rest.Request {
	return request.AbsPath(append([]string{c.path, c.metadata[i].Name}, subresource...)...)
}

// each sends the request that write gives for each copy.
func (c *copies) each(write func(i int) (*rest.Request, map[string]any)) {
	group, ctx := errgroup.WithContext(c.T.Context())
	group.SetLimit(16)
	for i := range c.metadata {
		group.Go(func() error {
			request, object := write(i)
			return c.send(ctx, request, object, &c.metadata[i])
		})
	}
	e2e.Must(c.T, group.Wait())
}

func (c *copies) send(ctx context.Context, request *rest.Request, object map[string]any, metadata *metav1.ObjectMeta) error {
	object["apiVersion"], object["kind"], object["metadata"] = c.like.GetAPIVersion(), c.like.GetKind(), metadata
	body, err := json.Marshal(object)
	if err != nil {
		return err
	}
	answer, err := request.Body(body).DoRaw(ctx)
	if err != nil {
		return fmt.Errorf("%w: %s", err, answer)
	}
	var stored metav1.PartialObjectMetadata
	if err := json.Unmarshal(answer, &stored); err != nil {
		return err
	}
	if stored.ResourceVersion == metadata.ResourceVersion {
		return fmt.Errorf("the write changed nothing of %s", stored.Name)
	}
	// A replica caches no managedFields, and so sends none.
	*metadata, metadata.ManagedFields = stored.ObjectMeta, nil
	return nil
}

// changed returns the sample's spec or status, with a field that differs at each call.
func (c *copies) changed(part string, path ...string) map[string]any {
	fields, _, _ := unstructured.NestedMap(c.like.Object, part)
	_ = unstructured.SetNestedField(fields, time.Now().UTC().Format(metav1.RFC3339Micro), path...)
	return fields
}

func asJSON(request *rest.Request) *rest.Request {
	return request.SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json")
}

func (c *copies) create(int) (*rest.Request, map[string]any) {
	return asJSON(c.api.Post()).AbsPath(c.path).Param("fieldValidation", "Ignore"), map[string]any{"spec": c.like.Object["spec"]}
}

// putAppSpec and putAppStatus have the form of the replicas' SaveApp and WriteAppStatus.
func (c *copies) putAppSpec(i int) (*rest.Request, map[string]any) {
	c.metadata[i].ManagedFields = []metav1.ManagedFieldsEntry{{}}
	return c.at(asJSON(c.api.Put()), i).Param("fieldValidation", "Ignore"), map[string]any{"spec": c.changed("spec", "release", "digest")}
}

func (c *copies) putAppStatus(i int) (*rest.Request, map[string]any) {
	return c.at(asJSON(c.api.Put()), i, "status").Param("fieldValidation", "Ignore"), map[string]any{"status": c.changed("status", "observedRefresh")}
}

func (c *copies) putWholeStatus(i int) (*rest.Request, map[string]any) {
	return c.at(asJSON(c.api.Put()), i, "status"), map[string]any{"spec": c.like.Object["spec"], "status": c.changed("status", "observedRefresh")}
}

func (c *copies) renew(i int) (*rest.Request, map[string]any) {
	return c.at(c.api.Patch(types.MergePatchType), i).SetHeader("Accept", "application/json"), map[string]any{"spec": c.changed("spec", "renewTime")}
}
