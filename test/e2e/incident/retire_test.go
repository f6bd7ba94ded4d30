package incident_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestADeadClusterIsRetiredAndLaterAdoptedAsItRuns(t *testing.T) {
	t.Parallel()
	e := e2e.New(t)
	dev := e2e.Shared(t, "dev")
	link := e.Proxy(dev)
	e.Register("dev", dev, link.URL(), nil)
	e.Start(1)
	e.Commit(settings)
	commit := e.Commit(workload)
	e.Apply(fleetSet("shop", ""))
	e.AwaitRollout("shop", commit)
	before, since := footprintOf(e), time.Now()

	link.Cut()
	e.AwaitCluster("dev", "is dead", func(c *v1alpha1.FleetCluster) bool {
		return c.Status.Connection.State == v1alpha1.ConnectionDisconnected
	})
	e.Refused("still has apps (shop-dev)", "cluster", "remove", "dev")
	e.Refused("not connected", "cluster", "remove", "dev", "--cascade")
	e.CLI("cluster", "remove", "dev", "--force")
	e.AwaitGone(e.Hub, "shop-dev", &v1alpha1.FleetApp{})
	e2e.Eventually(t, "the set warns of what stays", func() error {
		var events corev1.EventList
		err := e.Hub.Client.List(t.Context(), &events, client.InNamespace(e.Namespace), client.MatchingFields{"reason": "ObjectsLeftBehind", "type": corev1.EventTypeWarning})
		if err == nil && (len(events.Items) != 1 || !strings.Contains(events.Items[0].Message, "objects stay on cluster dev")) {
			err = fmt.Errorf("the Events are %v", events.Items)
		}
		return err
	})

	e.Register("dev", dev, "", nil)
	awaitReady(e, "shop-dev")
	before.wantUndisturbed(e, since)

	e.CLI("cluster", "remove", "dev", "--force")
	e.AwaitGone(e.Hub, "shop-dev", &v1alpha1.FleetApp{})
	before.wantUndisturbed(e, since)
}

func TestARebuiltClusterIsFilledInOrderAndACascadeEmptiesItInReverse(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "dev")
	e.Start(1)
	commit := e.Commit(settings)
	unhealing := strings.Replace(fleetSet("shop", "dependsOn: [base]"), "selfHeal: true", "selfHeal: false", 1)
	e.Apply(fleetSet("base", "") + "---" + unhealing + "---" + fleetApp("lone", ""))
	e.AwaitRollout("shop", commit)

	// While base cannot reach the new cluster, nothing that depends on it may.
	e.CLI("suspend", "set", "base", "--reason", "to make the order show")
	awaitReason(e, "base-dev", v1alpha1.ReasonWritesSuspended)
	rebuilt := e2e.Shared(t, "prod")
	e2e.Must(t, rebuilt.CreateNamespace(t.Context(), e.Namespace))
	e2e.Must(t, e.Hub.Client.Update(t.Context(), sandbox.ClusterSecret(e.Namespace, "dev", e.MemberConfig(rebuilt, ""), map[string]string{"env": "dev"})))
	e.Members["dev"] = rebuilt
	awaitReason(e, "shop-dev", v1alpha1.ReasonWaitingForDependencies)
	awaitVersion(e, "dev", "lone", "v1")
	e.CLI("resume", "set", "base", "--yes")
	awaitVersion(e, "dev", "shop-dev", "v1")
	awaitReady(e, "shop-dev", "base-dev", "lone")
	wantOrder(e, e.Requests("dev").Writes(), "base-dev", "shop-dev")

	e.CLI("cluster", "remove", "dev", "--cascade", "--reason", "closing the region")
	wantOrder(e, deletes(e.Requests("dev")), "shop-dev", "base-dev")
	for _, name := range []string{"base-dev", "shop-dev", "lone"} {
		e.AwaitGone(rebuilt, name, &corev1.ConfigMap{})
		e.AwaitGone(e.Hub, name, &v1alpha1.FleetApp{})
	}
}

// wantOrder checks that one ConfigMap's requests were answered before the other's first arrived.
func wantOrder(e *e2e.Env, requests sandbox.Requests, first, second string) {
	e.T.Helper()
	a, b := requests.For("configmaps", first), requests.For("configmaps", second)
	if len(a) == 0 || len(b) == 0 || b[0].Received.Before(a[len(a)-1].Answered) {
		e.T.Errorf("%s should come before %s:\n%s", first, second, requests)
	}
}
