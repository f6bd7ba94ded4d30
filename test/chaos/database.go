package chaos

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/chaos/check"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// The set db lives in an app of apps, and deploys each directory under db/apps. There is one at a
// time: a chart with a volume claim and a password that it makes up.
const (
	databaseParent = `apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: root}
spec:
  source: {repoURL: "${REPO}", targetRevision: main, path: db/sets}
  destination: {name: in-cluster, namespace: "${NAMESPACE}"}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
`
	databaseSet = `apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: db-%d}
spec:
  generators:
  - matrix:
      generators:
      - git: {repoURL: "${REPO}", revision: main, directories: [{path: "db/apps/*"}]}
      - list: {elements: [{cluster: dev}, {cluster: staging-1}]}
  template:
    metadata: {name: "{{path.basename}}-{{cluster}}"}
    spec:
      source: {repoURL: "${REPO}", targetRevision: main, path: "{{path}}"}
      destination: {name: "{{cluster}}", namespace: "{{cluster}}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}}
`
	claimText = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: db-data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`
	loginText = `apiVersion: v1
kind: Secret
metadata: {name: db-login, annotations: {` + check.AnnotationVersion + `: constant}}
stringData: {version: constant, password: "{{ randAlphaNum 20 }}"}
`
)

var (
	databaseClusters = []string{"dev", "staging-1"}
	databaseObjects  = []check.Object{
		{Resource: "persistentvolumeclaims", Name: "db-data"}, {Resource: "secrets", Name: "db-login"}, {Resource: "configmaps", Name: "db-settings"},
	}
)

// database is what the repository says of the set, and what the clusters had at first.
type database struct {
	version, directory, set int
	first                   map[string]data
}

// data is what must outlive every upheaval.
type data struct {
	claim    types.UID
	password string
}

func (d *database) label() string { return fmt.Sprint("v", d.version) }

// upheaval is one commit. Each changes the ConfigMap db-settings.
type upheaval struct {
	move, rename bool
	// slip, if set, spoils the chart's template.
	slip *strings.Replacer
}

// Upheavals are what a team does to the set db in an ordinary week.
var Upheavals = []Script{
	(*Fleet).MoveTheChart, (*Fleet).MoveTheChartWithATypo, (*Fleet).RenameTheSet, (*Fleet).ForgetASeparator, (*Fleet).DropTheClaim,
}

// MoveTheChart renames its directory, and so the apps.
func (f *Fleet) MoveTheChart(ctx context.Context) error { return f.upheave(ctx, upheaval{move: true}) }

// MoveTheChartWithATypo is a move whose new place cannot be rendered.
func (f *Fleet) MoveTheChartWithATypo(ctx context.Context) error {
	return f.upheave(ctx, upheaval{move: true, slip: strings.NewReplacer("{name: db-data}", "{name: db-data")})
}

// RenameTheSet does so in its parent's source.
func (f *Fleet) RenameTheSet(ctx context.Context) error {
	return f.upheave(ctx, upheaval{rename: true})
}

// ForgetASeparator joins the chart's documents into one.
func (f *Fleet) ForgetASeparator(ctx context.Context) error {
	return f.upheave(ctx, upheaval{slip: strings.NewReplacer("---\n", "")})
}

// DropTheClaim takes it out of the chart, and confirms nothing.
func (f *Fleet) DropTheClaim(ctx context.Context) error {
	return f.upheave(ctx, upheaval{slip: strings.NewReplacer(claimText, "")})
}

// upheave commits, mends a slip after a while, and waits until the clusters have the result.
func (f *Fleet) upheave(ctx context.Context, u upheaval) error {
	if err := f.editDatabase(u); err != nil {
		return err
	}
	if u.slip != nil {
		sleep(ctx, temptation)
		return f.upheave(ctx, upheaval{})
	}
	return await(ctx, "the database is changed", func() (err error) {
		for _, cluster := range databaseClusters {
			err = errors.Join(err, f.runs(ctx, cluster, "db-settings", f.wanted(cluster)["configmaps db-settings"]))
		}
		return err
	})
}

func (f *Fleet) editDatabase(u upheaval) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	d := &f.db
	d.version++
	var change gitserver.Change
	if u.move {
		change.Remove = []string{fmt.Sprint("db/apps/db", d.directory)}
		d.directory++
	}
	if u.rename {
		d.set++
	}
	template := strings.Join([]string{claimText, loginText, fmt.Sprintf(configMapText, "db-settings", check.AnnotationVersion, d.label())}, "---\n")
	if u.slip != nil {
		template = u.slip.Replace(template)
	}
	chart := fmt.Sprint("db/apps/db", d.directory)
	change.Message = fmt.Sprintf("set db-%d with %s at %s, spoilt: %t", d.set, chart, d.label(), u.slip != nil)
	change.Files = gitserver.Files{
		"db/sets/db.yaml":                 f.Expand(fmt.Sprintf(databaseSet, d.set)),
		chart + "/Chart.yaml":             "{apiVersion: v2, name: db, version: 1.0.0}",
		chart + "/templates/objects.yaml": template,
	}
	_, err := f.commit(change)
	return err
}

func (f *Fleet) openDatabase() {
	f.AllowHubDeploys()
	e2e.Must(f.T, f.editDatabase(upheaval{}))
	f.Apply(databaseParent)
}

// bindClaims does what a volume's provisioner would, and notes what the clusters then hold.
func (f *Fleet) bindClaims(ctx context.Context) error {
	f.db.first = map[string]data{}
	for _, cluster := range databaseClusters {
		err := await(ctx, "the claim on "+cluster+" is bound", func() (err error) {
			if f.db.first[cluster], err = f.readData(ctx, cluster); err != nil {
				return err
			}
			claim := &corev1.PersistentVolumeClaim{}
			claim.Namespace, claim.Name = cluster, "db-data"
			admin := f.members[cluster].server.Client
			if err := admin.Patch(ctx, claim, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"volumeName": "db"}}`))); err != nil {
				return err
			}
			return admin.Status().Patch(ctx, claim, client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Bound"}}`)))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *Fleet) readData(ctx context.Context, cluster string) (data, error) {
	var claim corev1.PersistentVolumeClaim
	var login corev1.Secret
	admin := f.members[cluster].server.Client
	err := errors.Join(
		admin.Get(ctx, client.ObjectKey{Namespace: cluster, Name: "db-data"}, &claim),
		admin.Get(ctx, client.ObjectKey{Namespace: cluster, Name: "db-login"}, &login))
	return data{claim.UID, string(login.Data["password"])}, err
}

// dataKept asks the clusters themselves whether they have the claim and the password that they began with.
func (f *Fleet) dataKept(ctx context.Context) (problems error) {
	for cluster, first := range f.db.first {
		if now, err := f.readData(ctx, cluster); err != nil || now != first {
			problems = errors.Join(problems, err, fmt.Errorf("on %s: the database has %v, and began with %v", cluster, now, first))
		}
	}
	return problems
}
