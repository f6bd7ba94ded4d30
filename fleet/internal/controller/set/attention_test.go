package set

import (
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

// awaiting returns a runner whose last pass saw that many apps on their way.
func awaiting(apps int) *runner {
	r := &runner{wake: make(chan struct{}, 1), routine: make(chan struct{}, 1)}
	states := map[string]rollout.App{}
	for i := range apps {
		states[strconv.Itoa(i)] = rollout.App{Release: "r1", State: rollout.Pending}
	}
	r.attention.begin()(states, true)
	return r
}

func TestWhichNewsOfAnAppBringsAPassAtOnce(t *testing.T) {
	app := func(health v1alpha1.HealthCode) *v1alpha1.FleetApp {
		a := &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Generation: 1}}
		a.Spec.Release = &v1alpha1.AppRelease{Name: "r1"}
		a.Status.ObservedGeneration, a.Status.Sync.Status, a.Status.Health.Status = 1, v1alpha1.SyncSynced, health
		return a
	}
	healthy, progressing, edited := app(v1alpha1.HealthHealthy), app(v1alpha1.HealthProgressing), app(v1alpha1.HealthProgressing)
	edited.Generation++
	for name, c := range map[string]struct {
		before, after *v1alpha1.FleetApp
		awaited       int
		atOnce        bool
	}{
		"a failure":               {progressing, app(v1alpha1.HealthDegraded), 800, true},
		"a lost proof":            {healthy, progressing, 800, true},
		"an edit":                 {progressing, edited, 800, true},
		"a deletion":              {healthy, nil, 800, true},
		"one of the last proofs":  {progressing, healthy, 15, true},
		"one of very many proofs": {progressing, healthy, 800, false},
		"progress":                {progressing, progressing, 1, false},
	} {
		r := awaiting(c.awaited)
		if appNews(c.before, c.after)(r); (len(r.wake) == 1) != c.atOnce || len(r.wake)+len(r.routine) != 1 {
			t.Errorf("%s asks for %d passes at once and %d later", name, len(r.wake), len(r.routine))
		}
	}
}

func TestAStepsLastProofBringsAPassAfterFewOthers(t *testing.T) {
	const apps = 1000
	r, passes := awaiting(apps), 0
	for left := apps - 1; left >= 0; left-- {
		if r.proved(); len(r.wake) == 1 {
			r, passes = awaiting(left), passes+1
		} else if left == 0 {
			t.Fatal("the last proof brought no pass")
		}
	}
	if passes > apps/15 {
		t.Fatalf("%d proofs brought %d passes", apps, passes)
	}
}
