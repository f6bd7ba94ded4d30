package view

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/shard"
)

func TestAnAppIsHealthyOnlyWhileItsStatusIsCurrent(t *testing.T) {
	type (
		app     = v1alpha1.FleetApp
		cluster = v1alpha1.FleetCluster
	)
	because := func(kind, reason string) func(*app, *cluster) {
		return func(a *app, _ *cluster) {
			a.Status.Conditions = []metav1.Condition{{Type: kind, Status: metav1.ConditionTrue, Reason: reason}}
		}
	}
	for name, test := range map[string]struct {
		change          func(*app, *cluster)
		want, lastKnown State
	}{
		"all is well":           {func(*app, *cluster) {}, Healthy, ""},
		"the owner is dead":     {func(_ *app, c *cluster) { c.Status.Owner = "dead" }, Unknown, Healthy},
		"the cluster is away":   {func(_ *app, c *cluster) { c.Status.Connection.State = v1alpha1.ConnectionDisconnected }, Unknown, Healthy},
		"the owner is new":      {func(_ *app, c *cluster) { c.Status.Epoch++ }, Unknown, Healthy},
		"the cluster is gone":   {func(a *app, _ *cluster) { a.Status.Cluster = "other" }, Unknown, ""},
		"the spec is newer":     {func(a *app, _ *cluster) { a.Generation++ }, Progressing, ""},
		"its health is unknown": {func(a *app, _ *cluster) { a.Status.Health.Status = "" }, Unknown, ""},
		"it has drifted":        {func(a *app, _ *cluster) { a.Status.Sync.Status = v1alpha1.SyncOutOfSync }, OutOfSync, ""},
		"its sync has failed":   {because(v1alpha1.ConditionReady, v1alpha1.ReasonSyncFailed), Failed, ""},
		"it is overtaken":       {because(v1alpha1.ConditionReady, v1alpha1.ReasonOvertaken), Suspended, ""},
		"its hooks are yet to run": {func(a *app, _ *cluster) {
			a.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonOutOfSync}}
		}, Waiting, ""},
		"it is suspended": {because(v1alpha1.ConditionSuspended, ""), Suspended, ""},
	} {
		c := &cluster{ObjectMeta: metav1.ObjectMeta{Name: "prod"}, Spec: v1alpha1.FleetClusterSpec{Server: "https://prod.invalid"}}
		c.Status.Owner, c.Status.Connection.State = "alive", v1alpha1.ConnectionConnected
		a := &app{Status: v1alpha1.FleetAppStatus{Cluster: "prod"}}
		a.Status.Sync.Status, a.Status.Health.Status = v1alpha1.SyncSynced, v1alpha1.HealthHealthy
		test.change(a, c)
		w := Snapshot{Clusters: destination.NewIndex([]*cluster{c}), Live: func(o v1alpha1.Ownership) bool { return o.Owner == "alive" }}
		if got := w.summarizeApp(a.Summary()); got.State != test.want || got.LastKnown != test.lastKnown || got.Owner != "" {
			t.Errorf("when %s, want %s (last known %q) and no owner shown, got %+v", name, test.want, test.lastKnown, got)
		}
	}
}

func TestASourceIsShownWithoutItsLogin(t *testing.T) {
	for given, want := range map[string]string{
		"https://bot:secret@git.example/apps": "https://git.example/apps",
		"git@git.example:apps.git":            "git@git.example:apps.git",
	} {
		if got := withoutLogin(given); got != want {
			t.Errorf("%s is shown as %s", given, got)
		}
	}
}

func TestAClusterIsShownByTheNameThatDestinationsUse(t *testing.T) {
	cluster := &v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: "cluster-m0"}, Spec: v1alpha1.FleetClusterSpec{Name: "m0"}}
	app := &v1alpha1.FleetApp{Status: v1alpha1.FleetAppStatus{Cluster: "cluster-m0"}}
	for _, doubt := range []string{"", "no replica is running"} {
		w := Snapshot{
			Clusters: destination.NewIndex([]*v1alpha1.FleetCluster{cluster}), SeesClusters: true, Doubt: doubt,
			Apps: []*v1alpha1.AppSummary{app.Summary()}, Live: func(v1alpha1.Ownership) bool { return true },
		}
		rows := w.Fleet(Filter{Selector: labels.Everything(), Limit: 10}).Rows
		if len(rows) != 1 || rows[0].Name != "m0" || rows[0].Cells[0].Worst.Cluster != "m0" || w.Shards(shard.Overview{}, nil).Clusters[0].Name != "m0" {
			t.Errorf("with the doubt %q, the rows are %+v", doubt, rows)
		}
	}
}
