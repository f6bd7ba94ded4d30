package review

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/sensitive"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Ancestry finds on a hub what is above a set or an app.
type Ancestry struct {
	// Live reads from the API server. Sets may be a cache.
	Live, Sets client.Reader
	HubID      string
	Key        []byte
	// Renderer may be nil. No files are then read, and only what the hub remembers is known.
	Renderer *render.Renderer
}

// AncestryOn returns a replica's.
func AncestryOn(h *hub.Hub, renderer *render.Renderer) Ancestry {
	return Ancestry{Live: h.Live, Sets: h.Cache, HubID: h.ID, Key: h.DigestKey, Renderer: renderer}
}

// unread stands for an ancestor that cannot be read, and so may have given any secret.
var unread = ancestor{opaque: true}

// Of returns the lineage of a FleetSet or a FleetApp.
func (a Ancestry) Of(ctx context.Context, child client.Object) (l Lineage) {
	for seen := []types.UID{}; !slices.Contains(seen, child.GetUID()); {
		seen = append(seen, child.GetUID())
		set, isSet := child.(*v1alpha1.FleetSet)
		if isSet && generator.AsksPlugin(set) {
			l = append(l, pluginSet(set))
		}
		var err error
		if name := v1alpha1.SetOf(child); name != "" && !isSet {
			set = &v1alpha1.FleetSet{}
			err, child = a.Sets.Get(ctx, client.ObjectKey{Namespace: child.GetNamespace(), Name: name}, set), set
		} else if key := parent.Of(a.HubID, child); key.Name == "" {
			break
		} else {
			holder := &v1alpha1.FleetApp{}
			if err = a.Live.Get(ctx, key, holder); err == nil && !holds(holder, child) {
				// Whoever writes a mark must learn nothing of the app that it names. A running sync may have yet to list the child.
				if op := holder.Status.OperationState; op != nil && !op.Phase.Completed() {
					l = append(l, unread)
				}
				break
			} else if err == nil && !slices.Contains(seen, holder.UID) {
				l = append(l, a.read(ctx, holder))
			}
			child = holder
		}
		if err != nil {
			if !apierrors.IsNotFound(err) {
				l = append(l, unread)
			}
			break
		}
	}
	return l.ifOpaque()
}

func holds(holder *v1alpha1.FleetApp, child client.Object) bool {
	return slices.ContainsFunc(holder.Status.Inventory, func(e v1alpha1.InventoryEntry) bool {
		return e.IsChild() && e.Namespace == child.GetNamespace() && e.Name == child.GetName()
	})
}

// read takes an app at the revisions that it last synced, since those gave its children their specs.
func (a Ancestry) read(ctx context.Context, app *v1alpha1.FleetApp) ancestor {
	known, err := sensitive.Load(ctx, a.Live, a.Key, app)
	found := ancestor{spec: func() words { return wordsOfSpec(&app.Spec) }, opaque: err != nil || known.Any(), redact: build.Redactor(known.Values)}
	switch pins := app.Status.Ledger.SyncedPins; {
	case a.Renderer == nil:
	case len(pins) != len(app.Spec.AllSources()):
		found.opaque = true
	default:
		reads, err := a.Renderer.Inspect(source.AlreadyDeployed(ctx, pins), app, pins)
		found.texts, found.opaque = reads.Texts, found.opaque || err != nil || reads.Decrypts || reads.Runs
	}
	return found
}
