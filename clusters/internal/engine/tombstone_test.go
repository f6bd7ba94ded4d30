package engine_test

import (
	"strings"
	"testing"

	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/test/e2e"
)

// confinedSite keeps its tombstones in its own namespace.
func confinedSite(t *testing.T) *site {
	s := newSite(t)
	s.confinedTo = []string{s.ns}
	s.failOver()
	return s
}

func TestAWebhookThatIsDownHoldsNoDeletionByItsRecord(t *testing.T) {
	s := confinedSite(t)
	webhook := object(admission, "ValidatingWebhookConfiguration", "${NS}", `webhooks:
- name: absent.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: '${NS}', name: absent}}
  rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
  `+onlyHere, nil)
	s.create("someone", webhook)
	defer s.remove(webhook)
	s.awaitRefusal(configMap("any", ""))
	e2e.Must(t, s.cluster.PutTombstone(t.Context(), "shop/web", clusters.Tombstone{Operation: 1}))
}

func TestOnlyTheHubsOwnTombstonesCount(t *testing.T) {
	s := confinedSite(t)
	record := configMap("flotilla-deletions-hub", "format: '2'")
	s.app("web").render(record).begin().fails("choose another name")

	e2e.Must(t, s.cluster.PutTombstone(t.Context(), "shop/web", clusters.Tombstone{Operation: 1}))
	e2e.Must(t, s.cluster.PutTombstone(t.Context(), "shop/db", clusters.Tombstone{Operation: 2}))
	edited := s.live(record)
	data := edited.Object["data"].(map[string]any)
	for key, value := range data {
		data[key] = strings.Replace(value.(string), `"operation":2`, `"operation":9`, 1)
	}
	data["format"] = "2"
	e2e.Must(t, s.member.Client.Update(t.Context(), edited))
	s.failOver()
	for app, want := range map[string]bool{"shop/web": true, "shop/db": false} {
		if got, err := s.cluster.Tombstone(t.Context(), app); err != nil || (got != nil) != want {
			t.Errorf("%s: got %+v, %v", app, got, err)
		}
	}
}
