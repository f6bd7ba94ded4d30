// Package build turns a set's generators and sources into releases. All of that may fetch, so it runs
// in the background, and a slow source delays no step.
//
// A Scheduler decides when one set is built, and starts a job, which follows the set's parent, admits
// new clusters and stores the release. Fetches reads what pins, rollbacks and renames need. The Builder,
// which all sets share, makes a release without storing it, and holds each set to its project.
package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/analysis"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/rollout"
)

// Builder makes the releases of any set. It is safe for concurrent use.
type Builder struct {
	Scope    Scope
	hub      *hub.Hub
	sources  *release.Builder
	inputs   generator.Inputs
	resolver *registry.Resolver
}

// NewBuilder returns a Builder.
func NewBuilder(h *hub.Hub, projects *project.Projects, sources *source.Store, renderer *render.Renderer) (*Builder, error) {
	objects, err := generator.LiveObjects(h.Config)
	if err != nil {
		return nil, err
	}
	return &Builder{
		Scope: Scope{h.Namespace, projects}, hub: h, resolver: &registry.Resolver{Hub: h},
		sources: &release.Builder{Sources: sources, History: source.NewHistory(sources), Renderer: renderer, DigestKey: h.DigestKey},
		inputs:  generator.Inputs{Namespace: h.Namespace, Objects: objects, Web: generator.NewWeb()},
	}, nil
}

// Open reads a set's stored releases. They are signed except in the controller's namespace, where
// whoever may write Secrets may do anything.
func (b *Builder) Open(ctx context.Context, c client.Client, set *v1alpha1.FleetSet) (*release.Store, error) {
	key := b.hub.DigestKey
	if !b.Scope.IsTeams(set) {
		key = nil
	}
	return release.Open(ctx, c, set.Namespace, set.Name, key)
}

// Forecast returns the apps that a set gives by its sources' newest revisions. Nothing is pinned or stored.
func (b *Builder) Forecast(ctx context.Context, set *v1alpha1.FleetSet, notBefore time.Time) ([]*v1alpha1.FleetApp, error) {
	// The present apps count only where the set leaves fields of them alone. request reports a wrong rule.
	if overrides, _ := decide.NewOverrides(&set.Spec); len(overrides) > 0 {
		if err := b.hub.Summaries.Need(ctx, hub.SetApps(set.Namespace, set.Name)); err != nil {
			return nil, fmt.Errorf("read the set's apps: %w", err)
		}
	}
	request, err := b.request(ctx, set, b.hub.Summaries.OfSet(set.Namespace, set.Name))
	if err != nil {
		return nil, err
	}
	request.NotBefore = notBefore
	return b.sources.Forecast(ctx, request)
}

// Preview returns the release that a set with these apps would make now. It stores nothing.
func (b *Builder) Preview(ctx context.Context, set *v1alpha1.FleetSet, apps decide.Apps) (*release.Release, error) {
	request, err := b.request(ctx, set, apps)
	if err != nil {
		return nil, err
	}
	live, err := b.hub.Fenced(func(next http.RoundTripper) http.RoundTripper { return next })
	if err != nil {
		return nil, err
	}
	store, err := b.Open(ctx, live, set)
	if err != nil {
		return nil, err
	}
	latest, err := store.Get(store.Newest())
	if err != nil {
		return nil, err
	}
	request.NotBefore, request.Redo = time.Now(), decide.Redo(apps, latest)
	running := &release.Release{}
	for _, name := range slices.Sorted(maps.Keys(apps)) {
		running.Apps = append(running.Apps, release.App{Name: name, Spec: apps[name].Spec})
	}
	return b.build(ctx, request, running)
}

// request checks a set's own fields, and gathers what a build of it needs. The generators of a set in
// the controller's namespace are its operator's, and see all clusters and repositories; its apps are
// held to their projects all the same.
func (b *Builder) request(ctx context.Context, set *v1alpha1.FleetSet, apps decide.Apps) (release.Request, error) {
	request := release.Request{Set: set, Inputs: b.inputs, AnyRepository: !b.Scope.IsTeams(set), Admit: b.Scope.admit(set), Retain: decide.Retained(&set.Spec, apps)}
	for _, app := range apps {
		if name := project.Of(&app.Spec); !slices.Contains(request.Projects, name) {
			request.Projects = append(request.Projects, name)
		}
	}
	overrides, err := decide.NewOverrides(&set.Spec)
	if err = cmp.Or(err, validateSteps(set.Spec.Strategy), b.checkCycle(set)); err != nil {
		return request, err
	}
	request.Adjust = func(app *v1alpha1.FleetApp) error {
		if err := overrides.Adjust(app, apps[app.Name]); err != nil {
			return err
		}
		_, err := b.Scope.Projects.Find(set.Namespace, project.Of(&app.Spec))
		return cmp.Or(request.Admit(project.Of(&app.Spec)), err)
	}
	if name := generator.Project(set); name != "" {
		request.Inputs.Allow = b.Scope.Hosts(set.Namespace, name)
	}
	// The list lags for a moment behind a new cluster Secret.
	_ = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 10*time.Second, true, func(ctx context.Context) (bool, error) {
		request.Inputs.Clusters, err = registry.List(ctx, b.hub)
		return err == nil, nil
	})
	if err = cmp.Or(err, ctx.Err()); err != nil || !b.Scope.IsTeams(set) {
		return request, err
	}
	own, err := b.Scope.Team(set)
	if err == nil {
		request.Inputs.Clusters = slices.DeleteFunc(slices.Clone(request.Inputs.Clusters), func(c v1alpha1.FleetCluster) bool { return !own.Sees(&c) })
	}
	return request, err
}

func validateSteps(strategy *v1alpha1.Strategy) error {
	for i, step := range rollout.Steps(strategy) {
		for j, check := range step.Analysis {
			if err := analysis.Validate(check); err != nil {
				return fmt.Errorf("spec.strategy.rollingSync.steps[%d].analysis[%d]: %w", i, j, err)
			}
		}
	}
	return rollout.Validate(strategy)
}

func (b *Builder) checkCycle(set *v1alpha1.FleetSet) error {
	if len(set.Spec.DependsOn) == 0 {
		return nil
	}
	dependsOn := map[string][]string{}
	for _, other := range b.hub.Sets(set.Namespace) {
		dependsOn[other.Name] = other.Spec.DependsOn
	}
	dependsOn[set.Name] = set.Spec.DependsOn
	return rollout.CheckCycle(set.Name, dependsOn)
}

// build returns what the set gives now. A destination that latest does not have must be a registered
// cluster that the project allows; an old one that no longer is holds only its own step.
func (b *Builder) build(ctx context.Context, request release.Request, latest *release.Release) (*release.Release, error) {
	built, err := b.sources.Build(ctx, request)
	if err != nil {
		return nil, err
	}
	type place struct {
		v1alpha1.Destination
		project string
	}
	checked := map[place]bool{}
	for i := range built.Apps {
		app := &built.Apps[i]
		to := place{app.Spec.Destination, app.Spec.Project}
		if before := latest.App(app.Name); checked[to] || before != nil && to == (place{before.Spec.Destination, before.Spec.Project}) {
			continue
		}
		checked[to] = true
		if err := b.checkDestination(ctx, request.Set, app); err != nil {
			return nil, fmt.Errorf("app %s: %w", app.Name, err)
		}
	}
	return built, nil
}

func (b *Builder) checkDestination(ctx context.Context, set *v1alpha1.FleetSet, app *release.App) error {
	own, err := b.Scope.Projects.Find(set.Namespace, project.Of(&app.Spec))
	if err != nil {
		return err
	}
	// A team must not learn from the error which clusters exist.
	cluster, err := b.resolver.Find(ctx, app.Spec.Destination)
	if err != nil && !b.Scope.IsTeams(set) {
		return err
	}
	_, err = own.Grant(types.NamespacedName{Namespace: set.Namespace, Name: app.Name}, app.Spec.Destination, cluster)
	return err
}
