package registry

import (
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestARefreshOfAClusterAffectsNoRegistration(t *testing.T) {
	const refresh = v1alpha1.AnnotationRefresh
	for _, c := range []struct {
		before, after map[string]string
		want          bool
	}{
		{nil, map[string]string{refresh: "1"}, false},
		{map[string]string{refresh: "1", "region": "eu"}, map[string]string{refresh: "2", "region": "eu"}, false},
		{map[string]string{refresh: "1", "region": "eu"}, map[string]string{refresh: "2", "region": "us"}, true},
		{nil, map[string]string{"region": "eu"}, true},
	} {
		var before, after v1alpha1.FleetCluster
		if before.Annotations, after.Annotations = c.before, c.after; Affects(&before, &after) != c.want {
			t.Errorf("from %v to %v: affects should be %v", c.before, c.after, c.want)
		}
	}
}
