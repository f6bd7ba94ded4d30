package set

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/release"
)

// takeover is where a set stands with the apps that other sets have.
type takeover struct {
	predecessors []v1alpha1.Predecessor
	tookFrom     map[string]bool
	// copyable says, of an app that has the spec of a record of another name, whether it also has its render.
	copyable map[types.UID]bool
	// inherited is set once the set has another's releases.
	inherited bool
	// running is set while apps are being rendered, and err is why that last failed.
	running bool
	err     error
}

// otherSets returns the cache's own sets of a set's namespace, by name and without that set.
func (c *Controller) otherSets(ctx context.Context, set *v1alpha1.FleetSet) (map[string]*v1alpha1.FleetSet, error) {
	var list v1alpha1.FleetSetList
	if err := c.Hub.Cache.List(ctx, &list, client.InNamespace(set.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	sets := make(map[string]*v1alpha1.FleetSet, len(list.Items))
	for i := range list.Items {
		sets[list.Items[i].Name] = &list.Items[i]
	}
	delete(sets, set.Name)
	return sets, nil
}

// takeOver takes the apps that the set generates from the sets that let them go. It reports whether
// that is under way: until then the rollout would see those apps as missing, and forget their proofs.
func (r *runner) takeOver(ctx context.Context, w *world) (busy bool, err error) {
	t := &r.takeover
	if err, t.err = t.err, nil; err != nil || t.running {
		return true, err
	}
	fresh := deployedNothing(w.apps)
	claims, err := r.claims(ctx, w, fresh || slices.ContainsFunc(t.predecessors, func(p v1alpha1.Predecessor) bool { return p.Count > 0 }))
	if err != nil {
		return true, err
	}
	var unjudged []claim
	claims = slices.DeleteFunc(claims, func(c claim) bool {
		copyable, known := t.copyable[c.app.UID]
		if c.renames() && !known {
			unjudged = append(unjudged, c)
		}
		return c.renames() && !copyable
	})
	if len(unjudged) > 0 {
		r.judgeCopies(ctx, unjudged)
		return true, nil
	}
	t.predecessors = predecessorsOf(t.predecessors, claims, t.tookFrom)
	if claims = slices.DeleteFunc(claims, func(c claim) bool { return !c.open() }); len(claims) == 0 {
		return false, nil
	}
	if r.build.running {
		return true, nil
	}
	if i := slices.IndexFunc(claims, func(c claim) bool { return c.renames() || retiring(c.owner) }); i >= 0 && fresh && !t.inherited {
		if err := r.inherit(ctx, claims[i].owner, claims); err != nil {
			return true, err
		}
		t.inherited = true
	}
	var writes []appWrite
	for _, c := range claims[:min(len(claims), writesPerPass)] {
		writes, t.tookFrom[c.owner.Name] = append(writes, appWrite{app: c.taken(r.set), unchecked: true}), true
		r.log.Info("taking over an app", "app", r.set.Namespace+"/"+c.name, "from", c.owner.Name)
	}
	// A build reads the live apps.
	r.regenerate.Store(true)
	return true, r.write(ctx, writes)
}

func deployedNothing(apps map[string]*v1alpha1.FleetApp) bool {
	for _, app := range apps {
		if releaseOf(app) != "" {
			return false
		}
	}
	return true
}

// claims returns those of the newest release.
func (r *runner) claims(ctx context.Context, w *world, renames bool) ([]claim, error) {
	latest, err := r.releases.Get(r.build.latest)
	if err != nil || latest == nil {
		// The rollout reports a damaged release.
		return nil, nil
	}
	var missing []*release.App
	apps := map[string]*v1alpha1.FleetApp{}
	for i := range latest.Apps {
		if record := &latest.Apps[i]; w.apps[record.Name] == nil && !record.Retained {
			if namesake := r.Hub.App(client.ObjectKey{Namespace: r.set.Namespace, Name: record.Name}); namesake != nil {
				apps[record.Name] = namesake
			}
			missing = append(missing, record)
		}
	}
	if len(missing) == 0 {
		return nil, nil
	}
	sets, err := r.otherSets(ctx, r.set)
	if renames {
		for name := range sets {
			maps.Copy(apps, r.Hub.AppsOf(r.set.Namespace, name))
		}
	}
	return claimsOf(missing, apps, sets, renames), err
}

// judgeCopies finds out in the background which apps render the same under the names that they would get.
func (r *runner) judgeCopies(ctx context.Context, claims []claim) {
	t := &r.takeover
	t.running = true
	r.spawn(ctx, func() func() {
		ctx, cancel := context.WithTimeout(ctx, buildTimeout)
		defer cancel()
		var err error
		// One app that reads its name speaks for its set. Two sets may well share a chart.
		copyable, readsName := map[types.UID]bool{}, map[string]bool{}
		for _, c := range claims {
			same := false
			if !readsName[c.owner.Name] {
				running := release.App{Name: c.app.Name, Spec: c.app.Spec, Revisions: c.app.Spec.Release.Revisions}
				if same, err = r.builder.Renames(ctx, c.app.Namespace, running, c.name); err != nil {
					err = fmt.Errorf("compare app %s with app %s of set %s: %w", c.name, c.app.Name, hub.SetOf(c.app), err)
					break
				}
			}
			copyable[c.app.UID], readsName[c.owner.Name] = same, !same
		}
		return func() {
			t.running, t.err = false, err
			maps.Copy(t.copyable, copyable)
		}
	})
}

// inherit gives a set that has deployed nothing the releases and the rollout's memory of another.
// No build may be running.
func (r *runner) inherit(ctx context.Context, from *v1alpha1.FleetSet, claims []claim) error {
	theirs := &v1alpha1.FleetSet{}
	if err := r.client.Get(ctx, client.ObjectKeyFromObject(from), theirs); err != nil {
		return fmt.Errorf("read set %s: %w", from.Name, err)
	}
	releases, err := release.Open(ctx, r.client, from.Namespace, from.Name, r.signingKey(from))
	if err != nil || releases.Newest() == "" {
		return err
	}
	names := map[string]string{}
	for _, c := range claims {
		if c.owner.UID == from.UID {
			names[c.app.Name] = c.name
		}
	}
	if err := r.releases.Inherit(ctx, releases, names); err != nil {
		return err
	}
	r.build.restart(r.releases.Newest())
	status := inheritedStatus(&r.set.Status, &theirs.Status)
	status.Predecessors = r.takeover.predecessors
	message := "the set is taking over the apps of set " + from.Name
	r.hold(&status, v1alpha1.RolloutProgressing, v1alpha1.WaitTakingOver, message)
	r.setCondition(&status, v1alpha1.ConditionReady, false, string(v1alpha1.WaitTakingOver), message)
	return r.publish(ctx, status, true)
}
