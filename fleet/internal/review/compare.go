// Package review works out what a change does to apps, for a person to read before it happens: a plan
// of a commit, what a step would get, and the images of a release. It renders, and writes nothing.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/diff"
	"flotilla.dev/flotilla/fleet/internal/memo"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

// Side is an app at pinned revisions.
type Side struct {
	App       *v1alpha1.FleetApp
	Revisions []string
	// Cluster is the name that people know it by.
	Cluster      string
	Capabilities render.Capabilities
	// Err is why the app cannot be rendered, if that is known already.
	Err error

	lineage Lineage
}

// Pair is an app before and after a change. One side is nil if the app comes or goes.
type Pair struct {
	Before, After *Side
	// Step is empty if there is none, and Order is its index.
	Step  string
	Order int
	// Rollback says that the change is one, and Manual that no controller syncs it.
	Rollback, Manual bool
	// Orphans says that the app leaves its objects if it is deleted, whatever its finalizers.
	Orphans bool
	// ByHand says that no set or parent deletes the app, so that a person must.
	ByHand bool
	// Note is the app's, unless the comparison has another.
	Note string
	// Held is why the deletion guard holds the app's deletion, or nil.
	Held *v1alpha1.Danger
}

// Options configure a comparison.
type Options struct {
	Renderer *render.Renderer
	// Parallel is how many apps are compared at a time.
	Parallel int
	// HasApps says whether a set that is deleted would take apps with it. It may be nil.
	HasApps func(set v1alpha1.ObjectRef) bool
}

// comparer is one call of Compare.
type comparer struct {
	Options
	pairs   []Pair
	now     time.Time
	words   *memo.Cache[string, words]
	renders *memo.Cache[string, sharedRender]
	// texts holds each edit's text once, since a fleet's apps have the same.
	texts sync.Map
	// gainers and losers hold the index of a pair in which an object comes, or goes. They are filled between the two rounds.
	gainers, losers map[placed]int
}

// placed is an object in a cluster.
type placed struct {
	cluster string
	ref     v1alpha1.ObjectRef
}

// outcome is what is kept of one pair. Its renders are not.
type outcome struct {
	diff.App
	gains, loses []placed
	// stay holds the objects that leave the render and not the cluster.
	stay []v1alpha1.ObjectRef
}

func newComparer(o Options, pairs []Pair) *comparer {
	return &comparer{Options: o, pairs: pairs, now: time.Now(), words: newWordsCache(), renders: newRenderCache(), gainers: map[placed]int{}, losers: map[placed]int{}}
}

// Compare renders both sides of each pair, and returns the apps that change, in the order of their steps.
func Compare(ctx context.Context, o Options, pairs []Pair) (apps []diff.App, err error) {
	c, outcomes := newComparer(o, pairs), make([]outcome, len(pairs))
	round := func(wanted func(*outcome) bool) {
		var group errgroup.Group
		group.SetLimit(o.Parallel)
		for i := range pairs {
			if ctx.Err() == nil && wanted(&outcomes[i]) {
				group.Go(func() error {
					outcomes[i] = c.compare(ctx, &pairs[i], outcomes[i].gains)
					return nil
				})
			}
		}
		_ = group.Wait()
	}
	round(func(*outcome) bool { return true })
	// An object that moves from one app to another is handed over, and is neither deleted nor created.
	for i, out := range outcomes {
		for _, object := range out.loses {
			c.losers[object] = i
		}
	}
	for i, out := range outcomes {
		for _, object := range out.gains {
			if _, lost := c.losers[object]; lost {
				c.gainers[object] = i
			}
		}
	}
	moves := func(object placed) bool { _, moved := c.gainers[object]; return moved }
	round(func(out *outcome) bool {
		return slices.ContainsFunc(out.gains, moves) || slices.ContainsFunc(out.loses, moves)
	})

	for _, out := range outcomes {
		if out.Change != v1alpha1.Changed || len(out.Objects)+len(out.Dangers) > 0 || out.Note != "" {
			apps = append(apps, out.App)
		}
	}
	slices.SortFunc(apps, func(a, b diff.App) int { return cmp.Or(a.Order-b.Order, cmp.Compare(a.Name, b.Name)) })
	return apps, ctx.Err()
}

// compare takes the objects that an earlier round found the app to gain.
func (c *comparer) compare(ctx context.Context, p *Pair, gains []placed) (out outcome) {
	side := cmp.Or(p.After, p.Before)
	out.App = diff.App{Name: side.App.Name, Cluster: side.Cluster, Namespace: side.App.Spec.Destination.Namespace, Step: p.Step, Order: p.Order, Change: v1alpha1.Changed, Note: p.Note}
	if p.Before == nil {
		out.Change = v1alpha1.Added
	} else if p.After == nil {
		out.Change = v1alpha1.Removed
	}
	if p.Held != nil {
		out.Dangers = append(out.Dangers, *p.Held)
	}
	before, after, err := c.render(ctx, p, gains, &out)
	if err == nil {
		err = c.describe(ctx, p, before, after, &out)
	}
	if err != nil {
		out.Dangers = append(out.Dangers, v1alpha1.Danger{Kind: v1alpha1.DangerRenderFails, Message: err.Error()})
		out.Unavailable = errors.Is(err, render.ErrUnavailable)
	}
	for _, side := range []*Side{p.Before, p.After} {
		out.Note = c.tell(ctx, side, out.Note)
		for i := range out.Dangers {
			out.Dangers[i].Message = c.tell(ctx, side, out.Dangers[i].Message)
		}
	}
	return out
}

// render returns empty sides in place of those that there is nothing to compare with, and notes why.
func (c *comparer) render(ctx context.Context, p *Pair, gains []placed, out *outcome) (before, after *rendered, err error) {
	before, after = &rendered{}, &rendered{}
	var unknown error
	switch {
	case p.Before == nil:
	case p.After != nil && p.After.Cluster != p.Before.Cluster:
		out.Note = "it moves, and its objects stay on cluster " + p.Before.Cluster + " until someone confirms their deletion"
	default:
		if before, unknown = c.renderBefore(ctx, p.Before); errors.Is(unknown, render.ErrUnavailable) {
			return nil, nil, unknown
		} else if unknown != nil {
			before, out.Note = &rendered{}, "what it runs is not known, since that does not render: "+unknown.Error()
		}
	}
	if p.After == nil {
		return before, after, nil
	}
	if err := c.inherit(ctx, before, p.After, gains); err != nil {
		return nil, nil, err
	}
	after, err = c.renderOnce(ctx, p.After, before, c.now)
	if errors.Is(err, errNeedsCluster) && errors.Is(unknown, errNeedsCluster) {
		out.Note = "its inputs change, and it cannot be compared: " + err.Error()
		return &rendered{}, &rendered{}, nil
	} else if err != nil && unknown != nil {
		out.Note = "what it runs does not render either"
	}
	return before, after, err
}

// renderBefore sets the clock back, in every unit up to the day, so that what a chart derives from the time changes.
func (c *comparer) renderBefore(ctx context.Context, side *Side) (*rendered, error) {
	return c.renderOnce(ctx, side, &rendered{}, c.now.Add(-25*time.Hour-61*time.Second))
}

// inherit adds to an app's earlier render the objects that it takes over from other apps.
func (c *comparer) inherit(ctx context.Context, before *rendered, after *Side, gains []placed) error {
	from := map[int]map[v1alpha1.ObjectRef]bool{}
	for _, object := range gains {
		if i, lost := c.losers[object]; lost {
			if from[i] == nil {
				from[i] = map[v1alpha1.ObjectRef]bool{}
			}
			from[i][object.ref] = true
		}
	}
	for i, refs := range from {
		former, err := c.renderBefore(ctx, c.pairs[i].Before)
		if err != nil {
			return err
		}
		before.donors = append(before.donors, former)
		for _, obj := range former.objects {
			ref := generated.IDOf(obj, former.App.Spec.Destination.Namespace)
			if refs[ref] || refs[v1alpha1.ObjectRef{Group: ref.Group, Kind: ref.Kind, Name: ref.Name}] {
				obj = obj.DeepCopy()
				obj.SetNamespace(ref.Namespace)
				before.objects = append(slices.Clip(before.objects), obj)
			}
		}
	}
	if len(from) > 0 {
		before.spec = cmp.Or(before.spec, &after.App.Spec)
	}
	return nil
}

func (c *comparer) describe(ctx context.Context, p *Pair, before, after *rendered, out *outcome) error {
	t := clusters.Transition{
		Before: clusters.Deployment{Spec: before.spec, Objects: before.objects}, After: clusters.Deployment{Spec: after.spec, Objects: after.objects},
		Rollback: p.Rollback, ByHand: p.ByHand, Emptied: emptied(before, after), Blanked: blanked(p, before, after), HasApps: c.HasApps,
		// Objects that vary stand for the inputs that made them.
		Resyncs: before.Side != nil && after.Side != nil && after.varies() && before.offline.Inputs != after.offline.Inputs,
		Orphans: p.Orphans || p.After == nil && !slices.ContainsFunc(p.Before.App.Finalizers, v1alpha1.IsResourcesFinalizer),
		Elsewhere: func(ref v1alpha1.ObjectRef) (string, bool) {
			if i, moved := c.gainers[placed{out.Cluster, ref}]; moved {
				return c.pairs[i].After.App.Name, true
			}
			return "", false
		},
	}
	effects, err := clusters.Forecast(t)
	if err != nil || len(effects) == 0 {
		return err
	}
	mask, deleted := c.newMasker(ctx, append([]*rendered{before, after}, before.donors...)...), 0
	for _, e := range effects {
		out.note(e)
		if object, changes := c.show(e, mask); changes {
			out.Objects = append(out.Objects, object)
		}
		for _, danger := range e.Dangers {
			if p.After == nil && danger.Kind == v1alpha1.DangerDeletion && danger.Message == "is deleted" {
				deleted++
				continue
			}
			if danger.Message = mask.redact(danger.Message); e.Ref.Kind != "" {
				danger.Object = mask.redact(v1alpha1.ObjectRef{Kind: e.Ref.Kind, Namespace: e.Ref.Namespace, Name: e.Ref.Name}.String())
			}
			out.Dangers = append(out.Dangers, danger)
		}
	}
	if deleted > 0 {
		out.Dangers = append(out.Dangers, v1alpha1.Danger{Kind: v1alpha1.DangerDeletion, Message: fmt.Sprintf("the app is deleted, with %s", diff.Count(deleted, "object"))})
	}
	if p.Manual && p.After != nil && len(out.Objects) > 0 {
		out.Note = cmp.Or(out.Note, "not automated, so nothing changes until someone syncs")
	}
	return nil
}

func (out *outcome) note(e clusters.Effect) {
	switch object := (placed{out.Cluster, e.Ref}); {
	case e.Hook:
	case e.Before == nil && e.After != nil:
		out.gains = append(out.gains, object)
	case e.Before != nil && e.After == nil:
		if out.loses = append(out.loses, object); e.Stays {
			out.stay = append(out.stay, e.Ref)
		}
	}
}

// show reports false for an object in which nothing changes that a reviewer would care for.
func (c *comparer) show(e clusters.Effect, m *masker) (o diff.Object, changes bool) {
	o = diff.Object{Kind: e.Ref.Kind, Namespace: m.redact(e.Ref.Namespace), Name: m.redact(e.Ref.Name), Change: v1alpha1.Changed, Note: e.Note}
	var fields []diff.Field
	switch {
	case e.Before == nil && e.After == nil:
	case e.Before == nil:
		o.Change, fields = v1alpha1.Added, []diff.Field{{After: e.After}}
	case e.After == nil:
		o.Change, fields = v1alpha1.Removed, []diff.Field{{Before: e.Before}}
	default:
		fields = diff.Fields(e.Before, e.After)
	}
	for _, f := range fields {
		if m.isNoise(e.Ref, f) {
			continue
		}
		path := m.redact(f.Path.String())
		if f.Reordered {
			path += " (order)"
		}
		text := f.Text(m.of(e.Ref))
		shared, _ := c.texts.LoadOrStore(text, text)
		o.Edits = append(o.Edits, diff.Edit{Path: path, Text: shared.(string)})
	}
	if len(o.Edits) == 0 && len(fields) > 0 && len(e.Dangers) > 0 && !e.Hook {
		o.Note = "its chart gives it a new label or annotation at every change"
	}
	return o, len(o.Edits) > 0 || o.Note != ""
}
