// Package install_test follows the docs, from an empty hub to a first rollout.
package install_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{Workloads: true}) }

var codeBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")

func read(t *testing.T, file string) string {
	data, err := os.ReadFile(file)
	e2e.Must(t, err)
	return string(data)
}

func TestGettingStarted(t *testing.T) {
	t.Parallel()
	hub := e2e.Own(t, "empty", sandbox.ClusterOptions{Workloads: true})
	members := []*sandbox.Cluster{e2e.Shared(t, "dev"), e2e.Shared(t, "prod")}
	e := e2e.NewOn(t, hub)
	// A Deployment gives up on its pods sooner than in the sample, to spare the test a minute.
	files, template := sampleFiles(t, "repository"), "charts/shop/templates/deployment.yaml"
	e.Commit(files)
	breakIt := gitserver.Files{
		"charts/shop/values.yaml": strings.Replace(files["charts/shop/values.yaml"], `"1.27"`, "missing", 1),
		template:                  strings.Replace(files[template], "progressDeadlineSeconds: 60", "progressDeadlineSeconds: 2", 1),
	}
	e.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: flotilla, labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	run := func(line string, code int, parts ...string) {
		t.Helper()
		result := e.RunWith(members, strings.Fields(line)[1:]...)
		if result.Code != code {
			t.Fatalf("%s: %+v", line, result)
		}
		for _, part := range parts {
			if !strings.Contains(result.Stdout+result.Stderr, part) {
				t.Errorf("%s: %q is missing from %+v", line, part, result)
			}
		}
	}
	run("flotilla doctor -n flotilla", 1, "fleetsets.flotilla.dev is missing", "may not get, list, watch")
	run("flotilla install -n flotilla", 1, "set image")
	run("flotilla install -n flotilla --image flotilla --set replica=5", 1, "replica")
	run("flotilla install -n flotilla --image flotilla --set storage.size=large", 1, "StatefulSet")
	run("flotilla doctor -n flotilla", 1, "fleetsets.flotilla.dev is missing")

	page := strings.NewReplacer(sampleRepoURL, e.Repo.URL, "$IMAGE", "flotilla").Replace(read(t, "../../../docs/getting-started.md"))
	var saved string
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		if block[1] == "yaml" {
			saved = block[2]
			continue
		}
		for line := range strings.Lines(block[2]) {
			switch {
			case line == "kubectl apply -n flotilla -f shop.yaml\n":
				e2e.Must(t, hub.Apply(t.Context(), "flotilla", saved))
			case strings.HasPrefix(line, "flotilla install"):
				run(line, 0, "3 of 3 replicas are updated, and 3 ready")
				run("flotilla doctor -n flotilla", 1, "no replica is active")
				// No node runs the pods, so a process does, as their ServiceAccount.
				replica, err := e.Sandbox.NewReplica(hub.ConfigFor("system:serviceaccount:flotilla:flotilla"), "flotilla", "flotilla-0")
				e2e.Must(t, err)
				e2e.Must(t, replica.Start(t.Context()))
			case strings.HasPrefix(line, "flotilla doctor"):
				e2e.Eventually(t, "the doctor finds nothing", func() error {
					if result := e.Run(strings.Fields(line)[1:]...); result.Code != 0 {
						return errors.New(result.Stdout + result.Stderr)
					}
					return nil
				})
			case strings.HasPrefix(line, "flotilla set refresh"):
				e.Commit(breakIt)
				run(line, 0)
			case strings.Contains(line, "# fails"):
				run(line[:strings.Index(line, "#")], 1, "step dev")
			case strings.HasPrefix(line, "flotilla rollout why"):
				e2e.Eventually(t, "why names the image", func() error {
					if why := e.CLI(strings.Fields(line)[1:]...); !strings.Contains(why, "ImagePullBackOff") || !strings.Contains(why, "shop-dev") {
						return errors.New(why)
					}
					return nil
				})
			case strings.HasPrefix(line, "flotilla "):
				run(line, 0)
			case !strings.HasPrefix(line, "make ") && !strings.HasPrefix(line, "skopeo "):
				t.Fatalf("the test cannot run %s", line)
			}
		}
	}
	for _, member := range members {
		e2e.Eventually(t, member.Name+" runs the good image", func() error {
			var web appsv1.Deployment
			if err := member.Client.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: "web"}, &web); err != nil {
				return err
			}
			if image := web.Spec.Template.Spec.Containers[0].Image; image != "nginx:1.27" || member.Name == "prod" && web.Generation != 1 {
				return fmt.Errorf("it has %s, at generation %d", image, web.Generation)
			}
			return nil
		})
	}

	e2e.Must(t, hub.Apply(t.Context(), "flotilla", strings.Replace(saved, "path: charts/shop", "path: nowhere", 1)))
	run("flotilla rollout wait shop -n flotilla", 1, "nowhere")
	run("flotilla doctor -n flotilla", 1, "sources: set shop", "nowhere")

	// A right that the values no longer give is taken away.
	deploy := client.ObjectKey{Name: "flotilla-flotilla-deploy"}
	run("flotilla install -n flotilla --image flotilla --set deployToHub=true --set teamNamespaces={default}", 0)
	e2e.Must(t, hub.Client.Get(t.Context(), deploy, &rbacv1.ClusterRoleBinding{}))
	run("flotilla install -n flotilla --image flotilla", 0, "deleted RoleBinding flotilla-flotilla-teams")
	if err := hub.Client.Get(t.Context(), deploy, &rbacv1.ClusterRoleBinding{}); !apierrors.IsNotFound(err) {
		t.Errorf("the binding of cluster-admin: %v", err)
	}
}
