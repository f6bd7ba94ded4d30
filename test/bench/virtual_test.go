package bench_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/virtual"
)

const (
	fleetHosts = 2
	fleetSteps = 3
	// With these, the largest fleet fits in 24 GiB.
	hubHeapLimit, hostHeapLimit = "12GiB", "2GiB"
)

// fleet is a hub, replicas and virtual clusters, on servers that nothing has used before.
type fleet struct {
	*e2e.Env
	b        *testing.B
	size     fleetSize
	hosts    []*sandbox.Cluster
	clusters []*virtual.Cluster
	names    []string
	// deployTook and floorTook are zero until their phases have run.
	deployTook, floorTook time.Duration
}

// stepOf puts a tenth of the clusters in the first step, three tenths in the second, and the rest in the third.
func stepOf(cluster int) int { return [...]int{0, 1, 1, 1, 2, 2, 2, 2, 2, 2}[cluster%10] }

func labelsOf(cluster int) map[string]string {
	return map[string]string{"step": fmt.Sprint("s", stepOf(cluster)), "dir": dirOf(cluster)}
}

// fleetSet has one app on each cluster. Its arguments are its name and the app's source.
const fleetSet = `
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: %[1]s}
spec:
  generators:
  - clusters: {selector: {matchExpressions: [{key: step, operator: Exists}]}}
  template:
    metadata: {name: "%[1]s-{{name}}", labels: {step: "{{metadata.labels.step}}"}}
    spec:
      source: %[2]s
      destination: {name: "{{name}}", namespace: "{{name}}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - matchExpressions: [{key: step, operator: In, values: [s0]}]
      - matchExpressions: [{key: step, operator: In, values: [s1]}]
      - matchExpressions: [{key: step, operator: In, values: [s2]}]
`

// newFleet returns once every cluster is registered and served.
func newFleet(b *testing.B, size fleetSize) *fleet {
	f := newServers(b, size, sandbox.ClusterOptions{})
	startReplicas(f.Env, size.replicas)
	f.register()
	return f
}

// newServers starts the hub and the virtual clusters.
func newServers(b *testing.B, size fleetSize, hosts sandbox.ClusterOptions) *fleet {
	if runtime.GOOS != "linux" {
		b.Skip("CPU and memory are read from Linux's /proc")
	}
	b.ReportMetric(0, "ns/op")
	fmt.Printf("\n%s: %d virtual clusters on %d API servers, %d replicas\n", b.Name(), size.clusters, fleetHosts, size.replicas)
	box := sandbox.Sandbox{PinnedEtcd: true}
	b.Cleanup(box.Close)
	hub, err := box.StartCluster(b.Context(), "hub", sandbox.ClusterOptions{Hub: true, OwnEtcd: true, BriefAudit: true, HeapLimit: hubHeapLimit})
	e2e.Must(b, err)
	f := &fleet{b: b, size: size}
	// The endpoints count the requests, so the hosts need no audit log.
	hosts.Flags = append(hosts.Flags, "--audit-log-path=", "--audit-policy-file=")
	hosts.HeapLimit = hostHeapLimit
	for i := range fleetHosts {
		host, err := box.StartCluster(b.Context(), fmt.Sprint("host", i), hosts)
		e2e.Must(b, err)
		f.hosts = append(f.hosts, host)
	}
	endpoints, err := virtual.Start(b.Context(), "cluster", size.clusters, f.hosts...)
	e2e.Must(b, err)
	b.Cleanup(endpoints.Close)
	f.Env, f.clusters = e2e.NewOn(b, hub), endpoints.Clusters
	return f
}

func (f *fleet) register() {
	p := f.begin("register")
	var group errgroup.Group
	group.SetLimit(4)
	for i, cluster := range f.clusters {
		f.names = append(f.names, cluster.Name)
		secret := sandbox.ClusterSecret(f.Namespace, cluster.Name, cluster.ConfigFor(f.User), labelsOf(i))
		group.Go(func() error { return f.Hub.Client.Create(f.T.Context(), secret) })
	}
	e2e.Must(f.T, group.Wait())
	f.awaitServed()
	p.end()
	p.report("s", p.took.Seconds())
}

func isServed(c *v1alpha1.FleetCluster) bool {
	return c.Status.Owner != "" && c.Status.CheckedEpoch == c.Status.Epoch && c.Status.Connection.State == v1alpha1.ConnectionConnected
}

func (f *fleet) awaitServed() {
	awaitAll(f.Env, &v1alpha1.FleetClusterList{}, f.names, "every cluster is served", isServed)
}

// claims returns each virtual cluster's.
func (f *fleet) claims() map[string]v1alpha1.Ownership {
	var list v1alpha1.FleetClusterList
	e2e.Must(f.T, f.Hub.Client.List(f.T.Context(), &list, client.InNamespace(f.Namespace), client.HasLabels{"step"}))
	claims := map[string]v1alpha1.Ownership{}
	for _, cluster := range list.Items {
		claims[cluster.Name] = cluster.Status.Ownership
	}
	return claims
}

// owned counts each replica's clusters.
func (f *fleet) owned() map[string]int {
	counts := map[string]int{}
	for _, claim := range f.claims() {
		counts[claim.Owner]++
	}
	return counts
}

// settle waits until the replicas have written nothing but Leases for a while, so that no phase pays for the one before.
func (f *fleet) settle(calm time.Duration) {
	f.awaitServed()
	for began := time.Now(); ; {
		since := time.Now()
		time.Sleep(calm)
		writes := exceptLeases(f.HubRequests().Since(since).Writes())
		if len(writes) == 0 {
			return
		}
		if time.Since(began) > 5*time.Minute {
			f.T.Fatalf("the fleet does not come to rest: in the last %s the hub got %s", calm, formatTally(writes.Tally()))
		}
	}
}

func exceptLeases(requests sandbox.Requests) sandbox.Requests {
	return requests.Where(func(r sandbox.Request) bool { return r.Resource != "leases" })
}

// countValues asks the real servers how many of flotilla's ConfigMaps have the wanted value, on each cluster that has any.
func (f *fleet) countValues(wanted func(cluster string) string) map[string]int {
	right := map[string]int{}
	for _, host := range f.hosts {
		var list corev1.ConfigMapList
		e2e.Must(f.T, host.Client.List(f.T.Context(), &list, client.HasLabels{v1alpha1.LabelManaged}))
		for _, object := range list.Items {
			if object.Data["value"] == wanted(object.Namespace) {
				right[object.Namespace]++
			}
		}
	}
	return right
}

// checkMembers fails unless every cluster has so many ConfigMaps with the wanted value.
func (f *fleet) checkMembers(each int, wanted func(cluster string) string) {
	right := f.countValues(wanted)
	for _, name := range f.names {
		if right[name] != each {
			f.T.Fatalf("%s has %d ConfigMaps with the value %q, not %d", name, right[name], wanted(name), each)
		}
	}
}

// reportDelivery ends a phase in which apps were deployed, and returns the time to the last write to a member.
func (p *phase) reportDelivery(apps int) time.Duration {
	complete := time.Since(p.began)
	// Requests that trail the rollout are part of its cost.
	time.Sleep(2 * time.Second)
	p.end()
	var last time.Duration
	requests := 0
	for _, traffic := range p.members {
		last = max(last, traffic.LastWrite.Sub(p.began))
		for _, n := range traffic.Requests {
			requests += n
		}
	}
	p.report("s", last.Seconds())
	p.report("complete-s", complete.Seconds())
	p.report("hub-requests/app", float64(len(exceptLeases(p.hub)))/float64(apps))
	p.report("hub-writes/app", float64(len(exceptLeases(p.hub.Writes())))/float64(apps))
	p.report("member-requests/app", float64(requests)/float64(apps))
	p.report("cpu-ms/app", 1000*p.cpu/float64(apps))
	p.report("hub-cpu-ms/app", 1000*p.hubCPU/float64(apps))
	return last
}
