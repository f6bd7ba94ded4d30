package chaos

import (
	"context"
	"fmt"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/chaos/check"
)

// Script is something that people do to the fleet. It leaves its set at a sound commit that nothing holds.
type Script func(*Fleet, context.Context) error

// Episodes are what a team does with the gates of the set shop.
var Episodes = []Script{
	(*Fleet).ChangeEveryStep, (*Fleet).ChangeDevAfterApproval, (*Fleet).RollBackProd, (*Fleet).RollBackAndRetry,
	(*Fleet).PinACluster, (*Fleet).ExcuseAFailure, (*Fleet).SkipDev, (*Fleet).JoinACluster,
}

// temptation is how long a gate that is wrongly open gets to show it: two polls.
const temptation = 6 * time.Second

// play runs the parts of a script until one fails.
func play(ctx context.Context, parts ...func(context.Context) error) error {
	for i, part := range parts {
		if err := part(ctx); err != nil {
			return fmt.Errorf("part %d of a script: %w", i+1, err)
		}
	}
	return nil
}

func tempt(ctx context.Context) error {
	sleep(ctx, temptation)
	return nil
}

// edits commits, and waits until the set has made a release of that.
func (f *Fleet) edits(edit shopEdit) func(context.Context) error {
	return func(ctx context.Context) error {
		if err := f.editShop(edit); err != nil {
			return err
		}
		return f.awaitShop(ctx, "has a release", func(*v1alpha1.FleetSetStatus) bool { return true })
	}
}

func (f *Fleet) acts(action check.Action) func(context.Context) error {
	return func(ctx context.Context) error { return f.insist(ctx, action) }
}

func (f *Fleet) reaches(names ...string) func(context.Context) error {
	return func(ctx context.Context) error { return f.arrive(ctx, names...) }
}

func (f *Fleet) enters(phase v1alpha1.RolloutPhase) func(context.Context) error {
	return func(ctx context.Context) error {
		return f.awaitShop(ctx, "is "+string(phase), func(s *v1alpha1.FleetSetStatus) bool { return s.Phase == phase })
	}
}

func (f *Fleet) everywhere() (names []string) {
	for _, c := range f.registered() {
		names = append(names, c.name)
	}
	return names
}

// finish takes the newest commit to every cluster.
func (f *Fleet) finish(ctx context.Context) error {
	if err := f.deliver(ctx, f.everywhere()...); err != nil {
		return err
	}
	return await(ctx, "the shop is complete", func() error {
		status, err := f.shopStatus(ctx)
		if err == nil && status.Phase != v1alpha1.RolloutCompleted {
			err = fmt.Errorf("it is %s: %v", status.Phase, status.WaitingFor)
		}
		return err
	})
}

var approval = check.Action{Verb: check.Approve, Step: 3}

// ChangeEveryStep approves one version, and commits another before prod has it.
func (f *Fleet) ChangeEveryStep(ctx context.Context) error {
	all := shopEdit{steps: []int{1, 2, 3}}
	return play(ctx, f.edits(all), f.acts(approval), f.edits(all), f.reaches("dev", "staging-1", "staging-2"), tempt, f.finish)
}

// ChangeDevAfterApproval approves prod while dev is broken, and then mends dev. That one approval must do.
func (f *Fleet) ChangeDevAfterApproval(ctx context.Context) error {
	return play(ctx, f.edits(shopEdit{steps: []int{1, 3}, crashing: "dev"}), f.acts(approval),
		f.edits(shopEdit{steps: []int{1}}), f.reaches(f.everywhere()...), f.finish)
}

// RollBackProd rolls a change of prod back, changes dev alone, and approves whatever asks for it. Then it mends prod.
func (f *Fleet) RollBackProd(ctx context.Context) error {
	approveBlindly := func(ctx context.Context) error {
		_ = f.act(ctx, approval) // It may be refused, since prod has nothing to take.
		return nil
	}
	return play(ctx, f.edits(shopEdit{steps: []int{3}}), f.finish, f.acts(check.Action{Verb: check.Rollback}), f.enters(v1alpha1.RolloutRolledBack),
		f.edits(shopEdit{steps: []int{1}}), approveBlindly, f.reaches("dev"), tempt, f.edits(shopEdit{steps: []int{3}}), f.finish)
}

// RollBackAndRetry rolls a change of staging and prod back, and asks for it again.
func (f *Fleet) RollBackAndRetry(ctx context.Context) error {
	return play(ctx, f.edits(shopEdit{steps: []int{2, 3}}), f.finish, f.acts(check.Action{Verb: check.Rollback}), f.enters(v1alpha1.RolloutRolledBack),
		f.acts(check.Action{Verb: check.Retry}), f.finish)
}

// PinACluster gives one cluster of prod what is not approved, and rolls the next change past it.
func (f *Fleet) PinACluster(ctx context.Context) error {
	pin := func(ctx context.Context) error {
		return f.insist(ctx, check.Action{Verb: check.Pin, Cluster: "prod-1", Commit: f.shop.head})
	}
	passBy := func(ctx context.Context) error { return f.deliver(ctx, "prod-2") }
	return play(ctx, f.edits(shopEdit{steps: []int{3}}), pin, f.reaches("prod-1"), f.edits(shopEdit{steps: []int{3}}), passBy, tempt,
		f.acts(check.Action{Verb: check.Unpin, Cluster: "prod-1"}), f.finish)
}

// ExcuseAFailure breaks one of staging's two clusters, which maxFailures allows.
func (f *Fleet) ExcuseAFailure(ctx context.Context) error {
	passBy := func(ctx context.Context) error { return f.deliver(ctx, "prod-1", "prod-2") }
	return play(ctx, f.edits(shopEdit{steps: []int{2, 3}, crashing: "staging-2"}), passBy, f.edits(shopEdit{steps: []int{2}}), f.finish)
}

// SkipDev passes a broken dev by. The next version is broken there too, and has no such waiver.
func (f *Fleet) SkipDev(ctx context.Context) error {
	broken := shopEdit{steps: []int{1, 2}, crashing: "dev"}
	return play(ctx, f.edits(broken), f.acts(check.Action{Verb: check.Skip, Step: 1}), f.reaches("staging-1", "staging-2"),
		f.edits(broken), tempt, f.edits(shopEdit{steps: []int{1}}), f.finish)
}

// JoinACluster commits a new cluster's file, and then registers it. For the second to join, the same commit
// changes every step. Once all have joined, it only changes every step.
func (f *Fleet) JoinACluster(ctx context.Context) error {
	n := f.shop.described
	if n == len(latecomers) {
		return f.ChangeEveryStep(ctx)
	}
	edit := shopEdit{describe: true}
	if n > 0 {
		edit.steps = []int{1, 2, 3}
	}
	if err := f.editShop(edit); err != nil {
		return err
	}
	f.record(check.Action{Verb: check.Join, Cluster: latecomers[n].name})
	if err := f.register(ctx, latecomers[n], map[string]string{"tier": "3"}); err != nil {
		return err
	}
	f.mu.Lock()
	f.shop.registered++
	f.mu.Unlock()
	return f.finish(ctx)
}
