package rollout_test

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

func TestADependencyHoldsOnlyForWhatIsOnItsWay(t *testing.T) {
	for name, c := range map[string]struct {
		step  v1alpha1.StepStatus
		state string
		want  string
	}{
		"behind":                 {v1alpha1.StepStatus{}, "behind", "has yet to take release b2"},
		"behind, and kept back":  {v1alpha1.StepStatus{KeptBack: &v1alpha1.KeptBack{}}, "behind", ""},
		"failed, and kept back":  {v1alpha1.StepStatus{KeptBack: &v1alpha1.KeptBack{}}, "failed", "is not healthy"},
		"behind, and leaving":    {v1alpha1.StepStatus{LeavingApps: []string{"old"}}, "behind", ""},
		"unhealthy, and leaving": {v1alpha1.StepStatus{LeavingApps: []string{"old"}}, "failed", ""},
	} {
		apps := []rollout.DependencyApp{{Name: "new", App: baseStates["healthy"]}, {Name: "old", App: baseStates[c.state]}}
		apps[0].Cluster, apps[1].Cluster = cluster("prod"), cluster("prod")
		set := &v1alpha1.FleetSet{Status: v1alpha1.FleetSetStatus{Release: "b2", Steps: []v1alpha1.StepStatus{c.step}}}
		got := rollout.Dependencies{rollout.NewDependency("base", set, apps, "")}.Hold(cluster("prod"), false)
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: %q", name, got)
		}
	}
}
