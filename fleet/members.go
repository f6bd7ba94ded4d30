package fleet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/peer"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard"
	"flotilla.dev/flotilla/fleet/internal/web/ticket"
	"flotilla.dev/flotilla/fleet/internal/workload"
)

// headerOnBehalfOf names the user of a request that one replica has authorised and passes on to another.
const headerOnBehalfOf = "Flotilla-On-Behalf-Of"

// replicaMembers is a replica's dashboard.Members. Each cluster is reached by its owner, within the app's project.
type replicaMembers struct {
	*replica
	id     string
	access registry.Access
}

func (m replicaMembers) Vouched(r *http.Request, app types.NamespacedName, subresource v1alpha1.AppSubresource) (string, error) {
	if peer.Sent(r) {
		return url.QueryUnescape(r.Header.Get(headerOnBehalfOf))
	}
	if secret := r.Header.Get(ticket.Header); secret != "" {
		return ticket.Redeem(r.Context(), m.hub, secret, app, subresource)
	}
	return "", nil
}

func (m replicaMembers) Relay(v dashboard.Visit) (http.RoundTripper, error) {
	switch name := v.App.Status.ClusterName; {
	case v.Cluster == nil:
		return nil, apierrors.NewServiceUnavailable("cluster " + name + " is no longer registered")
	case v.Cluster.Status.Owner == m.id:
		return nil, nil
	case v.Cluster.Status.Owner == "", peer.Sent(v.Request):
		return nil, apierrors.NewServiceUnavailable("cluster " + name + " has no owner at the moment: try again")
	}
	return toOwner{m.peers.Transport, v}, nil
}

// toOwner sends a visit to the owner of its cluster.
type toOwner struct {
	peers http.RoundTripper
	visit dashboard.Visit
}

func (t toOwner) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Host = t.visit.Cluster.Status.Owner
	r.Header.Set(headerOnBehalfOf, url.QueryEscape(t.visit.User))
	response, err := t.peers.RoundTrip(r)
	if err != nil {
		return nil, fmt.Errorf("reach the owner of cluster %s: %w", t.visit.Cluster.DisplayName(), err)
	}
	return response, nil
}

func (m replicaMembers) Access(ctx context.Context, app *v1alpha1.FleetApp, _ *v1alpha1.FleetCluster) (*workload.Access, error) {
	return m.apps.Access(ctx, app)
}

func (m replicaMembers) FailedHooks(ctx context.Context, app *v1alpha1.FleetApp) (*workload.FailedHooks, error) {
	return workload.LoadFailedHooks(ctx, m.hub.Live, m.hub.DigestKey, app)
}

func (m replicaMembers) Restart(ctx context.Context, app *v1alpha1.FleetApp, request workload.RestartRequest, user string) (workload.Restarted, error) {
	return m.apps.Restart(ctx, app, request, user)
}

func (m replicaMembers) Diff(ctx context.Context, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster, waiting bool) ([]clusters.ObjectDiff, error) {
	if waiting {
		live, err := NewClient(m.hub.Config)
		if err == nil {
			app, err = withWaitingRelease(ctx, live, m.hub.Namespace, app)
		}
		if err != nil {
			return nil, err
		}
	}
	found, err := m.projects.Find(app.Namespace, project.Of(&app.Spec))
	if err != nil {
		return nil, err
	}
	grant, err := found.Grant(client.ObjectKeyFromObject(app), app.Spec.Destination, cluster)
	if err != nil {
		return nil, err
	}
	options, err := memberOptions(ctx, m.hub.Cache, m.access, cluster)
	if err != nil {
		return nil, err
	}
	options.HubID, options.DigestKey = m.hub.ID, m.hub.DigestKey
	member, err := clusters.Open(ctx, options)
	if err != nil && app.Namespace != m.hub.Namespace {
		// The cause names the cluster's address, which a team may not know.
		return nil, errors.New("the cluster does not answer")
	} else if err != nil {
		return nil, err
	}
	defer member.Close()
	return m.apps.Diff(ctx, member, grant, app)
}

func memberOptions(ctx context.Context, hubReader client.Reader, access registry.Access, cluster *v1alpha1.FleetCluster) (clusters.Options, error) {
	credentials, err := registry.Credentials(ctx, hubReader, cluster)
	if err != nil {
		return clusters.Options{}, err
	}
	return access.Options(cluster, credentials)
}
