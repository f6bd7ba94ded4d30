package set

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// Change is what a set would do to one app.
type Change struct {
	// Step is empty if no step selects the app.
	Step, App string
	// Kind is Added, Changed, Removed or Conflict.
	Kind string
	// Fields names what changes, and holds no values.
	Fields []string

	order int
}

// Preview returns what applying set would do to the apps, in the order of its steps, and whether
// the deletion guard would hold the removals. It writes nothing.
func (c *Controller) Preview(ctx context.Context, set *v1alpha1.FleetSet) (changes []Change, held bool, err error) {
	apps := c.Hub.AppsOf(set.Namespace, set.Name)
	request, err := c.request(ctx, set, apps)
	if err != nil {
		return nil, false, err
	}
	live, err := c.Hub.Fenced(func(next http.RoundTripper) http.RoundTripper { return next })
	if err != nil {
		return nil, false, err
	}
	releases, err := release.Open(ctx, live, set.Namespace, set.Name, c.signingKey(set))
	if err != nil {
		return nil, false, err
	}
	latest, err := releases.Get(releases.Newest())
	if err != nil {
		return nil, false, err
	}
	request.NotBefore, request.Redo = time.Now(), redone(apps, latest)
	running := &release.Release{}
	for _, name := range slices.Sorted(maps.Keys(apps)) {
		running.Apps = append(running.Apps, release.App{Name: name, Spec: apps[name].Spec})
	}
	built, err := c.candidate(ctx, request, running)
	if err != nil {
		return nil, false, err
	}

	steps := rollout.Steps(set.Spec.Strategy)
	add := func(kind, app string, labels map[string]string, fields ...string) {
		change := Change{App: app, Kind: kind, Fields: fields, order: len(steps)}
		if i := rollout.StepOf(steps, labels); i >= 0 {
			change.Step, change.order = steps[i].Name, i
		}
		changes = append(changes, change)
	}
	for i := range built.Apps {
		record := &built.Apps[i]
		live, other := apps[record.Name], &v1alpha1.FleetApp{}
		switch {
		case live == nil && c.Hub.Cache.Get(ctx, client.ObjectKey{Namespace: set.Namespace, Name: record.Name}, other) == nil &&
			(hub.SetOf(other) != "" || other.Labels[v1alpha1.LabelSet] != set.Name):
			add("Conflict", record.Name, record.Labels)
		case live == nil || releaseOf(live) == "":
			add("Added", record.Name, record.Labels)
		case live.Annotations[v1alpha1.AnnotationGiven] != record.Given:
			fields, err := changedFields(ctx, set, live, record)
			if err != nil {
				return nil, false, err
			}
			add("Changed", record.Name, record.Labels, fields...)
		}
	}
	// The guard is asked as the set's owner would ask it, with what it remembers of a hold or a confirmation.
	in := rollout.Input{Strategy: set.Spec.Strategy, Latest: "next", Releases: map[string][]rollout.Target{"next": built.Targets()}, Apps: map[string]rollout.App{}}
	for name, live := range apps {
		if live.DeletionTimestamp == nil {
			in.Apps[name] = rollout.App{Release: releaseOf(live)}
		}
	}
	addLeavers(&in, set, apps, built, func(l *rollout.Leaver) { add("Removed", l.Name, l.Labels) })
	if stored := (&v1alpha1.FleetSet{}); in.Guard != nil && c.Hub.Cache.Get(ctx, client.ObjectKeyFromObject(set), stored) == nil {
		in.Status.Deletion, in.Guard.Edited = stored.Status.Deletion, !equality.Semantic.DeepEqual(stored.Spec.SyncPolicy, set.Spec.SyncPolicy)
	}
	deletion := rollout.Plan(in).Status.Deletion
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(a.order-b.order, cmp.Compare(a.App, b.App)) })
	return changes, deletion != nil && deletion.Confirmed == nil, nil
}

func changedFields(ctx context.Context, set *v1alpha1.FleetSet, live *v1alpha1.FleetApp, record *release.App) ([]string, error) {
	wanted, err := shaper{set: set}.shape(ctx, live, record)
	if err != nil {
		return nil, err
	}
	var sides [2]any
	for i, app := range []*v1alpha1.FleetApp{live, wanted} {
		meta := v1alpha1.TemplateMeta{Labels: app.Labels, Annotations: app.Annotations, Finalizers: app.Finalizers}
		if err := convert(v1alpha1.AppTemplate{Metadata: meta, Spec: app.Spec}, &sides[i]); err != nil {
			return nil, err
		}
	}
	fields := differing("", sides[0], sides[1])
	if len(fields) == 0 {
		fields = []string{"the files of its sources"}
	}
	return fields, nil
}

// differing lists the paths at which two JSON values differ.
func differing(path string, a, b any) (paths []string) {
	left, isMap := a.(map[string]any)
	right, alsoMap := b.(map[string]any)
	first, isList := a.([]any)
	second, alsoList := b.([]any)
	switch {
	case reflect.DeepEqual(a, b):
	case isMap && alsoMap:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(left)), maps.Keys(right))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			paths = append(paths, differing(path+"."+key, left[key], right[key])...)
		}
	case isList && alsoList && len(first) == len(second):
		for i := range first {
			paths = append(paths, differing(fmt.Sprintf("%s[%d]", path, i), first[i], second[i])...)
		}
	default:
		paths = []string{path[1:]}
	}
	return paths
}
