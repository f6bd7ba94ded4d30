package virtual

import (
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/test/sandbox"
)

// clusterWide are the resources outside namespaces that charts commonly have. A cluster has those objects
// that a Helm release of its own name would make: their names begin with it, and their labelRelease is it.
var clusterWide = []string{"clusterroles", "clusterrolebindings", "ingressclasses", "mutatingwebhookconfigurations", "validatingwebhookconfigurations"}

const labelRelease = "app.kubernetes.io/instance"

func (c *Cluster) serve(w http.ResponseWriter, r *http.Request) {
	user, known := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "+c.secret)
	if !known {
		refuse(w, http.StatusUnauthorized, metav1.StatusReasonUnauthorized, "the token is not of the virtual cluster "+c.Name)
		return
	}
	request, prefix := describe(r)
	w = &counted{ResponseWriter: w, count: func(code int) {
		request.Code = code
		c.count(user, request)
	}}
	switch {
	case request.Resource == "" && r.Method == http.MethodGet, request.Namespace == c.Name:
	case request.Resource == "namespaces" && request.Verb == "get" && (request.Name == metav1.NamespaceSystem || request.Name == c.Name):
		// The UID of its namespace is what tells this cluster from the host's others.
		r.URL.Path = "/api/v1/namespaces/" + c.Name
	case slices.Contains(clusterWide, request.Resource) && (request.Verb == "list" || request.Verb == "watch"):
		query := r.URL.Query()
		query.Set("labelSelector", strings.TrimPrefix(query.Get("labelSelector")+","+labelRelease+"="+c.Name, ","))
		r.URL.RawQuery = query.Encode()
	case slices.Contains(clusterWide, request.Resource) && (request.Verb == "create" || strings.HasPrefix(request.Name, c.Name)):
	case request.Namespace == "" && request.Resource != "namespaces" && (request.Verb == "list" || request.Verb == "watch"):
		r.URL.Path = path.Join(prefix, "namespaces", c.Name, request.Resource)
	case request.Namespace == metav1.NamespaceDefault && r.Method == http.MethodGet:
		// Every cluster has this namespace, so clients ask it when any will do.
		r.URL.Path = path.Join(prefix, "namespaces", c.Name, request.Resource, request.Name, request.Subresource)
	default:
		refuse(w, http.StatusForbidden, metav1.StatusReasonForbidden, "a virtual cluster is confined to its namespace, "+c.Name)
		return
	}
	c.forward.ServeHTTP(w, r)
}

func refuse(w http.ResponseWriter, code int32, reason metav1.StatusReason, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(metav1.Status{ // The client may have gone.
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message,
	})
}

// describe names a request as an audit log would. prefix is the path of its API version.
func describe(r *http.Request) (request sandbox.Request, prefix string) {
	query := r.URL.Query()
	request = sandbox.Request{Verb: strings.ToLower(r.Method), URI: r.RequestURI, DryRun: query.Has("dryRun")}
	parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	depth := map[string]int{"api": 2, "apis": 3}[parts[0]]
	if depth == 0 || len(parts) <= depth {
		return request, ""
	}
	prefix, parts = "/"+path.Join(parts[:depth]...), parts[depth:]
	if len(parts) > 2 && parts[0] == "namespaces" {
		request.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "")
	request.Resource, request.Name, request.Subresource = parts[0], parts[1], parts[2]
	switch {
	case r.Method == http.MethodPost:
		request.Verb = "create"
	case r.Method == http.MethodPut:
		request.Verb = "update"
	case r.Method == http.MethodGet && (query.Get("watch") == "true" || query.Get("watch") == "1"):
		request.Verb = "watch"
	case r.Method == http.MethodGet && request.Name == "":
		request.Verb = "list"
	}
	return request, prefix
}

// counted counts a request as its answer begins, so a watch counts while it is open.
type counted struct {
	http.ResponseWriter
	count func(code int)
}

func (c *counted) WriteHeader(code int) {
	c.count(code)
	c.ResponseWriter.WriteHeader(code)
}

// Unwrap lets the proxy flush.
func (c *counted) Unwrap() http.ResponseWriter { return c.ResponseWriter }
