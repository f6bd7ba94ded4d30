package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"flotilla.dev/flotilla/fleet"
)

func newControllerCommand() *cobra.Command {
	var (
		options             fleet.Options
		logLevel, logFormat string
	)
	cmd := &cobra.Command{
		Use:   "controller",
		Short: "Run one replica of the controller",
		Long: `Run one replica of the controller. Replicas in one namespace find each other through
their Leases, and share the clusters and sets among themselves.`,
		Example: "  flotilla controller -n flotilla --id laptop",
		Args:    cobra.NoArgs,
	}
	hub := addHubFlags(cmd)
	hostname, _ := os.Hostname()
	flags := cmd.Flags()
	flags.StringVar(&options.ID, "id", strings.ToLower(hostname), "this replica's name, unique in the namespace")
	flags.StringVar(&options.DataDir, "data-dir", "", "directory for caches, which can be deleted at any time (default under the user's cache directory)")
	flags.StringVar(&options.GossipBind, "gossip-bind", "0.0.0.0:7946", "address for gossip, TCP and UDP")
	flags.StringVar(&options.GossipAdvertise, "gossip-advertise", "", "IP or IP:PORT at which other replicas reach this one (default from --gossip-bind)")
	flags.StringToStringVar(&options.Labels, "labels", nil, "this replica's labels, for a FleetCluster's replicaSelector")
	flags.StringArrayVar(&options.AllowExec, "allow-exec", nil, "a command that a cluster's credentials may run; repeat for more")
	flags.StringArrayVar(&options.PluginSockets, "plugin-socket", nil, "the socket of a config management plugin that flotilla plugin serve runs; repeat for more")
	flags.BoolVar(&options.ObserveOnly, "observe-only", false, "only compare, and write to no cluster that flotilla cutover has not handed over")
	flags.StringVar(&options.HTTPBind, "http-bind", "0.0.0.0:8080", "address for the dashboard, /metrics, /healthz and /readyz")
	flags.StringVar(&options.Agents.Bind, "agent-bind", "", "IP:PORT at which agents dial in, over TLS or from an ingress that ends it (default none)")
	flags.StringVar(&options.Agents.CertFile, "agent-tls-cert-file", "", "the certificate for --agent-bind (default a self-signed one)")
	flags.StringVar(&options.Agents.KeyFile, "agent-tls-key-file", "", "the key of --agent-tls-cert-file")
	flags.StringVar(&options.PprofBind, "pprof-bind", "", "loopback address for Go's profiles, under /debug/pprof/ (default none)")
	addDashboardFlags(cmd, &options.Dashboard)
	flags.DurationVar(&options.Poll, "poll-interval", time.Minute, "how often sources are read again")
	flags.DurationVar(&options.CacheAudit, "cache-audit-interval", 10*time.Minute, "mean time between two checks of a cached kind against its cluster")
	flags.DurationVar(&options.CacheRetention, "cache-retention", 15*time.Minute, "how long the cache file of a cluster that has moved away is kept")
	flags.DurationVar(&options.SourceRetention, "source-retention", 7*24*time.Hour, "how long the copy of a revision that nothing opens is kept")
	flags.BoolVar(&options.MetricsPerApp, "metrics-per-app", false, "add the metric flotilla_app_info, with one series for each app")
	flags.BoolVar(&options.MetricsArgoCD, "metrics-argocd", false, "add argocd_app_info and argocd_app_sync_total, for boards and alerts made for Argo CD")
	flags.StringVar(&logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&logFormat, "log-format", "text", "text or json")

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if options.Log, err = newLogger(cmd.ErrOrStderr(), logLevel, logFormat); err != nil {
			return err
		}
		klog.SetSlogLogger(options.Log)
		ctrllog.SetLogger(logr.FromSlogHandler(options.Log.Handler()))
		if options.Hub, options.Namespace, err = hub.config(); err != nil {
			return err
		}
		if options.DataDir == "" {
			cache, err := os.UserCacheDir()
			if err != nil {
				return fmt.Errorf("choose a data directory; set --data-dir: %w", err)
			}
			options.DataDir = filepath.Join(cache, "flotilla", "data", options.Namespace, options.ID)
		}
		if err := fleet.LimitHeap(); err != nil {
			return err
		}
		return fleet.Run(cmd.Context(), options)
	}
	return cmd
}

func newLogger(w io.Writer, level, format string) (*slog.Logger, error) {
	var threshold slog.Level
	if err := threshold.UnmarshalText([]byte(level)); err != nil {
		return nil, fmt.Errorf("--log-level: use debug, info, warn or error, not %q", level)
	}
	options := &slog.HandlerOptions{Level: threshold}
	switch format {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("--log-format: use text or json, not %q", format)
}

func addDashboardFlags(cmd *cobra.Command, o *fleet.DashboardOptions) {
	flags := cmd.Flags()
	flags.StringVar(&o.CertFile, "tls-cert-file", "", "the dashboard's certificate (default a self-signed one)")
	flags.StringVar(&o.KeyFile, "tls-key-file", "", "the key of --tls-cert-file")
	flags.BoolVar(&o.BehindProxy, "behind-tls-proxy", false, "serve the dashboard over plain HTTP too, because TLS ends at a proxy in front")
	flags.StringVar(&o.OIDCIssuer, "oidc-issuer", "", "URL of an OIDC provider whose ID tokens the hub accepts, for signing in to the dashboard")
	flags.StringVar(&o.OIDCClientID, "oidc-client-id", "", "the dashboard's client at that provider")
	flags.StringVar(&o.OIDCSecretFile, "oidc-client-secret-file", "", "file with that client's secret, unless it is a public client")
	flags.StringVar(&o.OIDCCAFile, "oidc-ca-file", "", "file with the provider's CA (default the system's)")
	flags.StringSliceVar(&o.OIDCScopes, "oidc-scopes", []string{"email", "profile"}, "scopes to ask for besides openid, such as groups and offline_access")
}
