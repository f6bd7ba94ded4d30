package fleet

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/fleet/internal/cloud"
	"flotilla.dev/flotilla/fleet/internal/controller/set"
	"flotilla.dev/flotilla/fleet/internal/convert"
	"flotilla.dev/flotilla/fleet/internal/filestore"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/manifest"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/settings"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// SetDiff is what applying a set would do to its apps.
type SetDiff struct {
	Set string `json:"set"`
	// Changes are in the order of the steps.
	Changes []AppChange `json:"changes"`
	// Guarded is set if the removals would wait for a confirmation.
	Guarded bool `json:"guarded,omitempty"`
}

// AppChange is what would happen to one app.
type AppChange struct {
	// Step is empty if no step selects the app.
	Step string `json:"step,omitempty"`
	App  string `json:"app"`
	// Change is Added, Changed, Removed, or Conflict for a name that something else has.
	Change string `json:"change"`
	// Fields names what would change, without the values.
	Fields []string `json:"fields,omitempty"`
}

// DiffSets compares the sets in some files with the apps on the hub. It reads their sources with the
// credentials on the hub, and changes no set or app. plugins stand in for the hub's, and run on this machine.
func DiffSets(ctx context.Context, config *rest.Config, namespace string, files []ManifestFile, plugins ...ManifestFile) ([]SetDiff, error) {
	local, err := RenderOptions{Plugins: plugins}.plugins()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	h, err := hub.ConnectCommand(ctx, config, namespace, false)
	if err != nil {
		return nil, err
	}
	global, err := h.Settings()
	if err != nil {
		return nil, err
	}
	sets, err := manifest.ReadAll(files, asOnHub(global).ReadSets)
	if err != nil {
		return nil, err
	}
	projects, err := project.Load(ctx, h)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "flotilla-diff-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	sources, err := source.New(source.Options{
		Dir: dir, Secrets: h.Secrets, ConfigMap: h.ConfigMap, Permit: projects.PermitRepo, UserSSH: true, Cloud: cloud.FromEnvironment(), Log: h.Log,
		PermitURL: projects.PermitURL, Files: filestore.Reader{Client: h.Live, Namespace: h.Namespace, Key: h.DigestKey},
	})
	if err != nil {
		return nil, err
	}
	renderer, err := render.New(withHubSettings(render.Options{Sources: sources, Secrets: h.Secrets, DigestKey: h.DigestKey, Plugins: local, Log: h.Log}, h))
	if err != nil {
		return nil, err
	}
	defer renderer.Close()
	controller, err := set.New(set.Options{Hub: h, Projects: projects, Sources: sources, Renderer: renderer})
	if err != nil {
		return nil, err
	}

	share := h.Summaries.NewShare()
	defer share.Close()
	var diffs []SetDiff
	for i := range sets {
		file, s := sets[i].File, &sets[i].Object
		s.Namespace = cmp.Or(s.Namespace, namespace)
		changes, guarded, err := controller.Preview(ctx, share, s)
		if err != nil {
			return nil, fmt.Errorf("%s: set %s: %w", file, s.Name, err)
		}
		diff := SetDiff{Set: s.Name, Changes: []AppChange{}, Guarded: guarded}
		for _, c := range changes {
			diff.Changes = append(diff.Changes, AppChange{Step: c.Step, App: c.App, Change: string(c.Kind), Fields: c.Fields})
		}
		diffs = append(diffs, diff)
	}
	return diffs, nil
}

// asOnHub converts Argo CD's kinds, and takes those of Argo CD's namespace out of it, as import and a parent do.
func asOnHub(global *settings.Settings) manifest.Converter {
	return func(from *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		converted, err := convert.Converter{Settings: global}.Object(from)
		if err == nil && convert.IsArgoKind(from.GroupVersionKind().GroupKind()) && from.GetNamespace() == global.ArgoNamespace() {
			converted.SetNamespace("")
		}
		return converted, err
	}
}
