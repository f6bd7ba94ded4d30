package engine_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
)

// choice is a field, and the values that it may take, in YAML. A number in the path is an index, and "" leaves the field out.
type choice struct {
	path   string
	values []string
}

func under(prefix string, choices []choice) (all []choice) {
	for _, c := range choices {
		all = append(all, choice{prefix + "." + c.path, c.values})
	}
	return all
}

var metadataChoices = []choice{
	{"metadata.labels.team", []string{"", "shop", "search"}},
	{"metadata.annotations.note", []string{"", "one", "two"}},
}

var containerChoices = []choice{
	{"name", []string{"main", "web"}},
	{"image", []string{"web:1", "web:2", "web:latest"}},
	{"imagePullPolicy", []string{"", "", "Never"}},
	{"args", []string{"", "[a]", "[b, a]"}},
	{"env", []string{
		"", "[{name: A, value: a}]", "[{name: A, value: a}, {name: B, value: b}]", "[{name: B, value: b}, {name: A, value: a}]",
		"[{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]", "[{name: A, valueFrom: {secretKeyRef: {name: db, key: a}}}, {name: C}]",
		"[{name: A, value: a}, {name: A, value: '$(A):b'}]",
	}},
	{"ports", []string{
		"", "[{name: http, containerPort: 80}]", "[{name: http, containerPort: 81}]", "[{name: http, containerPort: 80, protocol: UDP}]",
		"[{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]", "[{name: metrics, containerPort: 80}, {name: http, containerPort: 81}]",
		"[{name: dns, containerPort: 53, protocol: UDP}, {name: dns-tcp, containerPort: 53}]",
	}},
	{"livenessProbe", []string{"", "{httpGet: {port: 80}}", "{httpGet: {port: 81, path: /up}, periodSeconds: 3}", "{tcpSocket: {port: 80}}", "{exec: {command: [ok]}}", "{grpc: {port: 80}}"}},
	{"lifecycle", []string{"", "{preStop: {exec: {command: [stop]}}}", "{preStop: {httpGet: {port: 80}}}"}},
	{"resources", []string{"", "{}", "{limits: {cpu: 1000m}}", "{limits: {memory: 1Gi}, requests: {cpu: 1}}"}},
	{"volumeMounts", []string{"", "[{name: data, mountPath: /a}]", "[{name: data, mountPath: /b, readOnly: true}]"}},
}

var templateChoices = slices.Concat(under("spec.containers.0", containerChoices), []choice{
	{"metadata.annotations.checksum", []string{"", "one", "two"}},
	{"spec.volumes", []string{
		"[{name: data, emptyDir: {}}]", "[{name: data}]", "[{name: data, configMap: {name: web}}]", "[{name: data, secret: {secretName: db}}]",
		"[{name: data, hostPath: {path: /data}}, {name: more, emptyDir: {medium: Memory}}]",
	}},
	{"spec.initContainers", []string{"", "[{name: a, image: 'a:1'}]", "[{name: a, image: 'a:1'}, {name: b, image: 'b:1'}]", "[{name: b, image: 'b:1'}, {name: a, image: 'a:1'}]"}},
	{"spec.serviceAccountName", []string{"", "web", "other"}},
	{"spec.securityContext", []string{"", "{runAsUser: 1}", "{seccompProfile: {type: RuntimeDefault}}", "{seccompProfile: {type: Localhost, localhostProfile: web}}"}},
	{"spec.nodeSelector", []string{"", "{zone: a}", "{disk: ssd}"}},
	{"spec.tolerations", []string{"", "[{operator: Exists}]"}},
	{"spec.imagePullSecrets", []string{"", "[{name: a}]", "[{name: b}]", "[{name: a}, {name: a}]"}},
	{"spec.hostAliases", []string{"", "[{ip: 10.0.0.1, hostnames: [a]}]", "[{ip: 10.0.0.1, hostnames: [a]}, {ip: 10.0.0.1, hostnames: [b]}]"}},
})

const selected = "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{}]}}"

// editableKinds holds the part of each kind's manifest that never changes, and its choices.
var editableKinds = map[string]struct {
	base    string
	choices []choice
}{
	"Deployment": {"{apiVersion: apps/v1, spec: {replicas: 0, " + selected + "}}", append(under("spec.template", templateChoices),
		choice{"spec.strategy", []string{"", "{type: Recreate}", "{type: RollingUpdate}", "{rollingUpdate: {maxSurge: 2}}"}},
		choice{"spec.revisionHistoryLimit", []string{"", "1"}})},
	"StatefulSet": {"{apiVersion: apps/v1, spec: {replicas: 0, serviceName: web, " + selected + "}}", append(under("spec.template", templateChoices),
		choice{"spec.updateStrategy", []string{"", "{type: OnDelete}", "{type: RollingUpdate}", "{type: RollingUpdate, rollingUpdate: {partition: 2}}"}},
		choice{"spec.persistentVolumeClaimRetentionPolicy", []string{"", "{whenScaled: Delete}"}})},
	"DaemonSet": {"{apiVersion: apps/v1, spec: {" + selected + "}}", append(under("spec.template", templateChoices),
		choice{"spec.updateStrategy", []string{"", "{type: OnDelete}", "{rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"}})},
	"CronJob": {"{apiVersion: batch/v1, spec: {jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{}]}}}}}}", append(under("spec.jobTemplate.spec.template", templateChoices),
		choice{"spec.schedule", []string{"'@daily'", "'@weekly'"}}, choice{"spec.suspend", []string{"", "true"}}, choice{"spec.concurrencyPolicy", []string{"", "Forbid"}})},
	"Service": {"{apiVersion: v1}", []choice{
		{"spec.type", []string{"", "ClusterIP", "NodePort", "LoadBalancer", "ExternalName"}},
		{"spec.externalName", []string{"", "", "web.example.com"}},
		{"spec.externalTrafficPolicy", []string{"", "", "Local"}},
		{"spec.sessionAffinity", []string{"", "None", "ClientIP"}},
		{"spec.sessionAffinityConfig", []string{"", "{clientIP: {timeoutSeconds: 60}}"}},
		{"spec.selector", []string{"", "{app: web}", "{tier: web}"}},
		{"spec.ports", []string{
			"[{port: 80}]", "[{port: 81}]", "[{name: http, port: 80}]", "[{name: http, port: 81, targetPort: web}]", "[{name: http, port: 80, protocol: UDP}]",
			"[{name: http, port: 80}, {name: https, port: 443}]", "[{name: https, port: 80}, {name: http, port: 443}]",
		}},
	}},
	"Ingress": {"{apiVersion: networking.k8s.io/v1}", []choice{
		{"spec.defaultBackend", []string{"{service: {name: web, port: {number: 80}}}", "{service: {name: web, port: {name: http}}}", "{resource: {kind: Bucket, name: web}}"}},
		{"spec.rules", []string{"", "[{host: a.example.com}]", "[{host: b.example.com}]"}},
		{"spec.ingressClassName", []string{"", "inner"}},
	}},
	"PodDisruptionBudget": {"{apiVersion: policy/v1}", []choice{
		{"spec", []string{"{minAvailable: 1}", "{maxUnavailable: 1}", "{maxUnavailable: 10%, selector: {matchLabels: {app: web}}}"}},
	}},
}

// Each seed deploys an object of each kind, with flotilla or with another tool, and then edits it at random in
// the source and by hand. FLOTILLA_APPLY_SEEDS=100 tries more seeds.
func TestEveryEditEndsInTheObjectThatAFreshCreateGives(t *testing.T) {
	t.Parallel()
	seeds := 4
	if n, err := strconv.Atoi(os.Getenv("FLOTILLA_APPLY_SEEDS")); err == nil {
		seeds = n
	}
	for n, kind := range slices.Sorted(maps.Keys(editableKinds)) {
		t.Run(kind, func(t *testing.T) {
			s := newSite(t)
			for seed := range seeds {
				t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
					own := *s
					own.t = t
					h := &history{site: &own, kind: kind, name: fmt.Sprint("seed-", seed), random: rand.New(rand.NewPCG(uint64(seed), uint64(n)))}
					h.play(seed)
				})
			}
		})
	}
}

// history is the life of one object.
type history struct {
	*site
	kind, name string
	random     *rand.Rand
	manifest   *unstructured.Unstructured
}

func (h *history) play(seed int) {
	const steps = 10
	a := h.app(h.name)
	h.editSource(100)
	switch seed % 4 {
	case 1:
		h.deployAs("kubectl-client-side-apply", "client-side", h.text())
	case 2:
		h.deployWithHelm(h.name, h.text())
	}
	for step := range steps {
		edits := 0
		if step > 0 {
			edits = h.random.IntN(3)
			h.editByHand(edits)
		}
		if edits == 0 || h.random.IntN(3) == 0 {
			h.editSource(1 + h.random.IntN(4))
			a.render(h.text()).begin().succeeds()
			e2e.Must(h.t, h.differs())
			a.reads(v1alpha1.SyncSynced)
			continue
		}
		e2e.Eventually(h.t, "the edits are repaired", func() error {
			c, err := h.cluster.Compare(h.t.Context(), a.App)
			if len(c.Drifted) > 0 {
				a.begin(heal).succeeds()
				e2e.Must(h.t, h.differs())
				return errors.New(c.Message)
			}
			return errors.Join(err, h.differs())
		})
	}
}

func (h *history) text() string {
	text, err := h.manifest.MarshalJSON()
	e2e.Must(h.t, err)
	return string(text)
}

func (h *history) choices() []choice {
	return slices.Concat(metadataChoices, editableKinds[h.kind].choices)
}

// draw picks one of a choice's values.
func (h *history) draw(c choice) (set func(*unstructured.Unstructured), edit string) {
	text := c.values[h.random.IntN(len(c.values))]
	return func(obj *unstructured.Unstructured) {
		var holder map[string]any
		e2e.Must(h.t, yaml.Unmarshal([]byte("value: "+text), &holder))
		put(obj.Object, strings.Split(c.path, "."), holder["value"])
	}, c.path + " = " + text
}

func put(obj map[string]any, path []string, value any) {
	switch name := path[0]; {
	case len(path) == 1 && value == nil:
		delete(obj, name)
	case len(path) == 1:
		obj[name] = value
	case path[1] == "0":
		put(obj[name].([]any)[0].(map[string]any), path[2:], value)
	case obj[name] == nil && value == nil:
	case obj[name] == nil:
		obj[name] = map[string]any{}
		fallthrough
	default:
		put(obj[name].(map[string]any), path[1:], value)
	}
}

// editSource changes up to n fields, until that gives another manifest that the server would create.
func (h *history) editSource(n int) {
	for {
		next := &unstructured.Unstructured{}
		if h.manifest != nil {
			next = h.manifest.DeepCopy()
		} else {
			e2e.Must(h.t, yaml.Unmarshal([]byte("--- "+editableKinds[h.kind].base), &next.Object))
			next.SetKind(h.kind)
			next.SetName(h.name)
		}
		choices := h.choices()
		var edits []string
		for _, i := range h.random.Perm(len(choices))[:min(n, len(choices))] {
			set, edit := h.draw(choices[i])
			set(next)
			edits = append(edits, edit)
		}
		if _, err := h.freshCreate(next); err == nil && !cmp.Equal(next, h.manifest) {
			h.t.Logf("in the source: %s", strings.Join(edits, "; "))
			h.manifest = next
			return
		} else if !apierrors.IsInvalid(err) {
			e2e.Must(h.t, err)
		}
	}
}

// editByHand makes n edits that the server accepts.
func (h *history) editByHand(n int) {
	for choices := h.choices(); n > 0; {
		set, edit := h.draw(choices[h.random.IntN(len(choices))])
		manager := []string{"kubectl-edit", "kubectl-patch", "k9s"}[h.random.IntN(3)]
		err := retry.RetryOnConflict(wait.Backoff{Steps: 100}, func() error {
			live := h.live(h.text())
			set(live)
			return h.member.Client.Update(h.t.Context(), live, client.FieldOwner(manager))
		})
		if !apierrors.IsInvalid(err) {
			e2e.Must(h.t, err)
			h.t.Logf("by %s: %s", manager, edit)
			n--
		}
	}
}

func (h *history) freshCreate(manifest *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	fresh := manifest.DeepCopy()
	fresh.SetName("fresh")
	fresh.SetNamespace(h.ns)
	return fresh, h.member.Client.Create(h.t.Context(), fresh, client.DryRunAll)
}

// differs compares the live object with a fresh one, but for what the server allocates, and the tools' own annotations.
func (h *history) differs() error {
	fresh, err := h.freshCreate(h.manifest)
	e2e.Must(h.t, err)
	essence := func(obj *unstructured.Unstructured) map[string]any {
		// Such a StatefulSet is updated as one without rollingUpdate is.
		if partition, found, _ := unstructured.NestedInt64(obj.Object, "spec", "updateStrategy", "rollingUpdate", "partition"); found && partition == 0 {
			unstructured.RemoveNestedField(obj.Object, "spec", "updateStrategy", "rollingUpdate")
		}
		return map[string]any{"spec": obj.Object["spec"], "team": obj.GetLabels()["team"], "note": obj.GetAnnotations()["note"]}
	}
	allocated := cmpopts.IgnoreMapEntries(func(name string, _ any) bool {
		return slices.Contains([]string{"clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort"}, name)
	})
	live := h.live(h.text())
	if diff := cmp.Diff(essence(fresh), essence(live), allocated); diff != "" {
		return fmt.Errorf("(-fresh +live)\n%s\nof the manifest %s", diff, h.text())
	}
	return nil
}
