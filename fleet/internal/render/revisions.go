package render

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/render/scan"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Resolver pins a branch, tag or version range.
type Resolver = func(context.Context, source.Ref) (string, error)

// Resolve pins each of the app's sources by requests begun at or after notBefore.
func (r *Renderer) Resolve(ctx context.Context, app *v1alpha1.FleetApp, notBefore time.Time) ([]string, error) {
	return r.ResolveWith(ctx, app, r.since(notBefore))
}

func (r *Renderer) since(notBefore time.Time) Resolver {
	return func(ctx context.Context, ref source.Ref) (string, error) {
		return r.options.Sources.Resolve(ctx, ref, notBefore)
	}
}

// ResolveWith returns one revision for each of the app's sources. Each is what resolve gave for the
// source, and then " id=pin" for every remote base, chart and file by URL that the source reads. So
// whoever renders these revisions later, on any replica, reads the same files.
//
// Wrong input in the files is no error here. Inputs and Render report it, for a revision that has a name.
// A URL that cannot be read is one, since they read only what is pinned.
func (r *Renderer) ResolveWith(ctx context.Context, app *v1alpha1.FleetApp, resolve Resolver) ([]string, error) {
	opened, err := r.pin(ctx, app, resolve)
	if err != nil {
		return nil, err
	}
	return opened.revisions, nil
}

// Pin returns what ResolveWith does, and the Inputs of those revisions.
func (r *Renderer) Pin(ctx context.Context, app *v1alpha1.FleetApp, resolve Resolver) (revisions []string, inputs string, err error) {
	opened, err := r.pin(ctx, app, resolve)
	if err != nil {
		return nil, "", err
	}
	// What a scan makes of a remote depends on which pins there are, so the digest is taken with all of them.
	if opened.namesRemote {
		inputs, err = r.Inputs(ctx, app, opened.revisions)
		return opened.revisions, inputs, err
	}
	plans, err := opened.plans()
	return opened.revisions, r.inputs(plans), err
}

func (r *Renderer) pin(ctx context.Context, app *v1alpha1.FleetApp, resolve Resolver) (*appSources, error) {
	sources := app.Spec.AllSources()
	revisions := make([]string, len(sources))
	for i, src := range sources {
		var err error
		if revisions[i], err = resolve(ctx, refOf(app, src)); err != nil {
			return nil, inSource(app, i, err)
		}
	}
	opened := r.newAppSources(ctx, app, revisions, resolve)
	opened.pinning = true
	for i, src := range sources {
		if onlyLendsFiles(app, src) {
			continue
		}
		if _, err := opened.scan(i); errors.Is(err, ErrUnavailable) || err != nil && (ctx.Err() != nil || opened.lacksFile) {
			return nil, inSource(app, i, err)
		}
		for _, id := range slices.Sorted(maps.Keys(opened.pins[i])) {
			revisions[i] += " " + id + "=" + opened.pins[i][id]
		}
	}
	opened.pinning = false
	return opened, nil
}

func refOf(app *v1alpha1.FleetApp, src v1alpha1.Source) source.Ref {
	return source.Ref{
		RepoURL: src.RepoURL, Chart: src.Chart, Revision: source.Target(src), Project: app.Spec.Project,
		PassCredentials: src.Helm != nil && src.Helm.PassCredentials,
	}
}

func onlyLendsFiles(app *v1alpha1.FleetApp, src v1alpha1.Source) bool {
	return len(app.Spec.Sources) > 0 && src.Ref != "" && src.Path == "" && src.Chart == ""
}

// sourcePlan is the plan of the app's source with this index.
type sourcePlan struct {
	*scan.Plan
	index int
}

// unpinnedAge is how old an answer may be for a remote that the caller's revisions do not pin.
const unpinnedAge = time.Minute

func (r *Renderer) plan(ctx context.Context, app *v1alpha1.FleetApp, revisions []string) ([]sourcePlan, error) {
	return r.newAppSources(ctx, app, revisions, r.since(time.Now().Add(-unpinnedAge))).plans()
}

func (a *appSources) plans() ([]sourcePlan, error) {
	app, sources := a.app, a.app.Spec.AllSources()
	if len(sources) == 0 {
		return nil, errors.New("set spec.source or spec.sources")
	}
	if len(a.revisions) != len(sources) {
		return nil, fmt.Errorf("the app has %d sources, and %d revisions were given", len(sources), len(a.revisions))
	}
	var plans []sourcePlan
	for i, src := range sources {
		if src.Ref != "" && slices.ContainsFunc(sources[:i], func(s v1alpha1.Source) bool { return s.Ref == src.Ref }) {
			return nil, inSource(app, i, fmt.Errorf("an earlier source also has ref: %s", src.Ref))
		}
		if onlyLendsFiles(app, src) {
			continue
		}
		plan, err := a.scan(i)
		if err != nil {
			return nil, inSource(app, i, err)
		}
		plans = append(plans, sourcePlan{plan, i})
	}
	if len(plans) == 0 {
		return nil, errors.New("every source only lends its files by ref; give one a path or a chart")
	}
	return plans, nil
}

// appSources opens an app's sources, and what they name, at pinned revisions.
type appSources struct {
	*Renderer
	ctx     context.Context
	app     *v1alpha1.FleetApp
	resolve Resolver
	// pinning says that the revisions are being made, and not read. lacksFile says that a URL could not be pinned.
	pinning, lacksFile bool
	// namesRemote says that a scan has asked for something outside the sources.
	namesRemote bool
	// For each source: its whole revision, the part that pins the source, the pins of its remotes by id,
	// its files once opened, and its plan once scanned.
	revisions, pinned []string
	pins              []map[string]string
	repos             []*scan.Repo
	scanned           []*scan.Plan
}

func (r *Renderer) newAppSources(ctx context.Context, app *v1alpha1.FleetApp, revisions []string, resolve Resolver) *appSources {
	a := &appSources{Renderer: r, ctx: ctx, app: app, resolve: resolve, revisions: revisions}
	a.repos, a.scanned = make([]*scan.Repo, len(revisions)), make([]*scan.Plan, len(revisions))
	for _, revision := range revisions {
		pinned, rest, _ := strings.Cut(revision, " ")
		pins := map[string]string{}
		for field := range strings.FieldsSeq(rest) {
			id, pin, _ := strings.Cut(field, "=")
			pins[id] = pin
		}
		a.pinned, a.pins = append(a.pinned, pinned), append(a.pins, pins)
	}
	return a
}

func (a *appSources) scan(index int) (*scan.Plan, error) {
	if plan := a.scanned[index]; plan != nil {
		return plan, nil
	}
	repo, err := a.source(index)
	if err != nil {
		return nil, err
	}
	plan, err := a.scanner.Scan(a.ctx, scan.App{
		Name: a.app.Name, Namespace: a.app.Spec.Destination.Namespace, Project: a.app.Spec.Project,
		Plugins: a.options.Plugins, GeneratePaths: a.app.Annotations[scan.GeneratePaths],
		Ref:              a.byRef,
		Remote:           func(ref source.Ref) (*scan.Repo, error) { return a.named(index, ref) },
		Schema:           func(ref source.Ref) (*scan.Repo, error) { return a.remote(a.pins[index], ref) },
		Pins:             func(ref source.Ref) bool { return a.pins[index][pinID(ref)] != "" },
		SchemaURLs:       func(plan *scan.Plan) ([]string, error) { return a.schemaURLs(a.ctx, a.app, plan) },
		KustomizeOptions: func() build.KustomizeOptions { return a.kustomizeOptions(a.pins[index]) },
	}, a.app.Spec.AllSources()[index], repo)
	if err == nil {
		a.scanned[index] = plan
	}
	return plan, err
}

func (a *appSources) source(index int) (repo *scan.Repo, err error) {
	if a.repos[index] == nil {
		a.repos[index], err = a.open(refOf(a.app, a.app.Spec.AllSources()[index]), a.pinned[index])
	}
	return a.repos[index], err
}

func (a *appSources) byRef(name string) (*scan.Repo, error) {
	index := slices.IndexFunc(a.app.Spec.AllSources(), func(s v1alpha1.Source) bool { return s.Ref == name && name != "" })
	if index < 0 {
		return nil, nil
	}
	return a.source(index)
}

// kustomizeOptions pins the operator's options, so that a change of them is released like a commit.
func (a *appSources) kustomizeOptions(pins map[string]string) build.KustomizeOptions {
	const id = "kustomize"
	if current := a.options.KustomizeBuildOptions; a.pinning && current != nil {
		if options, _ := build.ParseKustomizeOptions(current()); options.String() != "" {
			pins[id] = url.QueryEscape(options.String())
		}
	}
	flags, _ := url.QueryUnescape(pins[id])
	options, _ := build.ParseKustomizeOptions(flags)
	return options
}

// pinID is a digest, because the URL may hold a password and a revision is there for all to see.
func pinID(ref source.Ref) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(ref.RepoURL+" "+ref.Chart+" "+ref.Revision)))
}

// named opens a remote whose content goes into the objects of the source with this index.
func (a *appSources) named(index int, ref source.Ref) (*scan.Repo, error) {
	if err := a.options.Sources.MayName(a.ctx, refOf(a.app, a.app.Spec.AllSources()[index]), ref, a.pins[index][pinID(ref)]); err != nil {
		return nil, err
	}
	return a.remote(a.pins[index], ref)
}

func (a *appSources) remote(pins map[string]string, ref source.Ref) (*scan.Repo, error) {
	id := pinID(ref)
	a.namesRemote = true
	if ref.Project = a.app.Spec.Project; ref.File != "" {
		ref.Namespace = a.app.Namespace
	}
	if pins[id] == "" && ref.File != "" && !a.pinning {
		// Each step might read something else.
		return nil, fmt.Errorf("%s is not pinned in these revisions; refresh the app or its set", ref.RepoURL)
	}
	if pins[id] == "" {
		pin, err := a.resolve(a.ctx, ref)
		// One version of a chart is not meant to change, so its repository need not be up for every commit.
		if errors.Is(err, ErrUnavailable) && ref.IsOneVersion() {
			if earlier, unknown := a.options.Sources.Resolve(a.ctx, ref, time.Time{}); unknown == nil {
				pin, err = earlier, nil
			}
		}
		if err != nil {
			a.lacksFile = a.lacksFile || ref.File != ""
			return nil, err
		}
		pins[id] = pin
	}
	return a.open(ref, pins[id])
}

func (a *appSources) open(ref source.Ref, pinned string) (*scan.Repo, error) {
	tree, err := a.options.Sources.Open(a.ctx, ref, pinned)
	if err != nil {
		return nil, err
	}
	return &scan.Repo{Tree: tree, URL: ref.RepoURL, Chart: ref.Chart, Pinned: pinned}, nil
}
