// Package release pins a set's template, generators and sources at one moment, and keeps the result on the hub.
package release

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/rollout"
)

// Release is what a set gives each of its apps. It is shared, and never changed once it is built.
// Its JSON is the stored format.
type Release struct {
	Name      string    `json:"name"`
	Number    int       `json:"number"`
	CreatedAt time.Time `json:"createdAt"`
	// Spec is the set's, so that a cluster that joins later can be given this release.
	Spec v1alpha1.FleetSetSpec `json:"spec"`
	Pins []Pin                 `json:"pins,omitempty"`
	// Apps is sorted by name.
	Apps []App `json:"apps,omitempty"`
	// Left holds, by name, the Given of the apps that the release was made with, and that an amendment has taken out.
	Left        map[string]string           `json:"left,omitempty"`
	Description v1alpha1.ReleaseDescription `json:"description,omitzero"`
	// Readings is known only to the build that made the release.
	Readings Readings `json:"-"`

	targets []rollout.Target
}

// Pin is what a branch, tag or version range stood for.
type Pin struct {
	RepoURL  string `json:"repoURL"`
	Chart    string `json:"chart,omitempty"`
	Target   string `json:"target,omitempty"`
	Project  string `json:"project,omitempty"`
	Revision string `json:"revision"`
}

// App is one app of a release.
type App struct {
	Name        string            `json:"name"`
	Params      json.RawMessage   `json:"params,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Finalizers  []string          `json:"finalizers,omitempty"`
	// Spec has no Release.
	Spec      v1alpha1.FleetAppSpec `json:"spec"`
	Revisions []string              `json:"revisions"`
	// Digest covers what a sync deploys. Given covers that and the rest of the app, but not the
	// revisions: a commit that changes nothing that the app reads changes neither.
	Digest string `json:"digest"`
	Given  string `json:"given"`
	// Redo is the Digest at which a new build of flotilla last rendered the app differently. Both
	// digests cover it, which makes that render a change like any other.
	Redo string `json:"redo,omitempty"`
	// Joined is set if the app's cluster joined after the release was made.
	Joined bool `json:"joined,omitempty"`
	// Retained is set if no generator gives the app, and it is here only because the set may not delete it.
	Retained bool `json:"retained,omitempty"`
}

// FleetApp returns the app as its generator gave it.
func (a *App) FleetApp(namespace string) *v1alpha1.FleetApp {
	app := &v1alpha1.FleetApp{Spec: a.Spec}
	app.Namespace, app.Name, app.Labels, app.Annotations, app.Finalizers = namespace, a.Name, a.Labels, a.Annotations, a.Finalizers
	return app
}

// Of returns a release of some apps that pins nothing, for the rules that go by names and labels alone.
func Of(apps []*v1alpha1.FleetApp) *Release {
	r := &Release{Apps: make([]App, len(apps))}
	for i, app := range apps {
		r.Apps[i] = App{Name: app.Name, Labels: app.Labels}
	}
	return r.seal()
}

// App finds an app by name. A nil Release has none.
func (r *Release) App(name string) *App {
	if r == nil {
		return nil
	}
	// An App is too large to copy for each comparison.
	if i, found := sort.Find(len(r.Apps), func(i int) int { return cmp.Compare(name, r.Apps[i].Name) }); found {
		return &r.Apps[i]
	}
	return nil
}

// Targets is the release as rollout.Plan takes it.
func (r *Release) Targets() []rollout.Target { return r.targets }

// seal completes a release whose apps are final.
func (r *Release) seal() *Release {
	sort.Slice(r.Apps, func(i, j int) bool { return r.Apps[i].Name < r.Apps[j].Name })
	r.targets = make([]rollout.Target, len(r.Apps))
	for i, app := range r.Apps {
		r.targets[i] = rollout.Target{Name: app.Name, Labels: app.Labels, Digest: app.Given, Joined: app.Joined}
	}
	return r
}

// Same reports whether two releases give the same apps the same.
func (r *Release) Same(other *Release) bool {
	return other != nil && slices.EqualFunc(r.Apps, other.Apps, func(a, b App) bool { return a.Name == b.Name && a.Given == b.Given && a.Retained == b.Retained })
}

// Roster is a digest of the apps' names.
func (r *Release) Roster() string {
	hash := sha256.New()
	for _, app := range r.Apps {
		fmt.Fprintln(hash, app.Name)
	}
	return hex.EncodeToString(hash.Sum(nil)[:5])
}

// Following returns r as the release after previous, which may be nil. waiting says whether an app
// has no release yet: if it joined the previous release, it joins this one too.
func (r *Release) Following(previous *Release, now time.Time, waiting func(app string) bool) *Release {
	next := *r
	next.Number, next.CreatedAt, next.Apps = 1, now.UTC().Truncate(time.Second), slices.Clone(r.Apps)
	if previous != nil {
		next.Number = previous.Number + 1
	}
	// The suffix keeps an approval from fitting the release of the same number in a set that is made anew.
	hash := sha256.New()
	for i, app := range next.Apps {
		before := previous.App(app.Name)
		next.Apps[i].Joined = before != nil && before.Joined && waiting(app.Name)
		fmt.Fprintln(hash, app.Name, app.Given)
	}
	next.Name = fmt.Sprintf("r%d-%.5s", next.Number, hex.EncodeToString(hash.Sum(nil)))
	return next.seal()
}

// Resolved returns at most limit of the pins, as a status shows them.
func (r *Release) Resolved(limit int) []v1alpha1.ResolvedRevision {
	var resolved []v1alpha1.ResolvedRevision
	for _, pin := range r.Pins[:min(limit, len(r.Pins))] {
		resolved = append(resolved, v1alpha1.ResolvedRevision{
			RepoURL: pin.RepoURL, Chart: pin.Chart, TargetRevision: pin.Target, Revision: source.Display(pin.Revision),
		})
	}
	return slices.Compact(resolved)
}

// Record is the release's entry in its set's history.
func (r *Release) Record() v1alpha1.ReleaseRecord {
	record := v1alpha1.ReleaseRecord{Name: r.Name, ReleaseDescription: r.Description}
	record.CreatedAt.Time = r.CreatedAt
	for _, resolved := range r.Resolved(5) {
		record.Revisions = append(record.Revisions, resolved.Revision)
	}
	return record
}
