package desired

import (
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

func TestAChangedAppGoesAheadAndAHungOneHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter()
		var rendering atomic.Int32
		var last types.NamespacedName
		for i := range 2*firstRendersAtOnce + 1 {
			key := types.NamespacedName{Name: strconv.Itoa(i)}
			limiter.Add(key)
			last = key
			go func() {
				limiter.wait(t.Context(), key)
				rendering.Add(1)
			}()
			synctest.Wait()
		}
		want := func(n int32) {
			t.Helper()
			synctest.Wait()
			if got := rendering.Load(); got != n {
				t.Fatalf("%d apps render, want %d", got, n)
			}
		}
		want(firstRendersAtOnce)
		limiter.Exempt(last)
		want(firstRendersAtOnce + 1)
		time.Sleep(longestSlot)
		want(2*firstRendersAtOnce + 1)
		time.Sleep(longestSlot)
	})
}
