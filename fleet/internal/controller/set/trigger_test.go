package set

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// awaiting returns the trigger of a set with maxUpdate whose last reconcile saw that many apps on their way.
func awaiting(apps int) *trigger {
	t := newTrigger(types.NamespacedName{})
	t.expect(int64(apps/8), false)
	return t
}

func TestWhichChangeOfAnAppBringsAReconcileAtOnce(t *testing.T) {
	app := func(health v1alpha1.HealthCode) *v1alpha1.AppSummary {
		a := &v1alpha1.AppSummary{ObjectMeta: metav1.ObjectMeta{Generation: 1}}
		a.Spec.Release = &v1alpha1.AppRelease{Name: "r1"}
		a.Status.ObservedGeneration, a.Status.Sync.Status, a.Status.Health.Status = 1, v1alpha1.SyncSynced, health
		return a
	}
	healthy, progressing, edited := app(v1alpha1.HealthHealthy), app(v1alpha1.HealthProgressing), app(v1alpha1.HealthProgressing)
	edited.Generation++
	given, made := app(v1alpha1.HealthHealthy), app("")
	given.Generation, given.Spec.Release.Name, made.Status.ObservedGeneration = 2, "r2", 0
	for name, c := range map[string]struct {
		before, after *v1alpha1.AppSummary
		awaited       int
		atOnce        bool
	}{
		"a failure":               {progressing, app(v1alpha1.HealthDegraded), 800, true},
		"a lost proof":            {healthy, progressing, 800, true},
		"an edit":                 {progressing, edited, 800, true},
		"the set's giving":        {healthy, given, 800, false},
		"the set's making":        {nil, made, 800, false},
		"a deletion":              {healthy, nil, 800, true},
		"one of the last proofs":  {progressing, healthy, 15, true},
		"one of very many proofs": {progressing, healthy, 800, false},
		"progress":                {progressing, progressing, 1, false},
	} {
		r := awaiting(c.awaited)
		if urgency(c.before, c.after)(r); (len(r.urgent) == 1) != c.atOnce || len(r.urgent)+len(r.routine) != 1 {
			t.Errorf("%s asks for %d reconciles at once and %d later", name, len(r.urgent), len(r.routine))
		}
	}
}

func TestAStepsLastProofBringsAReconcileAfterFewOthers(t *testing.T) {
	const apps = 1000
	r, reconciles := awaiting(apps), 0
	for left := apps - 1; left >= 0; left-- {
		if r.proved(); len(r.urgent) == 1 {
			r, reconciles = awaiting(left), reconciles+1
		} else if left == 0 {
			t.Fatal("the last proof brought no reconcile")
		}
	}
	if reconciles > apps/15 {
		t.Fatalf("%d proofs brought %d reconciles", apps, reconciles)
	}
}

func TestThePaceSlowsWithAllTheAppsThatMove(t *testing.T) {
	small, large := awaiting(0), awaiting(0)
	large.moving = small.moving
	for _, c := range []struct {
		moving int32
		want   time.Duration
	}{{3000, 5 * time.Second}, {30_000, 30 * time.Second}, {2, 30 * time.Second}, {0, 5 * time.Second}, {2, 5 * time.Second}} {
		if large.moves(c.moving); small.routinePace(1000) != c.want {
			t.Errorf("while %d apps move, the pace is %s", c.moving, small.routinePace(1000))
		}
	}
}
