package decide_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/set/decide"
	"flotilla.dev/flotilla/fleet/internal/release"
)

var update = flag.Bool("update", false, "rewrite the expected output of the scenarios")

// A scenario is a list of events; those on one line, between semicolons, happen together. Under each
// line, indented, are the writes and warnings that follow, and each set's status if that has changed.
// A line that begins with "quietly" has no output. The clusters dev and prod are registered.
func TestScenarios(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			want, err := os.ReadFile(file)
			s := &scenario{t: t}
			s.must(err)
			s.run("reset")
			for line := range strings.Lines(string(want)) {
				if !strings.HasPrefix(line, "    ") {
					s.out.WriteString(line)
					s.run(strings.TrimSpace(line))
				}
			}
			if *update {
				s.must(os.WriteFile(file, []byte(s.out.String()), 0o644))
			} else if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(s.out.String(), "\n")); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

type scenario struct {
	*hub
	t     *testing.T
	out   strings.Builder
	quiet bool
}

func (s *scenario) must(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

var releaseSuffix = regexp.MustCompile(`\b(r\d+)-[0-9a-f]{5}`)

func (s *scenario) say(format string, args ...any) {
	if !s.quiet {
		s.out.WriteString("    " + releaseSuffix.ReplaceAllString(fmt.Sprintf(format, args...), "$1") + "\n")
	}
}

func (s *scenario) run(line string) {
	if line == "" || line[0] == '#' {
		return
	}
	line, s.quiet = strings.CutPrefix(line, "quietly ")
	for event := range strings.SplitSeq(line, "; ") {
		verb, rest, _ := strings.Cut(event, " ")
		name, rest, _ := strings.Cut(rest, " ")
		if !s.hubEvent(verb, name, rest) {
			s.setEvent(verb, name, rest)
		}
	}
	s.settle()
	s.now = s.now.Add(time.Second)
}

// hubEvent covers the events of clusters and apps.
func (s *scenario) hubEvent(verb, name, rest string) bool {
	switch verb {
	case "reset":
		s.hub = newHub()
		s.register("dev")
		s.register("prod")
	case "unregister":
		delete(s.clusters, name)
	case "rebuilt":
		s.clusters[name].Status.Identity += "-anew"
	case "refuse":
		s.refused[name] = rest
	case "healthy", "degraded":
		for app := range strings.FieldsSeq(name + " " + rest) {
			s.report(app, map[string]v1alpha1.HealthCode{"healthy": v1alpha1.HealthHealthy, "degraded": v1alpha1.HealthDegraded}[verb])
		}
	case "deployed":
		// Every app is healthy on all that it is given.
		for range 5 {
			s.settle()
			for app := range s.apps {
				s.report(app, v1alpha1.HealthHealthy)
			}
		}
	case "app":
		// Someone creates or edits an app.
		app := &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if live := s.apps[name]; live != nil {
			app = live.WithoutStatus().DeepCopy()
		}
		s.must(yaml.UnmarshalStrict([]byte(rest), app))
		s.save(app)
	case "apps":
		for app := range strings.FieldsSeq(name + " " + rest) {
			s.say("%s belongs to %s, and is being deleted: %t", app, v1alpha1.SetOf(s.apps[app]), s.apps[app].DeletionTimestamp != nil)
		}
	case "unreadable", "unsigned", "observed":
		app := *s.apps[name]
		reason := map[string]string{"unreadable": v1alpha1.ReasonRenderFailed, "unsigned": v1alpha1.ReasonUnsigned, "observed": v1alpha1.ReasonObserveOnly}[verb]
		app.Status.Conditions, s.apps[name] = []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: reason, Message: "no such commit"}}, &app
	case "commit":
		s.commit = name
	case "later":
		s.now = s.now.Add(time.Hour)
	case "gone":
		delete(s.apps, name)
	default:
		return false
	}
	return true
}

const twoSteps = `strategy: {type: RollingSync, rollingSync: {steps: [
  {name: dev, matchExpressions: [{key: env, operator: In, values: [dev]}]},
  {name: prod, matchExpressions: [{key: env, operator: In, values: [prod]}]}]}}`

func (s *scenario) setEvent(verb, name, rest string) {
	set := s.sets[name]
	if set == nil {
		set = &ownedSet{FleetSet: &v1alpha1.FleetSet{}, tookFrom: map[string]bool{}, generated: map[string]decide.Generated{}}
		set.Name, set.UID, set.CreationTimestamp = name, types.UID(name), metav1.NewTime(s.now)
		set.build, set.written = decide.Build{Spec: &set.Spec, Done: true}, decide.Written{Renamed: map[string]int64{}}
		var err error
		set.store, err = release.Open(s.t.Context(), noSecrets{}, "", name, nil)
		s.must(err)
		s.sets[name] = set
	}
	switch verb {
	case "steps":
		s.must(yaml.UnmarshalStrict([]byte(twoSteps), &set.Spec))
	case "set":
		s.must(yaml.UnmarshalStrict([]byte(rest), set.FleetSet))
	case "release":
		s.release(set, strings.Fields(rest))
	case "keeps":
		set.keep, _ = strconv.Atoi(rest)
	case "branch":
		// The branch has these commits now, the newest first.
		commits := strings.Fields(rest)
		revisions := []v1alpha1.ResolvedRevision{{RepoURL: "repo", TargetRevision: "main", Revision: commits[0]}}
		s.commit, set.build.Ancestry = commits[0], []v1alpha1.Ancestry{{Commits: commits}}
		set.build.Revisions, set.build.Rewritten = revisions, decide.Rewritten(set.build.Revisions, revisions, set.build.Ancestry)
	case "stored":
		s.say("%s", strings.Join(set.store.Names(), " "))
	case "fails":
		set.build.Err = errors.New(rest)
	case "parent":
		// This is what the set last took from its parent.
		set.build.Parent = new(*set.build.Parent)
		s.must(yaml.UnmarshalStrict([]byte(rest), set.build.Parent))
	case "sees":
		// This is the parent's status.applied, as the set's owner has it.
		set.build.Applied = nil
		s.must(yaml.UnmarshalStrict([]byte(rest), &set.build.Applied))
	case "reads":
		// The commit may be followed by the set's parent, and by a commit that this has yet to apply to the set.
		args := strings.Fields(rest)
		set.build.Revisions = []v1alpha1.ResolvedRevision{{RepoURL: "repo", TargetRevision: "main", Revision: args[0]}}
		if len(args) > 1 {
			set.build.Parent = &v1alpha1.Parent{App: args[1], Pending: args[2:]}
		}
	case "removed":
		set.Annotations = map[string]string{v1alpha1.AnnotationRemovedBy: "hub/root"}
	case "delete":
		if set.DeletionTimestamp = new(metav1.NewTime(s.now)); decide.Removed(set.FleetSet) {
			s.release(set, nil)
		}
	default:
		action := v1alpha1.FleetActionSpec{Action: v1alpha1.Action(verb), User: "sre", Release: set.Status.Release}
		s.must(yaml.UnmarshalStrict([]byte(rest), &action))
		status, refusal := decide.Act(s.state(set), "uid", action)
		if set.Status = status; refusal != nil {
			s.say("refused: %v", refusal)
		}
	}
}

// release is a build that gives apps, each as NAME-CLUSTER=PATH@VERSION.
func (s *scenario) release(set *ownedSet, apps []string) {
	built := &release.Release{}
	for _, text := range slices.Sorted(slices.Values(apps)) {
		name, content, _ := strings.Cut(text, "=")
		path, version, _ := strings.Cut(content, "@")
		cluster := name[strings.LastIndex(name, "-")+1:]
		built.Apps = append(built.Apps, release.App{
			Name: name, Labels: map[string]string{"env": cluster}, Finalizers: []string{v1alpha1.FinalizerResources}, Digest: content, Given: content,
			Revisions: strings.Fields(s.commit),
			Spec:      v1alpha1.FleetAppSpec{Source: &v1alpha1.Source{Path: path, TargetRevision: version}, Destination: v1alpha1.Destination{Name: cluster}},
		})
	}
	s.store(set, built)
}

func (s *scenario) store(set *ownedSet, built *release.Release) {
	latest, err := set.store.Get(set.store.Newest())
	if s.must(err); !built.Same(latest) {
		s.must(set.store.Put(s.t.Context(), built.Following(latest, s.now, func(string) bool { return false })))
	}
	set.build.Latest, set.build.Readings, set.build.Err = set.store.Newest(), decide.ReadingsOf(built), nil
}

// settle reconciles every set until nothing changes.
func (s *scenario) settle() {
	names := slices.Sorted(maps.Keys(s.sets))
	for i, busy := 0, true; busy; i++ {
		if busy = false; i == 20 {
			s.t.Fatalf("the sets do not come to rest:\n%s", &s.out)
		}
		for _, name := range names {
			set := s.sets[name]
			before, out := set.Status, s.reconcile(set)
			for _, e := range set.events.Between(&set.Status, &out.Status) {
				if e.Warning {
					s.say("%s warns %s", name, e.Reason)
				}
			}
			set.Status = out.Status
			for _, write := range out.Writes {
				s.write(set, write)
			}
			busy = s.read(set, out.Read) || busy || len(out.Writes) > 0 || !reflect.DeepEqual(before, set.Status)
		}
	}
	for _, name := range names {
		set := s.sets[name]
		summary := fmt.Sprintf("%s %s", set.Status.Release, set.Status.Phase)
		if wait := set.Status.WaitingFor; wait != nil {
			summary += fmt.Sprintf(", %s: %s", wait.Reason, wait.Message)
		}
		if held := meta.FindStatusCondition(set.Status.Conditions, v1alpha1.ConditionAppsHeld); held != nil {
			summary += " [" + held.Message + "]"
		}
		if summary != set.summary {
			set.summary = summary
			s.say("%s is at %s", name, summary)
		}
	}
}

// reconcile takes the decisions in the controller's order. Every fetch succeeds at once.
func (s *scenario) reconcile(set *ownedSet) decide.Outcome {
	state := s.state(set)
	switch {
	case set.DeletionTimestamp != nil && len(state.Apps) == 0:
		return decide.Outcome{Status: v1alpha1.FleetSetStatus{Phase: "its end"}}
	case decide.DeletedByHand(set.FleetSet):
		return decide.Delete(state, false)
	case decide.Removed(set.FleetSet) && set.DeletionTimestamp == nil:
		return decide.AwaitRemoval(state)
	case !decide.Retiring(set.FleetSet):
		if writes := s.takeOver(set, state); len(writes) > 0 {
			return decide.Outcome{Status: set.Status, Writes: writes}
		}
	}
	plan, err := decide.NewPlan(*state)
	s.must(err)
	hotfixes := plan.DueHotfixes()
	for i, fix := range hotfixes {
		base, _ := decide.OwnRelease(set.store, fix.App)
		record := *base.App(fix.App.Name)
		record.Digest, record.Given, hotfixes[i].Record = fix.At.TargetRevision, fix.At.TargetRevision, &record
	}
	out, err := plan.Outcome(hotfixes)
	s.must(err)
	if set.keep > 0 {
		s.must(set.store.Trim(s.t.Context(), set.keep, plan.InUse(&out.Status)))
	}
	return out
}

// read gives a set the newest releases of others, and reports whether it asked for any.
func (s *scenario) read(set *ownedSet, others []*v1alpha1.FleetSet) bool {
	for _, other := range others {
		newest, err := s.sets[other.Name].store.Get(other.Status.LatestRelease)
		s.must(err)
		set.generated[other.Name] = decide.NewGenerated(other, newest)
	}
	return len(others) > 0
}

func (s *scenario) takeOver(set *ownedSet, state *decide.State) []decide.Write {
	copyable := map[types.UID]bool{}
	for _, app := range s.apps {
		copyable[app.UID] = true
	}
	next := decide.TakeOver(state, copyable, set.tookFrom)
	if s.read(set, next.Read) {
		return s.takeOver(set, state)
	}
	set.predecessors, state.Predecessors = next.Predecessors, next.Predecessors
	if next.Inherit != nil && !set.inherited {
		s.say("%s inherits from %s", set.Name, next.Inherit.Name)
		built, _ := set.store.Get(set.build.Latest)
		s.must(set.store.Inherit(s.t.Context(), s.sets[next.Inherit.Name].store, next.Names, ""))
		set.Status, set.inherited = decide.InheritedStatus(state, next.Inherit), true
		s.store(set, built)
	}
	for _, claim := range next.Claims {
		set.tookFrom[claim.Owner.Name] = true
	}
	return next.Writes
}

// write carries a write out, and tells what it changes.
func (s *scenario) write(set *ownedSet, write decide.Write) {
	app, before := write.App.DeepCopy(), s.apps[write.App.Name]
	verb, changes := "updates", []string{}
	if before == nil {
		verb, before = "creates", &v1alpha1.AppSummary{}
	} else if write.Kind == decide.WriteDelete {
		verb, app.DeletionTimestamp = "deletes", new(metav1.NewTime(s.now))
	}
	stored := s.save(app)
	was, is := describe(before), describe(stored)
	for _, field := range slices.Sorted(maps.Keys(is)) {
		if was[field] != is[field] && (verb != "creates" || field == "release") {
			changes = append(changes, field+"="+is[field])
		}
	}
	if write.Kind == decide.WriteRename {
		s.report(app.Name, before.Status.Health.Status)
	}
	s.say("%s", strings.Join(append([]string{set.Name, verb, app.Name}, changes...), " "))
	if write.Event != nil {
		s.say("%s warns %s: %s", set.Name, write.Event.Reason, write.Event.Message)
	}
}

func describe(app *v1alpha1.AppSummary) map[string]string {
	fields := map[string]string{
		"owner": v1alpha1.SetOf(app), "finalizers": fmt.Sprint(len(app.Finalizers)), "release": "",
		"removed-by": app.Annotations[v1alpha1.AnnotationRemovedBy], "cluster": app.Annotations[v1alpha1.AnnotationGivenCluster],
	}
	if app.Spec.Release != nil {
		fields["release"], fields["commit"] = app.Spec.Release.Name, strings.Join(app.Spec.Release.Revisions, " ")
	}
	if app.Spec.Source != nil {
		fields["source"] = app.Spec.Source.Path + "@" + app.Spec.Source.TargetRevision
	}
	return fields
}
