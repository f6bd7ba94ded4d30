package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// answerTimeout bounds the wait for a cluster's apps to report anew.
const answerTimeout = 5 * time.Minute

// Cutover hands one cluster from Argo CD to flotilla, or back. At no moment may both write to it, and
// a cutover that is interrupted is finished by running it again.
type Cutover struct {
	// Hub has the teams' namespaces admitted.
	Hub *hub.Hub
	// Argo reaches the cluster that Argo CD runs in, and Namespace is Argo CD's.
	Argo      client.Client
	Namespace string
	// Force goes on in spite of what the checks find. DryRun stops after them.
	Force, DryRun bool
	// Say is told of each step.
	Say func(string)

	// clusters are the registrations of the one server.
	clusters []v1alpha1.FleetCluster
}

// Forward stops Argo CD on a cluster, and then lets flotilla write to it.
func (c *Cutover) Forward(ctx context.Context, cluster string) error {
	side, err := c.begin(ctx, cluster)
	if err != nil {
		return err
	}
	apps, err := c.freshApps(ctx)
	if err != nil {
		return err
	}
	early, err := c.earlierSteps(ctx, apps)
	if err != nil {
		return err
	}
	if err := c.weigh(slices.Concat(c.unmatched(side, apps), differing(apps), early, side.obstacles())); err != nil {
		return err
	}
	if c.DryRun {
		c.Say(fmt.Sprintf("Would disarm and stop %d of Argo CD's Applications, and hand %d apps to flotilla.", len(side.apps), len(apps)))
		return nil
	}
	if err := side.disarm(ctx, c.Say); err != nil {
		return fmt.Errorf("%w; flotilla has not taken the cluster: run this again, or with --back", err)
	}
	if err := hub.SetObserved(ctx, c.Hub.Client, c.Hub.Namespace, c.names(), false); err != nil {
		return err
	}
	c.Say(fmt.Sprintf("flotilla now manages the %d apps of cluster %s.", len(apps), cluster))
	for _, app := range apps {
		if v1alpha1.SetOf(&app) == "" && app.Spec.SyncPolicy.Automation() == nil && len(app.Status.Inventory) == 0 {
			c.Say(fmt.Sprintf("App %s syncs only by hand; take its objects over with: flotilla app sync -n %s %[1]s", app.Name, app.Namespace))
		}
	}
	return nil
}

// Back stops flotilla on a cluster, and then lets Argo CD reconcile it again.
func (c *Cutover) Back(ctx context.Context, cluster string) error {
	side, err := c.begin(ctx, cluster)
	if err != nil {
		return err
	}
	apps := c.apps()
	var running []string
	for _, app := range apps {
		if op := app.Status.OperationState; op != nil && !op.Phase.Completed() {
			running = append(running, fmt.Sprintf("app %s is syncing: wait, or run flotilla app terminate", app.Name))
		}
	}
	if err := c.weigh(running); err != nil {
		return err
	}
	if c.DryRun {
		c.Say(fmt.Sprintf("Would stop flotilla's %d apps, and resume %d of Argo CD's Applications.", len(apps), len(side.apps)))
		return nil
	}
	if err := hub.SetObserved(ctx, c.Hub.Client, c.Hub.Namespace, c.names(), true); err != nil {
		return err
	}
	// With Force the replicas may well be down, and one that starts reads the record first.
	if !c.Force {
		if err := c.await(ctx, "to stop", func(app *v1alpha1.FleetApp) bool { return !writing(app) }); err != nil {
			return err
		}
	}
	c.Say(fmt.Sprintf("flotilla now only observes cluster %s.", cluster))
	return side.resume(ctx, c.Say)
}

func (c *Cutover) begin(ctx context.Context, name string) (*argoSide, error) {
	all, err := registry.List(ctx, c.Hub)
	if err != nil {
		return nil, err
	}
	named, err := destination.IndexOf(all).Named(name)
	if err != nil {
		return nil, err
	}
	for _, cluster := range all {
		if destination.SameServer(cluster.Spec.Server, named.Spec.Server) {
			c.clusters = append(c.clusters, cluster)
		}
	}
	side := &argoSide{client: c.Argo, namespace: c.Namespace, clusters: c.clusters}
	return side, side.read(ctx, c.Hub.Namespaces()[1:])
}

func isAmong(clusters []v1alpha1.FleetCluster, name, server string) bool {
	return slices.ContainsFunc(clusters, func(c v1alpha1.FleetCluster) bool {
		return c.DisplayName() == name || destination.SameServer(c.Spec.Server, server)
	})
}

func (c *Cutover) names() (names []string) {
	for _, cluster := range c.clusters {
		names = append(names, cluster.Name)
	}
	return names
}

func (c *Cutover) weigh(obstacles []string) error {
	if len(obstacles) > 0 && !c.Force {
		return errors.New("nothing was changed; mend this, or pass --force:\n  " + strings.Join(obstacles, "\n  "))
	}
	for _, obstacle := range obstacles {
		c.Say("Going on although " + obstacle)
	}
	return nil
}

// apps lists flotilla's apps on the cluster.
func (c *Cutover) apps() (apps []v1alpha1.FleetApp) {
	for _, summary := range c.Hub.Summaries.All() {
		if to := summary.Spec.Destination; isAmong(c.clusters, to.Name, to.Server) {
			// The cache of a command holds every app whole, unless it has just been deleted.
			if app := c.Hub.Summaries.Held(summary); app != nil {
				apps = append(apps, *app.DeepCopy())
			}
		}
	}
	slices.SortFunc(apps, func(a, b v1alpha1.FleetApp) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return apps
}

// freshApps is apps, once each has been compared anew.
func (c *Cutover) freshApps(ctx context.Context) ([]v1alpha1.FleetApp, error) {
	apps := c.apps()
	stamp, asked := time.Now().UTC().Format(time.RFC3339Nano), map[types.UID]bool{}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, v1alpha1.AnnotationRefresh, stamp)
	for _, app := range apps {
		asked[app.UID] = true
		if err := c.Hub.Client.Patch(ctx, &app, client.RawPatch(types.MergePatchType, patch)); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("ask app %s to compare anew: %w", app.Name, err)
		}
	}
	if err := c.await(ctx, "to compare anew", func(app *v1alpha1.FleetApp) bool {
		return !asked[app.UID] || app.Status.ObservedRefresh == stamp || unserved(app)
	}); err != nil {
		return nil, err
	}
	return c.apps(), nil
}

func (c *Cutover) await(ctx context.Context, what string, done func(*v1alpha1.FleetApp) bool) error {
	var late string
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, answerTimeout, true, func(context.Context) (bool, error) {
		apps := c.apps()
		i := slices.IndexFunc(apps, func(app v1alpha1.FleetApp) bool { return !done(&app) })
		if i >= 0 {
			late = apps[i].Name
		}
		return i < 0, nil
	})
	if err != nil {
		return fmt.Errorf("wait for app %s %s; see flotilla app get %[1]s: %[3]w", late, what, err)
	}
	return nil
}

func readiness(app *v1alpha1.FleetApp) metav1.Condition {
	return cmp.Or(v1alpha1.Readiness(app.Status.Conditions), metav1.Condition{Message: "it has no status yet"})
}

// unserved holds for an app that nothing renders or syncs.
func unserved(app *v1alpha1.FleetApp) bool {
	ready := readiness(app)
	return ready.Status == metav1.ConditionUnknown ||
		slices.Contains([]string{v1alpha1.ReasonNotPermitted, v1alpha1.ReasonUnknownCluster, v1alpha1.ReasonClusterUnreachable}, ready.Reason)
}

// writing holds for an app whose status does not show that it leaves its cluster alone.
func writing(app *v1alpha1.FleetApp) bool {
	unrendered := app.Status.Sync.Status == v1alpha1.SyncUnknown && app.Status.Health.Status == v1alpha1.HealthUnknown
	return readiness(app).Reason != v1alpha1.ReasonObserveOnly && !unrendered && !unserved(app)
}
