package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
)

const disposable = v1alpha1.AnnotationDisposable + `: "true"`

func unboundClaim(name string, annotations ...string) string {
	return object("v1", "PersistentVolumeClaim", name, "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}", annotations)
}

func boundClaim(name string, annotations ...string) string {
	return strings.Replace(unboundClaim(name, annotations...), "spec: {", "spec: {volumeName: volume, ", 1)
}

// database reads the Secret "password". Its claims are named data-db-0 and so on.
func database(whenDeleted string) string {
	return object("apps/v1", "StatefulSet", "db", `spec:
  replicas: 0
  selector: {matchLabels: {app: db}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: `+whenDeleted+`}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: db, envFrom: [{secretRef: {name: password}}]}]}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]`, nil)
}

func (a *app) pending() []v1alpha1.InventoryEntry {
	return slices.DeleteFunc(slices.Clone(a.Inventory), func(e v1alpha1.InventoryEntry) bool { return e.Pending.Awaits == "" })
}

// awaits checks that the deletion of the object of a name waits for a person, for a loss with all the words.
func (a *app) awaits(name string, words ...string) v1alpha1.InventoryEntry {
	a.t.Helper()
	for _, entry := range a.pending() {
		if entry.Name == a.expand(name) && entry.Pending.Awaits == v1alpha1.AwaitsConfirmation && lacks(entry.Pending.Loss, a.site, words) == nil {
			return entry
		}
	}
	a.t.Fatalf("%s does not wait for confirmation with %q: %+v", name, words, a.pending())
	return v1alpha1.InventoryEntry{}
}

func (a *app) confirmShown(shown ...v1alpha1.InventoryEntry) {
	a.Annotations = map[string]string{}
	for _, entry := range shown {
		a.Annotations[v1alpha1.AnnotationConfirmed] += " " + entry.Pending.ID
	}
}

// finish syncs the objects whose deletion was put off, as the app controller does.
func (a *app) finish() {
	a.t.Helper()
	a.begin(func(op *clusters.Operation) {
		for _, entry := range a.pending() {
			op.Request.Resources = append(op.Request.Resources, entry.ObjectRef)
		}
	}).succeeds()
}

func TestDataThatLeavesTheSourceWaitsWhileTheRestGoes(t *testing.T) {
	s := newSite(t)
	volume := object("v1", "PersistentVolume", "${NS}", "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}", nil)
	data := []string{boundClaim("data"), volume, secret("password", "a: b")}
	rest := []string{boundClaim("scratch", disposable), unboundClaim("unbound"), configMap("plain", "")}
	a := s.app("web").sync(slices.Concat(data, rest, []string{anchor})...)

	rehearsed := a.render(anchor).begin(func(op *clusters.Operation) { op.Request.DryRun = true }).succeeds()
	if text := fmt.Sprintf("%#v", rehearsed.Results); !strings.Contains(text, "waits for confirmation") || len(a.pending()) > 0 {
		t.Fatalf("the dry run gave %s, and left %+v", text, a.pending())
	}
	a.begin().succeeds()
	s.awaitGone(rest...)
	a.reads(v1alpha1.SyncOutOfSync)
	stale := a.awaits("data", "bound")
	a.awaits("${NS}", "volume")
	a.awaits("password", "credentials", "${NS}/data")

	// A wait ends when the object returns, and an answer to it does not count for the next.
	a.sync(append(data, anchor)...)
	a.confirmShown(stale)
	a.render(anchor).begin(func(op *clusters.Operation) { op.StartedAt = op.StartedAt.Add(time.Second) }).succeeds()
	a.crash()
	a.finish()
	s.wantPresent(data...)

	a.confirmShown(a.awaits("data"), a.awaits("${NS}"))
	a.Annotations[v1alpha1.AnnotationKept] = a.awaits("password").KeepID()
	a.finish()
	s.awaitGone(data[:2]...)
	a.reads(v1alpha1.SyncSynced)
	s.wantPresent(data[2])
}

func TestAConfirmationCoversOnlyTheClaimsThatWereShown(t *testing.T) {
	s := newSite(t)
	a := s.app("web").sync(anchor, database("Delete"))
	s.create("someone", boundClaim("data-db-0"))
	a.render(anchor).begin().succeeds()
	a.confirmShown(a.awaits("db", "${NS}/data-db-0"))
	s.create("someone", boundClaim("data-db-1"))
	a.finish()
	s.wantPresent(database("Delete"))
	a.confirmShown(a.awaits("db", "data-db-0", "data-db-1"))
	a.finish()
	s.awaitGone(database("Delete"))
}

func TestACustomObjectThatOwnsAClaimWaitsAndSoDoesItsCRD(t *testing.T) {
	s := newSite(t)
	owner, between := widget("db", "size: 1"), configMap("between", "")
	a := s.app("web", "PrunePropagationPolicy=background").sync(anchor, crd(sized), owner, widget("idle", "size: 1"))
	own := func(owned, by string) {
		s.create("operator", owned)
		live := s.live(by)
		s.edit("operator", owned, fmt.Sprintf(`{"metadata": {"ownerReferences": [{"apiVersion": %q, "kind": %q, "name": %q, "uid": %q}]}}`,
			live.GetAPIVersion(), live.GetKind(), live.GetName(), live.GetUID()))
	}
	own(between, owner)
	own(boundClaim("data"), between)

	a.render(anchor).begin().succeeds()
	a.awaits("db", "${NS}/data")
	a.confirmShown(a.awaits("widgets.${NS}.example.com", "${NS}/db, which waits"))
	a.finish()
	s.awaitGone(widget("idle", ""))
	s.wantPresent(owner, crd(""), boundClaim("data"))
}

func TestThePasswordOfDataThatStaysWaits(t *testing.T) {
	for name, remaining := range map[string][]string{"with its workload": {anchor}, "alone": {anchor, database("Retain")}} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			a := s.app("web").sync(anchor, database("Retain"), secret("password", "a: b"), secret("other", ""))
			s.create("someone", boundClaim("data-db-0"))
			a.render(remaining...).begin().succeeds()
			s.awaitGone(secret("other", ""))
			a.crash()
			a.begin().succeeds()
			a.awaits("password", "${NS}/data-db-0")
			s.wantPresent(secret("password", ""))
		})
	}
}

func TestForceWaitsBeforeItRecreatesABoundClaim(t *testing.T) {
	s := newSite(t)
	a := s.app("web", "Force=true").sync(anchor, boundClaim("data"))
	uid := s.field(boundClaim("data"), "metadata.uid")
	a.begin(func(op *clusters.Operation) { op.Request.SyncOptions = []string{"Replace=true"} }).succeeds()
	a.reads(v1alpha1.SyncSynced)

	shared := strings.Replace(boundClaim("data"), "ReadWriteOnce", "ReadWriteMany", 1)
	a.render(configMap("anchor", "a: b", wave(1)), strings.Replace(shared, "annotations: {", `annotations: {argocd.argoproj.io/ignore-healthcheck: "true"`, 1))
	a.begin().succeeds()
	s.wantField(anchor, "data.a", "b")
	s.wantField(shared, "metadata.uid", uid)
	a.reads(v1alpha1.SyncOutOfSync, "${NS}/data")

	a.confirmShown(a.awaits("data", "bound"))
	a.finish()
	s.wantField(shared, "spec.accessModes", "[ReadWriteMany]")
	a.reads(v1alpha1.SyncSynced)
}

func TestWhatHelmKeepsIsNotPrunedAndReadsSynced(t *testing.T) {
	s := newSite(t)
	kept := configMap("kept", "", "helm.sh/resource-policy: keep")
	a := s.app("web").sync(anchor, kept)
	start := time.Now()
	a.sync(anchor)
	if s.wantWrites(start); len(a.Inventory) != 1 {
		t.Fatalf("inventory: %+v", a.Inventory)
	}
}

func TestARemovedAppsDataWaitsAndThatOfOneDeletedByHandGoes(t *testing.T) {
	for _, removed := range []bool{true, false} {
		t.Run(fmt.Sprint("removed ", removed), func(t *testing.T) {
			s := newSite(t)
			home, data, made := namespace("${NS}-own"), in("${NS}-own", boundClaim("data")), in("${NS}-own", boundClaim("data-db-0"))
			a := s.app("web").sync(anchor, home, data, in("${NS}-own", database("Retain")))
			s.create("someone", made)
			a.Removed = removed
			a.beginDeletion(func(op *clusters.Operation) { op.Background = true })
			if removed {
				a.waits("confirmation", "${NS}-own/data")
				s.awaitGone(anchor)
				s.wantPresent(home, data, made)
				a.confirmShown(a.awaits("data"), a.awaits("${NS}-own", "data-db-0"))
			}
			a.succeeds()
			if got := s.requests().Writes().Accepted().For("namespaces", s.ns+"-own"); got[len(got)-1].Verb != "delete" {
				t.Fatalf("the Namespace was not deleted:\n%s", got)
			}
		})
	}
}

func TestNothingIsDeletedInDoubtAndAHandOverRunsNoDeleteHook(t *testing.T) {
	s := newSite(t)
	web := deployment("web", "image: web:1")
	a := s.app("old").sync(anchor, web, job("goodbye", "job:1", hook("PreDelete")))
	start := time.Now()
	a.Doubt, a.Removed = "app new does not render", true
	a.beginDeletion().waits("successor", "app new does not render")
	s.wantWrites(start)

	s.app("new").render(web)
	a.Doubt = ""
	a.succeeds()
	s.wantWrites(start, "delete configmaps/anchor")
}

func TestASecretThatACustomObjectWithDataNamesWaits(t *testing.T) {
	s := newSite(t)
	named := func(name string) string { return widget(name, "login: {secretRef: {name: "+name+"}}") }
	staying := []string{crd("login: {type: object, x-kubernetes-preserve-unknown-fields: true}"), named("owner"), named("manager"), named("idle")}
	a := s.app("web").sync(append(staying, secret("owner", "a: b"), secret("manager", "a: b"), secret("idle", "a: b"))...)
	for owned, by := range map[string]string{boundClaim("own"): "owner", database("Retain"): "manager"} {
		s.create("operator", owned)
		s.edit("operator", owned, fmt.Sprintf(
			`{"metadata": {"ownerReferences": [{"apiVersion": "${NS}.example.com/v1", "kind": "Widget", "name": %q, "uid": %q}]}}`, by, s.live(named(by)).GetUID()))
	}
	s.create("operator", boundClaim("data-db-0"))

	a.render(staying...).begin().succeeds()
	s.awaitGone(secret("idle", ""))
	s.wantPresent(secret("owner", ""), secret("manager", ""))
}

func widgetOperator() []string {
	const rbac = "rbac.authorization.k8s.io/v1"
	return []string{
		strings.Replace(deployment("operator", "image: operator:1"), "spec: {containers", "spec: {serviceAccountName: operator, containers", 1),
		object("v1", "ServiceAccount", "operator", "", nil),
		object(rbac, "Role", "operator", "rules: [{apiGroups: ['${NS}.example.com'], resources: [widgets], verbs: [update]}]", nil),
		object(rbac, "RoleBinding", "operator", "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: operator}\nsubjects: [{kind: ServiceAccount, name: operator}]", nil),
	}
}

func TestAnOperatorOutlivesTheObjectsOfOtherAppsThatItHasToFinalize(t *testing.T) {
	s := newSite(t)
	db, web, operator := widget("db", "size: 1"), deployment("web", "image: web:1"), widgetOperator()
	a := s.app("operator", "PrunePropagationPolicy=background").sync(append([]string{crd(sized), web}, operator...)...)
	user := s.app("user", "PrunePropagationPolicy=background").sync(db, widget("plain", "size: 1"))
	s.edit("operator", db, `{"metadata": {"finalizers": ["example.com/cleanup"]}}`)

	a.beginDeletion().waits("confirmation", "has to finalize Widget.${NS}.example.com ${NS}/db of app")
	s.awaitGone(web)
	s.wantPresent(operator...)

	user.render(widget("plain", "size: 1")).begin().succeeds()
	a.waits("has to finalize")
	s.edit("operator", db, `{"metadata": {"finalizers": null}}`)
	a.succeeds()
	s.awaitGone(operator...)
}

func TestAnOperatorOutlivesTheObjectThatItHasToFinalize(t *testing.T) {
	s := newSite(t)
	db, web, operator := widget("db", "size: 1"), deployment("web", "image: web:1"), widgetOperator()
	a := s.app("web", "PrunePropagationPolicy=background").sync(append([]string{crd(sized), db, web}, operator...)...)
	s.edit("operator", db, `{"metadata": {"finalizers": ["example.com/cleanup"]}}`)
	s.create("operator", boundClaim("data"))
	s.edit("operator", boundClaim("data"), fmt.Sprintf(
		`{"metadata": {"ownerReferences": [{"apiVersion": "${NS}.example.com/v1", "kind": "Widget", "name": "db", "uid": %q}]}}`, s.live(db).GetUID()))
	a.staysSynced()

	a.render(crd(sized)).begin().succeeds()
	s.awaitGone(web)
	a.awaits("operator", "has to finalize Widget.${NS}.example.com ${NS}/db")
	a.confirmShown(a.awaits("db"))
	a.begin().waits("${NS}/db to go, held by finalizer example.com/cleanup", "if its operator is gone")
	s.wantPresent(operator...)

	s.edit("operator", db, `{"metadata": {"finalizers": null}}`)
	a.succeeds()
	s.awaitGone(operator...)
}
