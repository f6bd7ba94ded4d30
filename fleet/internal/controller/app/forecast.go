package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/memo"
)

const (
	// forecastLife bounds how long a change other than a commit to the asking app's sources goes unseen.
	forecastLife = 10 * time.Second
	// forecastApps bounds the apps that are remembered.
	forecastApps = 20_000
)

// Generator returns the apps that a set gives by its sources' newest revisions, as read at or after notBefore.
type Generator func(ctx context.Context, set *v1alpha1.FleetSet, notBefore time.Time) ([]*v1alpha1.FleetApp, error)

// forecasts lets the apps that prune in one rollout share one run of each set's generators.
type forecasts struct {
	generate Generator
	now      func() time.Time
	kept     *memo.Cache[[sha256.Size]byte, forecast]
}

type forecast struct {
	// apps go by hub.DestinationKey.
	apps  map[string][]*v1alpha1.FleetApp
	count int
	at    time.Time
}

func newForecasts(generate Generator, now func() time.Time) *forecasts {
	return &forecasts{generate, now, memo.New[[sha256.Size]byte](forecastApps, func(f forecast) int { return f.count + 1 })}
}

// of returns a set's apps by destination, as generated after heads were the newest revisions.
// If heads are not known, it generates them anew.
func (f *forecasts) of(ctx context.Context, set *v1alpha1.FleetSet, heads []string) (map[string][]*v1alpha1.FleetApp, error) {
	identity, err := json.Marshal([]any{set.Namespace, set.Name, set.Spec, heads})
	if err != nil {
		return nil, err
	}
	key, asked := sha256.Sum256(identity), f.now()
	stale := func(old forecast) bool { return heads == nil || asked.Sub(old.at) >= forecastLife }
	f.kept.ForgetIf(key, stale)
	made, err := f.kept.Do(ctx, key, func() (forecast, error) {
		ctx, cancel := context.WithTimeout(ctx, lookAheadTimeout)
		defer cancel()
		made := forecast{apps: map[string][]*v1alpha1.FleetApp{}, at: f.now()}
		apps, err := f.generate(ctx, set, time.Now())
		for _, app := range apps {
			destination := hub.DestinationKey(app.Spec.Destination)
			made.apps[destination] = append(made.apps[destination], app)
		}
		made.count = len(apps)
		time.AfterFunc(2*forecastLife, func() { f.kept.ForgetIf(key, func(old forecast) bool { return old.at.Equal(made.at) }) })
		return made, err
	})
	return made.apps, err
}
