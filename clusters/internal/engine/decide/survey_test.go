package decide

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/ledger"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
)

// The events of testdata/dryrun:
//
//	create|change|same OBJECT   the render holds an object with this work
//	no-namespace                CreateNamespace has yet to create the destination
//	sync                        gives the dry runs and the writes, in order
func TestDryRunScenarios(t *testing.T) {
	runScenarios(t, "dryrun", func(t *testing.T) func(string, string) []string {
		var objects []string
		survey, works := NewSurvey(), map[string]Work{}
		return func(event, rest string) (out []string) {
			switch event {
			case "create", "change", "same":
				objects = append(objects, rest)
				works[strings.Fields(rest)[0]] = map[string]Work{"create": Creation, "change": Change}[event]
				return nil
			case "no-namespace":
				survey.Namespace = NamespaceMissing
				return nil
			}
			op := &model.Operation{}
			stages, l := SyncStages(targetOf(t, newOwner().App, objects...), op), ledger.New(nil, op)
			all := Tasks(stages)
			for _, task := range all {
				survey.Work[task.Key] = works[id(task.Ref)]
			}
			show := func(verb string, tasks []*Task, do func(*Task)) {
				for _, task := range tasks {
					do(task)
					verb += " " + id(task.Ref)
				}
				if len(tasks) > 0 {
					out = append(out, verb)
				}
			}
			check := func(task *Task) { survey.Checked[task.Key] = true }
			for _, stage := range stages {
				for _, tier := range stage.Tiers {
					if lone := survey.LoneWrite(tier); lone != nil {
						check(lone)
					}
					if show("dry-run", survey.DryRuns(l, "shop", all), check); survey.Namespace == NamespaceMissing {
						survey.Namespace, out = NamespacePresent, append(out, "create the namespace")
						show("dry-run", survey.DryRuns(l, "shop", all), check)
					}
					due := Filter(tier, func(task *Task) bool { return survey.Work[task.Key] != Nothing })
					show("write", due, func(task *Task) { l.Record(task.Result(v1alpha1.ResultSynced, "")) })
				}
			}
			objects, survey = nil, NewSurvey()
			return out
		}
	})
}

func TestWhatARejectionMeans(t *testing.T) {
	forbidden := func(text string) error { return apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New(text)) }
	denied, unserved := forbidden(`admission webhook "w" denied the request`), fmt.Errorf("kind is %w", connect.ErrNotServed)
	for name, c := range map[string]struct {
		task string
		err  error
		// inconclusive is of a dry run, grace and cause of a write.
		inconclusive bool
		grace        time.Duration
		cause        v1alpha1.TransientCause
	}{
		"invalid":                      {"ConfigMap/first", apierrors.NewBadRequest("no"), false, 0, ""},
		"denied":                       {"ConfigMap/first", denied, false, 0, ""},
		"denied after a creation":      {"ConfigMap/later", denied, true, 0, ""},
		"a webhook is down":            {"ConfigMap/first", apierrors.NewInternalError(errors.New("failed calling webhook")), true, webhookGrace, v1alpha1.CauseWebhook},
		"over quota":                   {"ConfigMap/first", forbidden("exceeded quota"), true, 0, v1alpha1.CauseQuota},
		"an unknown kind":              {"ConfigMap/first", unserved, false, 0, v1alpha1.CauseKind},
		"a kind that may come":         {"Job/optional", unserved, true, kindGrace, v1alpha1.CauseKind},
		"a kind that was just defined": {"Widget/new", unserved, false, kindGrace, v1alpha1.CauseKind},
		"a field of a changed CRD":     {"Widget/new", apierrors.NewBadRequest("unknown field"), false, schemaGrace, ""},
		"flotilla's own refusal":       {"Widget/new", syncerr.Refuse("no"), false, 0, ""},
	} {
		op := &model.Operation{}
		all := Tasks(SyncStages(targetOf(t, newOwner().App, "ConfigMap/first", "ConfigMap/later annotations: {sync-wave: 1}", "Widget/new",
			"Job/optional "+options("SkipDryRunOnMissingResource=true"), "CustomResourceDefinition/widgets spec: {group: example.com, names: {kind: Widget}}"), op))
		l, survey := ledger.New(nil, op), NewSurvey()
		survey.Work[all[0].Key] = Creation
		l.Record(all[0].Result(v1alpha1.ResultSynced, "created"))
		task := Filter(all, func(task *Task) bool { return id(task.Ref) == c.task })[0]
		grace, _ := Grace(l, task, c.err)
		if inconclusive, cause := survey.Inconclusive(all)(task, c.err), Rejection(l, task, c.err).Transient; inconclusive != c.inconclusive || grace != c.grace || cause != c.cause {
			t.Errorf("%s: got inconclusive %t, grace %s, cause %q", name, inconclusive, grace, cause)
		}
	}
}

func TestOutcome(t *testing.T) {
	failed := func(phase directive.Phase, cause v1alpha1.TransientCause) v1alpha1.ObjectResult {
		return v1alpha1.ObjectResult{ObjectRef: v1alpha1.ObjectRef{Kind: "Pod", Name: "a"}, SyncPhase: string(phase), Status: v1alpha1.ResultSyncFailed, Message: "no", Transient: cause}
	}
	wait, quota := syncerr.WaitFor(syncerr.Later, "a hook"), failed(directive.Sync, v1alpha1.CauseQuota)
	for _, c := range []struct {
		op   model.Operation
		err  error
		want string
	}{
		{model.Operation{}, wait, "Running 10s false: waiting for a hook"},
		{model.Operation{Terminate: true}, wait, "Terminating 10s false: waiting for a hook"},
		{model.Operation{}, errors.New("timeout"), "Running 2s false: waiting for cluster dev: timeout"},
		{model.Operation{}, syncerr.Refuse("no"), "Failed 0s false: no"},
		{model.Operation{Results: []v1alpha1.ObjectResult{quota}}, wait, "Running 10s false: on cluster dev, Pod a: no; waiting for a hook"},
		{model.Operation{Results: []v1alpha1.ObjectResult{quota}, Attempt: 1}, wait, "Running 10s false: waiting for a hook"},
		{model.Operation{Results: []v1alpha1.ObjectResult{quota, failed(directive.SyncFail, "")}}, syncerr.ErrFailed, "Failed 0s true: on cluster dev, Pod a: no; Pod a: no"},
		{model.Operation{Results: []v1alpha1.ObjectResult{quota, failed(directive.PreSync, "")}}, syncerr.ErrFailed, "Failed 0s false: on cluster dev, Pod a: no; Pod a: no"},
	} {
		p := Outcome("dev", &c.op, ledger.New(nil, &c.op), c.err)
		if got := fmt.Sprintf("%s %s %t: %s", p.Phase, p.RetryAfter, p.Transient, p.Message); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
