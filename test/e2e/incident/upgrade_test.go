package incident_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/programs"
)

// replace runs a replica on another build, and waits until the ring has settled.
func replace(e *e2e.Env, replica *sandbox.Replica, build func() (string, error)) {
	e.T.Helper()
	e2e.Must(e.T, replica.Stop())
	replica.Build = build
	e2e.Must(e.T, replica.Start(e.T.Context()))
	for name := range e.Members {
		e.AwaitCluster(name, "is checked", func(c *v1alpha1.FleetCluster) bool {
			return c.Status.Owner != "" && c.Status.CheckedEpoch == c.Status.Epoch
		})
	}
}

// awaitApproval returns the release, other than past, for which prod waits to be approved.
func awaitApproval(e *e2e.Env, past string) string {
	e.T.Helper()
	return e.AwaitSet("shop", "waits for an approval", func(s *v1alpha1.FleetSet) bool {
		return s.Status.Release != past && s.Status.WaitingFor != nil && s.Status.WaitingFor.Reason == v1alpha1.WaitApproval
	}).Status.Release
}

func TestTwoBuildsShareARingInTheMiddleOfARollout(t *testing.T) {
	t.Parallel()
	_, err := programs.NextFlotilla()
	e2e.Must(t, err)
	e := e2e.New(t, "dev", "prod")
	replicas := e.Start(2)
	e.Commit(settings)
	commit := e.Commit(workload)
	e.Apply(fleetSet("shop", devThenProd("approval: true")))
	release := awaitApproval(e, "")

	since := time.Now()
	for _, replica := range replicas {
		replace(e, replica, programs.NextFlotilla)
	}
	replace(e, replicas[0], programs.Flotilla)
	awaitApproval(e, "")
	e2e.WantNone(t, "write for an upgrade or a downgrade", writesSince(e, since))

	e.CLI("rollout", "approve", "shop", "--step", "prod", "--release", release)
	e.AwaitRollout("shop", commit)
	e2e.WantNone(t, "write to the step that was done", e.Requests("dev").Since(since).Writes())
}

func TestARenderThatChangesWithTheBuildGoesThroughTheSteps(t *testing.T) {
	t.Parallel()
	_, err := programs.NextFlotilla()
	e2e.Must(t, err)
	e := e2e.New(t, "dev", "prod")
	replica := e.Start(1)[0]
	e.Commit(settings)
	commit := e.Commit(gitserver.Files{"chart/templates/helm.yaml": `
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-helm}
data: {version: {{ .Capabilities.HelmVersion.Version }}}
`})
	e.Apply(fleetSet("shop", devThenProd("approval: true")) + "---" + fleetApp("lone", ""))
	first := awaitApproval(e, "")
	e.CLI("rollout", "approve", "shop", "--step", "prod")
	e.AwaitRollout("shop", commit)
	awaitReady(e, "lone")

	since := time.Now()
	replace(e, replica, programs.NextFlotilla)
	awaitApproval(e, first)
	awaitVersion(e, "dev", "shop-dev-helm", programs.NextHelm)
	awaitReason(e, "shop-prod", v1alpha1.ReasonRenderChanged)
	awaitReason(e, "lone", v1alpha1.ReasonRenderChanged)
	e.Refused("renders the deployed revision differently", "app", "sync", "shop-prod")

	// What renders as before goes on healing, and no repair brings the new render along.
	e.Patch(e.Member("prod"), "shop-prod-helm", &corev1.ConfigMap{}, `{"data": {"version": "by-hand"}}`)
	edit(e, "prod", "shop-prod")
	awaitVersion(e, "prod", "shop-prod", "v1")
	e2e.WantNone(t, "early write", e.Requests("prod").Since(since).Containing(programs.NextHelm).Writes())
	e2e.WantNone(t, "write for the lone app", e.Requests("dev").Since(since).For("configmaps", "lone-helm").Writes())

	e.CLI("rollout", "approve", "shop", "--step", "prod")
	awaitVersion(e, "prod", "shop-prod-helm", programs.NextHelm)
	if set := e.AwaitRollout("shop", commit); len(set.Status.History) != 2 {
		t.Errorf("the upgrade should have made one release: %+v", set.Status.History)
	}
	e.CLI("app", "sync", "lone")
	awaitVersion(e, "dev", "lone-helm", programs.NextHelm)
}
