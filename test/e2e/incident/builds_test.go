package incident_test

import (
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
	"flotilla.dev/flotilla/test/sandbox/programs"
)

// showsHelm renders differently under the second build.
var showsHelm = gitserver.Files{"chart/templates/helm.yaml": `
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-helm}
data: {version: {{ .Capabilities.HelmVersion.Version }}}
`}

func TestAStepIsHeldOnlyWhileItsBuildRendersWhatNoStepHasProved(t *testing.T) {
	t.Parallel()
	_, err := programs.NextFlotilla()
	e2e.Must(t, err)
	e := e2e.New(t, "dev", "prod")
	replicas := map[string]*sandbox.Replica{}
	for _, name := range []string{"dev", "prod"} {
		replicas[name] = e.NewReplica("--labels=serves=" + name)
	}
	replicas["prod"].Build = programs.NextFlotilla
	for _, replica := range replicas {
		e2e.Must(t, replica.Start(t.Context()))
	}
	for name := range replicas {
		e.AwaitCluster(name, "exists", func(*v1alpha1.FleetCluster) bool { return true })
		e.Patch(e.Hub, name, &v1alpha1.FleetCluster{}, `{"spec": {"replicaSelector": {"matchLabels": {"serves": "`+name+`"}}}}`)
	}
	for name, id := range map[string]string{"dev": "r0", "prod": "r1"} {
		e.AwaitCluster(name, "is served by "+id, func(c *v1alpha1.FleetCluster) bool {
			return c.Status.Owner == id && c.Status.CheckedEpoch == c.Status.Epoch
		})
	}

	// The builds differ, and their renders agree but for a made-up password.
	e.Commit(settings)
	commit := e.Commit(workload)
	e.Apply(fleetSet("shop", devThenProd("")))
	e.AwaitRollout("shop", commit)
	awaitVersion(e, "prod", "shop-prod", "v1")

	// This set's first release is given before anyone knows which build renders its prod.
	since := time.Now()
	e.Commit(version("v2"))
	commit = e.Commit(showsHelm)
	e.RefreshSet("shop")
	e.Apply(fleetSet("till", devThenProd("")))
	for _, set := range []string{"shop", "till"} {
		held := e.AwaitSet(set, "finds that the renders differ", func(s *v1alpha1.FleetSet) bool {
			return sandbox.HasRead(s, commit) && s.Status.WaitingFor != nil && strings.Contains(s.Status.WaitingFor.Message, "render it differently")
		})
		e2e.WantText(t, held.Status.WaitingFor.Message, "step prod: app "+set+"-prod would be rendered by build")
	}
	e2e.WantNone(t, "write of a render that no step has proved", e.Requests("prod").Since(since).Writes())

	replace(e, replicas["dev"], programs.NextFlotilla)
	for _, set := range []string{"shop", "till"} {
		awaitVersion(e, "prod", set+"-prod-helm", programs.NextHelm)
		dev := e.Requests("dev").For("configmaps", set+"-dev-helm").Containing(programs.NextHelm).Writes()
		prod := e.Requests("prod").For("configmaps", set+"-prod-helm").Writes()
		if len(dev) == 0 || len(prod) > 0 && prod[0].Received.Before(dev[0].Answered) {
			t.Errorf("prod had the new render before dev:\n%s\n%s", dev, prod)
		}
		e.AwaitRollout(set, commit)
	}
}
