package engine

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/hookpod"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

func isJob(ref v1alpha1.ObjectRef) bool { return ref.Group == "batch" && ref.Kind == "Job" }
func isPod(ref v1alpha1.ObjectRef) bool { return ref.Group == "" && ref.Kind == "Pod" }

// podsOf lists the pods of a Job or a Pod. live is nil once the hook is gone.
func (e *Engine) podsOf(ctx context.Context, ref v1alpha1.ObjectRef, live *unstructured.Unstructured) ([]corev1.Pod, error) {
	options := metav1.ListOptions{LabelSelector: "job-name=" + ref.Name}
	if isPod(ref) {
		options = metav1.ListOptions{FieldSelector: "metadata.name=" + ref.Name}
	} else if live != nil {
		if selector, _, _ := unstructured.NestedStringMap(live.Object, "spec", "selector", "matchLabels"); len(selector) > 0 {
			options.LabelSelector = labels.FormatLabels(selector)
		}
	}
	list, err := e.Conn.Acting.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(ref.Namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &pods)
	return pods.Items, err
}

// progressOf tells how far an unfinished hook has come. What cannot be seen counts as begun: the work
// of a custom kind, and pods that may not be listed. The other kinds have no end to run to.
func (e *Engine) progressOf(ctx context.Context, hook *unstructured.Unstructured) (hookpod.Progress, error) {
	switch ref := mark.Ref(hook); {
	case plan.IsCustom(ref):
		return hookpod.Begun, nil
	case isJob(ref), isPod(ref):
		pods, err := e.podsOf(ctx, ref, hook)
		succeeded, _, _ := unstructured.NestedInt64(hook.Object, "status", "succeeded")
		if rejected(err) || succeeded > 0 {
			return hookpod.Begun, nil
		}
		return hookpod.Of(pods, time.Now()), err
	}
	return hookpod.Stalled, nil
}

// awaitEnd returns the wait for a hook that must not be interrupted, or nil for one that may be.
func (e *Engine) awaitEnd(ctx context.Context, name string, hook *unstructured.Unstructured) error {
	progress, err := e.progressOf(ctx, hook)
	switch {
	case err != nil, progress == hookpod.Stalled:
		return err
	case progress == hookpod.Starting:
		return waitFor(shortly, "%s, whose pod is starting", name)
	}
	return waitFor(later, "%s to finish, since it has begun to run", name)
}

// awaitPods waits until the pods of a deleted hook have stopped, so that no later run overlaps them.
func (e *Engine) awaitPods(ctx context.Context, result v1alpha1.ObjectResult, live *unstructured.Unstructured) error {
	if !isJob(result.ObjectRef) && !isPod(result.ObjectRef) {
		return nil
	}
	pods, err := e.podsOf(ctx, result.ObjectRef, live)
	if rejected(err) {
		return nil
	}
	for i := range pods {
		if pod := &pods[i]; !hookpod.Stopped(pod) {
			return waitFor(time.Second, "pod %s of the deleted %s to stop", pod.Name, subject(result))
		}
	}
	return err
}
