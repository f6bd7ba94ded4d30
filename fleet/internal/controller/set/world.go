package set

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// world is what one pass sees. The objects are the cache's own, and are never changed.
type world struct {
	// apps are the set's, by name. Their statuses may be briefs.
	apps map[string]*v1alpha1.FleetApp
	*atlas
	// states is what the rollout was told of the apps.
	states       map[string]rollout.App
	releases     map[string]*release.Release
	dependencies rollout.Dependencies
	// pinned holds the index of each pinned app's pin.
	pinned map[string]int
	// unwritable remembers Hub.MayWrite by cluster.
	unwritable map[string]error
	// conflicts says, of each name that the set wants and cannot have, who has it.
	conflicts map[string]string
	// kept says why apps that leave must stay for a successor.
	kept map[string]keptBy
	// rollbackPending says that someone has asked for a rollback, whose sources are being read.
	rollbackPending bool
}

// writable reports whether the set may create or update the app that a record describes.
func (w *world) writable(record *release.App) bool {
	if live := w.apps[record.Name]; live != nil {
		return live.DeletionTimestamp == nil
	}
	return w.conflicts[record.Name] == "" && !record.Retained
}

func (r *runner) look(ctx context.Context) (*world, error) {
	clusters, err := r.atlasOf(ctx, r.set)
	if err != nil {
		return nil, err
	}
	w := &world{atlas: clusters, releases: map[string]*release.Release{}, conflicts: map[string]string{}, unwritable: map[string]error{}}
	reached := r.Hub.AppsVersion(r.set.Namespace)
	w.apps = r.Hub.AppsOf(r.set.Namespace, r.name)
	if r.apps.overlay(w.apps, reached) {
		r.after(aheadFor)
	}
	return w, nil
}

const (
	// aheadFor is how long an app that the cache does not have is believed to exist. It may have been
	// deleted before a pass saw it there.
	aheadFor = 10 * time.Second
	// laggingFor takes its place while the cache has yet to reach the app's version. To create the app
	// again would add to the load that makes the cache lag. A restored hub may never reach that version.
	laggingFor = 2 * time.Minute
)

// appView is what the runner knows of its apps beyond the cache.
type appView struct {
	// ahead holds apps as the API server last returned them, until the cache has caught up.
	ahead map[string]aheadApp
	// checked holds the generation at which each app was found to be as its release says.
	checked map[string]checkedApp
	// renamed holds the generation at which an app got a release that changed nothing for it.
	renamed map[string]int64
}

type aheadApp struct {
	*v1alpha1.FleetApp
	since time.Time
}

// expected reports whether a cache that has reached a version, and lacks the app, may still get it.
func (a aheadApp) expected(reached string) bool {
	if order, err := resourceversion.CompareResourceVersion(reached, a.ResourceVersion); err == nil && order < 0 {
		return time.Since(a.since) < laggingFor
	}
	return time.Since(a.since) < aheadFor
}

type checkedApp struct {
	resourceVersion string
	generation      int64
}

func (v *appView) load(ctx context.Context, c client.Reader, set *v1alpha1.FleetSet) error {
	*v = appView{ahead: map[string]aheadApp{}, checked: map[string]checkedApp{}, renamed: map[string]int64{}}
	var list v1alpha1.FleetAppList
	for {
		err := c.List(ctx, &list, client.InNamespace(set.Namespace), client.MatchingLabels{v1alpha1.LabelSet: set.Name}, client.Limit(500), client.Continue(list.Continue))
		if err != nil {
			return fmt.Errorf("list the set's apps: %w", err)
		}
		for i := range list.Items {
			if app := &list.Items[i]; hub.SetOf(app) == set.Name {
				v.remember(hub.Brief(app))
			}
		}
		if list.Continue == "" {
			return nil
		}
		list = v1alpha1.FleetAppList{ListMeta: metav1.ListMeta{Continue: list.Continue}}
	}
}

func (v *appView) remember(app *v1alpha1.FleetApp) {
	v.ahead[app.Name] = aheadApp{app, time.Now()}
}

func (v *appView) forget(name string) {
	delete(v.ahead, name)
	delete(v.checked, name)
	delete(v.renamed, name)
}

// overlay puts what is newer than the cache into apps, and reports whether there was any. The cache
// had reached a version before apps were read from it.
func (v *appView) overlay(apps map[string]*v1alpha1.FleetApp, reached string) bool {
	for name, own := range v.ahead {
		if cached := apps[name]; cached == nil && own.expected(reached) || cached != nil && newer(own, cached) {
			apps[name] = own.FleetApp
		} else {
			delete(v.ahead, name)
		}
	}
	return len(v.ahead) > 0
}

func newer(a, b metav1.Object) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order > 0
}

func releaseOf(app *v1alpha1.FleetApp) string {
	if app.Spec.Release == nil {
		return ""
	}
	return app.Spec.Release.Name
}
