package set

import (
	"context"
	"errors"
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/build"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// takeover takes the apps that a set generates from the sets that let them go.
type takeover struct {
	set     *setWriter
	apps    *appWriter
	builds  *build.Scheduler
	fetches *build.Fetches

	predecessors []v1alpha1.Predecessor
	tookFrom     map[string]bool
	copyable     map[types.UID]bool
	generated    map[string]decide.Generated
	// inherited is set once the set has another's releases.
	inherited bool
}

// run reports whether there is nothing to take now.
func (t *takeover) run(ctx context.Context, state *decide.State) (done bool, err error) {
	next := decide.TakeOver(state, t.copyable, t.tookFrom)
	if len(next.Read) > 0 {
		return false, t.read(ctx, next.Read)
	}
	if len(next.Compare) > 0 {
		copyable, err := t.fetches.Copyable(ctx, next.Compare)
		if errors.Is(err, build.ErrPending) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		maps.Copy(t.copyable, copyable)
		return t.run(ctx, state)
	}
	t.predecessors, state.Predecessors = next.Predecessors, next.Predecessors
	if len(next.Claims) == 0 || state.Build.Running {
		return len(next.Claims) == 0, nil
	}
	if next.Inherit != nil && !t.inherited {
		if err := t.inherit(ctx, state, next); err != nil {
			return false, err
		}
		t.inherited = true
	}
	for _, c := range next.Claims {
		t.tookFrom[c.Owner.Name] = true
		t.set.log.Info("taking over an app", "app", state.Set.Namespace+"/"+c.Name, "from", c.Owner.Name)
	}
	// A build reads the live apps.
	t.apps.trigger.builds.Regenerate.Store(true)
	return false, t.apps.write(ctx, next.Writes)
}

// read finds out what other sets generate, for the next reconcile.
func (t *takeover) read(ctx context.Context, sets []*v1alpha1.FleetSet) error {
	for _, set := range sets {
		newest, err := t.builds.NewestOf(ctx, set)
		// A set that cannot read its own releases must not hold the others.
		if err != nil && set.Status.Phase != v1alpha1.RolloutError {
			return fmt.Errorf("set %s: %w", set.Name, err)
		}
		t.generated[set.Name] = decide.NewGenerated(set, newest)
		t.apps.trigger.now()
	}
	return nil
}

// inherit gives a set that has deployed nothing the releases and the rollout's memory of another.
func (t *takeover) inherit(ctx context.Context, state *decide.State, next decide.Takeover) error {
	from := &v1alpha1.FleetSet{}
	if err := t.set.client.Get(ctx, client.ObjectKeyFromObject(next.Inherit), from); err != nil {
		return fmt.Errorf("read set %s: %w", next.Inherit.Name, err)
	}
	if inherited, err := t.builds.Inherit(ctx, state.Set, from, next.Names); !inherited {
		return err
	}
	return t.set.publish(ctx, decide.InheritedStatus(state, from), true)
}

// maxHandovers bounds the inventories that one reconcile reads, and the apps that it hands over.
const maxHandovers = 50

// handover deletes the apps of a retiring set whose objects have all gone to an app of another set.
type handover struct {
	summaries   hub.Summaries
	apps        *appWriter
	inventories map[types.UID]decide.Inventory
}

// run takes the apps that it deletes out of state.
func (h *handover) run(ctx context.Context, state *decide.State) error {
	replacements, read := decide.Replacements(state)
	if len(replacements)+len(read) == 0 {
		return nil
	}
	for _, app := range read[:min(len(read), maxHandovers)] {
		if _, err := h.read(ctx, app); err != nil {
			return fmt.Errorf("read app %s: %w", app.Name, err)
		}
	}
	for _, r := range replacements[:min(len(replacements), maxHandovers)] {
		if gone, err := h.deleteIfCovered(ctx, state.Set, r.Old, r.Newer); err != nil {
			return fmt.Errorf("hand app %s over to app %s: %w", r.Old.Name, r.Newer.Name, err)
		} else if gone {
			delete(state.Apps, r.Old.Name)
		}
	}
	h.apps.trigger.now()
	return nil
}

// read notes an app's inventory, which is empty if the app is gone.
func (h *handover) read(ctx context.Context, app *v1alpha1.AppSummary) ([]v1alpha1.InventoryEntry, error) {
	whole, err := h.summaries.Whole(ctx, app)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	h.inventories[app.UID] = decide.Inventory{Synced: app.Status.SyncedDigest, Entries: whole.Status.Inventory}
	return whole.Status.Inventory, nil
}

// deleteIfCovered compares the two apps once more, as they are now.
func (h *handover) deleteIfCovered(ctx context.Context, set *v1alpha1.FleetSet, old, newer *v1alpha1.AppSummary) (gone bool, err error) {
	was, err := h.apps.set.client.GetApp(ctx, types.NamespacedName{Namespace: old.Namespace, Name: old.Name})
	if err != nil || !metav1.IsControlledBy(was, set) {
		return client.IgnoreNotFound(err) == nil, client.IgnoreNotFound(err)
	}
	h.inventories[old.UID] = decide.Inventory{Synced: old.Status.SyncedDigest, Entries: was.Status.Inventory}
	if is, err := h.read(ctx, newer); err != nil || !decide.Covers(is, was.Status.Inventory) {
		return false, err
	}
	if err := h.apps.delete(ctx, decide.Replaced(was.Summary())); client.IgnoreNotFound(err) != nil {
		return false, err
	}
	h.apps.set.log.Info("handed an app's objects over", "app", old.Namespace+"/"+old.Name, "to", newer.Name)
	return true, nil
}
