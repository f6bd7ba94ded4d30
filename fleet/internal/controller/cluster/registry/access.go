package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/cloud"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// The keys of a credentials Secret.
const (
	keyServer     = "server"
	keyConfig     = "config"
	keyKubeconfig = "kubeconfig"
	keyClusterAPI = "value"
)

// Access turns registrations into connections.
type Access struct {
	// Hub is the process's own connection, which reaches the cluster in-cluster.
	Hub *rest.Config
	// AllowExec lists the commands that credentials may run.
	AllowExec []string
	// Cloud is nil outside a replica: a Secret on the hub must not be able to ask for the tokens of a user's machine.
	Cloud *cloud.Identities
	// Tunnel, if set, returns this process's own way to a cluster that has an agent, or nil.
	Tunnel func(*v1alpha1.FleetCluster) http.RoundTripper
}

// Credentials returns the data of a cluster's Secret, or nil if it needs none.
func Credentials(ctx context.Context, reader client.Reader, cluster *v1alpha1.FleetCluster) (map[string][]byte, error) {
	if cluster.Spec.SecretRef == nil {
		return nil, nil
	}
	var secret corev1.Secret
	err := reader.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Spec.SecretRef.Name}, &secret)
	if apierrors.IsNotFound(err) && cluster.Spec.Agent != nil {
		return nil, fmt.Errorf("the Secret %s of cluster %s does not exist, so no agent is admitted: run flotilla cluster invite", cluster.Spec.SecretRef.Name, cluster.DisplayName())
	} else if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("the Secret %s of cluster %s does not exist: create it, or correct spec.secretRef", cluster.Spec.SecretRef.Name, cluster.DisplayName())
	} else if err != nil {
		return nil, fmt.Errorf("read the Secret of cluster %s: %w", cluster.DisplayName(), err)
	}
	return secret.Data, nil
}

// Options returns how to reach a cluster with what Credentials gave.
func (a Access) Options(cluster *v1alpha1.FleetCluster, credentials map[string][]byte) (_ clusters.Options, err error) {
	if err := CheckSpec(cluster.Spec); err != nil {
		return clusters.Options{}, fmt.Errorf("FleetCluster %s is not valid: %w", cluster.Name, err)
	}
	var config *rest.Config
	if cluster.Spec.Agent != nil {
		config, err = a.agentConfig(cluster, credentials)
	} else {
		config, err = a.config(cluster.Spec.Server, credentials)
	}
	if err != nil {
		return clusters.Options{}, fmt.Errorf("the Secret %s of cluster %s cannot be used: %w", secretOf(cluster), cluster.DisplayName(), err)
	}
	return clusters.Options{
		Name: cluster.DisplayName(), Config: config,
		Namespaces: cluster.Spec.Namespaces, ClusterResources: cluster.Spec.ClusterResources,
	}, nil
}

func (a Access) config(server string, data map[string][]byte) (config *rest.Config, err error) {
	inCluster := destination.SameServer(server, v1alpha1.InClusterServer)
	switch {
	case len(data[keyConfig]) > 0:
		config, err = a.fromArgoConfig(data[keyConfig])
	case len(data[keyKubeconfig]) > 0:
		config, err = fromKubeconfig(data[keyKubeconfig])
	case len(data[keyClusterAPI]) > 0:
		config, err = fromKubeconfig(data[keyClusterAPI])
	case inCluster || len(data[keyServer]) > 0:
		config = &rest.Config{}
	default:
		err = fmt.Errorf("it has none of the keys %s, %s and %s", keyConfig, keyKubeconfig, keyClusterAPI)
	}
	if err != nil {
		return nil, err
	}
	// Otherwise whoever may edit a FleetCluster could have any cluster's token sent to a server of theirs.
	named := slices.DeleteFunc([]string{strings.TrimSpace(string(data[keyServer])), config.Host}, func(url string) bool { return url == "" })
	for _, url := range named {
		if !destination.SameServer(url, server) {
			return nil, fmt.Errorf("it is for another server than %s: make spec.server and the Secret agree", server)
		}
	}
	builtIn := a.builtIn(config)
	if !builtIn {
		if err := a.checkExec(config.ExecProvider); err != nil {
			return nil, err
		}
	}
	if config.Host = server; inCluster {
		config = a.hubConfig(config)
	}
	if builtIn {
		err = a.signInToCloud(config, len(named) > 0)
	}
	return config, err
}

// hubConfig reaches the hub as this process does, but as someone else if the Secret has a login.
func (a Access) hubConfig(given *rest.Config) *rest.Config {
	if given.BearerToken == "" && given.Username == "" && len(given.CertData) == 0 && given.ExecProvider == nil {
		return rest.CopyConfig(a.Hub)
	}
	config := rest.AnonymousClientConfig(a.Hub)
	config.BearerToken, config.Username, config.Password = given.BearerToken, given.Username, given.Password
	config.CertData, config.KeyData, config.ExecProvider = given.CertData, given.KeyData, given.ExecProvider
	return config
}

// loaderVariables would make an allowed command run other code.
var loaderVariables = []string{"LD_", "DYLD_", "PYTHON", "NODE_OPTIONS", "BASH_", "ENV=", "PATH=", "SHELLOPTS=", "CLOUDSDK_PYTHON"}

func (a Access) checkExec(plugin *clientcmdapi.ExecConfig) error {
	if plugin == nil {
		return nil
	}
	if plugin.Command == "" {
		return errors.New("its credential plugin has no command")
	}
	if !slices.Contains(a.AllowExec, plugin.Command) {
		return fmt.Errorf("it runs the command %q, which is not allowed: if you trust it, pass --allow-exec=%[1]s", plugin.Command)
	}
	for _, variable := range plugin.Env {
		if slices.ContainsFunc(loaderVariables, func(prefix string) bool { return strings.HasPrefix(variable.Name+"=", prefix) }) {
			return fmt.Errorf("it sets %.40q for its credential plugin, which could run another program: set that on the controller instead", variable.Name)
		}
	}
	plugin.InteractiveMode = clientcmdapi.NeverExecInteractiveMode
	return nil
}

// ClustersFor returns, for a command, enough of the clusters to find an app's and to tell whether that is the hub.
// Those are two if the app's status is current, as with Index.ClusterOf, and otherwise all.
func ClustersFor(ctx context.Context, reader client.Reader, namespace string, app *v1alpha1.FleetApp) (*destination.Index, error) {
	var own, inCluster v1alpha1.FleetCluster
	read := func(name string, into *v1alpha1.FleetCluster) bool {
		return name != "" && reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into) == nil
	}
	if app.Status.ObservedGeneration == app.Generation && read(app.Status.Cluster, &own) && read(v1alpha1.InClusterName, &inCluster) {
		two := destination.IndexOf([]v1alpha1.FleetCluster{own, inCluster})
		if found, err := two.Find(app.Spec.Destination); err == nil && found.Name == own.Name && destination.SameServer(inCluster.Spec.Server, v1alpha1.InClusterServer) {
			return two, nil
		}
	}
	registered, err := readClusters(ctx, reader, namespace)
	return destination.IndexOf(registered), err
}

// Connect opens a destination's cluster for a command of the CLI: without a file or watches, and
// with no credential plugin but those in allowExec. The caller closes it.
func Connect(ctx context.Context, reader client.Reader, hubConfig *rest.Config, namespace string, among *destination.Index, d v1alpha1.Destination, allowExec ...string) (*clusters.Cluster, error) {
	cluster, err := among.Find(d)
	if errors.Is(err, destination.ErrUnregistered) {
		return nil, withRefusal(err, firstRefusal(ctx, reader, namespace))
	} else if err != nil {
		return nil, err
	}
	credentials, err := Credentials(ctx, reader, cluster)
	if err != nil {
		return nil, err
	}
	options, err := Access{Hub: hubConfig, AllowExec: allowExec}.Options(cluster, credentials)
	if err != nil {
		return nil, err
	}
	if options.HubID, options.DigestKey, err = hub.ReadIdentity(ctx, reader, namespace); err != nil {
		return nil, err
	}
	return clusters.Open(ctx, options)
}
