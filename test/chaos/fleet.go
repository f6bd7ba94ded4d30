// Package chaos runs flotilla's rollouts under faults, on real processes, and has package check judge
// them. Run does so at random from a seed; a Fleet does so by a script. docs/testing.md is the manual.
package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/chaos/check"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/e2e/shard/rig"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/process"
	"flotilla.dev/flotilla/test/sandbox/proxy"
)

// The API servers. One cluster has wholeServer to itself, and the others are each confined to a
// namespace of sharedServer.
const (
	hubServer    = "hub"
	wholeServer  = "whole"
	sharedServer = "shared"
)

// placement is where a cluster stands in a rollout, and who serves it. Its apps go to a namespace of its name.
type placement struct {
	name   string
	step   int
	server string
}

var clusters = []placement{
	{"dev", 1, sharedServer},
	{"staging-1", 2, wholeServer},
	{"staging-2", 2, sharedServer},
	{"prod-1", 3, sharedServer},
	{"prod-2", 3, sharedServer},
}

// latecomers join the last step of the set shop, one at a time. No other set selects them, and no fault is aimed at them.
var latecomers = []placement{
	{"late-1", 3, sharedServer},
	{"late-2", 3, sharedServer},
}

func clusterNames() (names []string) {
	for _, c := range clusters {
		names = append(names, c.name)
	}
	return names
}

// member is a cluster, which flotilla reaches through link and then front.
type member struct {
	server  *sandbox.Cluster
	link    *proxy.Proxy
	front   *sandbox.Interceptor
	trouble trouble
	// agent is nil unless the cluster is invited.
	agent *agent
}

// Fleet is a hub, the clusters dev, staging-1, staging-2, prod-1 and prod-2, a Git server, the replicas
// r0, r1 and r2, and the sets web, api, shop and db. It ends with its test. Its own methods are safe for concurrent use.
type Fleet struct {
	*e2e.Env
	build    func() (string, error)
	servers  map[string]*sandbox.Cluster
	members  map[string]*member
	replicas map[string]*replica
	git      trouble
	journal  *os.File
	heaps    *heapProfiles

	mu      sync.Mutex
	guests  []*replica
	history check.History
	// heads has each set's newest version.
	heads map[string]Version
	// dirs has what each key of check.Commit.Dirs holds at the newest commit.
	dirs map[string][]check.Object
	shop shop
	db   database
	// bystanders are the objects of others that no source ever names.
	bystanders []bystander
}

// Start returns a fleet that has rolled out version 1 of each set. build gives the program, and may be nil.
// A test that fails keeps the fleet's evidence.
func Start(t testing.TB, build func() (string, error)) *Fleet {
	t.Helper()
	f := &Fleet{build: build, members: map[string]*member{}, replicas: map[string]*replica{}, heads: map[string]Version{}, dirs: map[string][]check.Object{}}
	dir, err := process.Dir("chaos")
	e2e.Must(t, err)
	f.journal, err = os.OpenFile(filepath.Join(dir, "journal.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	e2e.Must(t, err)
	t.Cleanup(func() { _ = f.journal.Close() })

	f.servers = startServers(t)
	f.Env = e2e.NewOn(t, f.servers[hubServer])
	git, err := gitserver.Start(filepath.Join(dir, "git"), gitserver.WithMiddleware(f.git.failGit))
	e2e.Must(t, err)
	t.Cleanup(git.Close)
	f.Repo, err = git.Create("apps")
	e2e.Must(t, err)
	for _, c := range slices.Concat(clusters, latecomers) {
		f.connect(c)
	}
	for _, c := range clusters {
		if !slices.Contains(invited, c.name) {
			e2e.Must(t, f.register(t.Context(), c, map[string]string{"step": fmt.Sprint(c.step), "tier": fmt.Sprint(c.step)}))
		}
	}
	f.history = f.newHistory()
	for _, id := range replicas {
		f.addReplica(id)
	}
	f.heaps, err = newHeapProfiles(f.replicas[veteran].Replica, dir)
	e2e.Must(t, err)
	front := f.startIngress()
	t.Cleanup(f.keepEvidence)
	var group errgroup.Group
	for _, r := range f.replicas {
		group.Go(func() error { return r.start(t.Context()) })
	}
	e2e.Must(t, group.Wait())
	for _, c := range clusters {
		if slices.Contains(invited, c.name) {
			f.invite(c, front)
		}
	}

	for _, set := range sets {
		_, err := f.Push(set, Change{Parts: []int{0, 1, 2}})
		e2e.Must(t, err)
		f.Apply(setManifest(set))
	}
	f.openShop()
	f.openDatabase()
	e2e.Must(t, f.bindClaims(t.Context()))
	e2e.Must(t, f.deliver(t.Context(), clusterNames()...))
	e2e.Must(t, f.Converge(t.Context()))
	e2e.Must(t, f.placeBystanders(t.Context()))
	return f
}

func startServers(t testing.TB) map[string]*sandbox.Cluster {
	var (
		box     sandbox.Sandbox
		group   errgroup.Group
		mu      sync.Mutex
		servers = map[string]*sandbox.Cluster{}
	)
	t.Cleanup(box.Close)
	for name, options := range map[string]sandbox.ClusterOptions{
		hubServer:    {Hub: true},
		sharedServer: {Workloads: true},
		// Without a watch cache, a compaction of etcd is enough to expire a watch.
		wholeServer: {Workloads: true, Flags: []string{"--watch-cache=false"}},
	} {
		options.AuditPolicy = check.AuditPolicy
		group.Go(func() error {
			server, err := box.StartCluster(t.Context(), name, options)
			mu.Lock()
			defer mu.Unlock()
			servers[name] = server
			return err
		})
	}
	e2e.Must(t, group.Wait())
	return servers
}

const bindingText = `apiVersion: rbac.authorization.k8s.io/v1
kind: %s
metadata: {name: flotilla}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: %q}]
`

// connect makes a cluster, and the way to it.
func (f *Fleet) connect(c placement) {
	m := &member{server: f.servers[c.server]}
	m.front = m.server.Intercept(m.trouble.throttle)
	f.T.Cleanup(m.front.Close)
	var err error
	m.link, err = proxy.Start(m.front.URL[len("https://"):])
	e2e.Must(f.T, err)
	f.T.Cleanup(m.link.Close)

	// The rights come from a binding, because a server that has just started refuses those for a moment.
	binding := "ClusterRoleBinding"
	if c.server == sharedServer {
		binding = "RoleBinding"
	}
	e2e.Must(f.T, m.server.CreateNamespace(f.T.Context(), c.name))
	e2e.Must(f.T, m.server.Apply(f.T.Context(), c.name, fmt.Sprintf(bindingText, binding, f.User)))
	f.members[c.name], f.Members[c.name] = m, m.server
}

func (f *Fleet) register(ctx context.Context, c placement, labels map[string]string) error {
	m := f.members[c.name]
	config := m.server.ConfigFor(f.User)
	config.Host = m.link.URL()
	secret := sandbox.ClusterSecret(f.Namespace, c.name, config, labels)
	if c.server == sharedServer {
		secret.StringData = map[string]string{"namespaces": c.name}
	}
	return f.create(ctx, secret)
}

// create outlasts a hub that is down.
func (f *Fleet) create(ctx context.Context, object client.Object) error {
	return await(ctx, "the hub takes "+object.GetName(), func() error { return client.IgnoreAlreadyExists(f.Hub.Client.Create(ctx, object)) })
}

// await tries until there is no error. Under faults that may take long, so it is twice as patient as a test.
func await(ctx context.Context, what string, try func() error) error {
	for deadline := time.Now().Add(2 * e2e.Patience); ; sleep(ctx, 200*time.Millisecond) {
		err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			return fmt.Errorf("waited until %s: %w", what, errors.Join(err, ctx.Err()))
		}
	}
}

// quickFlags shorten what is periodic, so that a run of minutes sees it many times.
var quickFlags = []string{"--poll-interval=3s", "--cache-audit-interval=2m", "--cache-retention=20s", "--source-retention=20s"}

func (f *Fleet) newReplica(id string, hub *rest.Config) (*replica, error) {
	r, err := f.Sandbox.NewReplica(hub, f.Namespace, id)
	if err != nil {
		return nil, err
	}
	r.Args = append(r.Args, quickFlags...)
	if f.build != nil {
		r.Build = f.build
	}
	return &replica{Replica: r}, nil
}

func (f *Fleet) hubConfig(id, url string) *rest.Config {
	config := f.Hub.ConfigFor(f.User+":"+id, f.User)
	config.Host = cmp.Or(url, config.Host)
	return config
}

func (f *Fleet) addReplica(id string) {
	hub := f.Proxy(f.Hub)
	r, err := f.newReplica(id, f.hubConfig(id, hub.URL()))
	e2e.Must(f.T, err)
	r.disk, err = newDisk(f.T.Context())
	e2e.Must(f.T, err)
	f.T.Cleanup(func() { r.Kill(); r.disk.close() })
	r.hub, r.gossip, r.DataDir = hub, (&rig.Rig{Env: f.Env}).NewGossipLink(r.Replica), r.disk.data
	f.replicas[id] = r
}

// newGuest prepares a replica whose name the fleet has never seen.
func (f *Fleet) newGuest() (*replica, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	id := fmt.Sprint("g", len(f.guests))
	r, err := f.newReplica(id, f.hubConfig(id, ""))
	if err == nil {
		f.guests = append(f.guests, r)
	}
	return r, err
}

// note adds to the journal, in the time zone of the audit logs.
func (f *Fleet) note(format string, args ...any) {
	fmt.Fprintln(f.journal, time.Now().UTC().Format("15:04:05.000"), fmt.Sprintf(format, args...))
}
