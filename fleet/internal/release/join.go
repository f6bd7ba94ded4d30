package release

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Joiners returns those of r's apps whose cluster has no app in an earlier release.
func (r *Release) Joiners(earlier *Release) (joiners []App) {
	served := make(map[string]bool, len(earlier.Apps))
	for i := range earlier.Apps {
		served[destination.Key(earlier.Apps[i].Spec.Destination)] = true
	}
	for i := range r.Apps {
		if app := &r.Apps[i]; earlier.App(app.Name) == nil && !served[destination.Key(app.Spec.Destination)] {
			joiners = append(joiners, *app)
		}
	}
	return joiners
}

// Amend returns r with the clusters that have joined and without those that have left, or r itself.
// current is what the set gives now, and next is the release after r, or else current.
//
// An app has joined if r's own generators give it at r's own revisions, on a cluster where r has no
// app. Any other new app brings something that no step has proved, and needs a new release.
func (b *Builder) Amend(ctx context.Context, request Request, r, next, current *Release) (*Release, error) {
	candidates := &Release{Apps: current.Joiners(r)}
	if len(candidates.Apps) == 0 && !slices.ContainsFunc(r.Apps, func(a App) bool { return current.App(a.Name) == nil }) {
		return r, nil
	}

	request.Set = &v1alpha1.FleetSet{ObjectMeta: request.Set.ObjectMeta, Spec: r.Spec}
	pinner := newPinner(nil, r.Pins)
	generated, err := b.generate(ctx, request, pinner)
	if err != nil {
		return nil, err
	}
	names := make(map[string]bool, len(generated))
	for i := range generated {
		names[generated[i].FleetApp.Name] = true
	}
	amended := *r
	amended.Left = map[string]string{}
	maps.Copy(amended.Left, r.Left)
	amended.Apps = slices.DeleteFunc(slices.Clone(r.Apps), func(a App) bool {
		gone := !names[a.Name] && current.App(a.Name) == nil
		if gone && !a.Joined {
			amended.Left[a.Name] = a.Given
		}
		return gone
	})
	left := len(amended.Apps) < len(r.Apps)

	pinned, errs := b.pinAll(ctx, request, slices.DeleteFunc(generated, func(g generator.App) bool { return candidates.App(g.FleetApp.Name) == nil }), pinner)
	var joiners []App
	for i, app := range pinned {
		if errors.Is(errs[i], source.ErrUnavailable) {
			return nil, errs[i]
		}
		if errs[i] == nil {
			joiners = append(joiners, app)
		}
	}
	joiners = (&Release{Apps: joiners}).Joiners(r)
	if joiners, amended.Pins, err = b.describe(ctx, request, joiners, &amended, next, current); err != nil {
		return nil, err
	}
	if !left && len(joiners) == 0 || ctx.Err() != nil {
		return r, ctx.Err()
	}
	for _, app := range joiners {
		app.Joined = true
		amended.Apps = append(amended.Apps, app)
	}
	return amended.seal(), nil
}

// describe returns the joiners, which were pinned at r's revisions, as the newest commit has them that
// gives r's apps the same as r does, and that commit's pins. A cluster's own file makes no release
// until the cluster reads it, so it is usually younger than r. A joiner whose file is younger still
// is left out.
func (b *Builder) describe(ctx context.Context, request Request, joiners []App, r, next, current *Release) ([]App, []Pin, error) {
	if !slices.ContainsFunc(joiners, func(a App) bool { return a.Given != current.App(a.Name).Given }) {
		return joiners, r.Pins, nil
	}
	if current.extends(r) {
		return current.records(joiners), overlay(r.Pins, current.Pins), nil
	}
	pins := r.Pins
	stale, missing, err := b.ownChanges(ctx, request.Set.Namespace, joiners, r, current)
	if err == nil && len(stale) > 0 {
		var before *Release
		if before, err = b.before(ctx, request, r, next, current); before != nil && before.extends(r) {
			joiners, pins = before.records(joiners), before.Pins
			_, missing, err = b.ownChanges(ctx, request.Set.Namespace, joiners, r, current)
		}
	}
	return slices.DeleteFunc(joiners, func(a App) bool { return missing[a.Name] }), pins, err
}

// extends reports whether r gives an earlier release's clusters just what that does.
func (r *Release) extends(earlier *Release) bool {
	return len(r.Apps) == len(earlier.Apps)+len(r.Joiners(earlier)) && !slices.ContainsFunc(earlier.Apps, func(a App) bool {
		own := r.App(a.Name)
		return own == nil || own.Given != a.Given
	})
}

// records returns what r has for those of the apps that it has.
func (r *Release) records(apps []App) (records []App) {
	for _, app := range apps {
		if own := r.App(app.Name); own != nil {
			records = append(records, *own)
		}
	}
	return records
}

// before builds r's spec at the commits just before those of the next release. It is nil if they give no release.
func (b *Builder) before(ctx context.Context, request Request, r, next, current *Release) (*Release, error) {
	// A pin's own URL is normalized, and may not be served.
	read := map[source.Ref]source.Ref{}
	for ref := range current.Readings {
		read[canonical(ref)] = ref
	}
	for i := range current.Apps {
		for _, s := range current.Apps[i].Spec.AllSources() {
			ref := source.Ref{RepoURL: s.RepoURL, Chart: s.Chart, Revision: source.Target(s), Project: current.Apps[i].Spec.Project}
			read[canonical(ref)] = ref
		}
	}
	var parents []Pin
	for _, pin := range next.Pins {
		if slices.Contains(r.Pins, pin) {
			continue
		}
		ancestry, err := b.History.Ancestry(ctx, read[pin.ref()], pin.Revision)
		if errors.Is(err, source.ErrUnavailable) {
			return nil, err
		}
		if len(ancestry) > 1 {
			pin.Revision = ancestry[1][0]
			parents = append(parents, pin)
		}
	}
	built, err := b.build(ctx, request, newPinner(nil, overlay(r.Pins, parents)))
	if errors.Is(err, source.ErrUnavailable) {
		return nil, err
	}
	return built, nil
}

// ownChanges compares the joiners with what a later release gives them. stale names those for which
// an input has changed that has changed for none of r's apps, and missing those that lack such an input.
func (b *Builder) ownChanges(ctx context.Context, namespace string, joiners []App, r, later *Release) (stale, missing map[string]bool, err error) {
	// own holds, by input and by joiner, whether the joiner lacks it.
	own := map[string]map[string]bool{}
	for i := range joiners {
		changes, err := b.changes(ctx, namespace, &joiners[i], later.App(joiners[i].Name))
		if err != nil {
			return nil, nil, err
		}
		for input, lacked := range changes {
			if own[input] == nil {
				own[input] = map[string]bool{}
			}
			own[input][joiners[i].Name] = lacked
		}
	}
	for i := 0; i < len(r.Apps) && len(own) > 0; i++ {
		shared, err := b.changes(ctx, namespace, &r.Apps[i], later.App(r.Apps[i].Name))
		if err != nil {
			return nil, nil, err
		}
		for input := range shared {
			delete(own, input)
		}
	}
	stale, missing = map[string]bool{}, map[string]bool{}
	for _, byApp := range own {
		for name, lacked := range byApp {
			stale[name], missing[name] = true, missing[name] || lacked
		}
	}
	return stale, missing, nil
}

// changes returns the files and parameters of a later record that an earlier one has otherwise, and
// whether it lacks each. A parameter that differs counts as lacking, since its old value may be a default.
func (b *Builder) changes(ctx context.Context, namespace string, earlier, later *App) (map[string]bool, error) {
	if later == nil || earlier.Given == later.Given {
		return nil, nil
	}
	var files [2]map[string]string
	var params [2]map[string]json.RawMessage
	for i, record := range []*App{earlier, later} {
		var err error
		if files[i], err = b.Renderer.Reads(ctx, record.FleetApp(namespace), record.Revisions); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(record.Params, &params[i]); err != nil {
			return nil, err
		}
	}
	changes := map[string]bool{}
	for name, digest := range files[1] {
		if was := files[0][name]; was != digest {
			changes["file "+name] = was == ""
		}
	}
	for name, value := range params[1] {
		if !slices.Equal(params[0][name], value) {
			changes["parameter "+name] = true
		}
	}
	return changes, nil
}

// Withhold returns built without the apps that join latest and lack an input of their own which the
// branches' tips have, and their names. It is for a set whose parent is behind the tips.
func (b *Builder) Withhold(ctx context.Context, request Request, built, latest *Release) (*Release, []string, error) {
	joiners := built.Joiners(latest)
	if len(joiners) == 0 {
		return built, nil, nil
	}
	request.Followed = nil
	tips, err := b.Build(ctx, request)
	if errors.Is(err, source.ErrUnavailable) {
		return nil, nil, err
	} else if err != nil {
		// The tips may need the spec that the parent has yet to apply.
		return built, nil, nil
	}
	rest := *built
	rest.Apps = built.records(latest.Apps)
	_, missing, err := b.ownChanges(ctx, request.Set.Namespace, joiners, &rest, tips)
	maps.DeleteFunc(missing, func(_ string, lacks bool) bool { return !lacks })
	rest.Apps = slices.DeleteFunc(slices.Clone(built.Apps), func(a App) bool { return missing[a.Name] })
	return rest.seal(), slices.Sorted(maps.Keys(missing)), err
}
