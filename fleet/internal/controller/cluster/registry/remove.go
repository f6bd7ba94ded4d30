package registry

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/agent"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// Removal asks for a registration to be removed.
type Removal struct {
	// Name is the FleetCluster's, or the one that destinations use.
	Name string
	// Force removes a cluster that still has apps.
	Force bool
	// Cascade first has the apps delete their objects. Reason is the record of why.
	Cascade bool
	Reason  string
	// Waiting, if set, is told what a cascade waits for.
	Waiting func(what string)
	// Context returns the administrator's access by the name of a kubeconfig context.
	Context func(name string) (*rest.Config, error)
}

// Removed lists what Remove deleted, and what is left to do by hand.
type Removed struct {
	Deleted []string
	// Left says which objects of the account are still on the cluster, and why. It may be empty.
	Left string
}

// Named returns the FleetCluster that a person has named.
func Named(ctx context.Context, reader client.Reader, namespace, name string) (*v1alpha1.FleetCluster, error) {
	// No other cluster can come before one that has the name in both ways, so the rest need not be read.
	var own v1alpha1.FleetCluster
	if reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &own) == nil && own.DisplayName() == name {
		return &own, nil
	}
	clusters, err := readClusters(ctx, reader, namespace)
	if err != nil {
		return nil, err
	}
	cluster, err := destination.IndexOf(clusters).Named(name)
	if errors.Is(err, destination.ErrUnregistered) {
		err = fmt.Errorf("cluster %q in namespace %s %w", name, namespace, destination.ErrUnregistered)
	}
	return cluster, err
}

// Remove deletes a registration. What apps have applied to the cluster stays there, unless r cascades.
func Remove(ctx context.Context, hubClient client.Client, namespace string, r Removal) (removed Removed, err error) {
	cluster, err := Named(ctx, hubClient, namespace, r.Name)
	if err != nil {
		return removed, err
	}
	switch origin(cluster) {
	case OriginHub:
		return removed, errors.New("the hub is always registered: leave it out of a set with a selector")
	case OriginClusterAPI:
		return removed, fmt.Errorf("cluster %s comes from Cluster API's Secret %s, and goes when that does", cluster.DisplayName(), secretOf(cluster))
	}
	var emptied []v1alpha1.FleetApp
	if r.Cascade {
		emptied, err = evict(ctx, hubClient, cluster, r)
	} else if !r.Force {
		err = checkUnused(ctx, hubClient, cluster)
	}
	if err != nil {
		return removed, err
	}
	made, err := accountOf(ctx, hubClient, cluster)
	if err != nil {
		return removed, err
	}

	// The Secret goes first: an Argo CD Secret would give the FleetCluster back, and an agent is revoked with its own.
	if made != nil || cluster.Spec.Agent != nil || origin(cluster) == OriginArgoCD {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: secretOf(cluster)}}
		if err := deleteAll(ctx, hubClient, []client.Object{secret}); err != nil {
			return removed, fmt.Errorf("on the hub: %w", err)
		}
		removed.Deleted = append(removed.Deleted, describe(secret)+" on the hub")
	}
	if err := client.IgnoreNotFound(hubClient.Delete(ctx, cluster)); err != nil {
		return removed, fmt.Errorf("delete FleetCluster %s on the hub: %w", cluster.Name, err)
	}
	removed.Deleted = append(removed.Deleted, fmt.Sprintf("FleetCluster %s/%s on the hub", namespace, cluster.Name))
	if cluster.Spec.Agent != nil {
		removed.Left = "the agent is revoked, but still runs: on the cluster, delete its Namespace and the bindings of that name, by default " + agent.DefaultNamespace
	}
	lone, err := deleteLone(ctx, hubClient, emptied)
	if removed.Deleted = append(removed.Deleted, lone...); err != nil || made == nil {
		return removed, err
	}

	var names []string
	for _, obj := range made.objects() {
		names = append(names, describe(obj))
	}
	if err := made.revoke(ctx, r.Context); err != nil {
		removed.Left = fmt.Sprintf("delete %s on the cluster yourself, because context %s could not: %v", strings.Join(names, ", "), made.Context, err)
		return removed, nil
	}
	for _, name := range names {
		removed.Deleted = append(removed.Deleted, name+" on the cluster")
	}
	return removed, nil
}

func checkUnused(ctx context.Context, reader client.Reader, cluster *v1alpha1.FleetCluster) error {
	lister, err := hub.NewLister(ctx, reader, cluster.Namespace, cluster.Name)
	if err != nil {
		return err
	}
	apps, err := lister.Apps(ctx)
	if err != nil {
		return err
	}
	var users []string
	// The user may have no right to list the others.
	index := destination.IndexOf(append(lister.Clusters, *cluster))
	for _, app := range apps {
		target, _ := index.Find(app.Spec.Destination)
		switch waits := target != nil && target.Name == cluster.Name; {
		case app.Namespace == cluster.Namespace && (waits || app.Status.Cluster == cluster.Name):
			users = append(users, app.Name)
		case app.Status.Cluster == cluster.Name:
			// A team's app has the cluster only once its project has allowed that.
			users = append(users, app.Namespace+"/"+app.Name)
		}
	}
	if len(users) == 0 {
		return nil
	}
	if len(users) > 5 {
		users = append(users[:5], fmt.Sprintf("%d more", len(users)-5))
	}
	return fmt.Errorf("cluster %s still has apps (%s): pass --force to leave their objects running, or --cascade to delete them",
		cluster.DisplayName(), strings.Join(users, ", "))
}

func (a account) revoke(ctx context.Context, access func(context string) (*rest.Config, error)) error {
	config, err := access(a.Context)
	if err != nil {
		return err
	}
	member, identity, err := reach(ctx, config, a.Namespaces)
	if err != nil {
		return err
	}
	if identity != a.Identity {
		return errors.New("it now reaches another cluster")
	}
	return deleteAll(ctx, member, a.objects())
}
