package desired

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/render/plugin"
)

// A plugin is left out of the render with no cluster, and runs only to complete that. So it runs once for
// each input, and a later owner deploys and repairs from the hub's copy. Its input is the whole repository, so
// its objects are a part of the Output: a commit that changes none of them starts no operation.

// keptPlugin is what a keptRender says of the sources that plugins have rendered.
type keptPlugin struct {
	// Digest covers the app's objects.
	Digest string `json:"digest"`
	// EmptySources are those of the whole app.
	EmptySources []int `json:"emptySources,omitempty"`
	// Refresh is the app's annotation when they ran.
	Refresh string `json:"refresh,omitempty"`
}

func digestObjects(key []byte, objects []*unstructured.Unstructured) (string, error) {
	var all digested
	for _, obj := range objects {
		all.Objects = append(all.Objects, obj.Object)
	}
	return digest(key, all)
}

// isHard reports whether a value of the refresh annotation asks for the plugins to run again.
func isHard(refresh string) bool { return strings.HasPrefix(refresh, "hard") }

func (k *keptPlugin) outdated(app *v1alpha1.FleetApp) bool {
	refresh := app.Annotations[v1alpha1.AnnotationRefresh]
	return k != nil && isHard(refresh) && refresh != k.Refresh
}

// usePlugin adds to a target what is known once its plugins have run.
func (t *Target) usePlugin(k *keptRender) {
	mask, hide := t.Mask, plugin.Mask(k.Objects)
	t.Mask = func(text string) string { return hide(mask(text)) }
	t.secrets = append(t.secrets, plugin.Secrets(k.Objects)...)
	t.Output, t.EmptySources = fmt.Sprintf("%.12x", sha256.Sum256([]byte(t.Output+k.Plugin.Digest))), k.Plugin.EmptySources
}

// KeepUnchanged has the hub keep a plugin's render whose objects are deployed already, as no operation will.
// Otherwise the next owner would run the plugin again, and might deploy what no step has seen.
func (src *Sources) KeepUnchanged(ctx context.Context, s *decide.State) error {
	t := src.good
	if s.Target() == nil || !t.hasPlugin || t.draft == nil || t.Output != s.Progress.Ledger.Deployed || s.Operating() || s.App.Operation != nil {
		return nil
	}
	if err := src.Keep(ctx, s, t); err != nil {
		return err
	}
	return t.DiscardOthers(ctx, src.renders.cluster.fenced, s.App)
}

// RefuseDiscovered is for a command that has no plugins. If one has claimed a source of the app by its
// rule of discovery, the command would show what the plain files give.
func (c Completion) RefuseDiscovered(ctx context.Context) error {
	sources := c.App.Spec.AllSources()
	if c.Renderer.HasPlugins() || slices.ContainsFunc(sources, func(s v1alpha1.Source) bool { return s.Plugin != nil }) {
		return nil
	}
	secrets, err := listKept(ctx, c.Hub, c.App, "")
	for i := range secrets {
		if kept, err := openKept(&secrets[i], c.Key); err == nil && kept.Plugin != nil {
			return errors.New("a plugin has rendered this app, which names none: give it with --plugin FILE, set plugin: {} in the source, or use the dashboard")
		}
	}
	return err
}
