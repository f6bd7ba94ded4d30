package mutant_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/chaos"
	"flotilla.dev/flotilla/test/chaos/check"
)

// strike makes a script of one fault, which is over when it returns. All work on the set web in the
// cluster dev, which is the first step.
func strike(fault func(context.Context, *chaos.Fleet) error) chaos.Script {
	return func(f *chaos.Fleet, ctx context.Context) error { return fault(ctx, f) }
}

// changeAndMoveTheChart ends with a move, for which even a sound build writes the Secret.
func changeAndMoveTheChart(f *chaos.Fleet, ctx context.Context) error {
	if err := play(ctx, f, (*chaos.Fleet).ForgetASeparator); err != nil {
		return err
	}
	return f.MoveTheChart(ctx)
}

func rollOutWhileDevIsCutOff(ctx context.Context, f *chaos.Fleet) error {
	return rollOutUnder(ctx, f, chaos.Fault{Kind: chaos.MemberLink, Target: "dev", Way: "cut"})
}

func rollOutWhileDevThrottles(ctx context.Context, f *chaos.Fleet) error {
	return rollOutUnder(ctx, f, chaos.Fault{Kind: chaos.Throttle, Target: "dev", Way: "writes"})
}

func rollOutUnder(ctx context.Context, f *chaos.Fleet, fault chaos.Fault) error {
	// A client tries a throttled request for ten seconds before it gives up.
	const lasting = 20 * time.Second
	return under(ctx, f, fault, func() error {
		v, err := f.Push("web", chaos.Change{Parts: f.Head("web").Parts})
		if err != nil {
			return err
		}
		var app v1alpha1.FleetApp
		err = await(ctx, "dev to be given "+v.String(), func() bool {
			return f.Hub.Client.Get(ctx, client.ObjectKey{Namespace: f.Namespace, Name: "web-dev"}, &app) == nil && slices.Contains(app.Spec.Release.Revisions, v.Commit)
		})
		pause(ctx, lasting)
		return err
	})
}

func driftWhileTheOwnerIsCutOff(ctx context.Context, f *chaos.Fleet) error {
	owner, err := ownerOfDev(ctx, f, "")
	if err != nil {
		return err
	}
	return failOver(ctx, f, owner, func() error {
		for range 3 {
			// An edit that meets a repair is refused, and the next will do.
			_ = f.Drift(ctx, "dev", "configmaps", "web-settings", false)
			pause(ctx, time.Second)
		}
		return nil
	})
}

// failOverDuringAHook parts the owner from the hub before it has recorded that the hook exists.
func failOverDuringAHook(ctx context.Context, f *chaos.Fleet) error {
	owner, err := ownerOfDev(ctx, f, "")
	if err == nil {
		err = pushUntilHook(ctx, f, f.Head("web").Parts)
	}
	if err != nil {
		return err
	}
	return failOver(ctx, f, owner, func() error { return nil })
}

func swapWhatIsToBePruned(ctx context.Context, f *chaos.Fleet) error {
	parts := f.Head("web").Parts
	if err := pushUntilHook(ctx, f, slices.Concat(parts[1:], []int{slices.Max(parts) + 1})); err != nil {
		return err
	}
	return f.Swap(ctx, "dev", fmt.Sprint("web-part-", parts[0]))
}

// pushUntilHook returns when the version's PreSync hook has begun in dev.
func pushUntilHook(ctx context.Context, f *chaos.Fleet, parts []int) error {
	v, err := f.Push("web", chaos.Change{Parts: parts, HookTime: 2 * time.Second})
	if err != nil {
		return err
	}
	return await(ctx, "the hook of "+v.String(), func() bool {
		var hook batchv1.Job
		return f.Members["dev"].Client.Get(ctx, client.ObjectKey{Namespace: "dev", Name: "web-migrate"}, &hook) == nil &&
			hook.Annotations[check.AnnotationVersion] == fmt.Sprint("v", v.Number)
	})
}

// failOver cuts dev's owner off from the hub, but not from dev, until another has claimed it and then has returned.
func failOver(ctx context.Context, f *chaos.Fleet, owner string, then func() error) error {
	return under(ctx, f, chaos.Fault{Kind: chaos.HubLink, Target: owner, Way: "cut"}, func() error {
		if _, err := ownerOfDev(ctx, f, owner); err != nil {
			return err
		}
		return then()
	})
}

func ownerOfDev(ctx context.Context, f *chaos.Fleet, except string) (owner string, err error) {
	err = await(ctx, "dev to have a new owner", func() bool {
		var dev v1alpha1.FleetCluster
		err := f.Hub.Client.Get(ctx, client.ObjectKey{Namespace: f.Namespace, Name: "dev"}, &dev)
		owner = dev.Status.Owner
		return err == nil && owner != "" && owner != except
	})
	return owner, err
}

// under keeps up a fault until work has returned.
func under(ctx context.Context, f *chaos.Fleet, fault chaos.Fault, work func() error) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	fault.For = time.Hour
	over := make(chan error)
	go func() { over <- f.Inject(ctx, fault) }()
	err := work()
	end()
	return errors.Join(err, <-over)
}

func await(ctx context.Context, what string, holds func() bool) error {
	for ; !holds(); pause(ctx, 50*time.Millisecond) {
		if ctx.Err() != nil {
			return fmt.Errorf("wait for %s: %w", what, ctx.Err())
		}
	}
	return nil
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
