package memo

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func itself(cost int) int { return cost }

func TestKeepsWhatAListInOrderOfUseWould(t *testing.T) {
	const budget = 20
	rapid.Check(t, func(rt *rapid.T) {
		cache := New[int](budget, itself)
		var model []int
		sum := func() (total int) {
			for _, cost := range model {
				total += cost
			}
			return total
		}
		for _, key := range rapid.SliceOf(rapid.IntRange(1, 25)).Draw(rt, "keys") {
			worked := false
			value, err := cache.Do(t.Context(), key, func() (int, error) { worked = true; return key, nil })
			if err != nil || value != key || worked == slices.Contains(model, key) {
				rt.Fatalf("key %d with %v kept: got %d, %v, worked %t", key, model, value, err, worked)
			}
			model = append(slices.DeleteFunc(model, func(k int) bool { return k == key }), key)
			for sum() > budget && len(model) > 1 {
				model = model[1:]
			}
			if cache.Spent() != sum() {
				rt.Fatalf("spent %d on %v", cache.Spent(), model)
			}
		}
	})
}

func TestWaiterTakesOverFromACallerThatGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := New[string](10, itself)
		impatient, giveUp := context.WithCancel(t.Context())
		go func() {
			_, _ = cache.Do(impatient, "key", func() (int, error) { <-impatient.Done(); return 0, impatient.Err() })
		}()
		synctest.Wait()
		got := 0
		go func() { got, _ = cache.Do(t.Context(), "key", func() (int, error) { return 7, nil }) }()
		synctest.Wait()
		if got != 0 {
			t.Fatal("the second caller did not wait")
		}
		giveUp()
		synctest.Wait()
		if got != 7 {
			t.Errorf("got %d", got)
		}
	})
}

func TestErrorsAndStaleValuesAreNotKept(t *testing.T) {
	cache := New[string](10, itself)
	_, _ = cache.Do(t.Context(), "key", func() (int, error) { return 1, errors.New("failed") })
	for _, step := range []struct{ stale, offered, want int }{{0, 2, 2}, {9, 3, 2}, {2, 4, 4}} {
		cache.ForgetIf("key", func(value int) bool { return value == step.stale })
		if got, _ := cache.Do(t.Context(), "key", func() (int, error) { return step.offered, nil }); got != step.want {
			t.Errorf("got %d, want %d", got, step.want)
		}
	}
}

func TestAValueGoesOnceItIsUnusedForTheRetention(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := New[string](10, itself).WithRetention(time.Hour)
		wantAfter := func(minutes time.Duration, spent int) {
			t.Helper()
			if time.Sleep(minutes * time.Minute); cache.Spent() != spent {
				t.Fatalf("%d minutes later %d is spent, not %d", int(minutes), cache.Spent(), spent)
			}
		}
		// The second time, the cache has been empty.
		for range 2 {
			cache.Put("used", 1)
			cache.Put("unused", 2)
			wantAfter(59, 3)
			cache.Get("used")
			wantAfter(2, 1)
			wantAfter(57, 1)
			wantAfter(2, 0)
		}
	})
}

func TestAValueThatLeavesCostsNothing(t *testing.T) {
	cache := New[string](10, itself)
	cache.Put("replaced", 1)
	cache.Put("forgotten", 2)
	cache.Put("unused", 3)
	cache.Put("replaced", 4)
	cache.Forget("forgotten")
	cache.Put("newest", 5)
	if value, found := cache.Get("replaced"); !found || value != 4 || cache.Spent() != 9 {
		t.Errorf("got %d, %t, with %d spent", value, found, cache.Spent())
	}
}
