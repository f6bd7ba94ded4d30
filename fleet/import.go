package fleet

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/fleet/internal/admin/argocd"
)

// ImportOptions says where Argo CD's objects are, and where they go.
type ImportOptions struct {
	// Files must all be YAML or JSON, but one that was found in a directory is at most reported.
	Files []ManifestFile
	// Config, unless it is nil, reaches the cluster in which Argo CD runs.
	Config *rest.Config
	// Namespace is Argo CD's, and ToNamespace takes its place in the manifests.
	Namespace, ToNamespace string
	// SkipSecrets reports Secrets rather than copying them.
	SkipSecrets bool
}

// Imported is flotilla's manifests, in an order in which they can be applied, and what they lack.
type Imported struct {
	Objects []*unstructured.Unstructured
	// Findings start with those that are left out.
	Findings []ImportFinding
}

// ImportFinding is something that does not carry over, and what to do about it.
type ImportFinding struct {
	Object, Problem, Advice string
	// LeftOut is set if the object has no manifest.
	LeftOut bool
}

// ImportArgoCD converts Argo CD's objects. It changes nothing.
func ImportArgoCD(ctx context.Context, options ImportOptions) (Imported, error) {
	im := argocd.Import{Namespace: options.Namespace, ToNamespace: options.ToNamespace, SkipSecrets: options.SkipSecrets}
	if options.Config != nil {
		if err := im.AddLive(ctx, options.Config); err != nil {
			return Imported{}, err
		}
	}
	for _, file := range options.Files {
		if file.Found {
			im.TryFile(file.Name, file.Data)
		} else if err := im.AddFile(file.Name, file.Data); err != nil {
			return Imported{}, err
		}
	}
	objects, findings, err := im.Convert()
	imported := Imported{Objects: objects}
	for _, finding := range findings {
		imported.Findings = append(imported.Findings, ImportFinding(finding))
	}
	return imported, err
}
