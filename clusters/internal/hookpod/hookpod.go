// Package hookpod tells from a hook's pods whether deleting it would interrupt any work. It does no I/O.
package hookpod

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Progress is how far a hook has come. A higher value has more to lose.
type Progress int

// The stages of a hook.
const (
	// Stalled is a hook that runs nothing, and is not about to.
	Stalled Progress = iota
	// Starting is one whose container may start at any moment, before its status says so.
	Starting
	// Begun is one that runs, or has run and will go on.
	Begun
)

// startingTime is how long a pod that shows no trouble is taken to be starting. A missing volume
// shows none.
const startingTime = time.Minute

var cannotStart = []string{"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerConfigError", "CreateContainerError"}

// Of returns the progress of the pod that has come furthest.
func Of(pods []corev1.Pod, now time.Time) Progress {
	progress := Stalled
	for i := range pods {
		progress = max(progress, ofPod(&pods[i], now))
	}
	return progress
}

func ofPod(pod *corev1.Pod, now time.Time) Progress {
	var ran, blocked bool
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil && slices.Contains(cannotStart, waiting.Reason) {
			blocked = true
		}
		if isSidecar(pod, status.Name) {
			continue
		}
		if status.State.Running != nil {
			return Begun
		}
		ran = ran || status.State.Terminated != nil || status.LastTerminationState.Terminated != nil
	}
	unschedulable := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse
	})
	switch {
	case blocked, unschedulable:
		return Stalled
	case ran, pod.Status.Phase == corev1.PodRunning, pod.Status.Phase == corev1.PodSucceeded:
		return Begun
	case now.Sub(pod.CreationTimestamp.Time) < startingTime:
		return Starting
	}
	return Stalled
}

func isSidecar(pod *corev1.Pod, name string) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
		return c.Name == name && c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
	})
}

// Stopped reports whether a pod runs nothing and never will. A grace period of zero is the kubelet's
// word, or a person's, that a deleted pod has ended.
func Stopped(pod *corev1.Pod) bool {
	grace := pod.DeletionGracePeriodSeconds
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed || grace != nil && *grace == 0
}
