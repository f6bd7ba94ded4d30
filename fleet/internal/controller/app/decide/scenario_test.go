package decide

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

var update = flag.Bool("update", false, "rewrite the expected output of the scenarios")

// A scenario is a list of events. Under each, indented, is what is decided about it, and the app's
// Ready condition if that has changed.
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
			var out strings.Builder
			var sc *scenario
			for line := range strings.Lines(string(want)) {
				if strings.HasPrefix(line, "    ") {
					continue
				}
				out.WriteString(line)
				if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
					continue
				}
				for event := range strings.SplitSeq(line, "; ") {
					verb, rest, _ := strings.Cut(event, " ")
					if verb == "app" {
						sc = &scenario{t: t, out: &out, base: newState(), now: time.Unix(1e9, 0), renders: map[string]*Render{}}
					}
					sc.event(verb, rest)
				}
				sc.reconcile()
			}
			if *update {
				err = os.WriteFile(file, []byte(out.String()), 0o644)
			} else if diff := gocmp.Diff(strings.Split(string(want), "\n"), strings.Split(out.String(), "\n")); diff != "" {
				err = fmt.Errorf("(-want +got)\n%s", diff)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}

// scenario stands in for the controller, the sources, and a cluster that holds one render.
type scenario struct {
	t   *testing.T
	out *strings.Builder
	now time.Time
	// base is what each reconcile begins with.
	base *State
	// renders go by their inputs, which are also their revision.
	renders map[string]*Render
	live    string
	marks   []clusters.Trace
	// outcome, if set, ends the attempt under way.
	outcome *clusters.Progress
	ready   string
}

func (sc *scenario) say(format string, args ...any) { fmt.Fprintf(sc.out, "    "+format+"\n", args...) }

func (sc *scenario) event(verb, rest string) {
	s, app := sc.base, sc.base.App
	first, second, _ := strings.Cut(rest, " ")
	var err error
	switch verb {
	case "app", "spec":
		err = yaml.UnmarshalStrict([]byte(rest), &app.Spec)
		app.Generation++
	case "request":
		app.Operation, app.Generation = &v1alpha1.Operation{}, app.Generation+1
		err = yaml.UnmarshalStrict([]byte(rest), app.Operation)
	case "annotate":
		metav1.SetMetaDataAnnotation(&app.ObjectMeta, "flotilla.dev/"+first, second)
	case "delete":
		app.DeletionTimestamp, app.Finalizers = &metav1.Time{Time: sc.now}, []string{v1alpha1.FinalizerResources}
	case "commit":
		sc.renders[first] = renderOf(first, second)
		sc.renders[first].Spec = app.Spec.DeepCopy()
		s.Sources = Sources{Pins: []string{first}, Render: sc.renders[first], Freshness: Current, Refreshed: true}
	case "source-down":
		s.Sources.Freshness, s.Sources.Stale = Unchecked, SourceUnavailable.Because("no answer")
	case "upgrade":
		s.Build = rest
	case "suspend":
		s.Suspended = rest
	case "disconnect", "connect":
		s.Cluster.Connected, s.Cluster.Message = verb == "connect", "no answer"
	case "move":
		s.Cluster.Name, s.Cluster.DisplayName, s.Cluster.Identity, sc.live = "cluster-"+rest, rest, rest+"-1", ""
	case "holds":
		sc.live = rest
	case "marked":
		sc.marks = []clusters.Trace{{Ref: web}}
		err = yaml.UnmarshalStrict([]byte(rest), &sc.marks[0])
	case "tombstone":
		s.Forgotten = &clusters.Tombstone{App: app.UID, Operation: 7, Whole: true, At: sc.now.Unix()}
	case "succeeds":
		sc.outcome = &clusters.Progress{Phase: v1alpha1.OperationSucceeded, Message: "done"}
	case "fails":
		sc.outcome = &clusters.Progress{Phase: v1alpha1.OperationFailed, Message: rest, Transient: first == "transient"}
		if first == "hook" {
			sc.outcome.Results = []v1alpha1.ObjectResult{{HookType: second, HookPhase: v1alpha1.OperationFailed, Status: v1alpha1.ResultSynced}}
		}
	case "after":
		var d time.Duration
		d, err = time.ParseDuration(rest)
		sc.now = sc.now.Add(d)
	default:
		err = errors.New("unknown event")
	}
	if err != nil {
		sc.t.Fatalf("%s %s: %v", verb, rest, err)
	}
}

var web = v1alpha1.ObjectRef{Kind: "Service", Name: "web"}

// reconcile goes on until a round takes no request.
func (sc *scenario) reconcile() {
	for again := true; again; {
		s := *sc.base
		requested := s.App.Operation != nil
		if Arrive(&s, sc.now) {
			sc.say("start afresh on %s", s.Cluster.DisplayName)
		}
		if sc.round(&s); s.Finalized {
			sc.say("remove the finalizer")
			return
		}
		s.App.Status = Status(&s, sc.now)
		if again = requested && s.App.Operation == nil; !again {
			if c := s.App.Status.Conditions[0]; c.Reason+c.Message != sc.ready {
				sc.ready = c.Reason + c.Message
				sc.say("%s: %s", c.Reason, c.Message)
			}
		}
	}
}

func (sc *scenario) round(s *State) {
	switch ModeOf(s) {
	case Wait:
		s.Sources, s.Problem = Sources{}, Unreachable(s.Cluster)
	case Delete:
		if s.Sources, s.Problem = (Sources{}), DeletionProblem(s); DeletionDue(s) && s.Problem.Has(Deleting) {
			sc.operate(s)
			s.Problem = cmp.Or(DeletionWaits(s, ""), s.Problem)
		}
		if !DeletionDue(s) || Deleted(s) {
			s.Problem = Remains(s)
			s.Finalized = s.Problem == nil
		}
	default:
		sc.compare(s)
		NoteBuild(s)
		keeping, mayEnd := Keeping(s)
		if s.Held = cmp.Or(UnknownHistory(s), Blocked(s)); s.Held == nil && (!mayEnd || !EndKeeping(s, s.Comparison, sc.now)) {
			s.Held = keeping
		}
		if s.Held == nil {
			if sc.operate(s); !s.Operating() {
				s.Held = NewRender(s)
			}
		} else if AnswersWhileHeld(s) {
			sc.accept(s)
		}
	}
}

func (sc *scenario) compare(s *State) {
	if s.Sources.Render == nil {
		return
	}
	c := clusters.Comparison{Sync: v1alpha1.SyncSynced, Health: v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy}, Inventory: s.Progress.Inventory}
	if sc.live != s.Sources.Render.Output {
		c.Sync, c.Message, c.Resources = v1alpha1.SyncOutOfSync, "Service web differs", []v1alpha1.ObjectStatus{{ObjectRef: web}}
	}
	if slices.ContainsFunc(sc.marks, Yields(s.Progress.Ledger)) {
		c.Yielded = sc.marks
	}
	Compared(s, c)
}

func (sc *scenario) accept(s *State) {
	if op := s.Progress.OperationState; s.Deleting() {
		operation.RetryDeletion(op, s.App)
		sc.say("the deletion is %s, with the hooks of %v", op.Phase, op.Pins)
	} else if err := Refusal(s, nil, s.Held, nil); err != nil {
		operation.Refuse(&s.Progress, s.App, err.Error(), sc.now)
		sc.say("refuse: %v", err)
	} else {
		Accept(s, s.Target(), sc.now)
		sc.say("accept as operation %d", s.Progress.OperationState.Number)
	}
	s.App.Operation, s.App.Generation, sc.base.Forgotten = nil, s.App.Generation+1, nil
}

func (sc *scenario) operate(s *State) {
	for {
		switch d := Next(s, Attempt{}, sc.now); d.Action {
		case operation.Rest, operation.AwaitRetry:
			return
		case operation.Accept:
			sc.accept(s)
		case operation.Start, operation.StartWithoutHooks:
			Start(s, d.Action, sc.now)
			op := s.Progress.OperationState
			sc.say("start operation %d at %s, hooks: %t", op.Number, op.Pins[0], !operation.SkipsHooks(op.Operation))
		case operation.StartDeletion:
			StartDeletion(s, sc.now)
			sc.say("start deletion %d with the hooks of %v", s.Progress.OperationState.Number, s.Progress.OperationState.Pins)
		case operation.Dequeue:
			s.Progress.OperationState.Queued = false
		case operation.Retarget:
			Retarget(s, Attempt{})
			sc.say("operation %d goes on at %s", s.Progress.OperationState.Number, s.Progress.OperationState.Pins[0])
		case operation.Halt, operation.Supersede:
			operation.Stop(&s.Progress, d, sc.now)
			sc.say("stop: %s", d.Why)
		case operation.Resume:
			if !sc.attempt(s) {
				return
			}
		}
	}
}

func (sc *scenario) attempt(s *State) (ended bool) {
	op := s.Progress.OperationState
	r, progress := sc.renders[op.Digest], cmp.Or(sc.outcome, &clusters.Progress{Phase: v1alpha1.OperationRunning, Message: "a hook runs"})
	sc.outcome, progress.Inventory = nil, []v1alpha1.InventoryEntry{{ObjectRef: web}}
	if progress.Phase == v1alpha1.OperationSucceeded && op.Phase == v1alpha1.OperationRunning && r != nil {
		sc.live, sc.marks = r.Output, nil
	}
	Checkpoint(s, r, *progress)
	Attempted(s, r, *progress, sc.now)
	sc.compare(s)
	return progress.Phase.Completed()
}
