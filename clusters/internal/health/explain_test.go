package health

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{Workloads: true}) }

// stage is a namespace on a real cluster, whose one object of interest is named web.
type stage struct {
	*testing.T
	cluster   *sandbox.Cluster
	namespace string
}

func newStage(t *testing.T) stage {
	t.Parallel()
	cluster := e2e.Shared(t, "dev")
	return stage{t, cluster, e2e.Namespace(t, cluster)}
}

func (s stage) apply(format string, args ...any) {
	s.Helper()
	if err := s.cluster.Apply(s.Context(), s.namespace, fmt.Sprintf(format, args...)); err != nil {
		s.Fatal(err)
	}
}

func (s stage) await(apiVersion, kind string, want v1alpha1.HealthCode, cause string) {
	s.Helper()
	reader := dynamic.NewForConfigOrDie(s.cluster.Config)
	e2e.Eventually(s, fmt.Sprintf("the %s is %s because of %q", kind, want, cause), func() error {
		obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
		if err := s.cluster.Client.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: "web"}, obj); err != nil {
			return err
		}
		if state, why := (*Assessor)(nil).Of(obj), Explain(s.Context(), reader, obj); state.Status != want || !regexp.MustCompile(cause).MatchString(why) {
			return fmt.Errorf("it is %s (%s) because of %q", state.Status, state.Message, why)
		}
		return nil
	})
}

// warn records the Event that a kubelet would on each pod with an image.
func (s stage) warn(image, reason, message string) {
	s.Helper()
	var pods corev1.PodList
	if err := s.cluster.Client.List(s.Context(), &pods, client.InNamespace(s.namespace)); err != nil {
		s.Fatal(err)
	}
	for _, p := range pods.Items {
		if p.Spec.Containers[0].Image != image {
			continue
		}
		if err := s.cluster.Client.Create(s.Context(), &corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, GenerateName: "web-"}, Type: corev1.EventTypeWarning, Reason: reason, Message: message,
			InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: s.namespace, Name: p.Name, UID: p.UID},
		}); err != nil {
			s.Fatal(err)
		}
	}
}

const workloadForm = `apiVersion: apps/v1
kind: %s
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: %q}]}
`

func TestAStuckDeploymentNamesItsNewestPodsFault(t *testing.T) {
	s := newStage(t)
	s.apply(workloadForm, "Deployment", "web:1")
	s.await("apps/v1", "Deployment", v1alpha1.HealthHealthy, "^$")

	s.apply(workloadForm, "Deployment", "web:9-missing")
	s.await("apps/v1", "Deployment", v1alpha1.HealthProgressing, `^pod web-\S+: ImagePullBackOff: .*web:9-missing`)
	s.warn("web:9-missing", "Failed", `Failed to pull image "web:9-missing": rpc error: code = NotFound desc = web:9-missing: not found`)
	s.await("apps/v1", "Deployment", v1alpha1.HealthProgressing, `^pod web-\S+: ImagePullBackOff: web:9-missing not found$`)

	s.apply(workloadForm, "Deployment", "web:3-hang")
	s.await("apps/v1", "Deployment", v1alpha1.HealthProgressing, "Running, and not ready")
	s.warn("web:3-hang", "Unhealthy", "Readiness probe failed: 503")
	s.await("apps/v1", "Deployment", v1alpha1.HealthProgressing, "Unhealthy: Readiness probe failed: 503")

	s.apply(workloadForm, "Deployment", "web:4")
	s.await("apps/v1", "Deployment", v1alpha1.HealthHealthy, "^$")
}

func TestAnEventOfAnEarlierFaultIsNoCause(t *testing.T) {
	s := newStage(t)
	s.apply(workloadForm, "Deployment", "web:1-hang")
	s.await("apps/v1", "Deployment", v1alpha1.HealthProgressing, "Running, and not ready")
	s.warn("web:1-hang", "FailedScheduling", "0/3 nodes are available")
	s.warn("web:1-hang", "FailedMount", "secret web not found")
	s.await("apps/v1", "Deployment", v1alpha1.HealthProgressing, "Running, and not ready")

	// The next revision gets no pod, so the pod that is left says nothing of it.
	s.warn("web:1-hang", "Unhealthy", "Readiness probe failed: 503")
	var web appsv1.Deployment
	e2e.Must(t, s.cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "web"}, &web))
	e2e.Must(t, s.cluster.Client.Create(t.Context(), &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "old"}, Type: corev1.EventTypeWarning, Reason: "ReplicaSetCreateError",
		InvolvedObject: corev1.ObjectReference{Kind: "Deployment", Namespace: s.namespace, Name: "web", UID: web.UID},
		LastTimestamp:  metav1.NewTime(time.Now().Add(-time.Minute)),
	}))
	e2e.Must(t, s.cluster.Client.Patch(t.Context(), &web, client.RawPatch(types.MergePatchType,
		[]byte(`{"spec": {"paused": true, "template": {"spec": {"containers": [{"name": "web", "image": "web:2"}]}}}}`)), client.FieldOwner(v1alpha1.FieldManager)))
	s.await("apps/v1", "Deployment", v1alpha1.HealthSuspended, "^$")
}

func TestAStatefulSetNamesItsCrashingPod(t *testing.T) {
	s := newStage(t)
	s.apply(workloadForm, "StatefulSet", "web:1-crash")
	s.await("apps/v1", "StatefulSet", v1alpha1.HealthProgressing, "^pod web-0: CrashLoopBackOff: .*web")
}

func TestAWorkloadWithoutPodsSaysWhy(t *testing.T) {
	s := newStage(t)
	s.apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}", s.namespace)
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		s.apply(workloadForm, kind, "web:1")
		s.await("apps/v1", kind, v1alpha1.HealthProgressing, "^FailedCreate: .*PodSecurity")
	}
}

func TestAFailedJobNamesItsExitCode(t *testing.T) {
	s := newStage(t)
	s.apply(`apiVersion: batch/v1
kind: Job
metadata: {name: web}
spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: "web:1-crash"}]}}}`)
	s.await("batch/v1", "Job", v1alpha1.HealthDegraded, `^pod web-\S+: container migrate exited with code \d+`)
}
