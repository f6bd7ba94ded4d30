package desired

import (
	"context"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/sensitive"
)

// seenSecrets are those of all of an app's renders on this replica.
type seenSecrets struct {
	sensitive.Known
	// unsaved says that the hub may lack some.
	unsaved bool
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
func (seen *seenSecrets) save(ctx context.Context, c *Cluster, app *v1alpha1.FleetApp) {
	if !seen.unsaved {
		return
	}
	err := sensitive.Remember(ctx, c.fenced, c.hub.DigestKey, app, seen.Known)
	if seen.unsaved = err != nil; seen.unsaved {
		c.hub.Log.Warn("cannot keep which values of an app are secret", "namespace", app.Namespace, "app", app.Name, "error", err)
	}
}

// Secrets returns those of all renders since this replica took the app up.
func (src *Sources) Secrets() sensitive.Known { return src.seen.Known }
