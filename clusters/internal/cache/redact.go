package cache

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/clusters/internal/directive"
)

// Redact returns a copy of a server's response in the form that the cache holds: whole, with all
// managedFields, but a Secret's values and foreign annotations are replaced by keyed digests.
// It must not be applied twice.
func (c *Cache) Redact(obj *unstructured.Unstructured) *unstructured.Unstructured {
	obj = obj.DeepCopy()
	if obj.GetAPIVersion() == "v1" && obj.GetKind() == "Secret" {
		c.redactSecret(obj)
	}
	return obj
}

func (c *Cache) redactSecret(secret *unstructured.Unstructured) {
	namespace, name := secret.GetNamespace(), secret.GetName()
	replace := func(keep func(string) bool, path ...string) {
		field, _, _ := unstructured.NestedFieldNoCopy(secret.Object, path...)
		values, _ := field.(map[string]any)
		for key, value := range values {
			if keep == nil || !keep(key) {
				values[key] = c.digest("value", namespace, name, key, fmt.Sprint(value))
			}
		}
	}
	replace(nil, "data")
	replace(nil, "stringData")
	// Any other annotation may repeat the values, as kubectl's last-applied-configuration does.
	replace(directive.IsSteering, "metadata", "annotations")
}

// digest is valid base64, so that a redacted Secret still reads as a Secret.
func (c *Cache) digest(parts ...string) string {
	mac := hmac.New(sha256.New, c.Key)
	for _, part := range parts {
		fmt.Fprintf(mac, "%d:%s", len(part), part)
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil)[:18])
}
