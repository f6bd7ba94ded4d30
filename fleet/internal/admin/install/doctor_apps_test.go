package install

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
)

func TestAProblemOfManyAppsIsToldOnce(t *testing.T) {
	unknown := func(kind, message string, sync v1alpha1.SyncCode) v1alpha1.ObjectStatus {
		return v1alpha1.ObjectStatus{
			ObjectRef: v1alpha1.ObjectRef{Group: "example.com", Kind: kind}, Status: sync, Health: &v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: message},
		}
	}
	apps := make([]v1alpha1.FleetApp, 50)
	for i := range apps {
		app := &apps[i]
		app.Name, app.Status.Cluster = fmt.Sprint("web-", i), fmt.Sprint("c", i)
		cause := fmt.Sprintf("render %s for cluster %s: no such path", app.Name, app.Status.Cluster)
		app.Status.Conditions = []metav1.Condition{
			{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonRenderFailed, Message: cause},
			{Type: v1alpha1.ConditionSourcesRead, Status: metav1.ConditionFalse, Message: "going on with the last known revision: " + cause},
		}[i%2:]
		app.Status.Resources = []v1alpha1.ObjectStatus{
			unknown("Widget", fmt.Sprintf("%s: status.phase is P%d. If that is healthy, paste", clusters.StatusNotUnderstood, i), v1alpha1.SyncSynced),
			unknown("Widget", clusters.StatusNotUnderstood, v1alpha1.SyncSynced),
			unknown("Gadget", "the Lua check a: it runs too long", v1alpha1.SyncSynced),
			unknown("Sprocket", "the Lua check b: syntax error", v1alpha1.SyncSynced),
			unknown("Lever", "it cannot be listed", v1alpha1.SyncUnknown),
		}
	}
	var got []string
	for _, p := range append(sourceProblems(nil, apps), unknownKinds(apps, "the Lua check b: syntax error")...) {
		got = append(got, strings.TrimPrefix(p.What, "app web-0, app web-1, app web-2 and 47 more: "))
	}
	want := `render web-0 for cluster c0: no such path
Widget.example.com: its status is not understood: status.phase is P0
Gadget.example.com: the Lua check a: it runs too long`
	if strings.Join(got, "\n") != want {
		t.Errorf("got %q", got)
	}
}
