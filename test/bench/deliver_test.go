package bench_test

import (
	"fmt"
	"slices"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// Each app has two directories. The clusters of fewClusters read one, and all others the other.
const (
	dirFew  = "few"
	dirMost = "most"
)

// fewClusters are one of the first step and one of the last.
var fewClusters = []int{0, 4}

func dirOf(cluster int) string {
	if slices.Contains(fewClusters, cluster) {
		return dirFew
	}
	return dirMost
}

// announce tells each set of a commit, and waits until all have rolled it out.
func (f *fleet) announce(commit string, tell func(set string)) {
	for _, set := range f.appNames() {
		tell(set)
	}
	awaitAll(f.Env, &v1alpha1.FleetSetList{}, f.appNames(), "every set has rolled out", func(set *v1alpha1.FleetSet) bool {
		return sandbox.HasRead(set, commit) && set.Status.Phase == v1alpha1.RolloutCompleted
	})
}

func (f *fleet) refresh(set string) { f.RefreshSet(set) }

// deliver commits a new value for every app, and returns the time to the last write to a member.
func (f *fleet) deliver(name string, tell func(set string)) (*phase, time.Duration) {
	value, files := time.Now().Format(time.RFC3339Nano), gitserver.Files{}
	for _, app := range f.appNames() {
		for _, dir := range []string{dirFew, dirMost} {
			files[app+"/"+dir+"/settings.yaml"] = configMap(app, value)
		}
	}
	commit := f.Commit(files)
	p := f.begin(name)
	f.announce(commit, tell)
	took := p.reportDelivery(f.size.apps * len(f.clusters))
	f.checkMembers(f.size.apps, func(string) string { return value })
	return p, took
}

func (f *fleet) deploy() {
	_, f.deployTook = f.deliver("deploy", func(set string) {
		f.Apply(manifestOf(set))
	})
}

func manifestOf(set string) string {
	return fmt.Sprintf(fleetSet, set, `{repoURL: "${REPO}", targetRevision: main, path: "`+set+`/{{metadata.labels.dir}}"}`)
}

func (f *fleet) rollOut() {
	p, took := f.deliver("rollout", f.refresh)
	if f.floorTook > 0 {
		p.report("x-floor", took.Seconds()/f.floorTook.Seconds())
	}
}

// changeFew commits a change of two apps of one set, and tells every set of it.
func (f *fleet) changeFew() {
	app, value := f.appNames()[0], time.Now().Format(time.RFC3339Nano)
	commit := f.Commit(gitserver.Files{app + "/" + dirFew + "/settings.yaml": configMap(app, value)})
	p := f.begin("few")
	f.announce(commit, f.refresh)
	complete := time.Since(p.began)
	f.settle(calm)
	p.end()
	p.report("first-cluster-s", p.members[fewClusters[0]].LastWrite.Sub(p.began).Seconds())
	p.report("complete-s", complete.Seconds())
	p.report("hub-writes", float64(len(exceptLeases(p.hub.Writes()))))
	changed := f.countValues(func(string) string { return value })
	if len(changed) != len(fewClusters) || slices.ContainsFunc(fewClusters, func(i int) bool { return changed[f.names[i]] != 1 }) {
		f.T.Fatalf("the new value is on %v, and not once on each of the clusters %v", changed, fewClusters)
	}
}
