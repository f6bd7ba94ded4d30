package engine_test

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

// healthNow compares once.
func (a *app) healthNow(want v1alpha1.HealthCode) {
	a.t.Helper()
	if got := a.reads(v1alpha1.SyncSynced).Health; got.Status != want {
		a.t.Fatalf("got %+v, want %s", got, want)
	}
}

func TestAnOldStatusCountsForNoOwnerUntilItHasSettled(t *testing.T) {
	s := newSite(t)
	definition := strings.NewReplacer("storage: true", "storage: true\n    subresources: {status: {}}",
		"properties: {spec:", "properties: {status: {type: object, x-kubernetes-preserve-unknown-fields: true}, spec:").Replace(crd(sized))
	a := s.app("web").sync(definition, widget("w", "size: 1"))
	a.healthNow(v1alpha1.HealthProgressing)
	patch := client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Running"}}`))
	e2e.Must(t, s.member.Client.Status().Patch(t.Context(), s.identify(widget("w", "")), patch, client.FieldOwner("operator")))
	a.isHealth(v1alpha1.HealthHealthy)

	// A write that leaves the spec alone calls for no answer.
	a.sync(definition, widget("w", "size: 1", "note: new")).healthNow(v1alpha1.HealthHealthy)

	written := time.Now()
	a.sync(definition, widget("w", "size: 2"))
	s.failOver()
	a.reads(v1alpha1.SyncSynced)
	since := time.Now()
	a.isHealth(v1alpha1.HealthHealthy)
	// The times in an object count whole seconds.
	if waited := time.Since(written); waited < 7*time.Second {
		t.Errorf("the old status counted after %s", waited)
	}
	e2e.WantNone(t, "request while it settled", s.requests().Since(since).Where(func(r sandbox.Request) bool {
		return r.Resource == "events" || r.Resource == "widgets" && r.Verb == "get"
	}))
}

func TestAKindWithoutAStatusIsHealthyAtOnce(t *testing.T) {
	a := newSite(t).app("web")
	a.sync(crd(sized), widget("w", "size: 1")).isHealth(v1alpha1.HealthHealthy)
	a.sync(crd(sized), widget("w", "size: 2"), widget("new", "size: 1")).healthNow(v1alpha1.HealthHealthy)
}
