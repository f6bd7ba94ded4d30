package rollout

import (
	"fmt"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Dependency is the state of a set that another depends on.
type Dependency struct {
	name string
	// missing, if set, holds every cluster.
	missing  string
	replaced bool
	// unhealthy has an entry for each cluster that the set has apps on: why it is not healthy there, or "".
	unhealthy map[string]string
	// behind says, by cluster, that the set has a release on its way there. unread says that it
	// has not read the commit that the dependent set has. Neither holds a cluster that joins.
	behind map[string]string
	unread string
}

// DependencyApp is an app of a set that another depends on. Its Cluster is nil if that is not registered.
type DependencyApp struct {
	Name   string
	Labels map[string]string
	App
}

// NewDependency judges the set called name, which is nil if it does not exist, by its apps in the order
// of their names. unread, if set, says that it has yet to read what the dependent set has read.
func NewDependency(name string, set *v1alpha1.FleetSet, apps []DependencyApp, unread string) Dependency {
	d := Dependency{name: name, unhealthy: map[string]string{}, behind: map[string]string{}, unread: unread}
	switch {
	case set == nil:
		d.missing = fmt.Sprintf("set %s, which it depends on, does not exist", name)
		return d
	// The set names its apps in its status before it makes them, so fewer means that some are to come.
	case len(apps) < int(set.Status.Apps):
		d.missing = fmt.Sprintf("set %s, which it depends on, is still making its apps", name)
		return d
	}
	status, specs := &set.Status, Steps(set.Spec.Strategy)
	// Nothing is on its way to a step that is kept back, nor to those behind it.
	keptFrom := slices.IndexFunc(status.Steps, func(s v1alpha1.StepStatus) bool { return s.KeptBack != nil && !s.KeptBack.Aborted })
	leaving := map[string]bool{}
	for _, s := range status.Steps {
		for _, name := range s.LeavingApps {
			leaving[name] = true
		}
	}
	for _, app := range apps {
		// An app that has left takes no release, and its deletion may wait long for a person.
		healthy := app.State == Healthy && app.Confirmed
		if app.Cluster == nil || d.unhealthy[app.Cluster.Name] != "" || leaving[app.Name] && !healthy {
			continue
		}
		cluster := app.Cluster.Name
		d.unhealthy[cluster] = ""
		switch {
		case !healthy:
			d.unhealthy[cluster] = fmt.Sprintf("it depends on set %s, whose app %s is not healthy: %s", name, app.Name, app.Cause)
		case HasRelease(status, app.Name, app.Release) || app.Pinned || leaving[app.Name] || status.Rollback != nil:
		case keptFrom < 0 || StepOf(specs, app.Labels) < keptFrom:
			d.behind[cluster] = fmt.Sprintf("it depends on set %s, whose app %s has yet to take release %s", name, app.Name, status.Release)
		}
	}
	return d
}

// ReplacedDependency is a set whose apps another has taken over.
func ReplacedDependency(name, successor string) Dependency {
	return Dependency{name: name, replaced: true, missing: fmt.Sprintf("set %s, which it depends on, has been replaced by set %s: change spec.dependsOn", name, successor)}
}

// Dependencies are the sets that one depends on.
type Dependencies []Dependency

// Replaced tells of each set that another has replaced. That needs an edit even while no app waits.
func (all Dependencies) Replaced() (notices []string) {
	for _, d := range all {
		if d.replaced {
			notices = append(notices, d.missing)
		}
	}
	return notices
}

// Hold returns why an app on a cluster, which is nil if it is not registered, must wait, or "".
func (all Dependencies) Hold(cluster *v1alpha1.FleetCluster, joining bool) string {
	for _, d := range all {
		if d.missing != "" {
			return d.missing
		}
		if cluster == nil {
			return "its cluster is not registered"
		}
		problem, present := d.unhealthy[cluster.Name]
		switch {
		case !present:
			return fmt.Sprintf("set %s, which it depends on, has no app on cluster %s", d.name, cluster.DisplayName())
		case problem != "":
			return problem
		case !joining && d.unread != "":
			return d.unread
		case !joining && d.behind[cluster.Name] != "":
			return d.behind[cluster.Name]
		}
	}
	return ""
}

// CheckCycle refuses a set that depends on itself through any others. It empties dependsOn, which
// holds that field of each set by name.
func CheckCycle(set string, dependsOn map[string][]string) error {
	var walk func(path []string) error
	walk = func(path []string) error {
		from := path[len(path)-1]
		next := dependsOn[from]
		delete(dependsOn, from)
		for _, name := range next {
			longer := append(slices.Clip(path), name)
			if name == set {
				return fmt.Errorf("spec.dependsOn makes a cycle: %s", strings.Join(longer, " -> "))
			}
			if err := walk(longer); err != nil {
				return err
			}
		}
		return nil
	}
	return walk([]string{set})
}

// inLaterWave reports whether a set's parent gets to another set only after it. The other's status cannot tell:
// it may be from before the commit that has moved it. Nor can a status of the parent from before the set's commit.
func inLaterWave(set, other *v1alpha1.FleetSet, parent *v1alpha1.Parent, applied *v1alpha1.AppliedRevisions) bool {
	if parent == nil || applied == nil || applied.Operation < parent.Operation || other.Status.Parent == nil || other.Status.Parent.App != parent.App {
		return false
	}
	waveOf := func(s *v1alpha1.FleetSet) int32 { return applied.Waves["FleetSet/"+s.Namespace+"/"+s.Name] }
	return waveOf(other) > waveOf(set)
}

// Unread keeps one commit that changes two sets in order. It says why a set that has read some
// revisions must wait for one that it depends on, if it must, and which pair of revisions differs.
// parent is the set's, and may keep it at an earlier commit than the other has. applied is from that app's status. Both may be nil.
func Unread(set *v1alpha1.FleetSet, read []v1alpha1.ResolvedRevision, parent *v1alpha1.Parent, applied *v1alpha1.AppliedRevisions, other *v1alpha1.FleetSet) (why string, ours, theirs v1alpha1.ResolvedRevision) {
	if other.Status.ObservedGeneration != other.Generation {
		return fmt.Sprintf("set %s, which it depends on, has yet to read its new spec", other.Name), ours, theirs
	}
	// A later wave gets the commit only when this set has rolled it out.
	later := inLaterWave(set, other, parent, applied)
	for _, a := range read {
		for _, b := range other.Status.Revisions {
			switch {
			case a.RepoURL != b.RepoURL || a.Chart != b.Chart || a.TargetRevision != b.TargetRevision || a.Revision == b.Revision:
			case parent != nil && other.Status.Contains(b.Revision, a.Revision):
			case later && slices.Contains(other.Status.Parent.Pending, a.Revision):
			default:
				return fmt.Sprintf("set %s, which it depends on, has yet to read revision %s", other.Name, a.Revision), a, b
			}
		}
	}
	return "", ours, theirs
}
