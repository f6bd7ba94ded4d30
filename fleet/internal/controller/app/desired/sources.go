package desired

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/job"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/convert"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Sources is what is known of one app's sources. It is not safe for concurrent use.
type Sources struct {
	resolver resolver
	renders  renders

	// generation and observed are what renders.spec was last read under, and invalid is what Admit says of it.
	generation int64
	observed   bool
	invalid    *decide.Problem
	secrets    int64
	// adapter is what the renders go through, and unadapted is why there is none.
	adapter   convert.Adapter
	unadapted string

	// newest renders the newest revisions. Where they differ, other renders those of an operation,
	// and synced those of the last sync.
	newest, other, synced renderJob
	// requested resolves the revisions that the request of a generation names.
	requested job.Job[int64, []string]
	// good is the last render of the newest revisions that succeeded. broken is why a later one failed.
	good   *Target
	broken *decide.Problem
	// empty stands in for a render while the app is deleted.
	empty *Target
	seen  seenSecrets
}

// NewSources takes a function that gives the app's rights and inventory, for reads of its cluster.
func NewSources(c *Cluster, jobs *job.Runner, describe func(*decide.State) clusters.App) *Sources {
	return &Sources{resolver: resolver{shared: c.Shared, jobs: jobs}, renders: renders{cluster: c, jobs: jobs, describe: describe}}
}

// Open comes before all else in a reconcile. A render whose file is lost is forgotten, because without
// its objects it would read as an app that wants everything pruned. The error tells why.
func (src *Sources) Open() error {
	err := src.renders.cluster.store.load(src.good)
	if err != nil {
		src.good = nil
		src.Invalidate()
	}
	return err
}

// Close ends a reconcile.
func (src *Sources) Close(s *decide.State) {
	if !s.Operating() {
		src.renders.cluster.store.put(src.good)
	}
}

// Invalidate has everything rendered again.
func (src *Sources) Invalidate() {
	src.resolver.job.ResetBackoff()
	src.newest.Reset()
	src.other.Reset()
	src.synced.Reset()
}

// Withdraw gives up the last good render, for an app that is refused or deleted.
func (src *Sources) Withdraw() { src.good = nil }

// LastGood returns the last render of the newest revisions that succeeded, or nil. It is the State's
// render, unless it is of an earlier spec.
func (src *Sources) LastGood() *Target { return src.good }

// Capabilities returns those of the cluster as of Update. The address changes only when they do.
func (src *Sources) Capabilities() *render.Capabilities { return src.renders.caps }

// Update notices a new spec, new capabilities, and all other reasons to read the sources again.
func (src *Sources) Update(s *decide.State) {
	r := &src.renders
	if s.Cluster.Observed != src.observed {
		src.observed, src.generation, src.resolver.trigger, r.spec = s.Cluster.Observed, 0, trigger{}, nil
	}
	if src.generation != s.App.Generation {
		spec := s.App.Spec
		if src.observed && spec.Release != nil && spec.Release.Name == "" {
			// No step opens on an observed cluster, so there an app that waits for one follows its own revisions.
			spec.Release = nil
		}
		if src.generation = s.App.Generation; r.spec == nil || !equality.Semantic.DeepEqual(r.spec, &spec) {
			src.broken, src.invalid = nil, cmp.Or(r.setSpec(&spec), decide.Admit(&spec))
		}
	}
	src.followSettings(s.App)
	if s.Cluster.Connected {
		r.caps = r.cluster.capabilities(s.Cluster.Version)
	}
	triggered, secrets := src.resolver.update(s.Record, r.pinsOf), r.cluster.secrets.Load()
	if triggered || secrets != src.secrets {
		src.secrets = secrets
		src.resolver.job.ResetBackoff()
		src.newest.ResetBackoff()
		src.other.ResetBackoff()
	}
	if triggered && src.newest.Failed() {
		// Whoever asked is to be told of a new attempt, not of the last one.
		src.newest.Reset()
	}
}

// followSettings has everything rendered again once the hub's settings would give other objects.
func (src *Sources) followSettings(app *v1alpha1.FleetApp) {
	adapter, err := src.renders.cluster.renderer.Adapter(app)
	var unadapted string
	if err != nil {
		adapter, unadapted = src.adapter, err.Error()
	}
	if adapter != src.adapter || unadapted != src.unadapted {
		src.adapter, src.unadapted, src.empty = adapter, unadapted, nil
		src.Invalidate()
	}
}

// Load fills in s.Sources, and s.Problem unless the newest revisions have a render or are about to.
// Until they have, the last good render of the same spec goes on being shown and healed.
func (src *Sources) Load(s *decide.State) {
	switch {
	case src.invalid != nil:
		s.Problem, s.Sources.Refreshed, src.good = src.invalid, true, nil
		return
	case !s.Cluster.Connected:
		s.Problem = decide.Unreachable(s.Cluster)
		return
	}
	found, spec := &s.Sources, src.renders.spec
	var target *Target
	var err error
	if found.Pins, err = src.resolver.pins(s.Record, spec.Release); err == nil {
		target, err = src.renders.get(s, &src.newest, found.Pins, src.good)
	}
	pending := errors.Is(err, job.ErrPending)
	found.Refreshed = src.resolver.answered && !pending
	if err != nil && !pending {
		if src.broken = sourceProblem(err); src.broken.Has(decide.NotPermitted) {
			src.good = nil
		}
	} else if src.resolver.err != nil {
		found.Stale = sourceProblem(src.resolver.err)
	}
	if err == nil {
		if target != src.good {
			src.seen.note(target)
		}
		src.good, src.broken, found.Freshness = target, nil, decide.Unchecked
		src.synced.Reset()
		if found.Refreshed && found.Stale == nil {
			found.Freshness = decide.Current
		}
	} else if src.broken != nil && !src.good.of(spec) {
		src.fallBack(s)
	}
	if s.Problem = src.broken; src.good.of(spec) {
		found.Render = &src.good.Render
	} else if s.Problem == nil {
		s.Problem = decide.Rendering.Because("fetching and rendering %s", repositories(spec))
	}
}

// fallBack renders what was last synced, so that an app whose newest revision is broken still heals.
func (src *Sources) fallBack(s *decide.State) {
	ledger := &s.Progress.Ledger
	if src.renders.spec.Release != nil || ledger.Deployed == "" {
		return
	}
	if t, err := src.renders.get(s, &src.synced, ledger.SyncedPins, src.good); err == nil && t.Output == ledger.Deployed {
		src.good = t
		src.seen.note(t)
	}
}

func sourceProblem(err error) *decide.Problem {
	reason := decide.RenderFailed
	if errors.Is(err, project.ErrRefused) {
		reason = decide.NotPermitted
	} else if errors.Is(err, render.ErrUnavailable) {
		reason = decide.SourceUnavailable
	} else if errors.Is(err, source.ErrUnsigned) {
		reason = decide.Unsigned
	}
	return reason.Because("%v", err)
}

// repositories names a spec's repositories, without the credentials that a URL may hold.
func repositories(spec *v1alpha1.FleetAppSpec) string {
	var names []string
	for _, s := range spec.AllSources() {
		name := s.RepoURL[strings.LastIndex(s.RepoURL, "@")+1:]
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// at returns the present spec's render at any revisions.
func (src *Sources) at(s *decide.State, pins []string) (*Target, error) {
	if t := s.Target(); t != nil && slices.Equal(t.Pins, pins) {
		return src.good, nil
	}
	return src.renders.get(s, &src.other, pins, src.good)
}

// Rest frees what was rendered for an operation that has ended.
func (src *Sources) Rest() { src.other.Reset() }

// ErrObsolete says that the present spec does not give the inputs of the running operation.
var ErrObsolete = errors.New("the app's spec has changed")

// ForOperation returns the render that the running operation works on, or nil if it needs none.
// With ErrObsolete it returns what the spec gives in its place, if anything.
func (src *Sources) ForOperation(s *decide.State) (*Target, error) {
	op := s.Progress.OperationState
	switch {
	case !s.Operating():
		return nil, nil
	case op.Deletion:
		return src.forDeletion(s, op)
	case op.Phase == v1alpha1.OperationTerminating || s.Deleting():
		return nil, nil
	case src.invalid != nil:
		return nil, ErrObsolete
	case s.Target() != nil && s.Target().Inputs == op.Digest:
		return src.good, nil
	}
	pins := op.Pins
	if release := src.renders.spec.Release; release != nil {
		pins = release.Revisions
	}
	t, err := src.at(s, pins)
	if errors.Is(err, job.ErrPending) || errors.Is(err, render.ErrUnavailable) {
		return nil, err
	}
	if err != nil || t.Inputs != op.Digest {
		return t, ErrObsolete
	}
	return t, nil
}

// forDeletion returns the render whose hooks the deletion runs and sweeps up. It has no objects
// where none is needed.
func (src *Sources) forDeletion(s *decide.State, op *v1alpha1.OperationState) (*Target, error) {
	if len(op.Pins) > 0 {
		t, err := src.at(s, op.Pins)
		if err == nil || errors.Is(err, job.ErrPending) || s.Progress.Ledger.DeleteHooks {
			return t, err
		}
	}
	if spec := src.renders.spec; !src.empty.of(spec) {
		src.empty = &Target{Render: decide.Render{Spec: spec, Adapter: src.adapter}}
	}
	return src.empty, nil
}

// ForRequest returns the render that the app's request asks for, from sources read after it was made.
func (src *Sources) ForRequest(s *decide.State) (*Target, error) {
	switch revisions := operation.Revisions(*s.App.Operation); {
	case !src.resolver.answered:
	case len(revisions) > 0 && src.renders.spec.Release == nil:
		renderer, app, notBefore := src.renders.cluster.renderer, decide.WithRevisions(s.App, revisions), src.resolver.notBefore
		pins, err := src.requested.Get(src.renders.jobs, app.Generation, func(ctx context.Context) ([]string, error) {
			return renderer.Resolve(ctx, app, notBefore)
		})
		if err != nil {
			return nil, err
		}
		return src.at(s, pins)
	case src.resolver.err != nil:
		return nil, src.resolver.err
	case s.Target() != nil:
		return src.good, nil
	case s.Sources.Refreshed:
		return nil, src.broken.Err()
	}
	return nil, job.ErrPending
}

// Keep makes sure that the hub holds the objects that an operation is about to deploy, and their values.
func (src *Sources) Keep(ctx context.Context, s *decide.State, t *Target) error {
	c := src.renders.cluster
	err := t.keep(ctx, c.fenced, c.hub.DigestKey, s.App)
	if err == nil {
		src.renders.keptKey = t.varyingKey
		src.seen.note(t)
		src.seen.save(ctx, c, s, t.Refs)
	}
	return err
}
