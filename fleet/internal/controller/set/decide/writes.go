package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/event"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// Write creates, updates or deletes one app.
type Write struct {
	Kind WriteKind
	// App is what to store. A Delete stores it first if its metadata differs from Live's.
	App *v1alpha1.FleetApp
	// Live is the app that a Delete deletes.
	Live *v1alpha1.AppSummary
	// Event, unless it is nil, is recorded once the write has succeeded.
	Event *event.Event
}

// WriteKind says what a write achieves.
type WriteKind int

// The kinds of write.
const (
	// WriteApply makes the app what its release says.
	WriteApply WriteKind = iota
	// WriteRename is a WriteApply with a release, or with revisions, that change nothing for the app.
	WriteRename
	// WriteEdit changes something else, so the app has yet to be checked against its release.
	WriteEdit
	WriteDelete
)

// planWrites adds at most maxWrites writes to out, the most urgent first.
func planWrites(p *Plan, hotfixes []Hotfix, out *Outcome) error {
	s, decision := p.state, &p.decision
	current := p.releases[decision.Status.Release]
	overrides, err := NewOverrides(s.Build.Spec)
	if err != nil || current == nil {
		// The build reports the error. Without its overrides, a write could undo what they keep.
		return nil
	}
	w := writer{s, overrides, rollout.Steps(s.Build.Spec.Strategy), &decision.Status, p.input.Dependencies, p.conflicts}
	gives, deletes := decision.Give, decision.Delete
	if s.RollbackPending {
		gives, deletes = nil, nil
	}
	writes := slices.Clone(p.offers)
	for _, fix := range hotfixes {
		write, err := w.give(fix.Record, fix.Release)
		if err != nil {
			return err
		}
		write.App.Spec.Release.Sync, writes = true, append(writes, write)
	}
	for _, move := range gives {
		if record := p.releases[move.Release].App(move.App); len(writes) < maxWrites && w.writable(record) {
			write, err := w.give(record, move.Release)
			if err != nil {
				return err
			}
			w.noteGates(write.App)
			writes = append(writes, write)
		}
	}
	for _, name := range deletes[:min(len(deletes), maxWrites)] {
		writes = append(writes, removal(s, s.Apps[name], p.releases[p.input.Latest]))
	}
	written := make(map[string]bool, len(writes))
	for _, write := range writes {
		written[write.App.Name] = true
	}
	postponed := postpones(p, &out.Requeue)
	for i := 0; i < len(current.Apps) && len(writes) < maxWrites; i++ {
		record := &current.Apps[i]
		if written[record.Name] || postponed && s.Apps[record.Name] == nil || w.staysDeleted(record) {
			continue
		}
		if app := w.edit(record, p.input.Apps[record.Name]); app != nil {
			writes = append(writes, Write{Kind: WriteEdit, App: app})
		} else if app, err := w.repair(record, out); err != nil {
			return fmt.Errorf("app %s: %w", record.Name, err)
		} else if app != nil {
			writes = append(writes, Write{Kind: WriteApply, App: app})
		} else if app := atNewestRevisions(s, s.Apps[record.Name]); app != nil {
			writes = append(writes, Write{Kind: WriteRename, App: app})
		}
	}
	out.Writes = writes[:min(len(writes), maxWrites)]
	return nil
}

// writer works out the write of one app.
type writer struct {
	state        *State
	overrides    Overrides
	steps        []v1alpha1.Step
	status       *v1alpha1.FleetSetStatus
	dependencies rollout.Dependencies
	conflicts    map[string]string
}

// writable reports whether the set may create or update the app that a record describes.
func (w *writer) writable(record *release.App) bool {
	if live := w.state.Apps[record.Name]; live != nil {
		return live.DeletionTimestamp == nil
	}
	return w.conflicts[record.Name] == "" && !record.Retained
}

// staysDeleted reports whether the release that a rollback returns to holds an app which has since
// been deleted from a step that the rollback spares. Nothing would give such an app a release again.
func (w *writer) staysDeleted(record *release.App) bool {
	if w.status.Rollback == nil {
		return false
	}
	if live := w.state.Apps[record.Name]; live != nil && live.DeletionTimestamp == nil {
		return false
	}
	step := rollout.StepOf(w.steps, record.Labels)
	return step >= 0 && w.status.Steps[step].Spared
}

// give returns the write that gives an app a release.
func (w *writer) give(record *release.App, name string) (Write, error) {
	s, live := w.state, w.state.Apps[record.Name]
	app, err := desiredApp(s.Set, w.overrides, record, live)
	if err != nil {
		return Write{}, fmt.Errorf("app %s: %w", record.Name, err)
	}
	app.Annotations[v1alpha1.AnnotationGiven] = record.Given
	app.Annotations[v1alpha1.AnnotationGivenSpec] = record.Spec.Digest()
	delete(app.Annotations, v1alpha1.AnnotationProvedRenderers)
	annotate(app, v1alpha1.AnnotationUnanswered, unanswered(live))
	if identity, known := w.readyCluster(app.Spec.Destination, nil); known {
		annotate(app, v1alpha1.AnnotationGivenCluster, identity)
	}
	app.Spec.Release = &v1alpha1.AppRelease{Name: name, Revisions: record.Revisions, Digest: record.Digest, Sync: s.Build.Spec.Strategy.Rolling()}
	if live != nil && live.Annotations[v1alpha1.AnnotationGiven] == record.Given && live.Status.ObservedGeneration == live.Generation {
		return Write{Kind: WriteRename, App: app}, nil
	}
	return Write{Kind: WriteApply, App: app}, nil
}

// unanswered returns the digest of the first release that an app's status has not answered, or "". Only that
// one may have been applied by an operation that the hub does not hold. live may be nil.
func unanswered(live *v1alpha1.AppSummary) string {
	if live == nil || live.Spec.Release == nil {
		return ""
	}
	switch compared := live.Status.ComparedGeneration; {
	case compared == 0, compared >= live.Generation:
		return ""
	case compared+1 == live.Generation:
		return live.Spec.Release.Digest
	}
	return cmp.Or(live.Annotations[v1alpha1.AnnotationUnanswered], live.Spec.Release.Digest)
}

// readyCluster returns the identity of an app's cluster once the set's dependencies are healthy on it,
// or "" if it has none. The app syncs to no other, which makes a rebuilt cluster fill in order.
func (w *writer) readyCluster(to v1alpha1.Destination, live *v1alpha1.AppSummary) (identity string, known bool) {
	if len(w.dependencies) == 0 {
		return "", true
	}
	cluster := w.state.Clusters.ClusterOf(to, live)
	if cluster == nil || w.dependencies.Hold(cluster, true) != "" {
		return "", false
	}
	return cluster.Status.Identity, true
}

// noteGates records on an app that is given a release what must outlast this decision.
func (w *writer) noteGates(app *v1alpha1.FleetApp) {
	step, live, given := rollout.StepOf(w.steps, app.Labels), w.state.Apps[app.Name], app.Spec.Release
	if step < 0 {
		return
	}
	app.Annotations[v1alpha1.AnnotationGivenStep] = w.steps[step].Name
	var before v1alpha1.AppRelease
	if live != nil && live.Spec.Release != nil {
		before = *live.Spec.Release
	}
	builds := ""
	switch {
	case before.Digest == given.Digest:
		given.Rollback, builds = before.Rollback, live.Annotations[v1alpha1.AnnotationProvedRenderers]
	case w.status.Rollback != nil:
		given.Rollback = before.Name != "" && before.Name == BaseOf(live)
	case given.Name == w.status.Release:
		builds = strings.Join(rollout.ProvedRenderers(w.status, step), ",")
	}
	annotate(app, v1alpha1.AnnotationProvedRenderers, builds)
}

// edit returns a live app without a removal or a hold that no longer applies, or nil if it has none.
func (w *writer) edit(record *release.App, state rollout.App) *v1alpha1.FleetApp {
	live := w.state.Apps[record.Name]
	if live == nil {
		return nil
	}
	if app := undoRemoval(w.state.Set, live); app != nil || live.DeletionTimestamp != nil || !Deployed(live) {
		return app
	}
	if identity, known := w.readyCluster(live.Spec.Destination, live); known && live.Annotations[v1alpha1.AnnotationGivenCluster] != identity {
		return annotate(live.WithoutStatus(), v1alpha1.AnnotationGivenCluster, identity)
	}
	if !state.RendererHeld {
		return nil
	}
	step, passed := rollout.StepOf(w.steps, live.Labels), ""
	if step >= 0 {
		completed, _ := w.state.Releases.Get(w.status.Steps[step].CompletedRelease)
		if was := completed.App(live.Name); was != nil {
			passed = was.Given
		}
	}
	builds, allowed := rollout.AllowRenderer(w.status, step, state, record.Given, passed)
	if list := strings.Join(builds, ","); allowed && live.Annotations[v1alpha1.AnnotationProvedRenderers] != list {
		return annotate(live.WithoutStatus(), v1alpha1.AnnotationProvedRenderers, list)
	}
	return nil
}

// repair returns an app as its own release has it, or nil if it needs no write.
// An app whose step has yet to open is made without a release, so that it can be seen to wait.
func (w *writer) repair(record *release.App, out *Outcome) (*v1alpha1.FleetApp, error) {
	s, live := w.state, w.state.Apps[record.Name]
	checked, known := s.Written.Checked[record.Name]
	switch {
	case !w.writable(record), live != nil && checked.ResourceVersion == live.ResourceVersion:
		return nil, nil
	case live == nil:
		return desiredApp(s.Set, w.overrides, record, nil)
	case Deployed(live):
		own, err := OwnRelease(s.Releases, live)
		if err != nil {
			return nil, err
		}
		record = own.App(live.Name)
	case live.Spec.Release == nil:
		// It was handed over while it ran by itself, and goes on so until its step opens.
		record = nil
	}
	if record == nil {
		if metav1.IsControlledBy(live, s.Set) {
			return nil, nil
		}
		return controlledBy(live.WithoutStatus(), s.Set), nil
	}
	app, err := desiredApp(s.Set, w.overrides, record, live)
	edited := checked.Generation != live.Generation
	if err != nil || !SameMetadata(&app.ObjectMeta, &live.ObjectMeta) || edited && !sameSpec(&app.Spec, &live.Spec) {
		return app, err
	}
	// An edit that the set lets stand reaches the cluster as a release, through the steps.
	out.Rebuild = out.Rebuild || known && edited && len(w.overrides) > 0
	out.Checked = append(out.Checked, live)
	return nil, nil
}
