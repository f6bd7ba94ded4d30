package hookpod

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestOnlyAHookThatRunsNothingIsStalled(t *testing.T) {
	const (
		running  = "{name: a, state: {running: {}}}"
		done     = "{name: a, state: {terminated: {exitCode: 0}}}"
		crashed  = "{name: a, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}"
		noImage  = "{name: b, state: {waiting: {reason: ImagePullBackOff}}}"
		creating = "{name: b, state: {waiting: {reason: ContainerCreating}}}"
	)
	for name, c := range map[string]struct {
		pod  string
		age  time.Duration
		want Progress
	}{
		"running":                       {"status: {containerStatuses: [" + running + "]}", 0, Begun},
		"an init container runs":        {"status: {initContainerStatuses: [" + running + "], containerStatuses: [" + creating + "]}", time.Hour, Begun},
		"between two containers":        {"status: {initContainerStatuses: [" + done + "], containerStatuses: [" + creating + "]}", time.Hour, Begun},
		"between two tries":             {"status: {containerStatuses: [" + crashed + "]}", time.Hour, Begun},
		"runs beside a missing image":   {"status: {containerStatuses: [" + noImage + ", " + running + "]}", 0, Begun},
		"a missing image":               {"status: {containerStatuses: [" + noImage + "]}", 0, Stalled},
		"a missing image after an init": {"status: {initContainerStatuses: [" + done + "], containerStatuses: [" + noImage + "]}", 0, Stalled},
		"only a sidecar runs": {"{spec: {initContainers: [{name: a, restartPolicy: Always}]}, " +
			"status: {initContainerStatuses: [" + running + "], containerStatuses: [" + noImage + "]}}", 0, Stalled},
		"unschedulable":    {"status: {conditions: [{type: PodScheduled, status: 'False'}]}", 0, Stalled},
		"just created":     {"status: {containerStatuses: [" + creating + "]}", time.Second, Starting},
		"a missing volume": {"status: {containerStatuses: [" + creating + "]}", time.Hour, Stalled},
	} {
		var pod corev1.Pod
		if err := yaml.Unmarshal([]byte(c.pod), &pod); err != nil {
			t.Fatal(name, err)
		}
		if got := Of([]corev1.Pod{pod}, pod.CreationTimestamp.Add(c.age)); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
