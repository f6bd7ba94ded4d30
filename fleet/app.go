package fleet

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/cloud"
	"flotilla.dev/flotilla/fleet/internal/controller/app"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/filestore"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/review"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// DiffApp renders an app here, and returns what a sync would change, by its cluster's dry run.
// revisions is empty, or overrides each source's. It reads the credentials of the cluster and of
// the sources from the Secrets of namespace, which is the controller's. allowExec lists the
// commands that the cluster's credentials may run, and plugins is as in RenderOptions.
func DiffApp(ctx context.Context, hubConfig *rest.Config, namespace string, a *v1alpha1.FleetApp, revisions, allowExec []string, plugins ...ManifestFile) ([]clusters.ObjectDiff, error) {
	if err := decide.ProjectRefusal(a); err != nil {
		return nil, err
	}
	local, err := RenderOptions{Plugins: plugins}.plugins()
	if err != nil {
		return nil, err
	}
	c, err := NewClient(hubConfig)
	if err != nil {
		return nil, err
	}
	id, key, err := hub.ReadIdentity(ctx, c, namespace)
	if err != nil {
		return nil, err
	}
	registered, err := registry.ClustersFor(ctx, c, namespace, a)
	if err != nil {
		return nil, err
	}
	cluster, err := registry.Connect(ctx, c, hubConfig, namespace, registered, a.Spec.Destination, allowExec...)
	if err != nil {
		return nil, err
	}
	defer cluster.Close()

	dir, err := os.MkdirTemp("", "flotilla-diff-")
	if err != nil {
		return nil, fmt.Errorf("make a directory for the sources: %w", err)
	}
	defer os.RemoveAll(dir)
	listOnce := sync.OnceValues(func() ([]corev1.Secret, error) {
		// The rest are mostly the credentials of other clusters.
		var repositories, keys corev1.SecretList
		ofSources := fmt.Sprintf("%s in (%s,%s)", v1alpha1.LabelArgoSecretType, v1alpha1.SecretTypeRepository, v1alpha1.SecretTypeRepoCreds)
		err := c.List(ctx, &repositories, client.InNamespace(namespace), &client.ListOptions{Raw: &metav1.ListOptions{LabelSelector: ofSources}})
		if err == nil {
			err = c.List(ctx, &keys, client.InNamespace(namespace), client.HasLabels{v1alpha1.LabelSecretType})
		}
		return append(repositories.Items, keys.Items...), err
	})
	secrets := func(context.Context) ([]corev1.Secret, error) { return listOnce() }
	configMap := func(ctx context.Context, name string) (map[string]string, error) {
		var found corev1.ConfigMap
		err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &found)
		return found.Data, client.IgnoreNotFound(err)
	}
	quiet := slog.New(slog.DiscardHandler)
	sources, err := source.New(source.Options{
		Dir: dir, UserSSH: true, Cloud: cloud.FromEnvironment(), Secrets: secrets, ConfigMap: configMap, Log: quiet,
		Files: filestore.Reader{Client: c, Namespace: namespace, Key: key},
	})
	if err != nil {
		return nil, err
	}
	options, err := withSettingsRead(ctx, render.Options{Sources: sources, Secrets: secrets, DigestKey: key, Plugins: local, Log: quiet}, c, namespace, registered)
	if err != nil {
		return nil, err
	}
	renderer, err := render.New(options)
	if err != nil {
		return nil, err
	}
	defer renderer.Close()
	return app.Diff(ctx, review.Ancestry{Live: c, Sets: c, HubID: id, Key: key, Renderer: renderer}, cluster, a, revisions)
}
