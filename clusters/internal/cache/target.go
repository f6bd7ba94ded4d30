package cache

import (
	"encoding/json"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/fields"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
)

// target is what one watch covers: a kind's labelled objects, or one object that has lost the label.
type target struct {
	Resource connect.Resource
	// Namespace is empty for all of them.
	Namespace string `json:",omitempty"`
	Name      string `json:",omitempty"`
}

// targetOf returns the watch that covers a namespace's labelled objects of a kind.
func (c *Cache) targetOf(r connect.Resource, namespace string) target {
	if !r.Namespaced || !c.Conn.Confined() {
		namespace = ""
	}
	return target{Resource: r, Namespace: namespace}
}

// wanted reports whether the cluster serves the target, and the registration has a use for it.
func (c *Cache) wanted(t target) bool {
	if !slices.Contains(c.Conn.APIs.Versions(t.Resource.GroupVersionKind().GroupKind()), t.Resource) {
		return false
	}
	if t.Name == "" && t.Resource.Namespaced && (t.Namespace != "") != c.Conn.Confined() {
		return false
	}
	return c.Conn.Allows(v1alpha1.ObjectRef{Namespace: t.Namespace}) == nil
}

func (t target) tableName() string {
	name, _ := json.Marshal(t) // Strings and booleans always encode.
	return string(name)
}

func parseTarget(tableName string) (t target, ok bool) {
	err := json.Unmarshal([]byte(tableName), &t)
	return t, err == nil
}

func (t target) request(query url.Values) connect.Request {
	if t.Name == "" {
		query.Set("labelSelector", v1alpha1.LabelManaged+"=true")
	} else {
		query.Set("fieldSelector", fields.OneTermEqualSelector("metadata.name", t.Name).String())
	}
	return connect.Request{Path: t.Resource.Path(t.Namespace, ""), Query: query}
}

func (t target) String() string {
	text := t.Resource.GroupVersionKind().GroupKind().String()
	if t.Name != "" {
		text += " " + t.Name
	}
	if t.Namespace != "" {
		text += " in namespace " + t.Namespace
	}
	return text
}

func isSecret(r connect.Resource) bool { return r.Group == "" && r.Kind == "Secret" }

// changesAPIs reports whether objects of this kind decide what the cluster serves.
func changesAPIs(r connect.Resource) bool {
	return r.Group == "apiextensions.k8s.io" || r.Group == "apiregistration.k8s.io"
}
