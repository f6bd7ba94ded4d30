package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/inspect"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/view"
	"flotilla.dev/flotilla/shard"
)

// The resources that RBAC is asked about.
const (
	resourceApps     = "fleetapps"
	resourceSets     = "fleetsets"
	resourceClusters = "fleetclusters"
)

const (
	defaultRows, maxRows = 100, 10000
	maxFilter            = 2048
	treeTimeout          = 15 * time.Second
	diffTimeout          = 2 * time.Minute
)

// snapshot holds what the user may list.
func (d *dashboard) snapshot(c call) (*view.Snapshot, error) {
	if err := d.Current(); err != nil {
		return nil, apierrors.NewServiceUnavailable("this server's view of the hub is not current: " + err.Error())
	}
	var failure error
	lister := func(resource string) func(namespace string) bool {
		known := map[string]bool{}
		ask := func(namespace string) bool {
			if _, asked := known[namespace]; !asked && failure == nil {
				known[namespace], failure = c.user.May(c.Context(), signin.Right{Verb: "list", Resource: resource, Namespace: namespace})
			}
			return known[namespace]
		}
		return func(namespace string) bool { return ask("") || ask(namespace) }
	}
	w, listsApps, listsSets := d.mirror.snapshot(), lister(resourceApps), lister(resourceSets)
	w.Live, w.SeesClusters = d.Live, lister(resourceClusters)(d.Namespace)
	if d.Doubt != nil {
		w.Doubt = d.Doubt()
	}
	w.Apps = slices.DeleteFunc(w.Apps, func(app *v1alpha1.AppSummary) bool { return !listsApps(app.Namespace) })
	maps.DeleteFunc(w.Sets, func(key types.NamespacedName, _ *v1alpha1.FleetSet) bool { return !listsSets(key.Namespace) })
	return w, failure
}

// key checks the right to get the object in the path before anything tells whether it exists.
func (d *dashboard) key(c call, resource, subresource string) (types.NamespacedName, error) {
	key := types.NamespacedName{Namespace: cmp.Or(c.PathValue("namespace"), d.Namespace), Name: c.PathValue("name")}
	return key, c.user.Must(c.Context(), signin.Right{Verb: "get", Resource: resource, Subresource: subresource, Namespace: key.Namespace, Name: key.Name})
}

// open is key and snapshot, for the view of one object.
func (d *dashboard) open(c call, resource string) (types.NamespacedName, *view.Snapshot, error) {
	key, err := d.key(c, resource, "")
	if err != nil {
		return key, nil, err
	}
	w, err := d.snapshot(c)
	return key, w, err
}

func absent(kind string, key types.NamespacedName) error {
	err := apierrors.NewNotFound(schema.GroupResource{}, "")
	err.ErrStatus.Message = fmt.Sprintf("there is no %s %s in namespace %s", kind, key.Name, key.Namespace)
	return err
}

func filterOf(c call) (filter view.Filter, err error) {
	if len(c.URL.RawQuery) > maxFilter {
		return filter, apierrors.NewBadRequest(fmt.Sprintf("the filters may take %d bytes", maxFilter))
	}
	query := c.URL.Query()
	filter.Search, filter.State = query.Get("q"), view.State(query.Get("state"))
	if filter.State != "" && !slices.Contains(view.States, filter.State) {
		return filter, apierrors.NewBadRequest(fmt.Sprintf("state must be one of %v", view.States))
	}
	if filter.Selector, err = labels.Parse(query.Get("labels")); err != nil {
		return filter, apierrors.NewBadRequest("the labels are no selector such as env=prod,region!=eu: " + err.Error())
	}
	filter.Limit, err = number(c.Request, "limit", defaultRows, maxRows)
	return filter, err
}

func (d *dashboard) fleet(c call) (view.Fleet, error) {
	filter, err := filterOf(c)
	if err != nil {
		return view.Fleet{}, err
	}
	w, err := d.snapshot(c)
	if err == nil && len(w.Apps)+len(w.Sets) == 0 && !w.SeesClusters {
		// An empty fleet and one that the user may not see must not look alike.
		err = c.user.Must(c.Context(), signin.Right{Verb: "list", Resource: resourceApps, Namespace: d.Namespace})
	}
	if err != nil {
		return view.Fleet{}, err
	}
	return w.Fleet(filter), nil
}

func (d *dashboard) sets(c call) (view.Sets, error) {
	w, err := d.snapshot(c)
	if err == nil && len(w.Sets) == 0 {
		err = c.user.Must(c.Context(), signin.Right{Verb: "list", Resource: resourceSets, Namespace: d.Namespace})
	}
	if err != nil {
		return view.Sets{}, err
	}
	return w.AllSets(), nil
}

func (d *dashboard) set(c call) (view.Set, error) {
	key, w, err := d.open(c, resourceSets)
	if err != nil {
		return view.Set{}, err
	}
	set := d.mirror.set(key)
	if set == nil {
		return view.Set{}, absent("FleetSet", key)
	}
	may, err := rightsOver(c, key)
	w.Sets[key] = set
	return w.Set(set, may), err
}

func (d *dashboard) app(c call) (view.App, error) {
	key, w, err := d.open(c, resourceApps)
	if err != nil {
		return view.App{}, err
	}
	app, _, err := d.whole(c, key)
	if err != nil {
		return view.App{}, err
	}
	return w.App(app), nil
}

// whole returns an app with all of its status, and the cluster that it is on, which may be nil.
func (d *dashboard) whole(c call, key types.NamespacedName) (app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster, err error) {
	summary, cluster := d.mirror.find(key)
	if summary != nil {
		app, err = d.Apps.Whole(c.Context(), summary)
	}
	switch {
	case app == nil && err == nil, apierrors.IsNotFound(err):
		return nil, nil, absent("FleetApp", key)
	case err != nil:
		// The request was flotilla's, so its status code says nothing of the user.
		return nil, nil, apierrors.NewServiceUnavailable(fmt.Sprintf("read app %s on the hub: %s", key.Name, err))
	}
	return app, cluster, nil
}

func (d *dashboard) cluster(c call) (view.Cluster, error) {
	w, err := d.snapshot(c)
	if err != nil {
		return view.Cluster{}, err
	}
	// Rights go by the object's name. One who lacks them is answered as if no cluster had the name.
	cluster, _ := w.Clusters.Named(c.PathValue("name"))
	if cluster == nil || c.user.Must(c.Context(), signin.Right{Verb: "get", Resource: resourceClusters, Namespace: d.Namespace, Name: cluster.Name}) != nil {
		key, err := d.key(c, resourceClusters, "")
		return view.Cluster{}, cmp.Or(err, absent("FleetCluster", key))
	}
	w.SeesClusters = true
	return w.Cluster(cluster, d.mirror.recentHandoffs(func(h view.Handoff) bool {
		return h.Kind == string(shard.KindCluster) && h.Name == cluster.Name
	})), nil
}

// survey lists the replicas with config's rights, over connections that calls share.
func survey(ctx context.Context, config *rest.Config, namespace string) (shard.Overview, error) {
	transport, err := rest.TransportFor(config)
	if err != nil {
		return shard.Overview{}, err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return shard.Overview{}, err
	}
	operator, err := shard.NewOperator(&rest.Config{Host: server.String(), Transport: transport}, namespace)
	if err != nil {
		return shard.Overview{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	return operator.List(ctx)
}

func (d *dashboard) shards(c call) (view.Shards, error) {
	// The survey is made as the user, so it also shows the right to list clusters.
	overview, err := survey(c.Context(), c.user.Config, d.Namespace)
	if err != nil {
		return view.Shards{}, err
	}
	w, err := d.snapshot(c)
	if err != nil {
		return view.Shards{}, err
	}
	return w.Shards(overview, d.mirror.recentHandoffs(func(h view.Handoff) bool {
		return h.Kind == string(shard.KindCluster) || w.Sets[types.NamespacedName{Namespace: h.Namespace, Name: h.Name}] != nil
	})), nil
}

// readMember reads an app's cluster with flotilla's credentials, for a user who may get that subresource of the app.
func readMember[T any](d *dashboard, c call, subresource string, timeout time.Duration,
	read func(context.Context, *v1alpha1.FleetApp, *v1alpha1.FleetCluster) (T, error)) (none T, _ error) {
	key, err := d.key(c, resourceApps, subresource)
	if err != nil {
		return none, err
	}
	app, cluster, err := d.whole(c, key)
	if err != nil {
		return none, err
	}
	if cluster == nil || cluster.Status.Connection.State == v1alpha1.ConnectionDisconnected {
		return none, apierrors.NewServiceUnavailable("app " + key.Name + " has no connected cluster to ask")
	}
	ctx, cancel := context.WithTimeout(c.Context(), timeout)
	defer cancel()
	select {
	case d.memberReads <- struct{}{}:
		defer func() { <-d.memberReads }()
	case <-ctx.Done():
		return none, apierrors.NewServiceUnavailable("too many clusters are being read for the dashboard: try again")
	}
	answer, err := read(ctx, app, cluster)
	if err != nil {
		// The member's status code must not pass for the hub's word on the user.
		return none, fmt.Errorf("read app %s on cluster %s: %s", key.Name, cluster.DisplayName(), err.Error())
	}
	return answer, nil
}

func (d *dashboard) tree(c call) (inspect.Tree, error) {
	return readMember(d, c, "tree", treeTimeout, func(ctx context.Context, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster) (inspect.Tree, error) {
		config, err := d.Reach(ctx, app, cluster)
		if err != nil {
			return inspect.Tree{}, err
		}
		config.QPS, config.ContentType, config.WarningHandlerWithContext = -1, "application/vnd.kubernetes.protobuf", rest.NoWarnings{}
		member, err := kubernetes.NewForConfig(config)
		if err != nil {
			return inspect.Tree{}, err
		}
		return inspect.ReadTree(ctx, member, app), nil
	})
}

func (d *dashboard) diff(c call) (inspect.Diff, error) {
	return readMember(d, c, "diff", diffTimeout, func(ctx context.Context, app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster) (inspect.Diff, error) {
		objects, err := d.Diff(ctx, app.DeepCopy(), cluster)
		if err != nil {
			return inspect.Diff{}, err
		}
		return inspect.DescribeDiff(objects)
	})
}
