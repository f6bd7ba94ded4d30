package hub

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// decodeAnswer reads the app in an answer. sent is set if the request wrote its status. That write names
// a resourceVersion, so the hub has stored what was sent, and only the metadata is news.
func decodeAnswer(answer []byte, sent *v1alpha1.FleetApp) (*v1alpha1.FleetApp, error) {
	if sent == nil {
		return decodeApp(jsontext.NewDecoder(bytes.NewBuffer(answer), decoding))
	}
	stored := &v1alpha1.FleetApp{TypeMeta: appType, Spec: sent.Spec, Operation: sent.Operation}
	sent.Status.DeepCopyInto(&stored.Status)
	err := json.Unmarshal(answer, &struct {
		Metadata *metav1.ObjectMeta `json:"metadata"`
	}{&stored.ObjectMeta}, decoding)
	stored.ManagedFields = nil
	return stored, err
}
