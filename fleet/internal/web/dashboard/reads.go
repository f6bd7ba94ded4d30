package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/view"
	"flotilla.dev/flotilla/rollout"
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
)

// snapshot holds what the user may list.
func (d *dashboard) snapshot(c call) (*view.Snapshot, error) {
	if err := d.Current(); err != nil {
		return nil, apierrors.NewServiceUnavailable("this server's view of the hub is not current: " + err.Error())
	}
	if d.NeedApps != nil {
		if err := d.NeedApps(c.Context()); err != nil {
			return nil, apierrors.NewServiceUnavailable("this server has yet to read all apps: " + err.Error())
		}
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

// find returns an app and the cluster that its status names, which may be nil.
func (d *dashboard) find(ctx context.Context, key types.NamespacedName) (*v1alpha1.AppSummary, *v1alpha1.FleetCluster, error) {
	if d.NeedApp != nil {
		if err := d.NeedApp(ctx, key); err != nil {
			return nil, nil, unreadable(key, err)
		}
	}
	app, cluster := d.mirror.find(key)
	if app == nil {
		return nil, nil, absent("FleetApp", key)
	}
	return app, cluster, nil
}

// unreadable is for a request of flotilla's own, whose status code says nothing of the user.
func unreadable(app types.NamespacedName, err error) error {
	return apierrors.NewServiceUnavailable(fmt.Sprintf("read app %s on the hub: %s", app.Name, err))
}

// key checks the right to get the object in the path before anything tells whether it exists.
func (d *dashboard) key(c call, resource string) (types.NamespacedName, error) {
	key := types.NamespacedName{Namespace: cmp.Or(c.PathValue("namespace"), d.Namespace), Name: c.PathValue("name")}
	return key, c.user.Must(c.Context(), signin.Right{Verb: "get", Resource: resource, Namespace: key.Namespace, Name: key.Name})
}

// open is key and snapshot, for the view of one object.
func (d *dashboard) open(c call, resource string) (types.NamespacedName, *view.Snapshot, error) {
	key, err := d.key(c, resource)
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

func filterOf(c call, rows int) (filter view.Filter, err error) {
	if len(c.URL.RawQuery) > maxFilter {
		return filter, apierrors.NewBadRequest(fmt.Sprintf("the filters may take %d bytes", maxFilter))
	}
	query := c.URL.Query()
	filter.Search, filter.State = query.Get("q"), view.State(query.Get("state"))
	filter.Namespace, filter.Set, filter.Cluster = query.Get("namespace"), query.Get("set"), query.Get("cluster")
	if filter.State != "" && !slices.Contains(view.States, filter.State) {
		return filter, apierrors.NewBadRequest(fmt.Sprintf("state must be one of %v", view.States))
	}
	if filter.Selector, err = labels.Parse(query.Get("labels")); err != nil {
		return filter, apierrors.NewBadRequest("the labels are no selector such as env=prod,region!=eu: " + err.Error())
	}
	filter.Limit, err = number(c.Request, "limit", rows, maxRows)
	return filter, err
}

// listed answers with a filtered view. An empty one and one that the user may not see must not look alike.
func listed[T any](d *dashboard, resource string, rows int, build func(*view.Snapshot, view.Filter) T) func(call) (T, error) {
	return func(c call) (none T, _ error) {
		filter, err := filterOf(c, rows)
		if err != nil {
			return none, err
		}
		w, err := d.snapshot(c)
		if err == nil && len(w.Sets) == 0 && (resource == resourceSets || len(w.Apps) == 0 && !w.SeesClusters) {
			err = d.mustListSomewhere(c, resource)
		}
		if err != nil {
			return none, err
		}
		return build(w, filter), nil
	}
}

func (d *dashboard) mustListSomewhere(c call, resource string) error {
	for _, namespace := range d.Namespaces() {
		if lists, err := c.user.May(c.Context(), signin.Right{Verb: "list", Resource: resource, Namespace: namespace}); lists || err != nil {
			return err
		}
	}
	return c.user.Must(c.Context(), signin.Right{Verb: "list", Resource: resource, Namespace: d.Namespace})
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

func (d *dashboard) setDiff(c call) (rollout.Diffs, error) {
	key, err := d.key(c, resourceSets)
	if err != nil {
		return rollout.Diffs{}, err
	}
	set := d.mirror.set(key)
	if set == nil {
		return rollout.Diffs{}, absent("FleetSet", key)
	}
	diffs, err := rollout.DiffsOf(&set.Status, c.URL.Query().Get("step"))
	if err != nil {
		return diffs, apierrors.NewBadRequest(err.Error())
	}
	return diffs, nil
}

func (d *dashboard) cluster(c call) (view.Cluster, error) {
	w, err := d.snapshot(c)
	if err != nil {
		return view.Cluster{}, err
	}
	// Rights go by the object's name. One who lacks them is answered as if no cluster had the name.
	cluster, _ := w.Clusters.Named(c.PathValue("name"))
	if cluster == nil || c.user.Must(c.Context(), signin.Right{Verb: "get", Resource: resourceClusters, Namespace: d.Namespace, Name: cluster.Name}) != nil {
		key, err := d.key(c, resourceClusters)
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
