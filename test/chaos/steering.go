package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/chaos/check"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func (f *Fleet) shopStatus(ctx context.Context) (*v1alpha1.FleetSetStatus, error) {
	var set v1alpha1.FleetSet
	return &set.Status, f.Hub.Client.Get(ctx, client.ObjectKey{Namespace: f.Namespace, Name: "shop"}, &set)
}

// awaitShop waits until the set shop has made a release of the newest commit, and is as wanted.
func (f *Fleet) awaitShop(ctx context.Context, what string, wanted func(*v1alpha1.FleetSetStatus) bool) error {
	return await(ctx, "the set shop "+what, func() error {
		status, err := f.shopStatus(ctx)
		if err == nil && (!f.describesShop(commitOf(status, status.LatestRelease)) || !wanted(status)) {
			err = fmt.Errorf("it is %s at %s: %s", status.Phase, status.Release, e2e.ReadyCondition(status.Conditions).Message)
		}
		return err
	})
}

// describesShop reports whether a commit is the shop's newest, or a later one.
func (f *Fleet) describesShop(sha string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	at := func(sha string) int {
		return slices.IndexFunc(f.history.Commits, func(c check.Commit) bool { return c.SHA == sha })
	}
	return at(sha) >= at(f.shop.head)
}

func commitOf(status *v1alpha1.FleetSetStatus, release string) string {
	for _, record := range status.History {
		if record.Name == release && len(record.Revisions) > 0 {
			return record.Revisions[0]
		}
	}
	return ""
}

// record adds an action on the set shop to the history, and returns its index.
func (f *Fleet) record(action check.Action) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	action.Set, action.At = "shop", time.Now()
	f.history.Actions = append(f.history.Actions, action)
	f.note("act   %s, step %d, cluster %q, commit %q", action.Verb, action.Step, action.Cluster, action.Commit)
	return len(f.history.Actions) - 1
}

// act steers the set shop, and waits for the answer. An approval or a skip is of the present release.
func (f *Fleet) act(ctx context.Context, action check.Action) error {
	spec := v1alpha1.FleetActionSpec{Set: "shop", Action: v1alpha1.Action(action.Verb), Reason: "chaos", User: sandbox.UserAdmin}
	if action.Cluster != "" {
		spec.Clusters, spec.Revision = "name="+action.Cluster, action.Commit
	}
	if action.Step != 0 {
		err := await(ctx, "the hub gives the set", func() error {
			status, err := f.shopStatus(ctx)
			spec.Step, spec.Release, action.Commit = fmt.Sprint(action.Step), status.Release, commitOf(status, status.Release)
			return err
		})
		if err != nil {
			return err
		}
	}
	index := f.record(action)
	name := metav1.ObjectMeta{Namespace: f.Namespace, Name: fmt.Sprint("action-", index)}
	request := &v1alpha1.FleetAction{ObjectMeta: name, Spec: spec}
	object, status := client.Object(request), &request.Status
	if action.Verb == check.Approve {
		approval := &v1alpha1.FleetApproval{ObjectMeta: name, Spec: v1alpha1.FleetApprovalSpec{Set: spec.Set, Step: spec.Step, Release: spec.Release, User: spec.User}}
		object, status = approval, &approval.Status
	}
	if err := f.create(ctx, object); err != nil {
		return err
	}
	err := await(ctx, name.Name+" is answered", func() error {
		if err := f.Hub.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil || len(status.Conditions) > 0 {
			return err
		}
		return errors.New("it has no condition")
	})
	if ready := e2e.ReadyCondition(status.Conditions); err != nil || ready.Status != metav1.ConditionTrue {
		return errors.Join(err, fmt.Errorf("%s was not done: %s", action.Verb, ready.Message))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.history.Actions[index].Done = time.Now()
	return nil
}

// insist repeats an action that is refused, as one is that needs Git while that is down.
func (f *Fleet) insist(ctx context.Context, action check.Action) error {
	return await(ctx, string(action.Verb)+" is done", func() error { return f.act(ctx, action) })
}
