package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/diff"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/fleet/internal/walk"
	"flotilla.dev/flotilla/rollout"
)

// parallelApps keeps every render worker busy while others' results are compared.
const parallelApps = 8

// Plan is what a change of some files does to the fleet that they lead to.
type Plan struct {
	// Apps are those that change, in the order of their steps.
	Apps []diff.App
	// Failures are the sets that give no apps.
	Failures []v1alpha1.Danger
	Notes    []string
}

// Diff tells the plan's equal changes once.
func (p *Plan) Diff() v1alpha1.Diff {
	d := diff.Group(p.Apps)
	d.Dangers, d.Notes = slices.Concat(p.Failures, d.Dangers), slices.Concat(p.Notes, d.Notes)
	return d
}

// Errors returns the causes of what does not render or generate, each once.
func (p *Plan) Errors() (all []string) {
	told := func(d v1alpha1.Danger) string { return strings.TrimPrefix(d.Object+": "+d.Message, ": ") }
	for _, failure := range p.Failures {
		all = append(all, told(failure))
	}
	apps := map[string][]string{}
	var causes []string
	for _, app := range p.Apps {
		for _, d := range app.Dangers {
			if cause := told(d); d.Kind == v1alpha1.DangerRenderFails {
				if apps[cause] = append(apps[cause], app.Name); len(apps[cause]) == 1 {
					causes = append(causes, cause)
				}
			}
		}
	}
	for _, cause := range causes {
		all = append(all, "app "+excerpt.List(apps[cause], 3)+": "+cause)
	}
	return all
}

// revision is one walk, by names.
type revision struct {
	*walk.Fleet
	apps map[types.NamespacedName]*walk.App
	sets map[types.NamespacedName]*walk.Set
}

func nameOf(object interface {
	GetNamespace() string
	GetName() string
}) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

func index(fleet *walk.Fleet) revision {
	r := revision{fleet, make(map[types.NamespacedName]*walk.App, len(fleet.Apps)), map[types.NamespacedName]*walk.Set{}}
	for _, app := range fleet.Apps {
		r.apps[nameOf(app)] = app
	}
	for _, set := range fleet.Sets {
		r.sets[nameOf(set)] = set
	}
	return r
}

// parents returns the apps that hold others.
func (r revision) parents() map[*walk.App]bool {
	parents := map[*walk.App]bool{}
	for _, app := range r.Apps {
		parents[app.Parent] = true
	}
	for _, set := range r.Sets {
		parents[set.Parent] = true
	}
	delete(parents, nil)
	return parents
}

// checkParents finds out whether an app that holds others only in another revision renders in this one. The walk
// has not tried one whose files name no app.
func (r revision) checkParents(ctx context.Context, w *walk.Walker, other revision) {
	known := r.parents()
	for parent := range other.parents() {
		if own := r.apps[nameOf(parent)]; own != nil && own.Err == nil && !known[own] {
			_, own.Err = w.Render(ctx, own)
		}
	}
}

// hides reports whether an app of the other revision may be missing from this one only because its set or its parent fails here.
func (r revision) hides(app *walk.App) bool {
	if app.Set != nil && r.sets[nameOf(app.Set)] != nil {
		return r.sets[nameOf(app.Set)].Err != nil
	}
	holder := app.Holder()
	if holder == nil {
		return false
	} else if own := r.apps[nameOf(holder)]; own != nil {
		return own.Err != nil
	}
	return r.hides(holder)
}

// planner is one call of NewPlan.
type planner struct {
	Plan
	walker     *walk.Walker
	base, head revision
	// staying holds, for a parent of the base, the children that leave its render and not the hub.
	staying map[*walk.App][]v1alpha1.ObjectRef
	// losing holds the sets of the base that have an app which no other takes.
	losing map[types.NamespacedName]bool
}

// NewPlan compares two walks. It renders only the apps whose specs or files differ.
func NewPlan(ctx context.Context, w *walk.Walker, base, head *walk.Fleet) (*Plan, error) {
	p := &planner{walker: w, base: index(base), head: index(head), staying: map[*walk.App][]v1alpha1.ObjectRef{}, losing: map[types.NamespacedName]bool{}}
	p.Notes = slices.Clone(head.Notes)
	p.base.checkParents(ctx, w, p.head)
	p.head.checkParents(ctx, w, p.base)
	teller := newComparer(p.options(), nil)
	for _, set := range head.Sets {
		if set.Err != nil {
			cause := set.Err.Error()
			if above := lineageOf(nil, set.Parent); above != nil {
				cause = teller.hideInherited(ctx, above, wordsOfSpec(&set.Spec), cause)
			}
			p.Failures = append(p.Failures, v1alpha1.Danger{Kind: v1alpha1.DangerRenderFails, Object: "set " + set.Name, Message: set.File + ": " + cause})
		}
	}
	candidates, notes := make([]*Pair, len(head.Apps)), make([]string, len(head.Apps))
	overrides := p.overrides()
	walk.InParallel(head.Apps, func(i int, app *walk.App) { candidates[i], notes[i] = p.pair(ctx, app, overrides[app.Set]) })
	var pairs []Pair
	unplanned, unreachable := map[string][]string{}, ""
	for i, pair := range candidates {
		if pair != nil {
			pairs = append(pairs, *pair)
		} else if notes[i] != "" {
			side := &Side{App: head.Apps[i].FleetApp, lineage: lineageOf(head.Apps[i].Set, head.Apps[i].Holder())}
			// Without a network each chart has a cause of its own, and the first tells enough.
			if notes[i] = teller.tell(ctx, side, notes[i]); errors.Is(head.Apps[i].Err, render.ErrUnavailable) {
				unreachable = cmp.Or(unreachable, "a source cannot be read, so any apps that it holds are not planned; for "+head.Apps[i].Name+": "+teller.tell(ctx, side, head.Apps[i].Err.Error()))
				notes[i] = unreachable
			}
			unplanned[notes[i]] = append(unplanned[notes[i]], head.Apps[i].Name)
		}
	}
	for _, note := range notes {
		if apps := unplanned[note]; apps != nil {
			p.Notes = append(p.Notes, excerpt.List(apps, 3)+": "+note)
			delete(unplanned, note)
		}
	}
	removals, err := p.removals(ctx, pairs)
	if err == nil {
		p.Apps, err = Compare(ctx, p.options(), append(pairs, removals...))
	}
	return &p.Plan, err
}

func (p *planner) options() Options {
	return Options{Renderer: p.walker.Renderer, Parallel: parallelApps, HasApps: func(set v1alpha1.ObjectRef) bool {
		return p.losing[types.NamespacedName{Namespace: set.Namespace, Name: set.Name}] || p.losing[types.NamespacedName{Name: set.Name}]
	}}
}

// overrides returns the fields in which each set leaves its apps as they are.
func (p *planner) overrides() map[*walk.Set]decide.Overrides {
	all := map[*walk.Set]decide.Overrides{}
	for _, set := range p.head.Sets {
		var err error
		if all[set], err = decide.NewOverrides(&set.Spec); err != nil {
			p.Failures = append(p.Failures, v1alpha1.Danger{Kind: v1alpha1.DangerRenderFails, Object: "set " + set.Name, Message: set.File + ": " + err.Error()})
		}
	}
	return all
}

func (p *planner) side(ctx context.Context, app *walk.App) (_ *Side, inputs string) {
	pinned, err := p.walker.Pin(ctx, app)
	return &Side{App: app.FleetApp, Revisions: pinned.Revisions, Cluster: clusterName(app.Spec.Destination, app.Cluster), Err: cmp.Or(err, app.Err), lineage: lineageOf(app.Set, app.Holder())}, pinned.Inputs
}

// place fills in what only an app that changes needs.
func (p *planner) place(pair *Pair, before, after *walk.App) *Pair {
	if before != nil {
		pair.Before.Capabilities = p.walker.Capabilities(before)
	}
	if after != nil {
		pair.After.Capabilities = p.walker.Capabilities(after)
		if after.Cluster == nil && p.head.Clusters > 0 {
			pair.Note = "its destination is none of the known clusters"
		}
	}
	app := cmp.Or(after, before)
	if pair.Manual = manual(nil, &app.Spec); app.Set == nil {
		return pair
	}
	set := cmp.Or(p.head.sets[nameOf(app.Set)], app.Set)
	if pair.Manual = manual(set.FleetSet, &app.Spec); after == nil {
		pair.Orphans = decide.Preserves(&set.Spec)
		return pair
	}
	steps := rollout.Steps(set.Spec.Strategy)
	if pair.Order = rollout.StepOf(steps, app.Labels); pair.Order < 0 {
		pair.Order, pair.Note = len(steps), "no step selects it, so it gets no release"
	} else {
		pair.Step = steps[pair.Order].Name
	}
	return pair
}

// pair returns nil for an app of the head that reads just what it did, or a note if that is not sure.
func (p *planner) pair(ctx context.Context, after *walk.App, overrides decide.Overrides) (_ *Pair, note string) {
	before := p.base.apps[nameOf(after)]
	if before == nil {
		pair := &Pair{}
		if pair.After, _ = p.side(ctx, after); p.base.hides(after) {
			pair.Note = "what it runs is not known, since its set or its parent fails at the base"
		}
		return p.place(pair, nil, after), ""
	}
	if len(overrides) > 0 {
		adjusted := after.DeepCopy()
		err := overrides.Adjust(adjusted, before.Summary())
		after = after.With(adjusted, err)
	}
	same := reflect.DeepEqual(&before.Spec, &after.Spec) && before.Annotations[v1alpha1.AnnotationRotate] == after.Annotations[v1alpha1.AnnotationRotate]
	if after.Err != nil {
		note = "any apps that it holds are not planned: " + after.Err.Error()
	}
	if same && !slices.ContainsFunc(after.Spec.AllSources(), p.walker.Follows) {
		return nil, note
	}
	was, oldInputs := p.side(ctx, before)
	is, inputs := p.side(ctx, after)
	switch {
	case !same:
	case errors.Is(is.Err, render.ErrUnavailable):
		if p.sameReachableInputs(ctx, before, after) {
			return nil, note
		}
	case inputs != oldInputs:
	case is.Err == nil:
		return nil, ""
	case inputs != "" || p.sameDirectories(ctx, was, is):
		return nil, "it fails at the base too, and its files have not changed: " + is.Err.Error()
	}
	return p.place(&Pair{Before: was, After: is}, before, after), ""
}

func (p *planner) sameReachableInputs(ctx context.Context, before, after *walk.App) bool {
	was, oldErr := p.walker.ReachableInputs(ctx, before)
	is, err := p.walker.ReachableInputs(ctx, after)
	return was == is && oldErr == nil && err == nil
}

// sameDirectories reports whether an app's own directories are equal on both sides. It is for one whose inputs cannot be told.
func (p *planner) sameDirectories(ctx context.Context, sides ...*Side) bool {
	var digests [2]string
	for i, side := range sides {
		if side.Revisions == nil {
			return false
		}
		for j, s := range side.App.Spec.AllSources() {
			if !p.walker.Follows(s) {
				continue
			}
			files, err := p.walker.Sources.Open(ctx, source.Ref{RepoURL: s.RepoURL, Project: side.App.Spec.Project}, source.Display(side.Revisions[j]))
			if err != nil {
				return false
			}
			// A directory that is missing on both sides has not changed.
			digest, _ := files.Digest(path.Clean(s.Path))
			digests[i] += digest + " "
		}
	}
	return digests[0] == digests[1]
}

// removals returns the pairs of the apps that would be deleted. changed are the other pairs.
func (p *planner) removals(ctx context.Context, changed []Pair) (pairs []Pair, err error) {
	gone := slices.DeleteFunc(slices.Clone(p.base.Apps), func(app *walk.App) bool { return p.head.apps[nameOf(app)] != nil || p.head.hides(app) })
	added := map[string]bool{}
	for i := 0; i < len(changed) && len(gone) > 0; i++ {
		if changed[i].Before == nil {
			added[changed[i].After.App.Spec.Digest()] = true
		}
	}
	leavers, kept := map[*walk.Set][]*walk.App{}, map[string][]string{}
	var deleted []*walk.App
	for _, app := range gone {
		if why := p.keeps(ctx, app); why != "" {
			kept[why] = append(kept[why], app.Name)
			continue
		}
		// A new set copies an app of the same spec from one that goes.
		if deleted = append(deleted, app); app.Set != nil {
			leavers[app.Set] = append(leavers[app.Set], app)
			p.losing[nameOf(app.Set)] = p.losing[nameOf(app.Set)] || !added[app.Spec.Digest()]
		}
	}
	for _, why := range slices.Sorted(maps.Keys(kept)) {
		p.Notes = append(p.Notes, excerpt.List(kept[why], 3)+": no longer given, and not deleted: "+why)
	}
	held, removed := map[*walk.Set]*v1alpha1.Danger{}, map[*walk.App]decide.Change{}
	for set, apps := range leavers {
		changes, guards := p.preview(set)
		if guards {
			held[set] = guarded(set.Name, len(apps))
		}
		for _, app := range apps {
			removed[app] = changes[app.Name]
		}
	}
	pairs = make([]Pair, len(deleted))
	walk.InParallel(deleted, func(i int, app *walk.App) {
		pairs[i] = Pair{Step: removed[app].Step, Order: removed[app].Order, Held: held[app.Set]}
		pairs[i].Before, _ = p.side(ctx, app)
		p.place(&pairs[i], app, nil)
		if pairs[i].ByHand = app.Holder() == nil && (app.Set == nil || p.head.sets[nameOf(app.Set)] == nil); pairs[i].ByHand {
			pairs[i].Note = "planned as a deletion by hand, since no app in these files held it; a parent app would ask before it deletes data"
		}
	})
	return pairs, ctx.Err()
}

// preview asks the set's own decisions, for a hub that runs the base. An app that goes to another set is no loss.
func (p *planner) preview(was *walk.Set) (changes map[string]decide.Change, guards bool) {
	is, steps := p.head.sets[nameOf(was)], rollout.Steps(was.Spec.Strategy)
	running := decide.Apps{}
	for _, app := range p.base.Apps {
		if next := p.head.apps[nameOf(app)]; app.Set == was && (next == nil || next.Set == is) {
			live := app.Summary()
			live.Spec.Release, live.Annotations = &v1alpha1.AppRelease{Name: "base"}, nil
			if i := rollout.StepOf(steps, app.Labels); i >= 0 {
				live.Annotations = map[string]string{v1alpha1.AnnotationGivenStep: steps[i].Name}
			}
			running[app.Name] = live
		}
	}
	var given []*v1alpha1.FleetApp
	for _, app := range p.head.Apps {
		if is != nil && app.Set == is {
			given = append(given, app.FleetApp)
		}
	}
	set, built := cmp.Or(is, was).FleetSet, release.Of(given)
	changes = map[string]decide.Change{}
	for _, c := range decide.Changes(set, running, built) {
		changes[c.App] = c
	}
	return changes, is != nil && decide.Guards(set, nil, running, built)
}

// keeps returns why an app that the head no longer gives would not be deleted, or "".
func (p *planner) keeps(ctx context.Context, app *walk.App) string {
	child := v1alpha1.ObjectRef{Kind: "FleetApp", Name: app.Name}
	if app.Set != nil {
		next := p.head.sets[nameOf(app.Set)]
		if next != nil && len(decide.Retained(&next.Spec, decide.Apps{app.Name: app.Summary()})) > 0 {
			return "the applicationsSync of set " + next.Name + " deletes no apps"
		} else if next != nil {
			return ""
		}
		child = v1alpha1.ObjectRef{Kind: "FleetSet", Name: app.Set.Name}
	}
	holder := app.Holder()
	if holder == nil {
		return ""
	}
	next := p.head.apps[nameOf(holder)]
	if next == nil {
		if why := p.keeps(ctx, holder); why != "" {
			return why
		}
	}
	if _, known := p.staying[holder]; !known {
		pair := &Pair{}
		if pair.Before, _ = p.side(ctx, holder); next != nil {
			pair.After, _ = p.side(ctx, next)
		}
		p.staying[holder] = newComparer(p.options(), nil).compare(ctx, p.place(pair, holder, next), nil).stay
	}
	if slices.ContainsFunc(p.staying[holder], func(ref v1alpha1.ObjectRef) bool { return ref.Name == child.Name && ref.Kind == child.Kind }) {
		return fmt.Sprintf("app %s does not delete what it no longer holds", holder.Name)
	}
	return ""
}
