package engine

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"weak"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/fields"
)

// manifest is what follows from a rendered object alone. It is shared and never changed.
type manifest struct {
	body *unstructured.Unstructured
	// comparable is body in the form of the cache.
	comparable map[string]any
	digest     string
	// withRepeats is body with both entries of each variable that it sets twice, or nil if there is none.
	// needsRepeats says that body would give some variable another value.
	withRepeats  map[string]any
	needsRepeats bool
	directives   directive.Directives
	// invalid says why the manifest cannot be sent.
	invalid error
}

// knownManifests serves all clusters, because they share renders.
var knownManifests table[manifestKey, *manifest]

type manifestKey struct {
	rendered  weak.Pointer[unstructured.Unstructured]
	digestKey string
}

// manifestOf remembers its result for as long as the rendered object lives.
func (e *Engine) manifestOf(rendered *unstructured.Unstructured) *manifest {
	key := manifestKey{weak.Make(rendered), e.DigestKey}
	m, ok := knownManifests.get(key)
	if !ok {
		m = e.readManifest(rendered)
		knownManifests.set(key, m)
		runtime.AddCleanup(rendered, knownManifests.delete, key)
	}
	return m
}

func (e *Engine) readManifest(rendered *unstructured.Unstructured) *manifest {
	normal, normalErr := fields.Normalize(rendered.Object)
	m := &manifest{body: &unstructured.Unstructured{Object: normal}, comparable: normal}
	var repeated bool
	if repeated, m.needsRepeats = fields.RepeatedVariables(rendered.Object); repeated {
		m.withRepeats, normalErr = fields.NormalizeWithRepeats(rendered.Object)
	}
	var directiveErr error
	m.directives, directiveErr = directive.Of(m.body)

	digest := hmac.New(sha256.New, []byte(e.DigestKey))
	encodeErr := json.NewEncoder(digest).Encode(normal)
	m.digest = base64.RawURLEncoding.EncodeToString(digest.Sum(nil)[:12])

	m.invalid = errors.Join(normalErr, directiveErr, encodeErr, m.checkName())
	if m.invalid == nil {
		m.comparable = e.redacted(m.body).Object
	}
	return m
}

// checkName refuses what the client would not even send.
func (m *manifest) checkName() error {
	name := m.body.GetName()
	if name == "" && m.directives.Hook {
		name = m.body.GetGenerateName()
	}
	if name == "" {
		return errors.New("set metadata.name: only a hook may have generateName instead")
	}
	for _, part := range []string{name, m.body.GetNamespace()} {
		if strings.ContainsAny(part, "/%") || part == "." || part == ".." {
			return fmt.Errorf("%q is not a valid name", part)
		}
	}
	return nil
}

// namespaceManifest is the Namespace of managedNamespaceMetadata. Others may live there too, so
// the app neither deletes it nor takes over their labels.
func namespaceManifest(name string, metadata *v1alpha1.NamespaceMetadata) *unstructured.Unstructured {
	annotations := map[string]string{
		directive.AnnotationOptions: "Prune=false,Delete=false,Replace=false,FailOnSharedResource=false,ClientSideApplyMigration=false",
		directive.AnnotationCompare: "IgnoreExtraneous",
	}
	for key, value := range metadata.Annotations {
		if _, reserved := annotations[key]; !reserved {
			annotations[key] = value
		}
	}
	namespace := bareNamespace(name)
	namespace.SetLabels(metadata.Labels)
	namespace.SetAnnotations(annotations)
	return namespace
}

func bareNamespace(name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name},
	}}
}
