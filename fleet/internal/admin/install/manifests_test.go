package install

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// serving returns a stand-in for a hub that has one API group, and no objects.
func serving(t *testing.T, group string) *rest.Config {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/apis":
			_ = json.NewEncoder(w).Encode(metav1.APIGroupList{Groups: []metav1.APIGroup{{Name: group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: group + "/v1", Version: "v1"}}}}})
		case "/apis/apps/v1":
			_ = json.NewEncoder(w).Encode(metav1.APIResourceList{GroupVersion: "apps/v1", APIResources: []metav1.APIResource{{Name: "statefulsets", Kind: "StatefulSet", Namespaced: true}}})
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL}
}

func TestTheChartRefusesPluginsThatWouldGetThePodsGoogleIdentity(t *testing.T) {
	const plugin, bound = ",plugins[0].name=a,plugins[0].image=a", `,serviceAccountAnnotations.iam\.gke\.io/gcp-service-account=a`
	gke := serving(t, "networking.gke.io")
	for name, c := range map[string]struct {
		hub     *rest.Config
		values  string
		refused bool
	}{
		"a plugin on GKE":                  {gke, plugin, true},
		"a plugin beside a Google account": {nil, plugin + bound, true},
		"with the operator's word":         {gke, plugin + ",pluginsShareGoogleIdentity=true", false},
		"no plugin":                        {gke, bound, false},
		"a plugin elsewhere":               {serving(t, "example.com"), plugin, false},
	} {
		_, err := Chart(c.hub, "flotilla", nil, []string{"image=a" + c.values})
		if (err != nil) != c.refused || err != nil && !strings.Contains(err.Error(), "the pod's Google identity") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
