package view

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

// parse lays each text over the one before. An app's status is replaced whole.
func parse[T any](t *testing.T, texts ...string) *T {
	t.Helper()
	object := new(T)
	for _, text := range texts {
		if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
			t.Fatal(err)
		}
	}
	return object
}

const gated = `{metadata: {name: shop}, spec: {strategy: {type: RollingSync, rollingSync: {steps: [{name: dev}, {name: prod, approval: true}]}}},
  status: {release: r7, latestRelease: r7, completedRelease: r6, steps: [{name: dev, phase: Completed, apps: 1}, {name: prod, phase: Blocked, apps: 1}],
    history: [{name: r6, outcome: Completed, completedAt: "2030-01-01T00:00:00Z"}, {name: r7}]}}`

func TestASetIsOfferedOnlyWhatWouldDoSomething(t *testing.T) {
	const rolledBack = `{release: r6, rollback: {from: r7}, phase: RolledBack}`
	for _, c := range []struct{ status, offered, effect string }{
		{`{}`, "Approve r7|Pause|Abort r7|Rollback r7|Rollback r7 r6|Suspend|Refresh", "return from r7 to r6"},
		{`{aborted: {}}`, "Pause|Retry r7|Rollback r7|Rollback r7 r6|Suspend|Refresh", "r7, which was aborted, goes on"},
		{rolledBack, "Pause|Retry r7|Suspend|Refresh", "r7, which was rolled back, goes out again in place of r6"},
		{`{paused: {}}`, "Approve r7|Resume|Abort r7|Rollback r7|Rollback r7 r6|Suspend|Refresh", "may enter it. The rollout is paused"},
		{`{completedRelease: r7, history: [{name: r7, completedAt: null}], steps: [{name: dev, phase: Completed}, {name: prod, phase: Completed}]}`, "Pause|Suspend|Refresh", ""},
		{
			`{suspensions: [{uid: fleets}], conditions: [{type: Suspended, status: "True", message: the fleet is suspended}]}`,
			"Approve r7|Pause|Abort r7|Rollback r7|Rollback r7 r6|Suspend|Refresh", "past all gates. What is suspended waits for the resume",
		},
		{`{suspensions: [{uid: own, own: true}]}`, "Approve r7|Pause|Abort r7|Rollback r7|Rollback r7 r6|Unsuspend|Refresh", ""},
		{`{deletion: {id: d, count: 2, apps: [a, b]}}`, "Approve r7|Confirm|Pause|Abort r7|Rollback r7|Rollback r7 r6|Suspend|Refresh", "deletes 2 apps, each through its step: a, b"},
	} {
		var offered, effects []string
		for _, offer := range offersFor(parse[v1alpha1.FleetSet](t, gated, "{status: "+c.status+"}"), nil, Rights{}) {
			r := offer.Request
			offered, effects = append(offered, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Action, r.Release, r.To))), append(effects, offer.Effect)
		}
		if got := strings.Join(offered, "|"); got != c.offered || !strings.Contains(strings.Join(effects, "\n"), c.effect) {
			t.Errorf("with %s, want %s and %q, got %s:\n%s", c.status, c.offered, c.effect, got, strings.Join(effects, "\n"))
		}
	}
}

func TestAnAppIsOfferedOnlyWhatWouldDoSomething(t *testing.T) {
	for change, want := range map[string]string{
		`{}`: "Sync|Refresh",
		`{spec: {syncPolicy: {automated: {prune: true}}}}`:            "Sync prune|Refresh",
		`{status: {operationState: {number: 3, phase: Failed}}}`:      "Retry|Sync|Refresh",
		`{status: {operationState: {number: 3, phase: Running}}}`:     "Terminate|Sync|Refresh",
		`{status: {operationState: {number: 3, phase: Terminating}}}`: "Sync|Refresh",
		`{operation: {}}`:               "Terminate|Refresh",
		`{spec: {release: {name: ""}}}`: "Refresh",
		`{status: {conditions: [{type: Suspended, status: "True", message: fire}]}}`:                                          "Refresh",
		`{status: {inventory: [{kind: A, name: a, pending: {awaits: Confirmation}}]}}`:                                        "Confirm|Sync|Refresh",
		`{metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"}, status: {operationState: {phase: Running, deletion: true}}}`: "",
	} {
		offers, refusal := appOffers(parse[v1alpha1.FleetApp](t, `{spec: {source: {repoURL: a}}}`, change), false)
		var got []string
		for _, offer := range offers {
			got = append(got, string(offer.Request.Action)+map[bool]string{true: " prune"}[offer.Request.Prune])
		}
		if strings.Join(got, "|") != want || (refusal == "") != strings.Contains(want, "Sync") {
			t.Errorf("with %s, want %s, got %v and the refusal %q", change, want, got, refusal)
		}
	}
}

func TestAManifestAndARestartAreOfferedOnlyWhereTheyWouldBeGiven(t *testing.T) {
	const applied = `inventory: [{group: apps, kind: Deployment, name: web, uid: u}], `
	for status, want := range map[string][2]bool{
		applied:         {true, true},
		`inventory: []`: {false, false},
		applied + `conditions: [{type: Suspended, status: "True"}]`:   {true, false},
		applied + `conditions: [{type: Ready, reason: ObserveOnly}]`:  {true, false},
		applied + `conditions: [{type: Ready, reason: Overtaken}]`:    {true, false},
		applied + `conditions: [{type: Ready, reason: NotPermitted}]`: {true, false},
	} {
		app := parse[v1alpha1.FleetApp](t, "{status: {resources: [{group: apps, kind: Deployment, name: web}], "+status+"}}")
		if objects, _ := objectsOf(app); [2]bool{objects[0].Applied, objects[0].Restartable} != want {
			t.Errorf("with %s, want %v, got %+v", status, want, objects[0])
		}
	}
}

func TestObjectsThatTheStatusDoesNotListAreShownAsFarAsTheyAreKnown(t *testing.T) {
	for name, c := range map[string]struct {
		applied, troubled int
		status            string
		healthy, unknown  int
	}{
		"many, all well":          {1500, 0, `{sync: {status: Synced}}`, 1500, 0},
		"many, some in trouble":   {1500, 3, `{sync: {status: OutOfSync}}`, 1497, 0},
		"more trouble than fits":  {1500, 200, `{sync: {status: OutOfSync}}`, 0, 1300},
		"out of reach":            {4, 0, `{sync: {status: Unknown}, lastKnown: {sync: OutOfSync, resources: [{kind: ConfigMap, name: "0", status: OutOfSync}]}}`, 3, 0},
		"out of reach, no record": {4, 0, `{sync: {status: Unknown}}`, 0, 4},
	} {
		app := parse[v1alpha1.FleetApp](t, "{status: "+c.status+"}")
		for i := range c.applied {
			ref := v1alpha1.ObjectRef{Kind: "ConfigMap", Name: fmt.Sprint(i)}
			if app.Status.Inventory = append(app.Status.Inventory, v1alpha1.InventoryEntry{ObjectRef: ref}); i < c.troubled {
				app.Status.Resources = append(app.Status.Resources, v1alpha1.ObjectStatus{ObjectRef: ref, Status: v1alpha1.SyncOutOfSync})
			}
		}
		objects, note := objectsOf(app)
		counts := Counts{}
		for _, object := range objects {
			counts[object.State]++
		}
		if len(objects) != c.applied || counts[Healthy] != c.healthy || counts[Unknown] != c.unknown || (note != "") != (c.unknown > 0) {
			t.Errorf("%s: %d objects are %v, with the note %q", name, len(objects), counts, note)
		}
	}
}

func TestFiltersApplyToTheCardsAndToTheLists(t *testing.T) {
	w := Snapshot{Sets: map[types.NamespacedName]*v1alpha1.FleetSet{}, SeesClusters: true, Live: func(v1alpha1.Ownership) bool { return true }}
	var clusters []*v1alpha1.FleetCluster
	for name, health := range map[string]string{"dev": "Degraded", "prod": "Progressing"} {
		clusters = append(clusters, parse[v1alpha1.FleetCluster](t, fmt.Sprintf(`{metadata: {name: %s, labels: {env: %[1]s}}, status: {connection: {state: Connected}}}`, name)))
		set := parse[v1alpha1.FleetSet](t, fmt.Sprintf(`{metadata: {name: on-%s, labels: {team: %[1]s}}, status: {phase: Progressing}}`, name))
		app := parse[v1alpha1.FleetApp](t, fmt.Sprintf(`{metadata: {name: web-%s}, status: {cluster: %[1]s, health: {status: %s}}}`, name, health))
		loose := app.DeepCopy()
		loose.Name, app.OwnerReferences = "loose-"+name, []metav1.OwnerReference{{Kind: "FleetSet", Name: set.Name, Controller: new(true)}}
		w.Sets[types.NamespacedName{Name: set.Name}], w.Apps = set, append(w.Apps, app.Summary(), loose.Summary())
	}
	w.Clusters = destination.NewIndex(clusters)
	for _, c := range []struct {
		filter                      Filter
		selector, cards, sets, apps string
	}{
		{Filter{}, "", "on-dev on-prod", "on-dev on-prod", "loose-dev loose-prod web-dev web-prod"},
		{Filter{State: Failed}, "", "on-dev", "", "loose-dev web-dev"},
		{Filter{}, "env=prod", "on-prod", "", "loose-prod web-prod"},
		{Filter{}, "team=prod", "", "on-prod", ""},
		{Filter{Search: "ON-D"}, "", "on-dev", "on-dev", "web-dev"},
		{Filter{Set: NoSet, Cluster: "dev"}, "", "on-dev on-prod", "on-dev on-prod", "loose-dev"},
	} {
		c.filter.Limit = 10
		c.filter.Selector, _ = labels.Parse(c.selector)
		names := func(sets []SetSummary, apps []AppSummary) string {
			var all []string
			for _, set := range sets {
				all = append(all, set.Name)
			}
			for _, app := range apps {
				all = append(all, app.Name)
			}
			return strings.Join(slices.Sorted(slices.Values(all)), " ")
		}
		got := []string{names(w.Fleet(c.filter).Rollouts, nil), names(w.AllSets(c.filter).Items, nil), names(nil, w.AllApps(c.filter).Items)}
		if want := []string{c.cards, c.sets, c.apps}; !slices.Equal(got, want) {
			t.Errorf("%+v: want %q, got %q", c.filter, want, got)
		}
	}
}

func TestAnAutomaticRollbackIsInTheTimelineOnce(t *testing.T) {
	const record, present = `actions: [{uid: "", action: Rollback, release: r7, to: r6, reason: it crashed}]`, `rollback: {from: r7, reason: it crashed}`
	for _, status := range []string{record, present, record + ", " + present} {
		if got := timeline(parse[v1alpha1.FleetSetStatus](t, "{"+status+"}")); len(got) != 1 || !strings.HasPrefix(got[0].What, "Release r7 was rolled back") || got[0].Reason != "it crashed" {
			t.Errorf("with %s the timeline is %+v", status, got)
		}
	}
}
