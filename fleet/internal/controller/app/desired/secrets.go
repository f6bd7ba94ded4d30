package desired

import (
	"context"
	"slices"

	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/refs"
	"flotilla.dev/flotilla/fleet/internal/sensitive"
)

// seenSecrets are those of all of an app's renders on this replica.
type seenSecrets struct {
	sensitive.Known
	// unsaved says that the hub may lack some.
	unsaved bool
	// savedFor are the objects that the hub was last told of.
	savedFor refs.Set
}

// note takes no values from a draft, which makes up others each time and may never be deployed.
func (seen *seenSecrets) note(t *Target) {
	newer := sensitive.Known{Anywhere: t.decrypted || t.hasPlugin}
	if t.draft == nil {
		newer.Values = t.secrets
	}
	if all, grew := seen.With(newer); grew {
		seen.Known, seen.unsaved = all, true
	}
}

// save stops no operation if it fails: this replica still masks them, and the next call tries again.
func (seen *seenSecrets) save(ctx context.Context, c *Cluster, s *decide.State, objects refs.Set) {
	if !seen.Any() || !seen.unsaved && slices.Equal(seen.savedFor, objects) {
		return
	}
	app := s.App
	seen.savedFor = objects
	err := sensitive.Remember(ctx, c.fenced, c.hub.DigestKey, app, seen.Known, s.Cluster.Identity, objects)
	if seen.unsaved = err != nil; seen.unsaved {
		c.hub.Log.Warn("cannot keep which values of an app are secret", "namespace", app.Namespace, "app", app.Name, "error", err)
	}
}

// Secrets returns those of all renders since this replica took the app up.
func (src *Sources) Secrets() sensitive.Known { return src.seen.Known }
