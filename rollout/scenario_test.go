package rollout_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout"
)

var update = flag.Bool("update", false, "rewrite the expected output of the scenarios")

// A scenario is a list of events. Under each, indented, is what Plan does about it, and where the
// rollout then stands if that has changed.
func TestScenarios(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			s := &scenario{t: t}
			for line := range strings.Lines(string(want)) {
				if !strings.HasPrefix(line, "    ") {
					s.out.WriteString(line)
					s.run(strings.TrimSpace(line))
				}
			}
			if *update {
				err = os.WriteFile(file, []byte(s.out.String()), 0o644)
			} else if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(s.out.String(), "\n")); diff != "" {
				err = fmt.Errorf("(-want +got)\n%s", diff)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}

type scenario struct {
	*fleet
	t       *testing.T
	out     strings.Builder
	summary string
}

func (s *scenario) say(format string, args ...any) { fmt.Fprintf(&s.out, "    "+format+"\n", args...) }

func (s *scenario) run(line string) {
	if line == "" || line[0] == '#' {
		return
	}
	verb, rest, _ := strings.Cut(line, " ")
	if !s.setUp(verb, rest) {
		s.event(verb, strings.Fields(rest))
	}
	if s.Latest != "" {
		s.settle(true)
	}
}

func (s *scenario) setUp(verb, rest string) bool {
	parse := func(text string, into any) {
		if err := yaml.UnmarshalStrict([]byte(text), into); err != nil {
			s.t.Fatal(err)
		}
	}
	switch verb {
	case "apps":
		s.fleet, s.summary = newFleet(strings.Fields(rest)...), ""
	case "steps":
		s.Strategy = &v1alpha1.Strategy{Type: v1alpha1.StrategyRollingSync, RollingSync: &v1alpha1.RollingSync{}}
		for env := range strings.FieldsSeq(rest) {
			s.Strategy.RollingSync.Steps = append(s.Strategy.RollingSync.Steps, envStep(env))
		}
	case "step":
		name, text, _ := strings.Cut(rest, " ")
		steps := s.Strategy.RollingSync.Steps
		parse(text, &steps[slices.IndexFunc(steps, func(step v1alpha1.Step) bool { return step.Name == name })])
	case "policy":
		parse(rest, s.Strategy.RollingSync)
	case "strategy":
		parse(rest, s.Strategy)
	case "guard":
		s.Guard = rollout.NewGuard(nil, false)
	case "together":
		// The events between the commas happen before the next decision.
		for line := range strings.SplitSeq(rest, ", ") {
			if verb, rest, _ := strings.Cut(line, " "); !s.setUp(verb, rest) {
				s.event(verb, strings.Fields(rest))
			}
		}
	case "deployed":
		// The first release goes everywhere without a word.
		s.commit(func(string) bool { return true })
		for range 20 {
			s.settle(false)
			for name := range s.Apps {
				s.report(name, rollout.Healthy)
			}
		}
	default:
		return false
	}
	return true
}

func (s *scenario) event(verb string, args []string) {
	states := map[string]rollout.State{"healthy": rollout.Healthy, "pending": rollout.Pending, "failed": rollout.Failed, "unreachable": rollout.Unreachable}
	edit := func(change func(*rollout.App)) {
		app := s.Apps[args[0]]
		change(&app)
		s.Apps[args[0]] = app
	}
	switch verb {
	case "commit":
		s.commit(func(app string) bool { return len(args) == 0 || slices.Contains(args, app) })
	case "remove":
		s.remove(args...)
	case "dismantle":
		s.remove(slices.Collect(maps.Keys(s.Apps))...)
		s.SetDeleted = true
	case "unlabel":
		for _, app := range args {
			s.unlabel(app)
		}
	case "gone":
		for _, app := range args {
			s.gone(app)
		}
	case "stuck":
		s.stuck[args[0]] = true
	case "hold-deletions":
		s.HoldDeletions = strings.Join(args, " ")
	case "build":
		for _, app := range args[1:] {
			s.builds[app] = args[0]
			s.report(app, s.Apps[app].State)
		}
	case "renders":
		s.Renders = append(s.Renders, rollout.Render{Build: args[0], Release: s.Status.Release, Steps: 1, Digest: args[1]})
	case "base":
		if s.base == nil {
			s.base = map[string]rollout.App{}
		}
		for _, env := range args[1:] {
			s.base[env] = baseStates[args[0]]
		}
	case "stored-by-the-first-version":
		s.Status.Removal = nil
		for i, step := range s.Status.Steps {
			step.ChangedIn, step.Unchanged, step.SameIn, step.KeptBack, step.Leaving, step.LeavingApps = "", false, nil, nil, 0, nil
			if step.Approved != nil {
				step.Approved = &v1alpha1.Approval{Record: step.Approved.Record}
			}
			s.Status.Steps[i] = step
		}
	case "phases":
		var phases []string
		for _, step := range s.Status.Steps {
			phases = append(phases, step.Name+" "+string(step.Phase))
		}
		s.say("%s; %s", strings.Join(phases, ", "), rollout.Summary(&s.Status))
	case "Approve":
		// The step may be followed by the release and the removal that the approver saw.
		args = append(args, "", "")
		if err := s.act(v1alpha1.FleetActionSpec{Action: v1alpha1.ActionApprove, Step: args[0], Release: args[1], Deletion: args[2]}); err != nil {
			s.say("refused: %v", err)
		}
	case "healthy", "pending", "failed", "unreachable":
		for _, app := range args {
			s.report(app, states[verb])
		}
	case "owner-changes":
		edit(func(app *rollout.App) { app.Confirmed, app.Cause = false, "not re-checked" })
	case "parent":
		edit(func(app *rollout.App) { app.Rename = true })
	case "current":
		var current []string
		for _, name := range slices.Sorted(maps.Keys(s.Apps)) {
			if named := s.Apps[name].Release; rollout.HasRelease(&s.Status, name, named) {
				current = append(current, name+" on "+named)
			}
		}
		s.say("%s", strings.Join(current, ", "))
	case "blinked":
		edit(func(app *rollout.App) { app.Since = s.Now })
	case "held":
		edit(func(app *rollout.App) { app.HeldBy = strings.Join(args[1:], " ") })
	case "pinned":
		edit(func(app *rollout.App) { app.Pinned, app.Digest, app.Release = true, "hotfix", "hotfix" })
	case "unpinned":
		edit(func(app *rollout.App) { app.Pinned, app.Unpinned = false, true })
	case "join":
		for _, app := range args {
			s.join(app)
		}
	case "leave":
		s.leave(args[0])
	case "after":
		d, _ := time.ParseDuration(args[0])
		s.Now = s.Now.Add(d)
	case "measured":
		s.measure(strings.Join(args, " "))
	case "commit-gone":
		s.NoRollback = "its commit is gone"
	default:
		spec := v1alpha1.FleetActionSpec{Action: v1alpha1.Action(verb)}
		if len(args) > 0 {
			spec.Step, spec.To, spec.Reason = args[0], args[0], strings.Join(args[1:], " ")
		}
		if err := s.act(spec); err != nil {
			s.say("refused: %v", err)
		}
	}
}

// settle plans until nothing moves. An app that is only renamed confirms that at once.
func (s *scenario) settle(aloud bool) {
	for range 20 {
		d := s.plan()
		s.Status, s.Measurements = d.Status, nil
		moved := map[string][]string{}
		for _, move := range d.Give {
			verb := "give"
			if !s.give(move) {
				verb = "rename"
				s.report(move.App, s.Apps[move.App].State)
			}
			moved[verb+" "+move.Release] = append(moved[verb+" "+move.Release], move.App)
		}
		if len(d.Delete) > 0 {
			moved["delete"] = d.Delete
		}
		for _, app := range d.Delete {
			s.delete(app)
		}
		for _, what := range slices.Sorted(maps.Keys(moved)) {
			if aloud {
				s.say("%s: %s", what, strings.Join(moved[what], " "))
			}
		}
		if len(moved) == 0 && !d.Remembers {
			if s.due = d.Measure; aloud {
				s.summarise(d)
			}
			return
		}
	}
	s.t.Fatal("Plan does not come to rest")
}

func (s *scenario) summarise(d rollout.Decision) {
	for _, m := range d.Measure {
		s.say("measure %s: %s", m.Check, strings.Join(m.Apps, " "))
	}
	summary := fmt.Sprintf("%s %s", d.Status.Release, d.Status.Phase)
	if wait := d.Status.WaitingFor; wait != nil {
		summary += ": " + wait.Message
	}
	for _, step := range d.Status.Steps {
		if len(step.Waived) > 0 {
			summary += fmt.Sprintf(" [excused %s]", strings.Join(step.Waived, " "))
		}
	}
	if len(d.Unmatched) > 0 {
		summary += fmt.Sprintf(" [unmatched %s]", strings.Join(d.Unmatched, " "))
	}
	if summary != s.summary {
		s.summary = summary
		s.say("%s", summary)
	}
}
