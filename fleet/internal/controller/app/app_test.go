package app

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

func TestAJobAnswersForItsKeyAndBacksOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env := jobs{ctx: t.Context(), wake: func() {}, longestWait: 2 * time.Second}
		var j job[string, string]
		defer j.drop()
		runs, down := 0, errors.New("down")
		get := func(key string) (string, error) {
			defer synctest.Wait()
			return j.get(env, key, func(ctx context.Context) (string, error) {
				switch key {
				case "hangs":
					<-ctx.Done()
				case "fails":
					runs++
					return "", down
				}
				return key, nil
			})
		}
		for _, key := range []string{"hangs", "hangs", "quick"} {
			if _, err := get(key); !errors.Is(err, errPending) {
				t.Fatalf("%s: %v", key, err)
			}
		}
		if value, err := get("quick"); value != "quick" || err != nil {
			t.Fatalf("got %q, %v", value, err)
		}
		_, _ = get("fails")
		for range 60 {
			if _, err := get("fails"); !errors.Is(err, down) {
				t.Fatalf("a retry hides the failure: %v", err)
			}
			time.Sleep(100 * time.Millisecond)
		}
		if runs != 4 {
			t.Errorf("%d runs in 6 s, want those at about 0, 1, 3 and 5 s", runs)
		}
	})
}

func TestRepairsBackOffWhileAnObjectIsContested(t *testing.T) {
	h, now := heals{}, time.Unix(1e9, 0)
	drift := []clusters.Drift{{Ref: v1alpha1.ObjectRef{Kind: "ConfigMap", Name: "a"}, Fields: []string{"data.x"}, Manager: "rival"}}
	var waits []time.Duration
	for len(waits) < 12 {
		repair, waiting, until := h.plan(drift, now)
		h.note(repair, "", now)
		if waiting != nil {
			if !strings.Contains(waiting.message, `"rival" keeps changing data.x of ConfigMap a`) {
				t.Fatal(waiting.message)
			}
			waits, now = append(waits, until.Sub(now)), until
		}
	}
	if waits[0] != time.Second || waits[6] != 64*time.Second || waits[11] != longestHealWait {
		t.Errorf("the waits are %v", waits)
	}
	h.note([]v1alpha1.ObjectRef{drift[0].Ref}, "", now)
	if repair, _, _ := h.plan(drift, now.Add(contestWindow+time.Second)); len(repair) != 1 {
		t.Error("a repair that lasted is not forgotten")
	}
}

func TestARecordKeepsItsProgressUntilSomeoneElseRecordsAny(t *testing.T) {
	version := func(resourceVersion, deployed string) *v1alpha1.FleetApp {
		return &v1alpha1.FleetApp{
			ObjectMeta: metav1.ObjectMeta{ResourceVersion: resourceVersion},
			Status:     v1alpha1.FleetAppStatus{Ledger: v1alpha1.Ledger{Deployed: deployed}},
		}
	}
	var r record
	r.observe(version("9", "first"))
	if err := r.wrote(version("10", "written"), "write", nil); err != nil {
		t.Fatal(err)
	}
	r.progress.Ledger.Deployed = "unsaved"
	for _, step := range []struct{ version, holds, wantVersion, want string }{
		{"9", "first", "10", "unsaved"},
		{"11", "written", "11", "unsaved"},
		{"12", "theirs", "12", "theirs"},
		{"3", "restored", "3", "restored"},
	} {
		r.observe(version(step.version, step.holds))
		if r.app.ResourceVersion != step.wantVersion || r.progress.Ledger.Deployed != step.want {
			t.Errorf("after version %s: version %s with %q", step.version, r.app.ResourceVersion, r.progress.Ledger.Deployed)
		}
	}
}

func secret(password string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "login", "generation": int64(1<<53 + 1)},
		"stringData": map[string]any{"password": password},
	}}
}

// The digests are stored in every app's status. If they change, an upgrade syncs the whole fleet.
func TestDigestsAreStableAndIgnoreRandomValues(t *testing.T) {
	identify := func(key, files, password string, varying ...int) operation.Digests {
		render := &target{spec: &v1alpha1.FleetAppSpec{}, objects: []*unstructured.Unstructured{secret(password)}, varying: varying}
		if err := render.identify([]byte(key), files, ""); err != nil {
			t.Fatal(err)
		}
		return render.Digests
	}
	plain := identify("key", "files", "a")
	if want := (operation.Digests{Inputs: "daec8ca6a26fe626fda1ede3", Output: "92dc376d0e4ff26cdd9b89ba"}); plain != want {
		t.Errorf("got %+v", plain)
	}
	if other := identify("other key", "files", "a"); other.Output == plain.Output {
		t.Error("a digest can be computed without the hub's key")
	}
	if identify("key", "files", "a", 0) != identify("key", "files", "b", 0) {
		t.Error("a random value changes the digests")
	}
	if identify("key", "files", "a", 0).Output == identify("key", "other files", "a", 0).Output {
		t.Error("a change to an object with a random value goes unnoticed")
	}
}

func TestAKeptRenderReadsBackOrIsRefused(t *testing.T) {
	key := []byte("key")
	sealed, err := sealedSecret(&v1alpha1.FleetApp{}, "mine", keptFormat, &keptRender{Objects: []*unstructured.Unstructured{secret("a")}}, key)
	if err != nil {
		t.Fatal(err)
	}
	if kept, err := openKept(sealed, key); err != nil || kept.Objects[0].GetGeneration() != secret("a").GetGeneration() {
		t.Errorf("got %v, %v", kept, err)
	}
	copied := sealed.DeepCopy()
	copied.Name = "another app's"
	if _, err := openKept(copied, key); err == nil {
		t.Error("a copy under another name is accepted")
	}
	sealed.Data["objects"] = sealed.Data["objects"][:30]
	if _, err := openKept(sealed, key); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a truncated copy gives %v", err)
	}
	sealed.Data["format"] = []byte("3")
	if _, err := openKept(sealed, key); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format gives %v", err)
	}
}

func TestANewReleaseInheritsNoVerdict(t *testing.T) {
	for _, health := range []v1alpha1.HealthCode{v1alpha1.HealthHealthy, v1alpha1.HealthDegraded} {
		app := &v1alpha1.FleetApp{Spec: v1alpha1.FleetAppSpec{Release: &v1alpha1.AppRelease{Name: "two", Digest: "d2", Sync: true}}}
		app.Status = v1alpha1.FleetAppStatus{
			Release: "one", SyncedDigest: "d1", Ledger: v1alpha1.Ledger{Deployed: "o1"},
			Sync: v1alpha1.SyncStatus{Status: v1alpha1.SyncSynced}, Health: v1alpha1.HealthStatus{Status: health},
		}
		rendering := describe(app, app.Status, findings{problem: &problem{v1alpha1.ReasonRendering, "rendering"}}, time.Now())

		progress, next := app.Status, &target{Digests: operation.Digests{Inputs: "i2", Output: "o2"}}
		operation.Begin(&progress, "uid", v1alpha1.OperationState{}, next.Digests, time.Now())
		comparison := &clusters.Comparison{Sync: v1alpha1.SyncOutOfSync, Health: app.Status.Health}
		syncing := describe(app, progress, findings{shown: next, comparison: comparison}, time.Now())

		for _, s := range []v1alpha1.FleetAppStatus{rendering, syncing} {
			if s.Release != "two" || s.SyncedDigest == "d2" || s.Sync.Status == v1alpha1.SyncSynced || s.Health.Status == health {
				t.Errorf("after %s: %+v", health, s)
			}
		}
	}
}
