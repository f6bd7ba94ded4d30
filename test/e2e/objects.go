package e2e

import (
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/sandbox"
)

// Expand replaces ${NAMESPACE} with the test's namespace and ${REPO} with the URL of Repo.
func (e *Env) Expand(text string) string {
	return strings.NewReplacer("${NAMESPACE}", e.Namespace, "${REPO}", e.Repo.URL).Replace(text)
}

// Apply expands YAML documents, and applies them to the test's namespace on the hub.
func (e *Env) Apply(manifests string) {
	e.T.Helper()
	Must(e.T, e.Hub.Apply(e.T.Context(), e.Namespace, e.Expand(manifests)))
}

// Get reads an object of the test's namespace.
func (e *Env) Get(cluster *sandbox.Cluster, name string, into client.Object) error {
	return cluster.Client.Get(e.T.Context(), client.ObjectKey{Namespace: e.Namespace, Name: name}, into)
}

// Patch applies a JSON merge patch to an object of the test's namespace. kind is an empty object.
func (e *Env) Patch(cluster *sandbox.Cluster, name string, kind client.Object, patch string) {
	e.T.Helper()
	kind.SetNamespace(e.Namespace)
	kind.SetName(name)
	Must(e.T, cluster.Client.Patch(e.T.Context(), kind, client.RawPatch(types.MergePatchType, []byte(patch))))
}

// RefreshSet has a set read its sources again, and returns the annotation's new value.
func (e *Env) RefreshSet(name string) string {
	e.T.Helper()
	return e.refresh(name, &v1alpha1.FleetSet{})
}

// RefreshApp is RefreshSet for an app.
func (e *Env) RefreshApp(name string) string {
	e.T.Helper()
	return e.refresh(name, &v1alpha1.FleetApp{})
}

func (e *Env) refresh(name string, kind client.Object) string {
	e.T.Helper()
	value := time.Now().Format(time.RFC3339Nano)
	e.Patch(e.Hub, name, kind, fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, v1alpha1.AnnotationRefresh, value))
	return value
}

// Await waits until an object of the test's namespace exists and is as wanted, and returns it.
func Await[T any, P interface {
	*T
	client.Object
}](e *Env, cluster *sandbox.Cluster, name, what string, wanted func(P) bool) P {
	e.T.Helper()
	var object P
	Eventually(e.T, fmt.Sprintf("%T %s on %s %s", object, name, cluster.Name, what), func() error {
		object = new(T)
		if err := e.Get(cluster, name, object); err != nil {
			return err
		}
		if !wanted(object) {
			return isNow{object}
		}
		return nil
	})
	return object
}

// AwaitGone waits until an object of the test's namespace does not exist. kind is an empty object.
func (e *Env) AwaitGone(cluster *sandbox.Cluster, name string, kind client.Object) {
	e.T.Helper()
	Eventually(e.T, fmt.Sprintf("%T %s on %s is gone", kind, name, cluster.Name), func() error {
		if err := e.Get(cluster, name, kind); !apierrors.IsNotFound(err) {
			return errors.Join(err, isNow{kind})
		}
		return nil
	})
}

// AwaitSet is Await for a FleetSet.
func (e *Env) AwaitSet(name, what string, wanted func(*v1alpha1.FleetSet) bool) *v1alpha1.FleetSet {
	e.T.Helper()
	return Await(e, e.Hub, name, what, wanted)
}

// AwaitApp is Await for a FleetApp.
func (e *Env) AwaitApp(name, what string, wanted func(*v1alpha1.FleetApp) bool) *v1alpha1.FleetApp {
	e.T.Helper()
	return Await(e, e.Hub, name, what, wanted)
}

// AwaitCluster is Await for a FleetCluster.
func (e *Env) AwaitCluster(name, what string, wanted func(*v1alpha1.FleetCluster) bool) *v1alpha1.FleetCluster {
	e.T.Helper()
	return Await(e, e.Hub, name, what, wanted)
}

// AwaitServed waits until a FleetCluster's owner has seen its present spec, is connected, and has checked its apps.
func (e *Env) AwaitServed(name string) *v1alpha1.FleetCluster {
	e.T.Helper()
	return e.AwaitCluster(name, "is served", func(c *v1alpha1.FleetCluster) bool {
		s := &c.Status
		return s.ObservedGeneration == c.Generation && s.Connection.State == v1alpha1.ConnectionConnected && s.CheckedEpoch == s.Epoch
	})
}

// AwaitRollout waits until a set has read a commit, and every step has proved the result.
func (e *Env) AwaitRollout(name, commit string) *v1alpha1.FleetSet {
	e.T.Helper()
	return e.AwaitSet(name, "has rolled out "+commit, func(set *v1alpha1.FleetSet) bool {
		return sandbox.HasRead(set, commit) && set.Status.Phase == v1alpha1.RolloutCompleted
	})
}

// ReadyCondition returns the Ready condition, or an empty one.
func ReadyCondition(conditions []metav1.Condition) metav1.Condition {
	for _, condition := range conditions {
		if condition.Type == v1alpha1.ConditionReady {
			return condition
		}
	}
	return metav1.Condition{}
}
