package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// workload is what people do to the fleet while faults strike it. Each kind of choice has a random
// source of its own, so that a seed gives the same versions whatever the timing.
type workload struct {
	fleet *Fleet
	seed  uint64
	// drifting is used by one goroutine at a time.
	drifting *rand.Rand

	releases, broken, drifts, swaps, episodes, upheavals atomic.Int64
}

const parts = 6

// run works until ctx ends. It then finishes what it has begun, unless aborted has ended too, and
// leaves each set at a sound version that nothing holds.
func (w *workload) run(ctx, aborted context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return playAll(ctx, aborted, w.fleet, Episodes, w.seed, &w.episodes) })
	group.Go(func() error { return playAll(ctx, aborted, w.fleet, Upheavals, w.seed, &w.upheavals) })
	for i, set := range sets {
		group.Go(func() error {
			for ctx.Err() == nil || w.fleet.Head(set).Flaw != "" {
				if err := w.release(ctx, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	for ctx.Err() == nil {
		w.drift(ctx)
	}
	return group.Wait()
}

// playAll plays every script once, in an order that follows from the seed, and then again in another.
func playAll(ctx, aborted context.Context, f *Fleet, scripts []Script, seed uint64, played *atomic.Int64) error {
	for ctx.Err() == nil {
		deck, at := int(played.Load())/len(scripts), int(played.Load())%len(scripts)
		order := rand.New(rand.NewPCG(seed, uint64(deck)<<8|uint64(len(scripts)))).Perm(len(scripts))
		if err := scripts[order[at]](f, aborted); err != nil {
			return err
		}
		played.Add(1)
	}
	return nil
}

// release pushes a version, and follows it on the members: through all steps, or for one that is
// broken or to be superseded, into the first.
func (w *workload) release(ctx context.Context, index int) error {
	last := w.fleet.Head(sets[index])
	random := rand.New(rand.NewPCG(w.seed, uint64(index+1)<<32|uint64(last.Number)))
	change := Change{Parts: slices.Sorted(slices.Values(random.Perm(parts)[:parts/2])), HookTime: between(random, 200*time.Millisecond, time.Second).Round(time.Millisecond)}
	// The sets take turns at being broken, so that even a short run has both sound and broken versions.
	if (last.Number+3*index)%6 == 1 {
		change.Flaw = pick(random, []Flaw{CrashingPods, FailingHook})
	}
	v, err := w.fleet.Push(last.Set, change)
	if err != nil {
		return err
	}
	if random.IntN(2) == 0 {
		w.refresh(ctx, v)
	}
	route, linger := clusters, time.Second
	if v.Flaw != "" || v.Number > 2 && random.IntN(5) == 0 {
		route, linger = clusters[:1], 10*time.Second
	}
	for _, c := range route {
		if !w.await(ctx, c.name, v) {
			return nil
		}
		// The operation is at work now, so nothing heals, and the prune is still to come.
		dropped := slices.DeleteFunc(slices.Clone(last.Parts), func(part int) bool { return slices.Contains(v.Parts, part) })
		if random.IntN(4) == 0 && len(dropped) > 0 && w.fleet.Swap(ctx, c.name, partName(v.Set, dropped[0])) == nil {
			w.swaps.Add(1)
		}
	}
	if v.Flaw != "" {
		w.broken.Add(1)
	} else if len(route) == len(clusters) {
		w.releases.Add(1)
		w.fleet.note("reach %s %s is on every cluster", v.Set, v.label())
	}
	sleep(ctx, between(random, linger/5, linger))
	return nil
}

// refresh may fail, as the hub may be down. Polling makes up for that.
func (w *workload) refresh(ctx context.Context, v Version) {
	set := &v1alpha1.FleetSet{ObjectMeta: metav1.ObjectMeta{Namespace: w.fleet.Namespace, Name: v.Set}}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, v1alpha1.AnnotationRefresh, v.Commit)
	_ = w.fleet.Hub.Client.Patch(ctx, set, client.RawPatch(types.MergePatchType, patch))
}

func (w *workload) await(ctx context.Context, cluster string, v Version) (arrived bool) {
	for ; ctx.Err() == nil; sleep(ctx, 200*time.Millisecond) {
		if settings, err := w.fleet.read(ctx, cluster, "configmaps", v.Set+"-settings"); err == nil && versionOf(settings) == v.label() {
			return true
		}
	}
	return false
}

// drift misses if the object is not there or the server is down.
func (w *workload) drift(ctx context.Context) {
	random := w.drifting
	sleep(ctx, between(random, 0, 5*time.Second))
	cluster, set := pick(random, clusters).name, pick(random, sets)
	object := pick(random, [][2]string{
		{"configmaps", set + "-settings"}, {"secrets", set + "-login"}, {"deployments", set},
		{"configmaps", partName(set, random.IntN(parts))}, {"configmaps", partName(set, random.IntN(parts))},
	})
	if w.fleet.Drift(ctx, cluster, object[0], object[1], random.IntN(2) == 0) == nil {
		w.drifts.Add(1)
	}
}
