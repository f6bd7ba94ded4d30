package desired

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/fields"
)

// Manifest is what follows from a rendered object alone. It is shared and never changed.
type Manifest struct {
	Body   *unstructured.Unstructured
	Digest string
	// comparable is Body in the form of the cache.
	comparable map[string]any
	// withRepeats is Body with both entries of each variable that it sets twice, or nil if there is none.
	// needsRepeats says that Body would give some variable another value.
	withRepeats  map[string]any
	needsRepeats bool
	directives   directive.Directives
	// invalid says why the manifest cannot be sent.
	invalid error
}

// Parse reads a rendered object. digestKey keeps the digest of a Secret from confirming a guess at its
// values, and redact gives an object the form of the cache.
func Parse(rendered *unstructured.Unstructured, digestKey string, redact func(*unstructured.Unstructured) *unstructured.Unstructured) *Manifest {
	normal, normalErr := fields.Normalize(rendered.Object)
	m := &Manifest{Body: &unstructured.Unstructured{Object: normal}, comparable: normal}
	var repeated bool
	if repeated, m.needsRepeats = fields.RepeatedVariables(rendered.Object); repeated {
		m.withRepeats, normalErr = fields.NormalizeWithRepeats(rendered.Object)
	}
	var directiveErr error
	m.directives, directiveErr = directive.Of(m.Body)

	digest := hmac.New(sha256.New, []byte(digestKey))
	encodeErr := json.NewEncoder(digest).Encode(normal)
	m.Digest = base64.RawURLEncoding.EncodeToString(digest.Sum(nil)[:12])

	m.invalid = errors.Join(normalErr, directiveErr, encodeErr, m.checkName())
	if m.invalid == nil {
		m.comparable = redact(m.Body).Object
	}
	return m
}

// checkName refuses what the client would not even send.
func (m *Manifest) checkName() error {
	name := m.Body.GetName()
	if name == "" && m.directives.Hook {
		name = m.Body.GetGenerateName()
	}
	if name == "" {
		return errors.New("set metadata.name: only a hook may have generateName instead")
	}
	for _, part := range []string{name, m.Body.GetNamespace()} {
		if strings.ContainsAny(part, "/%") || part == "." || part == ".." {
			return fmt.Errorf("%q is not a valid name", part)
		}
	}
	return nil
}

// Version is the manifest's API version, without its group.
func (m *Manifest) Version() string { return m.Body.GroupVersionKind().Version }

// HasRepeats reports whether the manifest sets a variable twice. Its Digest then leaves out one of the values.
func (m *Manifest) HasRepeats() bool { return m.withRepeats != nil }

// ComparedWith returns the manifest in the form in which it is compared with an object of the cache.
func (m *Manifest) ComparedWith(live *unstructured.Unstructured) map[string]any {
	if m.repeatedIn(live) {
		return m.withRepeats
	}
	return fields.KeepGrowth(m.comparable, live.Object)
}

// SentOver returns the manifest in the form in which it is written over an object, which may be nil.
func (m *Manifest) SentOver(live *unstructured.Unstructured) map[string]any {
	switch {
	case m.needsRepeats || m.repeatedIn(live):
		return m.withRepeats
	case live == nil:
		return m.Body.Object
	}
	return fields.KeepGrowth(m.Body.Object, live.Object)
}

// repeatedIn reports whether the live object sets a variable twice, as the manifest does.
// To leave one entry out would then restart its pods.
func (m *Manifest) repeatedIn(live *unstructured.Unstructured) bool {
	if m.withRepeats == nil || live == nil {
		return false
	}
	repeated, _ := fields.RepeatedVariables(live.Object)
	return repeated
}
