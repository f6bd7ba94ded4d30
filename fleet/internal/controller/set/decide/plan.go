package decide

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/analysis"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/release"
	"flotilla.dev/flotilla/rollout"
)

// Plan is the rollout's decision, with what it was made from. The controller fetches what it calls
// for, which is a check of Rollback and the records of DueHotfixes, and then asks for the Outcome.
type Plan struct {
	// state also has the apps that the set adopts.
	state *State
	// releases holds the newest and those that the status names.
	releases map[string]*release.Release
	// conflicts says, of each name that the set wants and cannot have, who has it.
	conflicts map[string]string
	// pinned holds the index of each pinned app's pin.
	pinned   map[string]int
	offers   []Write
	input    rollout.Input
	decision rollout.Decision
	requeue  Requeue
	onResume *v1alpha1.SetResumption
}

// NewPlan runs the rollout of a set whose Build has a Spec.
func NewPlan(state State) (*Plan, error) {
	s := &state
	status, err := withHistory(&s.Set.Status, s.Releases)
	if err != nil {
		return nil, err
	}
	p := &Plan{state: s, decision: rollout.Decision{Status: status}, releases: map[string]*release.Release{}}
	latest, err := s.Releases.Get(s.Build.Latest)
	if err != nil || latest == nil || rollout.Validate(s.Build.Spec.Strategy) != nil {
		// The build reports a bad strategy.
		return p, err
	}
	p.input = rollout.Input{
		Now: s.Now, Set: s.Set.Name, Strategy: s.Build.Spec.Strategy, Status: status, Latest: latest.Name, Releases: map[string][]rollout.Target{},
		Measurements: s.Measurements, Renders: s.Renders, SetDeleted: s.Set.DeletionTimestamp != nil,
	}
	in := &p.input
	for name := range NamedIn(&status, latest.Name) {
		if stored, err := s.Releases.Get(name); err != nil {
			return nil, err
		} else if stored != nil {
			p.releases[name], in.Releases[name] = stored, stored.Targets()
		}
	}
	wanted := slices.Compact([]*release.Release{latest, cmp.Or(p.releases[status.Release], latest)})
	s.Apps, p.conflicts = adopt(s, wanted)
	p.pinned = pinnedApps(s, status.Pins)
	listPinned(in.Status.Pins, p.pinned)
	in.Apps = observeApps(s, wanted, p.conflicts, p.pinned, &p.requeue)
	in.Dependencies = dependencies(s, &p.requeue)
	kept := keptForSuccessors(s, latest, p.pinned, &p.requeue)
	addLeavers(in, s.Set, s.Apps, latest)
	for i := range in.Leaving {
		observeLeaver(s, &in.Leaving[i], p.pinned, kept, &p.requeue)
	}
	// Only a whole build shows that an app is no longer wanted.
	if !s.Build.Current(s.Set) {
		in.HoldDeletions = "the set has yet to read its spec and sources"
	}
	if b := &s.Build; b.Done && !b.Running && b.Err == nil && len(rerendered(s.Apps, latest)) > 0 {
		p.requeue.Rebuild = true
	}
	p.offers, p.decision = offers(s, in.Leaving, kept), rollout.Plan(*in)
	p.onResume, err = resumption(p)
	return p, err
}

// Rollback names the release that the plan begins to return to after a failure, or is empty.
func (p *Plan) Rollback() string {
	if p.decision.Status.Rollback == nil || p.state.Set.Status.Rollback != nil {
		return ""
	}
	return p.decision.Status.Release
}

// RefuseRollback plans again, knowing why the release of Rollback cannot be restored.
func (p *Plan) RefuseRollback(why error) {
	p.input.NoRollback = why.Error()
	p.decision = rollout.Plan(p.input)
}

// Outcome completes the plan. hotfixes are those of DueHotfixes that have their records by now.
func (p *Plan) Outcome(hotfixes []Hotfix) (Outcome, error) {
	out := Outcome{Status: report(p), Urgent: p.decision.Remembers, Requeue: p.requeue}
	// A suspension may be gone again before a routine write is due.
	out.Urgent = out.Urgent || len(out.Status.Suspensions) > 0 && !equality.Semantic.DeepEqual(out.Status.Suspensions, p.state.Set.Status.Suspensions)
	out.wakeAt(p.decision.Wake)
	out.Proofs = awaitedProofs(&p.input)
	out.WatchOthers = out.WatchOthers || len(p.conflicts) > 0 || Retiring(p.state.Set)
	for _, m := range p.decision.Measure {
		out.Measure = append(out.Measure, measurement(p.state, p.releases[out.Status.Release], m))
	}
	err := planWrites(p, hotfixes, &out)
	return out, err
}

// InUse names the releases that must not be deleted while the hub has a status.
func (p *Plan) InUse(stored *v1alpha1.FleetSetStatus) map[string]bool {
	names := NamedIn(stored, stored.LatestRelease)
	for _, app := range p.state.Apps {
		if own, _ := OwnRelease(p.state.Releases, app); own != nil {
			names[own.Name] = true
		} else {
			// It may be damaged, and yet be restored.
			names[BaseOf(app)] = true
		}
	}
	return names
}

// NamedIn returns the releases that a status names outside its history, and latest.
func NamedIn(status *v1alpha1.FleetSetStatus, latest string) map[string]bool {
	names := map[string]bool{latest: true, status.Release: true, status.CompletedRelease: true}
	for _, step := range status.Steps {
		names[step.CompletedRelease] = true
		if step.KeptBack != nil {
			names[step.KeptBack.Release] = true
		}
	}
	if status.Rollback != nil {
		names[status.Rollback.From] = true
	}
	delete(names, "")
	return names
}

// withHistory returns a copy of a status with one record for each stored release.
func withHistory(before *v1alpha1.FleetSetStatus, releases Releases) (v1alpha1.FleetSetStatus, error) {
	status := *before.DeepCopy()
	status.History = nil
	for _, name := range releases.Names() {
		if i := slices.IndexFunc(before.History, func(h v1alpha1.ReleaseRecord) bool { return h.Name == name }); i >= 0 {
			status.History = append(status.History, before.History[i])
			continue
		}
		stored, err := releases.Get(name)
		if err != nil {
			return status, err
		}
		status.History = append(status.History, stored.Record())
	}
	return status, nil
}

// awaitedProofs is half of the apps that are on their way, so that each of a step's last proofs is
// enough alone. An eighth keeps a step with maxUpdate full.
func awaitedProofs(in *rollout.Input) (awaited int64) {
	for _, app := range in.Apps {
		if app.Release != "" && (app.State == rollout.Pending || app.State == rollout.Healthy && !app.Confirmed) {
			awaited++
		}
	}
	if slices.ContainsFunc(rollout.Steps(in.Strategy), func(s v1alpha1.Step) bool { return s.MaxUpdate != nil }) {
		return awaited / 8
	}
	return awaited / 2
}

// Measurement is a run of a check that is due.
type Measurement struct {
	rollout.Measurement
	// Request lacks Allow and Secret.
	Request analysis.Request
	// Projects are those of the apps, sorted. Apps share queries, so each must be allowed for all of them.
	Projects []string
}

func measurement(s *State, current *release.Release, due rollout.Measurement) Measurement {
	m, steps := Measurement{Measurement: due}, rollout.Steps(s.Build.Spec.Strategy)
	checks := steps[slices.IndexFunc(steps, func(s v1alpha1.Step) bool { return s.Name == due.Step })].Analysis
	m.Request.Check = checks[slices.IndexFunc(checks, func(c v1alpha1.Check) bool { return c.Name == due.Check })]
	for _, name := range due.Apps {
		record := current.App(name)
		subject := analysis.Subject{App: name, Namespace: record.Spec.Destination.Namespace, Release: current.Name, Labels: record.Labels}
		if cluster := s.clusterFor(record); cluster != nil {
			subject.Cluster = cluster.DisplayName()
		}
		m.Request.Subjects, m.Projects = append(m.Request.Subjects, subject), append(m.Projects, project.Of(&record.Spec))
	}
	slices.Sort(m.Projects)
	m.Projects = slices.Compact(m.Projects)
	return m
}
