package rollout_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

const login = `
apiVersion: v1
kind: Secret
metadata: {name: login, labels: {argocd.argoproj.io/secret-type: repository}}
stringData: {url: "${REPO}", username: flotilla, password: %s}
`

// Each mistake comes together with a new image, so there is something that could be half applied.
func TestBadInputIsNamedAndChangesNoCluster(t *testing.T) {
	edit := func(old, with string) func(fleet) {
		return func(f fleet) { f.Apply(strings.Replace(rollingSet, old, with, 1)) }
	}
	for _, c := range []struct {
		name    string
		mistake func(fleet)
		want    []string
	}{
		{"invalid YAML", func(f fleet) {
			f.Commit(gitserver.Files{"web/extra.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra}\ndata:\n  a: b: c\n"})
		}, []string{"web/extra.yaml:5"}},
		{"a missing path", edit("path: web", "path: wbe"), []string{"path", "wbe"}},
		{"a missing branch", edit("targetRevision: main", "targetRevision: mian"), []string{"targetRevision", "mian"}},
		// A change of the Secret could reach the replica after the refresh.
		{"wrong credentials", func(f fleet) { f.Repo.RequireLogin("flotilla", "second-password") }, []string{"credentials", "Secret login"}},
		{"a template error", edit("{{.metadata.labels.env}}", "{{.metadata.labels.tier}}"), []string{"spec.template.metadata.labels.env", "tier"}},
		{"duplicate app names", edit("web-{{.name}}", "web-all"), []string{"spec.template.metadata.name", "web-all"}},
		{"an unknown cluster", edit(`name: "{{.name}}", namespace`, `name: "{{.name}}-west", namespace`), []string{"spec.destination.name", "dev-west"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFleet(t, steps...)
			f.Repo.RequireLogin("flotilla", "first-password")
			f.Apply(fmt.Sprintf(login, "first-password"))
			f.Start(1, "--poll-interval=1h")
			f.begin(rollingSet)

			start := time.Now()
			c.mistake(f)
			commit := f.push("web:v2")
			f.AwaitSet("web", fmt.Sprintf("names %q", c.want), func(set *v1alpha1.FleetSet) bool {
				ready := e2e.ReadyCondition(set.Status.Conditions)
				return set.Status.ObservedRefresh == set.Annotations[v1alpha1.AnnotationRefresh] && ready.Status == "False" && hasAll(ready.Message, c.want)
			})
			status := f.CLI("status", "web")
			if !hasAll(status, c.want) {
				t.Errorf("flotilla status does not name %q:\n%s", c.want, status)
			}
			if wait := f.Run("rollout", "wait", "web", "--revision", commit, "--timeout", "60s"); wait.Code == 0 || !hasAll(wait.Stderr, c.want) || strings.Contains(wait.Stderr, "timed out") {
				t.Errorf("flotilla rollout wait should fail at once and name %q, and gave %+v", c.want, wait)
			}
			f.mustNotHaveWritten(start)
			if text := status + f.Replicas[0].Log(); strings.Contains(text, "-password") {
				t.Errorf("a password is shown in\n%s", text)
			}

			if c.name == "wrong credentials" {
				f.Apply(fmt.Sprintf(login, "second-password"))
			}
			f.Apply(rollingSet)
			commit = f.Commit(gitserver.Files{"web/extra.yaml": "# Nothing is left here.\n"})
			f.RefreshSet("web")
			f.finish(commit, "web:v2")
		})
	}
}

// Polls of a set at rest only ask for revisions.
func TestASetAtRestStillFindsACommitAndAnOutage(t *testing.T) {
	f := newFleet(t, "dev")
	f.Start(1, "--poll-interval=1s")
	f.begin(set)
	rest := func() {
		before := f.Repo.Listings()
		e2e.Eventually(t, "three more polls have passed", func() error {
			if polls := f.Repo.Listings() - before; polls < 3 {
				return fmt.Errorf("%d have", polls)
			}
			return nil
		})
	}

	rest()
	f.AwaitRollout("web", f.Commit(version("web:v2")))
	f.mustRun("web:v2")

	rest()
	f.Repo.SetDown(true)
	f.AwaitSet("web", "names the outage", func(s *v1alpha1.FleetSet) bool {
		return e2e.ReadyCondition(s.Status.Conditions).Reason == v1alpha1.ReasonSourceUnavailable
	})
}
