package notify

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

type status = v1alpha1.FleetSetStatus

func waits(release, step, reason string) status {
	return status{Release: release, Phase: v1alpha1.RolloutBlocked, WaitingFor: &v1alpha1.Wait{Step: step, Reason: v1alpha1.WaitReason(reason), Message: reason}}
}

func moving(release string) status { return waits(release, "dev", "AppProgressing") }

func complete(release string) status {
	return status{Release: release, CompletedRelease: release, Phase: v1alpha1.RolloutCompleted}
}

func back(to, user string, phase v1alpha1.RolloutPhase) status {
	return status{Release: to, CompletedRelease: to, Phase: phase, Rollback: &v1alpha1.Rollback{From: "r2", Record: v1alpha1.Record{User: user}}}
}

func broken(reason string) status {
	s := waits("", "", reason)
	s.Phase = v1alpha1.RolloutError
	return s
}

// replay writes each status twice, as an owner does that finds nothing new.
func replay(statuses ...status) journal {
	set := &v1alpha1.FleetSet{}
	for _, next := range statuses {
		for range 2 {
			next.Notifications = append(journal(set.Status.Notifications), happened(set, &next, time.Now())...).trimmed()
			set.Status = next
		}
	}
	return set.Status.Notifications
}

func TestEachTurnOfARolloutIsOneEvent(t *testing.T) {
	aborted, finished := moving("r2"), moving("r3")
	aborted.Aborted, finished.CompletedRelease = &v1alpha1.Record{}, "r2"
	for want, statuses := range map[string][]status{
		"Started r2, Completed r2":            {moving("r2"), complete("r2"), waits("r2", "dev", "AppFailed"), complete("r2")},
		"Started r2, Failed r2, Completed r2": {moving("r2"), waits("r2", "dev", "AppFailed"), moving("r2"), waits("r2", "dev", "StepFailed"), complete("r2")},
		"Started r2, WaitingForApproval r2, WaitingForApproval r2": {
			waits("r2", "a", "Approval"), moving("r2"), waits("r2", "a", "Approval"), waits("r2", "b", "Approval")},
		"Started r2, Superseded r2, Started r3":               {moving("r2"), moving("r3")},
		"Started r2, Completed r2, Started r3":                {moving("r2"), finished},
		"Started r2, Aborted r2, Started r3":                  {moving("r2"), aborted, moving("r3")},
		"Started r2, Failed r2, RolledBack r2 r1":             {moving("r2"), back("r1", "", v1alpha1.RolloutRolledBack)},
		"Started r2, Failed r2, RolledBack r2 r1, Started r2": {moving("r2"), back("r1", "", v1alpha1.RolloutRollingBack), moving("r2")},
		"Started r2, Completed r2, RolledBack r2 r1, RolledBack r2 r0": {
			complete("r2"), back("r1", "ops", v1alpha1.RolloutCompleted), back("r1", "ops", v1alpha1.RolloutRolledBack), back("r0", "ops", v1alpha1.RolloutRolledBack)},
		"Failed": {broken(v1alpha1.ReasonInvalidSpec), broken(v1alpha1.ReasonSourceUnavailable), broken(v1alpha1.ReasonInvalidSpec)},
		"":       {broken(v1alpha1.ReasonSourceUnavailable)},
	} {
		var got []string
		ids := map[string]bool{}
		for i, n := range replay(statuses...) {
			got = append(got, strings.TrimSpace(fmt.Sprintln(n.Event, n.Release, n.RolledBackTo)))
			if ids[n.ID] || replay(statuses...)[i].ID != n.ID {
				t.Errorf("%s: the ID of event %d is taken, or not stable", want, i)
			}
			ids[n.ID] = true
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestOldEventsGoButNotThoseOfTheLastRollout(t *testing.T) {
	statuses := []status{complete("r1")}
	for step := range kept + 5 {
		statuses = append(statuses, waits("r2", fmt.Sprint(step), "Approval"))
	}
	if j := replay(statuses...); len(j) != kept+6 || j[0].Event != v1alpha1.EventStarted || j[0].Release != "r2" {
		t.Errorf("a long rollout leaves %+v", j)
	}
	if j := replay(append(statuses, complete("r3"))...); len(j) != kept {
		t.Errorf("%d events are left", len(j))
	}
}

// chatAndGitHub holds the Secrets of two receivers.
type chatAndGitHub struct{ client.Reader }

func (chatAndGitHub) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	for _, kind := range []string{github, slack} {
		secrets := list.(*corev1.SecretList)
		secrets.Items = append(secrets.Items, corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: kind}, Data: map[string][]byte{"type": []byte(kind)}})
	}
	return nil
}

func TestADeletionWithoutAReleaseAsksForItsApprovalOnce(t *testing.T) {
	now, set := time.Unix(1e9, 0), &v1alpha1.FleetSet{}
	outbox := Outbox{Secrets: chatAndGitHub{}, Now: func() time.Time { return now }, Revisions: func(string) []v1alpha1.ResolvedRevision { return nil }}
	write := func(next status, want string) {
		t.Helper()
		var err error
		if next.Notifications, err = outbox.Record(t.Context(), set, &next); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, n := range next.Notifications {
			for _, d := range n.Deliveries {
				if n.At.Time.Equal(now) {
					got = append(got, fmt.Sprintf("%s to %s", n.Event, d.Receiver))
				}
			}
		}
		if strings.Join(got, ", ") != want || len(next.Notifications) > kept {
			t.Fatalf("got %q in %d events, want %q", got, len(next.Notifications), want)
		}
		set.Status, now = next, now.Add(time.Second)
	}
	write(moving("r1"), "Started to github, Started to slack")
	write(complete("r1"), "Completed to github, Completed to slack")
	for range 2 * kept {
		asks := waits("r1", "prod", "Approval")
		asks.CompletedRelease, asks.Removal = "r1", &v1alpha1.Removal{Since: metav1.NewTime(now)}
		write(asks, "WaitingForApproval to slack")
		write(waits("r1", "prod", "Paused"), "")
		write(asks, "")
	}
	write(moving("r2"), "Started to github, Started to slack")
}
