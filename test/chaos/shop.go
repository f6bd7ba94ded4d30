package chaos

import (
	"context"
	"fmt"
	"slices"
	"time"

	"flotilla.dev/flotilla/test/chaos/check"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// The set shop has a directory for each step, a file for some clusters, and gates.
const shopSet = `apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: shop}
spec:
  generators:
  - clusters: {selector: {matchExpressions: [{key: tier, operator: Exists}]}}
  template:
    metadata: {name: "shop-{{name}}", labels: {tier: "{{metadata.labels.tier}}"}}
    spec:
      source:
        repoURL: "${REPO}"
        targetRevision: main
        path: shop/chart
        helm:
          ignoreMissingValueFiles: true
          valueFiles: ["/shop/envs/{{metadata.labels.tier}}/values.yaml", "/shop/clusters/{{name}}.yaml"]
      destination: {name: "{{name}}", namespace: "{{name}}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - {matchExpressions: [{key: tier, operator: In, values: ["1"]}], soak: 3s}
      - {matchExpressions: [{key: tier, operator: In, values: ["2"]}], maxFailures: 1}
      - {matchExpressions: [{key: tier, operator: In, values: ["3"]}], approval: true}
`

var shopSteps = []check.Step{
	{Set: "shop", Number: 1, Soak: 3 * time.Second},
	{Set: "shop", Number: 2, MaxFailures: 1},
	{Set: "shop", Number: 3, Approval: true},
}

// shop is what the repository says of the set.
type shop struct {
	commits int
	head    string
	// versions has each step's, and suffixes what a cluster's own file adds to that.
	versions map[int]string
	suffixes map[string]string
	// described counts the latecomers that have a file, and registered those that the hub knows.
	described, registered int
}

// shopEdit is one commit.
type shopEdit struct {
	// steps get a new version.
	steps []int
	// crashing is the cluster, if any, whose pods crash from now on. The one before it is mended.
	crashing string
	// describe adds the file of the next latecomer.
	describe bool
}

func shopDir(cluster string) string { return "shop/" + cluster }

func (f *Fleet) openShop() {
	const version = "{{ .Values.version }}{{ .Values.suffix }}"
	// A pod that crashes fails its app only once the Deployment has given up.
	deadline := `{{ if eq .Values.suffix "-crash" }}  progressDeadlineSeconds: 2{{ end }}` + "\n"
	f.shop = shop{versions: map[int]string{}, suffixes: map[string]string{}}
	f.mu.Lock()
	_, err := f.commit(gitserver.Change{Message: "the chart shop", Files: gitserver.Files{
		"shop/chart/Chart.yaml":  "{apiVersion: v2, name: shop, version: 1.0.0}",
		"shop/chart/values.yaml": `{version: default, suffix: ""}`,
		"shop/chart/templates/objects.yaml": fmt.Sprintf(configMapText, "shop-settings", check.AnnotationVersion, `"`+version+`"`) + "---\n" +
			fmt.Sprintf(deploymentText, "shop", check.AnnotationVersion, `"`+version+`"`, "shop:"+version) + deadline,
	}})
	f.mu.Unlock()
	e2e.Must(f.T, err)
	e2e.Must(f.T, f.editShop(shopEdit{steps: []int{1, 2, 3}}))
	f.Apply(shopSet)
}

func (f *Fleet) editShop(edit shopEdit) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := &f.shop
	s.commits++
	change := gitserver.Change{Message: fmt.Sprintf("shop v%d %+v", s.commits, edit), Files: gitserver.Files{}}
	for _, step := range edit.steps {
		s.versions[step] = fmt.Sprint("v", s.commits)
		change.Files[fmt.Sprintf("shop/envs/%d/values.yaml", step)] = "version: " + s.versions[step]
	}
	if edit.describe {
		s.suffixes[latecomers[s.described].name] = "-own"
		s.described++
	}
	for _, c := range slices.Concat(clusters, latecomers[:s.described]) {
		file := "shop/clusters/" + c.name + ".yaml"
		if c.name == edit.crashing {
			s.suffixes[c.name] = "-crash"
		} else if s.suffixes[c.name] == "-crash" {
			change.Remove = append(change.Remove, file)
			delete(s.suffixes, c.name)
		}
		if suffix := s.suffixes[c.name]; suffix != "" {
			change.Files[file] = fmt.Sprintf("suffix: %q", suffix)
		}
		version := s.versions[c.step] + s.suffixes[c.name]
		f.dirs[shopDir(c.name)] = []check.Object{{Resource: "configmaps", Name: "shop-settings", Version: version}, {Resource: "deployments", Name: "shop", Version: version}}
	}
	s.head, err = f.commit(change)
	return err
}

// registered returns the clusters that the hub knows.
func (f *Fleet) registered() []placement {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Concat(clusters, latecomers[:f.shop.registered])
}

// runs returns an error unless a cluster has that version of an object.
func (f *Fleet) runs(ctx context.Context, cluster, name, version string) error {
	settings, err := f.read(ctx, cluster, "configmaps", name)
	if err == nil && versionOf(settings) != version {
		err = fmt.Errorf("%s on %s is at %s, not %s", name, cluster, versionOf(settings), version)
	}
	return err
}

// deliver waits until the clusters have the newest commit's shop, and approves whatever waits for that.
func (f *Fleet) deliver(ctx context.Context, names ...string) error {
	return await(ctx, "the shop is delivered", func() error {
		if set, err := f.shopStatus(ctx); err == nil && set.WaitingFor != nil && set.WaitingFor.Reason == "Approval" {
			// It is refused if a newer release has come, which is then approved in its turn.
			_ = f.act(ctx, check.Action{Verb: check.Approve, Step: 3})
		}
		return f.haveShop(ctx, names)
	})
}

// arrive is deliver with no approval.
func (f *Fleet) arrive(ctx context.Context, names ...string) error {
	return await(ctx, "the shop arrives", func() error { return f.haveShop(ctx, names) })
}

func (f *Fleet) haveShop(ctx context.Context, names []string) error {
	for _, name := range names {
		if err := f.runs(ctx, name, "shop-settings", f.wanted(name)["configmaps shop-settings"]); err != nil {
			return err
		}
	}
	return nil
}
