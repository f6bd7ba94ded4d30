package decide

import (
	"cmp"
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

func options(list string) string { return "annotations: {sync-options: '" + list + "'}" }

func TestWhatAnObjectNeeds(t *testing.T) {
	const plain, renewed = "ConfigMap/a data: {k: v}", "Job/a annotations: {sync-options: 'Force=true,Replace=true'}"
	type step = func(*Write)
	edited := func(w *Write) { w.Live.Object["data"] = map[string]any{"k": "other"} }
	changed := func(w *Write) { w.Entry.Sent = "older" }
	heal := func(w *Write) { w.Op.Heal = true }
	absent := func(w *Write) { w.Live = nil }
	unlisted := func(w *Write) { w.Entry = v1alpha1.InventoryEntry{} }
	by := func(hub, app string, operation int64) step {
		return func(w *Write) { mark.Stamp(w.Live, hub, app, operation) }
	}
	shared := func(w *Write) {
		w.Owner.App.Elsewhere = func(v1alpha1.ObjectRef) (string, bool) { return "shop/other", true }
	}
	yields := func(yes bool) step {
		return func(w *Write) { w.Owner.App.Yields = func(model.Trace) bool { return yes } }
	}
	other := by("hub", "shop/other", 1)
	for name, c := range map[string]struct {
		object string
		steps  []step
		want   string
	}{
		"in sync":                         {plain, nil, "nothing"},
		"new":                             {plain, []step{unlisted, absent}, "created"},
		"another tool's":                  {plain, []step{unlisted}, "taken over"},
		"another tool's, to be patched":   {"ConfigMap/a " + options("ClientSideApplyMigration=false"), []step{unlisted}, "applied"},
		"changed in the source":           {plain, []step{changed}, "applied"},
		"deleted in the cluster":          {plain, []step{absent}, "created, with another UID"},
		"made again by someone else":      {plain, []step{func(w *Write) { w.Live.SetUID("new") }}, "taken over, with another UID"},
		"written off the record":          {plain, []step{by("hub", appName, 7)}, "applied"},
		"being deleted":                   {plain, []step{func(w *Write) { terminate(w.Live) }}, "waiting for the old ConfigMap shop/a to go"},
		"a heal repairs drift":            {plain, []step{edited, heal}, "applied"},
		"a heal deploys nothing new":      {plain, []step{changed, heal}, "nothing"},
		"shared and equal":                {plain, []step{other, shared}, "nothing"},
		"let go by another app":           {plain, []step{other}, "applied"},
		"a heal fights no other app":      {plain, []step{other, edited, heal}, "nothing"},
		"FailOnSharedResource":            {"ConfigMap/a " + options("FailOnSharedResource=true"), []step{other, shared}, "it belongs to app shop/other, and FailOnSharedResource is set: remove it from one of the two"},
		"another project's":               {plain, []step{other, func(w *Write) { w.Owner.App.MayTake = func(app string) error { return errors.New("not " + app) } }}, "not shop/other"},
		"another hub's, to be taken":      {plain, []step{by("far", appName, 1), yields(false)}, "applied"},
		"another hub's, to be left":       {plain, []step{by("far", appName, 1), yields(true), changed}, "waiting for a decision on ConfigMap shop/a, which has the mark of a newer operation or of another hub"},
		"Force with Replace, every sync":  {renewed, nil, "recreated, with another UID"},
		"but once an operation":           {renewed, []step{by("hub", appName, 2)}, "applied"},
		"and in no heal":                  {renewed, []step{heal}, "nothing"},
		"nor under ApplyOutOfSyncOnly":    {"Job/a " + options("Force=true,Replace=true,ApplyOutOfSyncOnly=true"), nil, "nothing"},
		"nor of what must not be deleted": {"Job/a " + options("Force=true,Replace=true,Delete=false"), []step{changed}, "applied"},
		"nor of a child app":              {"FleetApp/a " + options("Force=true,Replace=true"), nil, "nothing"},
		"nor of a child set":              {"FleetSet/a " + options("Force=true,Replace=true"), []step{changed}, "applied"},
		"nor of a Namespace":              {"Namespace/a " + options("Force=true,Replace=true"), nil, "nothing"},
	} {
		w := synced(t, c.object)
		for _, step := range c.steps {
			step(&w)
		}
		got := "nothing"
		work, err := w.Work()
		if work != Nothing {
			if err, got = cmp.Or(err, w.Blocked()), w.Method().String(); w.ChangesUID(w.Method()) {
				got += ", with another UID"
			}
		}
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyForceAnswersAnInvalidChangeWithANewObject(t *testing.T) {
	invalid := apierrors.NewInvalid(schema.GroupKind{}, "a", nil)
	for _, c := range []struct {
		options string
		err     error
		want    bool
	}{
		{"", invalid, false}, {"Force=true", invalid, true}, {"Force=true,Prune=confirm", invalid, false},
		{"Force=true", apierrors.NewBadRequest("no"), false}, {"Force=true", nil, false},
	} {
		if got := synced(t, "Job/a "+options(c.options)).Forces(c.err); got != c.want {
			t.Errorf("%q after %v: got %t", c.options, c.err, got)
		}
	}
}

func TestHowAComparisonReads(t *testing.T) {
	healthy := v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy}
	for name, c := range map[string]struct {
		change func(*v1alpha1.InventoryEntry, *Reading)
		want   string
	}{
		"in sync":     {func(*v1alpha1.InventoryEntry, *Reading) {}, "Synced; Healthy; 0 drifted: "},
		"new":         {func(e *v1alpha1.InventoryEntry, r *Reading) { *e, *r = v1alpha1.InventoryEntry{}, Reading{} }, "OutOfSync; Missing; 0 drifted: ConfigMap shop/a has not been applied"},
		"changed":     {func(e *v1alpha1.InventoryEntry, _ *Reading) { e.Sent = "older" }, "OutOfSync; Healthy; 0 drifted: ConfigMap shop/a has changed in the source"},
		"deleted":     {func(_ *v1alpha1.InventoryEntry, r *Reading) { *r = Reading{} }, "OutOfSync; Missing; 1 drifted: ConfigMap shop/a was deleted in the cluster"},
		"edited":      {func(_ *v1alpha1.InventoryEntry, r *Reading) { r.Live.Object["data"] = map[string]any{"k": "w"} }, "OutOfSync; Healthy; 1 drifted: ConfigMap shop/a was changed in the cluster: data.k"},
		"unlabelled":  {func(_ *v1alpha1.InventoryEntry, r *Reading) { r.Live.SetLabels(nil) }, "OutOfSync; Healthy; 1 drifted: ConfigMap shop/a was changed in the cluster: metadata.labels." + v1alpha1.LabelManaged},
		"degraded":    {func(_ *v1alpha1.InventoryEntry, r *Reading) { r.Health.Status = v1alpha1.HealthDegraded }, "Synced; Degraded; 0 drifted: "},
		"unreadable":  {func(_ *v1alpha1.InventoryEntry, r *Reading) { *r = Reading{Err: errors.New("down")} }, "Unknown; Unknown; 0 drifted: ConfigMap shop/a: down"},
		"not its own": {func(_ *v1alpha1.InventoryEntry, r *Reading) { *r = Reading{Refused: errors.New("theirs")} }, "OutOfSync; Missing; 0 drifted: ConfigMap shop/a cannot be applied: theirs"},
	} {
		w := synced(t, "ConfigMap/a data: {k: v}")
		read, report := Reading{Live: w.Live, Health: healthy}, NewReport(w.Owner)
		c.change(&w.Entry, &read)
		report.AddRendered(*w.Task.Object, w.Entry, read)
		sum := report.Comparison()
		if got := fmt.Sprintf("%s; %s; %d drifted: %s", sum.Sync, sum.Health.Status, len(sum.Drifted), sum.Message); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestHowAnObjectThatLeftTheSourceReads(t *testing.T) {
	for text, want := range map[string]v1alpha1.SyncCode{
		"ConfigMap/a":                           v1alpha1.SyncOutOfSync,
		"ConfigMap/a " + options("Prune=false"): v1alpha1.SyncOutOfSync,
		"ConfigMap/a annotations: {compare-options: IgnoreExtraneous}": v1alpha1.SyncSynced,
		"ConfigMap/a annotations: {helm.sh/resource-policy: keep}":     v1alpha1.SyncSynced,
	} {
		w := synced(t, text)
		report, left := NewReport(w.Owner), NewLeftover(w.Owner, directive.Options{}, deletion.Prune, w.Entry, w.Live)
		if stays := report.AddUnrendered(w.Entry, left, Reading{Live: w.Live}); !stays || report.Comparison().Sync != want {
			t.Errorf("%s: stays %t, reads %+v", text, stays, report.Comparison())
		}
	}
}
