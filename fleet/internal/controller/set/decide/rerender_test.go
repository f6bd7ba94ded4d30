package decide

import (
	"maps"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/release"
)

func TestAChangedRenderIsReleasedOnceAndOnlyWhenOneBuildServesTheSet(t *testing.T) {
	app := func(build, reason string) *v1alpha1.AppSummary {
		return &v1alpha1.AppSummary{
			Spec:   v1alpha1.FleetAppSpec{Release: &v1alpha1.AppRelease{Digest: "deployed"}},
			Status: v1alpha1.AppSummaryStatus{Renderer: build, Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: reason}}},
		}
	}
	changed := app("new", v1alpha1.ReasonRenderChanged)
	for name, c := range map[string]struct {
		dev  *v1alpha1.AppSummary
		prod release.App
		want map[string]string
	}{
		"dev is on the old build": {app("old", v1alpha1.ReasonAppReady), release.App{Digest: "deployed"}, nil},
		"dev renders as before":   {app("new", v1alpha1.ReasonAppReady), release.App{Digest: "deployed"}, map[string]string{"prod": "deployed"}},
		"dev is unreachable":      {app("", v1alpha1.ReasonClusterUnreachable), release.App{Digest: "deployed"}, map[string]string{"prod": "deployed"}},
		"both have changed":       {changed, release.App{Digest: "deployed"}, map[string]string{"dev": "deployed", "prod": "deployed"}},
		"a release is on its way": {app("new", v1alpha1.ReasonAppReady), release.App{Digest: "next", Redo: "earlier"}, map[string]string{"prod": "earlier"}},
	} {
		c.prod.Name = "prod"
		latest := &release.Release{Apps: []release.App{{Name: "dev", Digest: "deployed"}, c.prod}}
		if got := Redo(Apps{"dev": c.dev, "prod": changed}, latest); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
