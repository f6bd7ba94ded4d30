package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/release"
)

const (
	fetchTimeout = time.Minute
	// Remembered is how long the answer of a fetch stands. What has failed is then tried again.
	Remembered = 15 * time.Second
)

// ErrPending is the answer of a fetch until it has another. A reconcile follows when it has.
var ErrPending = errors.New("its sources are being read")

// Fetches reads the sources that pins, rollbacks and renames need. It belongs to the goroutine that
// reconciles the set, and never blocks it.
type Fetches struct {
	Target   *Target
	restores answers[struct{}]
	pins     answers[v1alpha1.ResolvedRevision]
	hotfixes answers[[]*release.App]
	copies   answers[map[types.UID]bool]
}

// Restorable returns why the apps cannot go back to a release, ErrPending, or nil. Each asker gets a check of its own.
func (f *Fetches) Restorable(ctx context.Context, s *decide.State, name, asker string) error {
	t, set, apps, newest := f.Target, s.Set, maps.Clone(s.Apps), s.Build.Latest
	_, err := f.restores.get(ctx, t, name+" "+asker, fetchTimeout, func(ctx context.Context) (none struct{}, err error) {
		stored, err := t.Store.Get(name)
		if err != nil || stored == nil {
			return none, cmp.Or(err, fmt.Errorf("release %s is no longer stored", name))
		}
		if err := t.Builder.sources.Check(ctx, set.Namespace, stored, t.Builder.Scope.admit(set)); err != nil {
			return none, err
		}
		// An older release knows nothing of the clusters that have come and gone since. A mistake in
		// the set's newest spec must not keep it from rolling back, so this is done as far as it can be.
		latest, _ := t.Store.Get(newest)
		if request, err := t.Builder.request(ctx, set, apps); err == nil && latest != nil && !decide.NamedIn(&set.Status, "")[name] {
			_, _ = t.amend(ctx, request, name, latest)
		}
		return none, t.Store.Stale()
	})
	return err
}

// RestoringSince reports whether a call of Restorable that is still pending began after a time.
func (f *Fetches) RestoringSince(since time.Time) bool {
	for _, a := range f.restores {
		if a.ended.IsZero() && a.began.After(since) {
			return true
		}
	}
	return false
}

// ResolvePin returns the revision of a new pin, why some app cannot take it, or ErrPending. Each asker
// gets a check of its own.
func (f *Fetches) ResolvePin(ctx context.Context, s *decide.State, pin v1alpha1.Pin, asker string) (v1alpha1.ResolvedRevision, error) {
	t, set := f.Target, s.Set
	apps, err := decide.PinTargets(s, pin)
	if err != nil {
		return pin.ResolvedRevision, err
	}
	return f.pins.get(ctx, t, asker, fetchTimeout, func(ctx context.Context) (at v1alpha1.ResolvedRevision, err error) {
		_, first, err := t.recordOf(set, apps[0])
		if err == nil {
			at, err = t.Builder.sources.Locate(ctx, first, pin.RepoURL, pin.TargetRevision)
		}
		for i := 0; err == nil && i < len(apps); i++ {
			_, err = t.hotfix(ctx, set, apps[i], at)
		}
		return at, err
	})
}

// Hotfixes returns due with their records, or none while those are being read.
func (f *Fetches) Hotfixes(ctx context.Context, set *v1alpha1.FleetSet, due []decide.Hotfix) (fixes []decide.Hotfix, err error) {
	if len(due) == 0 {
		return nil, nil
	}
	var key strings.Builder
	for _, fix := range due {
		fmt.Fprintln(&key, fix.App.Name, fix.Release, fix.At.Revision)
	}
	records, err := f.hotfixes.get(ctx, f.Target, key.String(), fetchTimeout, func(ctx context.Context) (records []*release.App, err error) {
		records = make([]*release.App, len(due))
		for i := 0; err == nil && i < len(due); i++ {
			records[i], err = f.Target.hotfix(ctx, set, due[i].App, due[i].At)
		}
		return records, err
	})
	if errors.Is(err, ErrPending) {
		return nil, nil
	}
	for i := 0; err == nil && i < len(due); i++ {
		fixes = append(fixes, due[i])
		fixes[i].Record = records[i]
	}
	return fixes, err
}

// Copyable says of each claimed app whether it renders the same under its new name, or returns ErrPending.
func (f *Fetches) Copyable(ctx context.Context, claims []decide.Claim) (map[types.UID]bool, error) {
	var key strings.Builder
	for _, c := range claims {
		fmt.Fprintln(&key, c.App.UID)
	}
	return f.copies.get(ctx, f.Target, key.String(), buildTimeout, func(ctx context.Context) (_ map[types.UID]bool, err error) {
		// One app that reads its name speaks for its set. Two sets may well share a chart.
		copyable, readsName := map[types.UID]bool{}, map[string]bool{}
		for _, c := range claims {
			same := false
			if !readsName[c.Owner.Name] {
				running := release.App{Name: c.App.Name, Spec: c.App.Spec, Revisions: c.App.Spec.Release.Revisions}
				if same, err = f.Target.Builder.sources.Renames(ctx, c.App.Namespace, running, c.Name); err != nil {
					return nil, fmt.Errorf("compare app %s with app %s of set %s: %w", c.Name, c.App.Name, c.Owner.Name, err)
				}
			}
			copyable[c.App.UID], readsName[c.Owner.Name] = same, !same
		}
		return copyable, nil
	})
}

func (t *Target) recordOf(set *v1alpha1.FleetSet, app *v1alpha1.AppSummary) (*release.Release, *release.App, error) {
	base, err := decide.OwnRelease(t.Store, app)
	if record := base.App(app.Name); record != nil {
		return base, record, t.Builder.Scope.admit(set)(record.Spec.Project)
	}
	return nil, nil, cmp.Or(err, fmt.Errorf("app %s: its release %s is not stored", app.Name, decide.BaseOf(app)))
}

func (t *Target) hotfix(ctx context.Context, set *v1alpha1.FleetSet, app *v1alpha1.AppSummary, at v1alpha1.ResolvedRevision) (*release.App, error) {
	base, record, err := t.recordOf(set, app)
	if err != nil {
		return nil, err
	}
	fixed, err := t.Builder.sources.Hotfix(ctx, app.Namespace, base, record, at)
	if err != nil {
		return nil, fmt.Errorf("app %s at %s: %w", app.Name, at.TargetRevision, err)
	}
	return fixed, nil
}

// answers holds those of one kind of fetch, by a key.
type answers[T any] map[string]*answer[T]

type answer[T any] struct {
	began, ended time.Time
	value        T
	err          error
}

// get returns the answer for key. If there is none, it starts fetch and returns ErrPending.
func (all *answers[T]) get(ctx context.Context, t *Target, key string, timeout time.Duration, fetch func(context.Context) (T, error)) (T, error) {
	if *all == nil {
		*all = answers[T]{}
	}
	maps.DeleteFunc(*all, func(_ string, a *answer[T]) bool { return !a.ended.IsZero() && time.Since(a.ended) >= Remembered })
	a := (*all)[key]
	if a == nil {
		a = &answer[T]{began: time.Now(), err: ErrPending}
		(*all)[key] = a
		t.Spawn(ctx, func() func() {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			value, err := fetch(ctx)
			return func() { a.value, a.err, a.ended = value, err, time.Now() }
		})
	}
	return a.value, a.err
}
