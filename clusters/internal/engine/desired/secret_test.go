package desired

import (
	"encoding/base64"
	"errors"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestNoPartOfASecretIsLeftInAMessage(t *testing.T) {
	data := map[string]any{}
	for _, value := range []string{"admin", "admin:hunter2", "line one\nline <two>\n", "token-from-a-file\n"} {
		data[value] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	m := &Manifest{Body: &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "data": data}}}
	for quote, want := range map[string]string{
		"admin:hunter2":                    masked,
		"token-from-a-file":                masked,
		`"line one\nline <two>"`:           `"` + masked + `"`,
		`"line one\nline \u003ctwo\u003e"`: `"` + masked + `"`,
	} {
		if got := m.Message(errors.New("denied: " + quote)); got != "denied: "+want {
			t.Errorf("%s is shown as %q", quote, got)
		}
	}
}
