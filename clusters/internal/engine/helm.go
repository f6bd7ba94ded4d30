package engine

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/engine/kube"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/fields"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// helmRelease holds the manifests of a release that Helm deployed.
type helmRelease map[v1alpha1.ObjectRef]map[string]any

// helmReleases remembers the releases that an adoption has read.
type helmReleases struct {
	known table[v1alpha1.ObjectRef, helmRelease]
}

// manifest returns the manifest with which Helm deployed an object, or nil. Helm owns an object's defaults
// too, so only its release tells which fields an upgrade would remove.
func (h *helmReleases) manifest(ctx context.Context, client *kube.Client, obj *unstructured.Unstructured) (map[string]any, error) {
	ref, annotations := mark.Ref(obj), obj.GetAnnotations()
	release := v1alpha1.ObjectRef{Kind: "Secret", Namespace: annotations["meta.helm.sh/release-namespace"], Name: annotations["meta.helm.sh/release-name"]}
	// A Secret's key that a chart wrote at its install alone may be the only copy of a credential.
	if release.Name == "" || release.Namespace == "" || plan.IsSecret(ref) || !fields.LastDeployedByHelm(obj.Object) {
		return nil, nil
	}
	manifests, ok := h.known.get(release)
	if !ok {
		var err error
		if manifests, err = readHelmRelease(ctx, client, release); err != nil && !syncerr.Rejected(err) {
			return nil, fmt.Errorf("read Helm's release %s: %w", release.Name, err)
		}
		h.known.set(release, manifests)
	}
	if manifest := manifests[ref]; manifest != nil {
		return manifest, nil
	}
	ref.Namespace = ""
	return manifests[ref], nil
}

func readHelmRelease(ctx context.Context, client *kube.Client, release v1alpha1.ObjectRef) (helmRelease, error) {
	selector, err := labels.ValidatedSelectorFromSet(labels.Set{"owner": "helm", "name": release.Name, "status": "deployed"})
	if err != nil || strings.ContainsAny(release.Namespace, "/%.") {
		return nil, syncerr.Refuse("no release has such a name")
	}
	secrets, err := client.Resource(ctx, release, "v1")
	if err != nil {
		return nil, err
	}
	records, err := secrets.List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil || len(records.Items) != 1 {
		return nil, err
	}
	record, _, _ := unstructured.NestedString(records.Items[0].Object, "data", "release")
	return parseHelmRelease(record), nil
}

// parseHelmRelease returns what can be read of a record: JSON, compressed, and encoded by both Helm and the API.
func parseHelmRelease(record string) helmRelease {
	packed := base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, strings.NewReader(record)))
	text, err := gzip.NewReader(packed)
	var release struct{ Manifest string }
	if err != nil || json.NewDecoder(io.LimitReader(text, connect.MaxObjectSize)).Decode(&release) != nil {
		return nil
	}
	manifests := helmRelease{}
	for documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(release.Manifest)); ; {
		var manifest map[string]any
		if documents.Decode(&manifest) != nil {
			return manifests
		}
		if manifest != nil {
			manifests[mark.Ref(&unstructured.Unstructured{Object: manifest})] = manifest
		}
	}
}
