package bench_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/test/e2e"
)

const dashboardUser = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: viewer}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: viewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: viewer, namespace: %s}]
`

func (s *stopwatch) signIn() {
	s.Apply(fmt.Sprintf(dashboardUser, s.Namespace))
	account, request := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "viewer"}}, &authenticationv1.TokenRequest{}
	e2e.Must(s.T, s.Hub.Client.SubResource("token").Create(s.T.Context(), account, request))
	s.token = request.Status.Token
}

// ask times a route of the first replica, as the API's description writes it and with any query. name is
// for its path. The answer, which it returns, must be a success that holds a text.
func (s *stopwatch) ask(target time.Duration, route, name, body, text string) []byte {
	described, _, _ := strings.Cut(route, "?")
	s.timed[described] = true
	shown := strings.NewReplacer("{namespace}", "NAMESPACE", "{name}", name).Replace(route)
	method, path, _ := strings.Cut(s.fill.Replace(shown), " ")
	request, err := http.NewRequestWithContext(s.T.Context(), method, s.Replicas[0].URL()+"/api/v1"+path, strings.NewReader(body))
	e2e.Must(s.T, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/json")
	began := time.Now()
	response, err := http.DefaultClient.Do(request)
	e2e.Must(s.T, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	e2e.Must(s.T, err)
	s.note(shown, time.Since(began), target)
	if text = s.fill.Replace(text); response.StatusCode != http.StatusOK || !strings.Contains(string(answer), text) {
		s.T.Errorf("%s: want a success with %q, got %s: %.1000s", shown, text, response.Status, answer)
	}
	return answer
}

// routes asks the dashboard for its own.
func (s *stopwatch) routes() (routes []string) {
	var description struct {
		Paths map[string]map[string]json.RawMessage `json:"paths"`
	}
	e2e.Must(s.T, json.Unmarshal(s.ask(oneThing, "GET /openapi.json", "", "", `"/fleet"`), &description))
	for path, methods := range description.Paths {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	return routes
}

func (s *stopwatch) timeViews() {
	s.ask(oneThing, "POST /session", "", fmt.Sprintf(`{"token": %q}`, s.token), "viewer")
	s.ask(oneThing, "GET /session", "", "", "viewer")
	s.ask(everything, "GET /fleet", "", "", "SET")
	s.ask(everything, "GET /fleet?limit=10000", "", "", "CLUSTER")
	s.ask(everything, "GET /sets", "", "", "SET")
	s.ask(everything, "GET /versions", "", "", "SET")
	s.ask(everything, "GET /apps", "", "", "SET")
	s.ask(everything, "GET /apps?limit=10000", "", "", "APP")
	s.ask(everything, "GET /shards", "", "", "REPLICA")
	s.ask(oneThing, "GET /clusters/{name}", "CLUSTER", "", "APP")
	s.ask(oneThing, "GET /sets/{namespace}/{name}", "SET", "", "SET")
	s.ask(oneThing, "GET /sets/{namespace}/{name}/diff", "SET", "", "release")
	s.ask(oneThing, "POST /sets/{namespace}/{name}/actions", "SET", `{"action": "Refresh"}`, "Done")
	s.ask(oneThing, "GET /apps/{namespace}/{name}", "APP", "", "Healthy")
	s.ask(oneThing, "GET /apps/{namespace}/{name}/deletions", "APP", "", "objects")
	s.ask(oneThing, "GET /apps/{namespace}/{name}/tree", "APP", "", "")
	s.ask(oneThing, "GET /apps/{namespace}/{name}/diff", "APP", "", "")
	s.ask(oneThing, "GET /apps/{namespace}/{name}/manifest?kind=ConfigMap&namespace=CLUSTER&name=SET", "APP", "", "ConfigMap")
	s.ask(oneThing, "DELETE /session", "", "", "methods")
}
