package decide

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestWhichAppsAnUnownedClusterMarks(t *testing.T) {
	dev := &v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: "dev"}, Spec: v1alpha1.FleetClusterSpec{Server: "https://dev.example"}}
	for name, c := range map[string]struct {
		destination, cluster string
		observed             int64
		sync                 v1alpha1.SyncCode
		want                 bool
	}{
		"its own":                            {"dev", "dev", 2, v1alpha1.SyncSynced, true},
		"a new one":                          {"dev", "", 0, "", true},
		"one that is moving to it":           {"dev", "prod", 1, v1alpha1.SyncSynced, true},
		"one that has yet to move away":      {"prod", "dev", 1, v1alpha1.SyncSynced, true},
		"one whose new cluster is the cause": {"prod", "dev", 2, v1alpha1.SyncUnknown, false},
		"one that was reported as ambiguous": {"dev", "", 2, v1alpha1.SyncUnknown, false},
		"another cluster's":                  {"prod", "prod", 1, v1alpha1.SyncSynced, false},
	} {
		app := &v1alpha1.FleetApp{
			ObjectMeta: metav1.ObjectMeta{Generation: 2},
			Spec:       v1alpha1.FleetAppSpec{Destination: v1alpha1.Destination{Name: c.destination}},
			Status:     v1alpha1.FleetAppStatus{Cluster: c.cluster, ObservedGeneration: c.observed, Sync: v1alpha1.SyncStatus{Status: c.sync}},
		}
		if got := RunsOn(app.Summary(), dev); got != c.want {
			t.Errorf("%s: marked is %t", name, got)
		}
		if !app.MarkUnknown("Unowned", "cause", metav1.Now()) || app.MarkUnknown("Unowned", "cause", metav1.Now()) {
			t.Errorf("%s: it is not changed exactly once", name)
		}
	}
}

func TestWhenAnUnownedClusterReadsUnknown(t *testing.T) {
	// A step is at a second. A cluster's name is followed by its epoch, and by ! if no replica can take it.
	type step struct {
		at               int
		unowned, overdue string
	}
	for name, steps := range map[string][]step{
		"a handoff":                    {{0, "a1", ""}, {3, "a1", ""}, {4, "", ""}},
		"nobody claims it":             {{0, "a1", ""}, {4, "a1", "a1"}},
		"nobody can claim it":          {{0, "a1!", ""}, {1, "a1!", "a1!"}},
		"it was claimed in between":    {{0, "a1", ""}, {4, "a2", ""}, {8, "a2", "a2"}},
		"the others are being claimed": {{0, "a1 b1 c1", ""}, {3, "a1 b1", ""}, {6, "a1", ""}, {9, "a1", ""}, {10, "a1", "a1"}},
	} {
		var vacancies Vacancies
		for _, step := range steps {
			var unowned []Unowned
			for word := range strings.FieldsSeq(step.unowned) {
				cluster := &v1alpha1.FleetCluster{}
				cluster.UID, cluster.Status.Epoch = types.UID(word[:1]), int64(word[1])
				unowned = append(unowned, Unowned{cluster, word, strings.HasSuffix(word, "!")})
			}
			unowned, vacancies = vacancies.Overdue(unowned, time.Unix(int64(1000+step.at), 0))
			var got []string
			for _, u := range unowned {
				got = append(got, u.Why)
			}
			if strings.Join(got, " ") != step.overdue {
				t.Errorf("%s: at second %d, %q are overdue", name, step.at, got)
			}
		}
	}
}
