package health

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
)

// maxRead bounds the pods or Events that one explanation reads.
const maxRead = 500

// Explain reads an unhealthy object's pods and Events, and returns the present cause or "".
func Explain(ctx context.Context, client dynamic.Interface, obj *unstructured.Unstructured) string {
	pods, err := podsOf(ctx, client, obj)
	failure := conditionOf(obj, "ReplicaFailure")
	if err != nil && !failure.is("True") {
		return "its pods cannot be read: " + err.Error()
	}
	// An Event outlives its fault. One from before the last change of the spec, or the last new pod, is over.
	since, _ := lastWrites(obj)
	// The newest pod is of the newest revision, unless that has none. Older ones may still show the fault that it fixes.
	if len(pods) > 0 && (obj.GetKind() != "Deployment" || number(obj.Object, "status", "updatedReplicas") > 0) {
		slices.SortFunc(pods, func(a, b corev1.Pod) int {
			return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
		})
		revision := revisionOf(&pods[0])
		since = latest(since, pods[0].CreationTimestamp.Time)
		pods = slices.DeleteFunc(pods, func(p corev1.Pod) bool {
			return revisionOf(&p) != revision || p.Status.Phase == corev1.PodSucceeded || podCondition(&p, corev1.PodReady).Status == corev1.ConditionTrue
		})
		if len(pods) > 0 {
			p := &pods[max(0, slices.IndexFunc(pods, func(p corev1.Pod) bool { return containerTrouble(&p) != "" }))]
			return fmt.Sprintf("pod %s: %s", p.Name, explainPod(ctx, client, p))
		}
	}
	if failure.is("True") {
		return failure.cause()
	}
	return describe(warnings(ctx, client, obj, since))
}

// revisionOf returns the hash by which a Deployment or a Rollout tells its revisions apart.
func revisionOf(p *corev1.Pod) string {
	return p.Labels["pod-template-hash"] + p.Labels["rollouts-pod-template-hash"]
}

// podWarnings leaves out the Events of the stages that a pod has since passed.
func podWarnings(ctx context.Context, client dynamic.Interface, p *corev1.Pod) []corev1.Event {
	var since time.Time
	for _, c := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if c.State.Running != nil {
			since = latest(since, c.State.Running.StartedAt.Time)
		}
	}
	return slices.DeleteFunc(warnings(ctx, client, p, since), func(e corev1.Event) bool {
		starting := slices.Contains([]string{"Failed", "FailedScheduling", "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox"}, e.Reason)
		return starting && p.Status.Phase == corev1.PodRunning && containerTrouble(p) == "" || e.Reason == "FailedScheduling" && p.Spec.NodeName != ""
	})
}

func explainPod(ctx context.Context, client dynamic.Interface, p *corev1.Pod) string {
	for _, c := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if c.State.Waiting == nil || c.State.Waiting.Reason != "ImagePullBackOff" {
			continue
		}
		// While the kubelet backs off, only an Event may still have the registry's answer.
		for _, event := range podWarnings(ctx, client, p) {
			if strings.HasPrefix(event.Message, "Failed to pull image "+strconv.Quote(c.Image)) {
				return pullFailure(c.State.Waiting.Reason, c.Image, event.Message)
			}
		}
	}
	if trouble := cmp.Or(p.Status.Message, containerTrouble(p)); trouble != "" {
		return trouble
	}
	if scheduled := podCondition(p, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return scheduled.Reason + ": " + scheduled.Message
	}
	if event := describe(podWarnings(ctx, client, p)); event != "" {
		return event
	}
	return fmt.Sprintf("%s, and not ready", cmp.Or(p.Status.Phase, corev1.PodPending))
}

func podsOf(ctx context.Context, client dynamic.Interface, obj *unstructured.Unstructured) ([]corev1.Pod, error) {
	options := metav1.ListOptions{LabelSelector: podSelector(obj)}
	if obj.GroupVersionKind().GroupKind() == podKind {
		options.FieldSelector = "metadata.name=" + obj.GetName()
	} else if options.LabelSelector == "" || obj.GetNamespace() == "" {
		return nil, nil
	}
	pods, err := read[corev1.Pod](ctx, client, "pods", obj.GetNamespace(), options)
	return slices.DeleteFunc(pods, func(p corev1.Pod) bool { return p.DeletionTimestamp != nil }), err
}

// podSelector finds the selector of a workload, or that which a custom one reports for scaling.
func podSelector(obj *unstructured.Unstructured) string {
	if selector := text(obj.Object, "status", "selector"); selector != "" {
		return selector
	}
	var selector metav1.LabelSelector
	if _, template := field[map[string]any](obj.Object, "spec")["template"]; !template ||
		runtime.DefaultUnstructuredConverter.FromUnstructured(field[map[string]any](obj.Object, "spec", "selector"), &selector) != nil {
		return ""
	}
	parsed, err := metav1.LabelSelectorAsSelector(&selector)
	if err != nil {
		return ""
	}
	return parsed.String()
}

// warnings returns an object's Events of that type since a time, newest first. Without leave to read them, there are none.
func warnings(ctx context.Context, client dynamic.Interface, obj metav1.Object, since time.Time) []corev1.Event {
	events, _ := read[corev1.Event](ctx, client, "events", cmp.Or(obj.GetNamespace(), metav1.NamespaceDefault), metav1.ListOptions{
		FieldSelector: "type=Warning,involvedObject.uid=" + string(obj.GetUID()),
	})
	last := func(e corev1.Event) time.Time {
		if e.Series != nil {
			return e.Series.LastObservedTime.Time
		}
		return cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time)
	}
	slices.SortStableFunc(events, func(a, b corev1.Event) int { return last(b).Compare(last(a)) })
	return slices.DeleteFunc(events, func(e corev1.Event) bool { return last(e).Before(since) })
}

func describe(events []corev1.Event) string {
	if len(events) == 0 {
		return ""
	}
	return events[0].Reason + ": " + strings.TrimSpace(events[0].Message)
}

func read[T any](ctx context.Context, client dynamic.Interface, resource, namespace string, options metav1.ListOptions) ([]T, error) {
	options.Limit = maxRead
	found, err := client.Resource(corev1.SchemeGroupVersion.WithResource(resource)).Namespace(namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	items := make([]T, len(found.Items))
	for i := range items {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(found.Items[i].Object, &items[i]); err != nil {
			return nil, err
		}
	}
	return items, nil
}
