package gates_test

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// pairChart gives the ConfigMap of a value's name the text "VERSION of the chart/the value called half".
func pairChart(version string) gitserver.Files {
	return gitserver.Files{
		"pair/Chart.yaml":         "{apiVersion: v2, name: pair, version: 1.0.0}",
		"pair/values.yaml":        "{name: pair, half: default}",
		"pair/templates/all.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Values.name }}"}, data: {text: "` + version + `/{{ .Values.half }}"}}`,
	}
}

// pairSet follows HEAD, and its parent names the same branch as main.
func pairSet(half string) string {
	return clusterSet("pair", "pair", "path: pair, helm: {valuesObject: {half: '"+half+"'}}", "")
}

// commitPair commits a version of the chart, and the same in the values of the set in dir.
func (e estate) commitPair(dir, version string, more gitserver.Files) string {
	files := pairChart(version)
	files[dir+"/pair.yaml"] = pairSet(version)
	for name, text := range more {
		files[name] = text
	}
	return e.change(files)
}

func (e estate) awaitPending(set, commit, reason string) {
	e.T.Helper()
	e.AwaitSet(set, "waits for its parent, which is "+reason, func(s *v1alpha1.FleetSet) bool {
		p := s.Status.Parent
		return s.Status.ObservedRefresh == s.Annotations[v1alpha1.AnnotationRefresh] && p != nil && p.Reason == reason && len(p.Pending) > 0 && p.Pending[0] == commit
	})
}

func TestASetReleasesTheWholeCommitThatItsParentApplied(t *testing.T) {
	e := newEstate(t, "dev")
	e.Start(1)
	commit := e.commitPair("root", "1", nil)
	e.Apply(hubApp("root", syncsItself))
	e.AwaitRollout("pair", commit)

	// The set hears of the commit first, and then its parent does.
	e.CLI("rollout", "wait", "pair", "--revision", e.commitPair("root", "2", nil))
	var pair corev1.ConfigMap
	if e2e.Must(t, e.Get(e.Member("dev"), "pair", &pair)); pair.Data["text"] != "2/2" {
		t.Errorf("the wait ended at %s", pair.Data["text"])
	}
	e.commitPair("root", "3", nil)
	e.RefreshApp("root")
	e.awaitNote("dev", "pair", "3/3")

	// The set's manifest stays as it is.
	e.change(pairChart("4"))
	e.RefreshApp("root")
	e.awaitNote("dev", "pair", "4/3")

	// The hub refuses the commit.
	commit = e.commitPair("root", "5", gitserver.Files{"root/bad.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: bad}, data: {no key has spaces: x}}"})
	e.Refused("SyncFailed", "rollout", "wait", "pair", "--revision", commit)
	e.wantNever("dev", "5/5")
	e.change(nil, "root/bad.yaml")
	e.CLI("rollout", "wait", "pair", "--revision", commit)
	e.awaitNote("dev", "pair", "5/5")
	e.wantNever("dev", "2/1", "1/2", "3/2", "2/3", "5/3", "4/5")
}

func TestChildrenOfAManualGrandparentWaitForItsSync(t *testing.T) {
	e := newEstate(t, "dev")
	e.Start(1)
	// root applies mid and solo, and mid applies the set. solo is an app with the set's chart.
	others := func(version string) gitserver.Files {
		return gitserver.Files{"root/mid.yaml": hubApp("mid", syncsItself), "root/solo.yaml": strings.NewReplacer(
			"path: solo", "path: pair, helm: {valuesObject: {name: solo, half: '"+version+"'}}", "in-cluster", "dev").Replace(hubApp("solo", syncsItself))}
	}
	commit := e.commitPair("mid", "1", others("1"))
	e.Apply(hubApp("root", "{}"))
	e.CLI("app", "sync", "root")
	e.AwaitRollout("pair", commit)
	e.awaitNote("dev", "solo", "1/1")

	commit = e.commitPair("mid", "2", others("2"))
	for _, app := range []string{"solo", "mid"} {
		refresh := e.RefreshApp(app)
		e.AwaitApp(app, "has heard of the commit", func(a *v1alpha1.FleetApp) bool {
			p := a.Status.Ledger.Parent
			return a.Status.ObservedRefresh == refresh && p != nil && len(p.Pending) == 1 && p.Pending[0] == commit
		})
	}
	e.RefreshSet("pair")
	e.awaitPending("pair", commit, v1alpha1.ReasonOutOfSync)
	e.wantNever("dev", "2/2")

	e.CLI("app", "sync", "root")
	e.AwaitRollout("pair", commit)
	e.awaitNote("dev", "pair", "2/2")
	e.awaitNote("dev", "solo", "2/2")
	e.wantNever("dev", "2/1", "1/2")
}

// laterNote is a ConfigMap in the wave after the sets.
func laterNote(text string) string {
	return strings.Replace(noteOf("later", text), "name: later", "name: later, annotations: {argocd.argoproj.io/sync-wave: '1'}", 1)
}

func TestAParentThatWaitsForASetsHealthLetsItReadTheFix(t *testing.T) {
	e := newEstate(t, "dev")
	e.Start(1)
	// The set is not healthy for as long as the chart has a workload that is never ready.
	stuck := strings.Replace(database("db", "")["db/db.yaml"], "image: db", "image: db-hang", 1)
	commit := e.commitPair("root", "1", gitserver.Files{"root/later.yaml": laterNote("1"), "pair/templates/db.yaml": stuck})
	e.Apply(hubApp("root", syncsItself))
	e.awaitCause("pair", commit, "Deployment")

	// The first commit starts another operation, and the second does not. Neither changes the set's manifest.
	files := pairChart("2")
	files["root/later.yaml"] = laterNote("2")
	e.change(files)
	e.RefreshApp("root")
	e.awaitNote("dev", "pair", "2/1")
	e.change(nil, "pair/templates/db.yaml")
	e.RefreshApp("root")
	e2e.Await(e.Env, e.Hub, "later", "is applied", func(c *corev1.ConfigMap) bool { return c.Data["text"] == "2" })
}

func TestAClusterThatJoinsGetsItsOwnValuesOrWaits(t *testing.T) {
	t.Parallel()
	const oneStep = "strategy: {type: RollingSync, rollingSync: {steps: [{name: prod, approval: true}]}}"
	set := clusterSet("pair", "pair", `path: pair, helm: {ignoreMissingValueFiles: true, valueFiles: ["/clusters/{{name}}.yaml"]}`, oneStep)
	own := gitserver.Files{"clusters/prod.yaml": "half: own"}
	join := func(e estate) { e.Register("prod", e2e.Shared(e.T, "prod"), "", nil) }
	unproved := func(e estate) {
		commit := e.change(pairChart("2"))
		e.RefreshSet("pair")
		e.awaitCause("pair", commit, "approval")
	}
	for name, story := range map[string]func(e estate){
		"before the set has heard of the file": func(e estate) {
			e.change(own)
			join(e)
			e.awaitNote("prod", "pair", "1/own")
		},
		"with a file from before an unproved release": func(e estate) {
			e.change(own)
			unproved(e)
			join(e)
			e.awaitNote("prod", "pair", "1/own")
			e.wantNever("prod", "2/own")
		},
		"with a file from after it": func(e estate) {
			unproved(e)
			commit := e.change(own)
			join(e)
			e.awaitNotice("pair", "pair-prod: the last release that the step completed does not describe the cluster")
			e.wantNever("prod", "2/own")
			e.approveProd("pair", commit)
			e.awaitNote("prod", "pair", "2/own")
			e.wantNever("prod", "1/own")
		},
		"with a file that the parent has yet to apply": func(e estate) {
			e.change(own)
			e.change(gitserver.Files{"root/note.yaml": noteOf("root", "new")})
			join(e)
			e.awaitNotice("pair", "pair-prod: the cluster's own files are in a commit that the parent app")
			e.CLI("app", "sync", "root")
			e.awaitNote("prod", "pair", "1/own")
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t, "dev")
			e.Start(1)
			e.change(pairChart("1"))
			commit := e.change(gitserver.Files{"root/pair.yaml": set})
			if strings.Contains(name, "parent") {
				e.Apply(hubApp("root", "{}"))
				e.CLI("app", "sync", "root")
			} else {
				e.Apply(set)
			}
			e.approveProd("pair", commit)
			e.AwaitRollout("pair", commit)
			story(e)
			e.wantNever("prod", "1/default", "2/default")
		})
	}
}

func TestAWaitAcceptsADescendantAndOneStep(t *testing.T) {
	s := newShop(t, "dev-1", "prod-1")
	s.prod = "approval: true"
	e := estate{s.Env}
	s.Start(1)
	s.Commit(gitserver.Files{"chart/values.yaml": "version: v0"})
	// The set reads neither commit by itself.
	skipped := s.Commit(gitserver.Files{"chart/values.yaml": "version: v1"})
	s.Commit(gitserver.Files{"README.md": "Shop."})
	commit := s.Commit(gitserver.Files{"chart/values.yaml": "version: v2"})
	s.apply()

	e2e.WantText(t, s.CLI("rollout", "wait", "shop", "--revision", skipped[:7], "--step", "dev"), "step dev has passed")
	s.awaitVersion("dev-1", "v2")
	s.Refused("timed out", "rollout", "wait", "shop", "--revision", skipped, "--timeout", "1s")
	s.Refused("its steps are dev, prod", "rollout", "wait", "shop", "--step", "qa")
	e.approveProd("shop", commit)
	s.CLI("rollout", "wait", "shop", "--revision", skipped)
	s.CLI("rollout", "wait", "shop", "--revision", s.Commit(gitserver.Files{"README.md": "The shop."}))

	aside, err := s.Repo.Apply(gitserver.Change{Branch: "aside", Files: gitserver.Files{"chart/values.yaml": "version: v3"}})
	e2e.Must(t, err)
	s.Refused("timed out", "rollout", "wait", "shop", "--revision", aside, "--timeout", "1s")
}

func TestAPinThatIsSlowToFetchDelaysNoStep(t *testing.T) {
	e := newEstate(t, "dev", "prod")
	var slow, held atomic.Bool
	fetched := make(chan struct{})
	serve := sync.OnceFunc(func() { close(fetched) })
	e.serveGit(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if slow.Load() && isFetch(r) {
				held.Store(true)
				<-fetched
			}
			next.ServeHTTP(w, r)
		})
	})
	t.Cleanup(serve)
	e.Start(1)
	commit := e.change(pairChart("1"))
	e.Apply(clusterSet("pair", "pair", "path: pair", prodNeedsApproval))
	e.awaitCause("pair", commit, "approval")

	_, err := e.Repo.Apply(gitserver.Change{Branch: "hotfix", Files: pairChart("fixed")})
	e2e.Must(t, err)
	slow.Store(true)
	e.Apply(e.CLI("rollout", "pin", "pair", "--clusters", "name=dev", "--revision", "hotfix", "--reason", "outage", "--dry-run"))
	e2e.Eventually(t, "the pin's commit is being fetched", func() error {
		if !held.Load() {
			return errors.New("it is not")
		}
		return nil
	})
	e.approveProd("pair", commit)
	e.awaitNote("prod", "pair", "1/default")
	serve()
	e.awaitNote("dev", "pair", "fixed/default")
}
