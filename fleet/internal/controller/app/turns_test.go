package app

import (
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

func TestAChangedAppPassesTheLineAndAHungOneDoesNotHoldIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line := newTurns()
		var rendering atomic.Int32
		var last types.NamespacedName
		for i := range 2*firstRendersAtOnce + 1 {
			key := types.NamespacedName{Name: strconv.Itoa(i)}
			line.add(key)
			last = key
			go func() {
				line.take(t.Context(), key)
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
		line.hurry(last)
		want(firstRendersAtOnce + 1)
		time.Sleep(longestTurn)
		want(2*firstRendersAtOnce + 1)
		time.Sleep(longestTurn)
	})
}
