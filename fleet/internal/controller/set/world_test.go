package set

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestACreatedAppIsNotMissedWhileTheCacheLags(t *testing.T) {
	for _, c := range []struct {
		name, reached string
		age           time.Duration
		exists        bool
	}{
		{"the cache lags", "99", time.Minute, true},
		{"the cache has passed it, so it was deleted", "101", time.Minute, false},
		{"the cache never gets there", "99", time.Hour, false},
		{"the cache's version is not known, and the app is new", "", 0, true},
		{"the cache's version is not known", "", time.Minute, false},
	} {
		created := &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Name: "web", ResourceVersion: "100"}}
		view, apps := appView{ahead: map[string]aheadApp{"web": {created, time.Now().Add(-c.age)}}}, map[string]*v1alpha1.FleetApp{}
		if ahead := view.overlay(apps, c.reached); ahead != c.exists || (apps["web"] != nil) != c.exists {
			t.Errorf("%s: the app is taken to exist: %t, want %t", c.name, apps["web"] != nil, c.exists)
		}
	}
}
