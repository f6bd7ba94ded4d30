package cache_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// awaitSaved waits until the cache file holds a key, which unlike its value is not encrypted.
func (r rig) awaitSaved(replica *sandbox.Replica, name string) (path string) {
	r.t.Helper()
	e2e.Eventually(r.t, name+" is in the cache file", func() error {
		for _, path = range r.cacheFiles(replica, "dev") {
			if file, _ := os.ReadFile(path); bytes.Contains(file, []byte(r.Namespace+"/"+name)) {
				return nil
			}
		}
		return fs.ErrNotExist
	})
	return path
}

func TestAWarmRestartListsNothingAndRepairsOnlyWhatChanged(t *testing.T) {
	r := newRig(t, "dev")
	dev, replica := r.Member("dev"), r.Start(1)[0]
	r.deploy("web", "dev", healing)
	r.deploy("db", "dev", healing)
	r.awaitSaved(replica, "db-b")
	epoch := r.awaitServed("dev", 0).Status.Epoch

	replica.Kill()
	since := time.Now()
	r.edit(dev, "web-a", "by hand")
	e2e.Must(t, replica.Start(t.Context()))
	r.awaitValue(dev, "web-a", "git")
	r.awaitServed("dev", epoch)
	r.awaitSynced("web")

	requests := r.Requests("dev").Since(since)
	e2e.WantNone(t, "list", requests.Where(sandbox.Request.IsList))
	e2e.WantNone(t, "change of another object", changes(requests).Where(func(r sandbox.Request) bool { return r.Name != "web-a" }))
	if writes := requests.Writes(); len(writes) != 1 {
		t.Errorf("want one write, got:\n%s", writes)
	}
}

func TestADamagedOrDeletedFileIsRebuiltAndNothingIsPruned(t *testing.T) {
	r := newRig(t, "dev")
	r.confine("dev")
	replica := r.Start(1)[0]
	r.deploy("web", "dev", healing)
	since := time.Now()
	for _, tc := range []struct {
		damage   func(path string) error
		setAside float64
	}{
		{func(path string) error { return os.Truncate(path, 10_000) }, 1},
		{func(path string) error { return os.WriteFile(path, bytes.Repeat([]byte("garbage "), 20_000), 0o600) }, 1},
		{os.Remove, 0},
	} {
		path, epoch := r.awaitSaved(replica, "web-b"), r.awaitServed("dev", 0).Status.Epoch
		replica.Kill()
		e2e.Must(t, tc.damage(path))
		e2e.Must(t, replica.Start(t.Context()))
		r.awaitServed("dev", epoch)
		r.awaitSynced("web")
		e2e.AwaitMetric(t, replica, 2, "flotilla_cache_objects", `cluster="dev"`)
		e2e.AwaitMetric(t, replica, tc.setAside, "flotilla_cache_files_set_aside_total", `cluster="dev"`)
	}
	e2e.WantNone(t, "change", changes(r.Requests("dev").Since(since)))
}

func TestACacheThatCannotBeWrittenDegradesAndRecovers(t *testing.T) {
	r := newRig(t, "dev")
	dev, replica := r.Member("dev"), r.NewReplica()
	obstacle := filepath.Join(replica.DataDir, "clusters")
	e2e.Must(t, os.MkdirAll(replica.DataDir, 0o700))
	e2e.Must(t, os.WriteFile(obstacle, nil, 0o600))
	e2e.Must(t, replica.Start(t.Context()))
	awaitDegraded := func(want bool, metric float64) {
		r.AwaitCluster("dev", fmt.Sprint("has CacheDegraded ", want), func(c *v1alpha1.FleetCluster) bool {
			return isServed(c) && meta.IsStatusConditionTrue(c.Status.Conditions, v1alpha1.ConditionCacheDegraded) == want
		})
		e2e.AwaitMetric(t, replica, metric, "flotilla_cache_degraded", `cluster="dev"`)
	}
	r.deploy("web", "dev", healing)
	awaitDegraded(true, 1)
	r.edit(dev, "web-a", "by hand")
	r.awaitValue(dev, "web-a", "git")

	e2e.Must(t, os.Remove(obstacle))
	awaitDegraded(false, 0)
	r.awaitSaved(replica, "web-a")
	e2e.AwaitMetric(t, replica, 1, "flotilla_cache_relists_total", `cluster="dev"`)
}

func TestASecondProcessIsRefusedAndOldFilesAreRemoved(t *testing.T) {
	r := newRig(t, "dev")
	replica := r.Start(1, "--cache-retention=2s")[0]
	r.awaitServed("dev", 0)
	second := r.Run("controller", "--id=second", "--data-dir="+replica.DataDir, "--gossip-bind=127.0.0.1:0", "--http-bind=127.0.0.1:0")
	if second.Code == 0 || !strings.Contains(second.Stderr, replica.DataDir) {
		t.Errorf("a second process ended with %d and %q, want a refusal that names the directory", second.Code, second.Stderr)
	}

	r.deploy("web", "dev", healing)
	r.awaitSaved(replica, "web-a")
	r.Patch(r.Hub, "dev", &v1alpha1.FleetCluster{}, `{"spec": {"replicaSelector": {"matchLabels": {"zone": "elsewhere"}}}}`)
	e2e.Eventually(t, "the file of the cluster that moved away is removed", func() error {
		if files := r.cacheFiles(replica, "dev"); len(files) > 0 {
			return fmt.Errorf("%s is there", files[0])
		}
		return nil
	})
	if len(r.cacheFiles(replica, v1alpha1.InClusterName)) != 1 {
		t.Error("the file of a cluster that is still served was removed")
	}
}

func TestCacheFilesArePrivateAndASecretStillHeals(t *testing.T) {
	r := newRig(t, "dev")
	r.confine("dev")
	dev, replica := r.Member("dev"), r.Start(1)[0]
	const password = "correct-horse-battery"
	r.Commit(gitserver.Files{"web/secret.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: " + password + "}}"})
	r.deploy("web", "dev", healing)
	r.Patch(dev, "login", &corev1.Secret{}, fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}, "stringData": {"password": "guess"}}`, corev1.LastAppliedConfigAnnotation, password))
	e2e.Await(r.Env, dev, "login", "is repaired", func(s *corev1.Secret) bool { return string(s.Data["password"]) == password })
	path := r.awaitSaved(replica, "web-a")
	e2e.AwaitMetric(t, replica, 3, "flotilla_cache_objects", `cluster="dev"`)
	e2e.Must(t, replica.Stop())

	info, err := os.Stat(path)
	e2e.Must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the file has mode %v", info.Mode())
	}
	file, err := os.ReadFile(path)
	e2e.Must(t, err)
	for _, text := range []string{password, base64.StdEncoding.EncodeToString([]byte(password))} {
		if bytes.Contains(file, []byte(text)) || strings.Contains(replica.Log(), text) {
			t.Errorf("the file or the log holds %q", text)
		}
	}
}

func TestARenderThatRestsOnDiskHealsAlsoAfterItsFileIsDeleted(t *testing.T) {
	r := newRig(t, "dev")
	dev, replica := r.Member("dev"), r.Start(1)[0]
	// This app is never synced, and uses up the room for renders in memory whenever it is compared.
	files := gitserver.Files{"web/padding.yaml": configMap("web-padding", strings.Repeat("a", 2000))}
	for i := range 10 {
		files[fmt.Sprintf("large/%d.yaml", i)] = configMap(fmt.Sprint("large-", i), strings.Repeat("a", 900_000))
	}
	r.Commit(files)
	r.declare("large", "name: dev", "")
	r.deploy("web", "dev", healing)

	renders := filepath.Join(replica.DataDir, "renders")
	for _, prepare := range []func(string) error{func(string) error { return nil }, os.RemoveAll} {
		e2e.Eventually(t, "both renders are on disk", func() error {
			if files, _ := os.ReadDir(renders); len(files) < 2 {
				return fs.ErrNotExist
			}
			return nil
		})
		refresh := r.RefreshApp("large")
		r.AwaitApp("large", "is compared again", func(app *v1alpha1.FleetApp) bool { return app.Status.ObservedRefresh == refresh })
		e2e.Must(t, prepare(renders))
		r.edit(dev, "web-a", "by hand")
		r.awaitValue(dev, "web-a", "git")
		r.awaitSynced("web")
	}
	if writes := r.Requests("dev").Writes(); len(writes) != 5 {
		t.Errorf("want three applies and two repairs, got:\n%s", writes)
	}
}
