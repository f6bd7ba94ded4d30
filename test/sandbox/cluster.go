package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/sandbox/kubelet"
	"flotilla.dev/flotilla/test/sandbox/process"
	"flotilla.dev/flotilla/test/sandbox/programs"
)

// ClusterOptions say what a cluster has besides its API server.
type ClusterOptions struct {
	// Hub installs flotilla's CRDs.
	Hub bool
	// Workloads runs kube-controller-manager and the kubelet stand-in. Without them no Deployment
	// becomes ready, no Job runs, no garbage is collected and no namespace finishes its deletion.
	Workloads bool
	// OwnEtcd gives the cluster an etcd that no other shares.
	OwnEtcd bool
	// BriefAudit keeps the bodies of writes out of the audit log.
	BriefAudit bool
	// AuditPolicy takes the place of the sandbox's own.
	AuditPolicy string
	// Flags are added to kube-apiserver's.
	Flags []string
	// HeapLimit is the GOMEMLIMIT of the cluster's servers.
	HeapLimit string
}

// Cluster is one control plane.
type Cluster struct {
	Name string
	// Address is the API server's host:port.
	Address string
	// Config and Client act as UserAdmin, with no rate limit.
	Config *rest.Config
	Client client.WithWatch
	// Kubelet is nil without ClusterOptions.Workloads.
	Kubelet *kubelet.Kubelet

	options            ClusterOptions
	dir                string
	etcd               *etcd
	audit              auditReader
	rbac               rbacMarker
	apiserver, manager *process.Process
	stopKubelet        func()
}

// StartCluster starts a cluster and waits until it is ready. Calls may overlap.
func (s *Sandbox) StartCluster(ctx context.Context, name string, options ClusterOptions) (*Cluster, error) {
	c := &Cluster{Name: name, options: options, audit: auditReader{unanswered: map[string]time.Time{}}, stopKubelet: func() {}}
	if err := s.startCluster(ctx, c); err != nil {
		return nil, fmt.Errorf("start the cluster %s: %w", name, err)
	}
	return c, nil
}

func (s *Sandbox) startCluster(ctx context.Context, c *Cluster) (err error) {
	if c.options.OwnEtcd {
		c.etcd, err = s.startEtcd(ctx)
	} else {
		c.etcd, err = s.sharedEtcd(ctx)
	}
	if err != nil {
		return err
	}
	if c.dir, err = s.dir(c.Name); err != nil {
		return err
	}
	if c.Address, err = process.Address(); err != nil {
		return err
	}
	c.Config = c.ConfigFor(UserAdmin, GroupMasters)
	if c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: Scheme}); err != nil {
		return err
	}
	if c.options.Workloads {
		config := c.ConfigFor(UserKubelet, GroupMasters)
		config.ContentType = "application/vnd.kubernetes.protobuf"
		if c.Kubelet, err = kubelet.New(config); err != nil {
			return err
		}
	}
	if err := c.writeFiles(); err != nil {
		return err
	}
	s.onClose(c.Stop)
	if err := c.Start(ctx); err != nil || !c.options.Hub {
		return err
	}
	return c.InstallCRDs(ctx)
}

// URL is the API server's.
func (c *Cluster) URL() string { return "https://" + c.Address }

// Kubeconfig is a file whose one context, named like the cluster, acts as UserAdmin.
func (c *Cluster) Kubeconfig() string { return c.file("kubeconfig") }

func (c *Cluster) file(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) writeFiles() error {
	serving := servingPair()
	write := func(name string, data []byte) error { return os.WriteFile(c.file(name), data, 0o600) }
	return errors.Join(
		write("ca.crt", authority().certPEM),
		write("serving.crt", serving.certPEM),
		write("serving.key", serving.keyPEM),
		write("audit-policy.yaml", auditPolicy(c.options)),
		WriteKubeconfig(c.Kubeconfig(), Context{Name: c.Name, Config: c.Config}),
		WriteKubeconfig(c.file("manager.kubeconfig"), Context{Name: c.Name, Config: c.ConfigFor(UserControllerManager, GroupMasters)}),
	)
}

// Stop kills the cluster's servers, and leaves its data.
func (c *Cluster) Stop() {
	c.stopKubelet()
	c.manager.Kill()
	c.apiserver.Kill()
}

// Restart is Stop and Start.
func (c *Cluster) Restart(ctx context.Context) error {
	c.Stop()
	return c.Start(ctx)
}

// Start starts a stopped cluster at its old address, and waits until it is ready.
func (c *Cluster) Start(ctx context.Context) (err error) {
	if c.apiserver, err = c.run(ctx, programs.APIServer, c.apiserverFlags()); err != nil {
		return err
	}
	admin, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return err
	}
	if err := c.apiserver.Await(ctx, answers(admin, c.URL()+"/readyz")); err != nil {
		return err
	}
	// /readyz does not wait for the system's namespaces, of which this one is made last.
	if err := c.apiserver.Await(ctx, answers(admin, c.URL()+"/api/v1/namespaces/default")); err != nil {
		return err
	}
	if !c.options.Workloads {
		return nil
	}
	if c.manager, err = c.run(ctx, programs.ControllerManager, c.managerFlags()); err != nil {
		return err
	}
	// The kubelet's complaints about a server that is away would only clutter a test's output.
	background, cancel := context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		c.Kubelet.Run(background)
	}()
	c.stopKubelet = func() { cancel(); <-stopped }
	// The serviceaccount controller's first work shows that the manager runs.
	return c.manager.Await(ctx, answers(admin, c.URL()+"/api/v1/namespaces/default/serviceaccounts/default"))
}

func (c *Cluster) run(ctx context.Context, program programs.Program, flags []string) (*process.Process, error) {
	path, err := program.Path(ctx)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, flags...)
	// Memory is cheaper than processor time where many servers share a machine.
	cmd.Env = []string{"GOGC=250", "GOMEMLIMIT=" + c.options.HeapLimit, "KUBE_FEATURE_WatchListClient=false"}
	return process.Start(cmd, c.file(program.Name+".log"))
}

func (c *Cluster) apiserverFlags() []string {
	host, port, _ := net.SplitHostPort(c.Address)
	return append([]string{
		"--bind-address=" + host, "--advertise-address=" + host, "--secure-port=" + port,
		"--etcd-servers=" + c.etcd.url, "--etcd-prefix=/" + filepath.Base(c.dir),
		"--etcd-compaction-interval=0", "--etcd-count-metric-poll-period=0", "--etcd-db-metric-poll-interval=0",
		"--etcd-healthcheck-timeout=30s", "--etcd-readycheck-timeout=30s",
		"--tls-cert-file=" + c.file("serving.crt"), "--tls-private-key-file=" + c.file("serving.key"),
		"--client-ca-file=" + c.file("ca.crt"), "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.file("serving.key"), "--service-account-signing-key-file=" + c.file("serving.key"),
		"--service-cluster-ip-range=10.96.0.0/16", "--endpoint-reconciler-type=none", "--allow-privileged",
		// These two wait for controllers that do not run here.
		"--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection",
		"--enable-priority-and-fairness=false", "--profiling=false",
		"--audit-policy-file=" + c.file("audit-policy.yaml"), "--audit-log-path=" + c.AuditFile(), "--audit-log-maxsize=100000",
	}, c.options.Flags...)
}

func (c *Cluster) managerFlags() []string {
	controllers := []string{
		"deployment", "replicaset", "statefulset", "daemonset", "job", "ttl-after-finished",
		"garbagecollector", "namespace", "serviceaccount", "serviceaccount-token", "clusterrole-aggregation",
	}
	return []string{
		"--kubeconfig=" + c.file("manager.kubeconfig"), "--controllers=" + strings.Join(controllers, ","),
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=2000",
		"--service-account-private-key-file=" + c.file("serving.key"), "--root-ca-file=" + c.file("ca.crt"),
	}
}
