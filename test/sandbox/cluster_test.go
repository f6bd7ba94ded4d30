package sandbox_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/kubelet"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{Workloads: true, OwnEtcd: true}) }

// member gives the helpers of Env on the one cluster that these tests share.
func member(t *testing.T) (*e2e.Env, *sandbox.Cluster) {
	c := e2e.Shared(t, "member")
	return &e2e.Env{T: t, Namespace: e2e.Namespace(t, c)}, c
}

func workload(kind, name, image string) string {
	apiVersion, spec, restart := "apps/v1", fmt.Sprintf("selector: {matchLabels: {app: %s}}", name), "Always"
	if kind == "Job" {
		apiVersion, spec, restart = "batch/v1", "backoffLimit: 0", "Never"
	}
	return fmt.Sprintf(`---
apiVersion: %s
kind: %s
metadata: {name: %s}
spec:
  %s
  template:
    metadata: {labels: {app: %[3]s}}
    spec: {restartPolicy: %[5]s, containers: [{name: main, image: "%[6]s"}]}
`, apiVersion, kind, name, spec, restart, image)
}

func TestAnImageChoosesWhatBecomesOfItsPods(t *testing.T) {
	e, c := member(t)
	e2e.Must(t, c.Apply(t.Context(), e.Namespace, workload("Deployment", "good", "web:1")+workload("Deployment", "slow", "web:1-slow")+
		workload("Deployment", "crash", "web:1-crash")+workload("Deployment", "missing", "web:1-missing")+
		workload("Job", "passes", "task:1")+workload("Job", "fails", "task:1-crash")+workload("Job", "hangs", "task:1-hang")))

	for _, name := range []string{"good", "slow"} {
		e2e.Await(e, c, name, "is available", func(d *appsv1.Deployment) bool { return d.Status.AvailableReplicas == 1 })
	}
	for name, reason := range map[string]string{"crash": "CrashLoopBackOff", "missing": "ImagePullBackOff"} {
		e2e.Eventually(t, name+" waits", func() error {
			var pods corev1.PodList
			e2e.Must(t, c.Client.List(t.Context(), &pods, client.InNamespace(e.Namespace), client.MatchingLabels{"app": name}))
			if text := pods.String(); !strings.Contains(text, reason) {
				return fmt.Errorf("no %s in %s", reason, text)
			}
			return nil
		})
	}
	e2e.Await(e, c, "passes", "has succeeded", func(j *batchv1.Job) bool { return j.Status.CompletionTime != nil })
	e2e.Await(e, c, "fails", "has failed", func(j *batchv1.Job) bool { return j.Status.Failed == 1 })
	e2e.Await(e, c, "hangs", "runs", func(j *batchv1.Job) bool { return j.Status.Active == 1 })

	c.Kubelet.Override(e.Namespace, "task:1-hang", kubelet.Ready)
	e2e.Await(e, c, "hangs", "has succeeded", func(j *batchv1.Job) bool { return j.Status.CompletionTime != nil })
	c.Kubelet.Override(e.Namespace, "web:1", kubelet.Crash)
	e2e.Await(e, c, "good", "is unavailable", func(d *appsv1.Deployment) bool { return d.Status.AvailableReplicas == 0 })

	e2e.Must(t, c.Client.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: e.Namespace}}))
	e.AwaitGone(c, "good", &appsv1.Deployment{})
}

func TestTheAuditLogTellsWritesFromDryRunsAndReads(t *testing.T) {
	e, c := member(t)
	front := c.Intercept(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/refused") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		cluster.ServeHTTP(w, r)
	})
	defer front.Close()
	config := c.ConfigFor("tester", sandbox.GroupMasters)
	config.Host = front.URL
	maps := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps(e.Namespace)

	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}, Data: map[string]string{"color": "teal"}}
	for _, dryRun := range [][]string{{"All"}, nil} {
		_, err := maps.Create(t.Context(), settings, metav1.CreateOptions{DryRun: dryRun})
		e2e.Must(t, err)
	}
	e2e.Must(t, maps.Delete(t.Context(), "settings", metav1.DeleteOptions{DryRun: []string{"All"}}))
	if _, err := maps.Get(t.Context(), "refused", metav1.GetOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("the interceptor's answer was %v", err)
	}
	list, err := maps.List(t.Context(), metav1.ListOptions{})
	e2e.Must(t, err)
	watch, err := maps.Watch(t.Context(), metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	e2e.Must(t, err)
	watch.Stop()

	e2e.Eventually(t, "the log has five requests", func() error {
		got := e2e.Audit(t, c).By("tester").In(e.Namespace)
		if len(got) != 5 || len(got.Writes()) != 1 || len(got.Writes().Containing("teal")) != 1 || len(got.Where(sandbox.Request.IsList)) != 1 {
			return fmt.Errorf("it has\n%s", got)
		}
		return nil
	})
}

func TestTheAuditLogWaitsForAWriteThatIsUnderWay(t *testing.T) {
	e, c := member(t)
	sender, err := rest.HTTPClientFor(c.ConfigFor("slow", sandbox.GroupMasters))
	e2e.Must(t, err)
	// The server cannot answer before it has the body.
	body, sent := io.Pipe()
	go func() {
		if response, err := sender.Post(c.URL()+"/api/v1/namespaces/"+e.Namespace+"/configmaps", "application/json", body); err == nil {
			response.Body.Close()
		}
	}()
	e2e.Eventually(t, "the write has arrived", func() error {
		log, err := os.ReadFile(c.AuditFile())
		if err == nil && !strings.Contains(string(log), `"username":"slow"`) {
			err = errors.New("the log lacks it")
		}
		return err
	})
	time.AfterFunc(100*time.Millisecond, func() {
		fmt.Fprint(sent, `{"metadata": {"name": "late"}}`)
		sent.Close()
	})
	if got := e2e.Audit(t, c).By("slow").Writes().Accepted(); len(got) != 1 {
		t.Errorf("want the one write, got:\n%s", got)
	}
}

func TestARestoredClusterForgetsLaterWrites(t *testing.T) {
	e, c := member(t)
	create := func(name string) *corev1.ConfigMap {
		object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: name}}
		e2e.Must(t, c.Client.Create(t.Context(), object))
		return object
	}
	first := create("first")
	create("before")
	snapshot, err := c.Snapshot()
	e2e.Must(t, err)
	create("after")
	e2e.Must(t, c.Restore(t.Context(), snapshot))
	e2e.Must(t, e.Get(c, "before", &corev1.ConfigMap{}))
	if err := e.Get(c, "after", &corev1.ConfigMap{}); !apierrors.IsNotFound(err) {
		t.Errorf("reading the later object gave %v", err)
	}

	e2e.Must(t, c.Compact(t.Context()))
	exact := &metav1.ListOptions{ResourceVersion: first.ResourceVersion, ResourceVersionMatch: metav1.ResourceVersionMatchExact}
	if err := c.Client.List(t.Context(), &corev1.ConfigMapList{}, &client.ListOptions{Raw: exact}); !apierrors.IsResourceExpired(err) {
		t.Errorf("a list from before the compaction gave %v", err)
	}
}
