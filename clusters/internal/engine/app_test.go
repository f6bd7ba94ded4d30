package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/test/e2e"
)

// app plays the app controller's part: it keeps the inventory and the operation between calls.
type app struct {
	*site
	clusters.App
	op clusters.Operation
	// stored is what the last checkpoint put on the hub.
	stored clusters.Progress
	call   func(context.Context, clusters.App, clusters.Operation) (clusters.Progress, error)
}

func (s *site) app(name string, options ...string) *app {
	a := &app{site: s, App: clusters.App{Name: s.ns + "/" + name, UID: types.UID(s.ns + name), Spec: &v1alpha1.FleetAppSpec{
		Destination: v1alpha1.Destination{Namespace: s.ns},
		SyncPolicy:  &v1alpha1.SyncPolicy{SyncOptions: options},
	}}}
	a.Elsewhere = func(ref v1alpha1.ObjectRef) (string, bool) {
		for _, other := range s.apps {
			if other != a && slices.ContainsFunc(other.Objects, func(obj *unstructured.Unstructured) bool {
				return obj.GetKind() == ref.Kind && obj.GetName() == ref.Name
			}) {
				return other.Name, true
			}
		}
		return "", false
	}
	s.apps = append(s.apps, a)
	return a
}

func (a *app) render(manifests ...string) *app {
	a.t.Helper()
	a.Objects = a.parse(manifests...)
	return a
}

// begin starts a new operation: a final attempt, with pruning.
func (a *app) begin(changes ...func(*clusters.Operation)) *app {
	number := a.op.Number + 1
	a.op = clusters.Operation{
		ID: fmt.Sprint(a.UID, "-", number), Number: number, StartedAt: time.Now(), Final: true,
		Request: v1alpha1.SyncOperation{Prune: true},
		Checkpoint: func(_ context.Context, progress clusters.Progress) error {
			a.stored = progress
			return nil
		},
	}
	a.stored = clusters.Progress{Inventory: a.Inventory}
	a.call = func(ctx context.Context, app clusters.App, op clusters.Operation) (clusters.Progress, error) {
		return a.cluster.Sync(ctx, app, op)
	}
	for _, change := range changes {
		change(&a.op)
	}
	return a
}

func (a *app) beginDeletion(changes ...func(*clusters.Operation)) *app {
	a.begin(changes...).call = a.cluster.Delete
	return a
}

func heal(op *clusters.Operation)     { op.Heal = true }
func retrying(op *clusters.Operation) { op.Final = false }

// crash loses all that is not on the hub.
func (a *app) crash() {
	a.op.Results, a.op.Event, a.Inventory = a.stored.Results, a.stored.Event, a.stored.Inventory
	a.failOver()
}

func (a *app) pass() clusters.Progress {
	a.t.Helper()
	progress, err := a.call(a.t.Context(), a.App, a.op)
	e2e.Must(a.t, err)
	a.op.Results, a.op.Event, a.Inventory = progress.Results, progress.Event, progress.Inventory
	return progress
}

// until makes passes until the operation has the phase and a message with all the words.
func (a *app) until(phase v1alpha1.OperationPhase, words ...string) (progress clusters.Progress) {
	a.t.Helper()
	e2e.Eventually(a.t, fmt.Sprint("the operation is ", phase), func() error {
		a.t.Helper()
		progress = a.pass()
		err := lacks(progress.Message, a.site, words)
		if progress.Phase != phase {
			err = fmt.Errorf("it is %s: %s", progress.Phase, progress.Message)
		}
		if err != nil && progress.Phase.Completed() {
			a.t.Fatal(err)
		}
		return err
	})
	return progress
}

func lacks(message string, s *site, words []string) error {
	for _, word := range words {
		if !strings.Contains(message, s.expand(word)) {
			return fmt.Errorf("%q lacks %q", message, word)
		}
	}
	return nil
}

func (a *app) succeeds() clusters.Progress {
	a.t.Helper()
	return a.until(v1alpha1.OperationSucceeded)
}

func (a *app) fails(words ...string) clusters.Progress {
	a.t.Helper()
	return a.until(v1alpha1.OperationFailed, words...)
}

func (a *app) waits(words ...string) {
	a.t.Helper()
	a.until(v1alpha1.OperationRunning, words...)
}

// sync deploys the manifests, after which the app must read Synced.
func (a *app) sync(manifests ...string) *app {
	a.t.Helper()
	a.render(manifests...).begin().succeeds()
	a.reads(v1alpha1.SyncSynced)
	return a
}

func (a *app) compares(what string, check func(clusters.Comparison) error) (comparison clusters.Comparison) {
	a.t.Helper()
	e2e.Eventually(a.t, what, func() (err error) {
		if comparison, err = a.cluster.Compare(a.t.Context(), a.App); err != nil {
			return err
		}
		a.Inventory = comparison.Inventory
		return check(comparison)
	})
	return comparison
}

func (a *app) reads(code v1alpha1.SyncCode, words ...string) clusters.Comparison {
	a.t.Helper()
	return a.compares(fmt.Sprint("the app reads ", code), func(c clusters.Comparison) error {
		if c.Sync != code {
			return fmt.Errorf("it is %s: %s", c.Sync, c.Message)
		}
		return lacks(c.Message, a.site, words)
	})
}

func (a *app) isHealth(code v1alpha1.HealthCode, words ...string) clusters.Comparison {
	a.t.Helper()
	return a.compares(fmt.Sprint("the app is ", code), func(c clusters.Comparison) error {
		if c.Health.Status != code {
			return fmt.Errorf("it is %s: %s", c.Health.Status, c.Health.Message)
		}
		return lacks(c.Health.Message, a.site, words)
	})
}

// staysSynced checks the comparison by a new owner, whose cache cannot lag behind an edit.
func (a *app) staysSynced() {
	a.t.Helper()
	a.failOver()
	a.reads(v1alpha1.SyncSynced)
}

func (a *app) confirm(at time.Time) {
	a.Annotations = map[string]string{v1alpha1.AnnotationDeletionApproved: at.Format(time.RFC3339)}
}
