package sync_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/kubelet"
)

func TestAnAppShowsItsClusterByTheNameThatDestinationsUse(t *testing.T) {
	t.Parallel()
	e := e2e.New(t, "prod")
	dev := e2e.Shared(t, "dev")
	e2e.Must(t, dev.CreateNamespace(t.Context(), e.Namespace))
	secret := sandbox.ClusterSecret(e.Namespace, "dev", e.MemberConfig(dev, ""), nil)
	secret.Name, e.Members["dev"] = "cluster-dev", dev
	e2e.Must(t, e.Hub.Client.Create(t.Context(), secret))
	e.Start(1)
	e.Commit(gitserver.Files{"shop/a.yaml": configMap("a", "1"), "shop/smoke.yaml": hook("smoke", "PostSync")})
	dev.Kubelet.Override(e.Namespace, "smoke", kubelet.Crash)
	e.Apply(fleetApp("shop", automated))
	if status := awaitCause(e, "shop", v1alpha1.ReasonSyncFailed).Status; status.Cluster != "cluster-dev" || status.ClusterName != "dev" {
		t.Errorf("the status has cluster %q and clusterName %q", status.Cluster, status.ClusterName)
	}
	var shown string
	e2e.Eventually(t, "the failure has an Event", func() error {
		var events corev1.EventList
		if err := e.Hub.Client.List(t.Context(), &events, client.InNamespace(e.Namespace)); err != nil {
			return err
		}
		for _, each := range events.Items {
			if each.Reason == v1alpha1.ReasonSyncFailed {
				shown = each.Message
				return nil
			}
		}
		return errNotYet
	})
	shown += e.CLI("app", "list") + e.CLI("app", "get", "shop")

	e.Patch(e.Hub, "shop", &v1alpha1.FleetApp{}, `{"spec": {"destination": {"name": "prod"}}}`)
	e.AwaitApp("shop", "has moved", func(app *v1alpha1.FleetApp) bool { return len(app.Status.LeftBehind) == 1 })
	shown += e.CLI("app", "list") + e.CLI("app", "get", "shop")
	if e2e.WantText(t, shown, "operation 1 on cluster dev", "1 object on cluster dev"); strings.Contains(shown, "cluster-dev") {
		t.Errorf("the Secret's name is shown:\n%s", shown)
	}
}
