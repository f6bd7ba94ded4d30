// Package argocd converts Argo CD's objects into flotilla's, and reports what does not carry over.
package argocd

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
)

type object = unstructured.Unstructured

// Finding is something that does not carry over, and what to do about it.
type Finding struct {
	Object, Problem, Advice string
	// LeftOut is set if the object has no manifest.
	LeftOut bool
}

// Import gathers Argo CD's objects, and converts them once.
type Import struct {
	// Namespace is Argo CD's, and ToNamespace takes its place. Objects of other namespaces stay in theirs.
	Namespace, ToNamespace string
	SkipSecrets            bool

	read     map[key]*object
	written  map[key]*object
	findings []Finding
}

// key names an object that was read. Its namespace is empty for Argo CD's own.
type key struct{ kind, namespace, name string }

// kinds are those that are read, in the order in which their manifests can be applied.
var kinds = []string{"Secret", "ConfigMap", "AppProject", "ApplicationSet", "Application"}

func (k key) String() string {
	return k.kind + " " + strings.TrimPrefix(k.namespace+"/"+k.name, "/")
}

func sortedKeys(objects map[key]*object) []key {
	return slices.SortedFunc(maps.Keys(objects), func(a, b key) int {
		return cmp.Or(slices.Index(kinds, a.kind)-slices.Index(kinds, b.kind), strings.Compare(a.namespace, b.namespace), strings.Compare(a.name, b.name))
	})
}

// Convert returns flotilla's manifests, and the findings with those that are left out first.
func (im *Import) Convert() ([]*object, []Finding, error) {
	im.written = map[key]*object{}
	convert := map[string]func(key, *object){
		"Secret": im.secret, "ConfigMap": im.configMap, "AppProject": im.project, "ApplicationSet": im.set, "Application": im.app,
	}
	for _, k := range sortedKeys(im.read) {
		convert[k.kind](k, im.read[k])
	}
	var objects []*object
	others := map[string]bool{}
	for _, k := range sortedKeys(im.written) {
		if k.namespace != "" && !others[k.namespace] {
			others[k.namespace] = true
			im.note(key{kind: "Namespace", name: k.namespace}, "its objects stay in it, as it is not Argo CD's namespace "+im.Namespace,
				"if Argo CD runs there, import with -n "+k.namespace+"; if it is a team's, its project must list it in sourceNamespaces")
		}
		if k.kind == "Secret" && im.SkipSecrets {
			im.note(k, "it is needed, and was skipped", "copy it to flotilla's namespace as it is")
			continue
		}
		objects = append(objects, im.written[k])
	}
	if len(objects) == 0 && len(im.findings) == 0 {
		return nil, nil, errors.New("found no ApplicationSet, Application, AppProject, or cluster or repository Secret")
	}
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(im.findings, func(a, b Finding) int { return rank[a.LeftOut] - rank[b.LeftOut] })
	return objects, im.findings, nil
}

func (im *Import) note(k key, problem, advice string) {
	if finding := (Finding{Object: k.String(), Problem: problem, Advice: advice}); !slices.Contains(im.findings, finding) {
		im.findings = append(im.findings, finding)
	}
}

func (im *Import) leaveOut(k key, problem error, advice string) {
	im.findings = append(im.findings, Finding{Object: k.String(), Problem: problem.Error(), Advice: advice, LeftOut: true})
}

// bookkeeping is the metadata by which Argo CD and kubectl know an object as theirs. On a copy it
// would make Argo CD prune the copy.
var bookkeeping = []string{
	corev1.LastAppliedConfigAnnotation, annotationTracking, annotationStopped, "argocd.argoproj.io/installation-id",
	"argocd.argoproj.io/refresh", "argocd.argoproj.io/application-set-refresh", "notified.notifications.argoproj.io",
}

const (
	annotationTracking = "argocd.argoproj.io/tracking-id"
	labelInstance      = "app.kubernetes.io/instance"
)

// manifest copies of an object what its author wrote: some metadata, and the given fields.
func (im *Import) manifest(k key, from *object, kind string, fields ...string) *object {
	to := &object{Object: map[string]any{}}
	for _, field := range fields {
		if value := from.Object[field]; value != nil {
			to.Object[field] = runtime.DeepCopyJSONValue(value)
		}
	}
	to.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	if kind == k.kind {
		to.SetAPIVersion(from.GetAPIVersion())
	}
	to.SetName(k.name)
	to.SetNamespace(cmp.Or(k.namespace, im.ToNamespace))
	labels, annotations := from.GetLabels(), from.GetAnnotations()
	if annotations[annotationStopped] != "" {
		// A cutover told Argo CD to skip it. On the copy, that would suspend the app that took over.
		delete(annotations, annotationSkip)
		if k.kind == "Application" {
			im.note(k, "a cutover has removed its finalizers, so deleting the FleetApp would leave its objects", adviceDisarmed)
		}
	}
	maps.DeleteFunc(annotations, func(name, _ string) bool { return slices.Contains(bookkeeping, name) })
	if im.read[key{kind: "Application", name: labels[labelInstance]}] != nil {
		delete(labels, labelInstance)
	}
	if len(labels) > 0 {
		to.SetLabels(labels)
	}
	if len(annotations) > 0 {
		to.SetAnnotations(annotations)
	}
	return to
}

// text returns the string at a path, or "".
func text(fields map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedString(fields, path...)
	return value
}

// items returns the mappings of the list at a path. They are not copies.
func items(fields map[string]any, path ...string) []map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	list, _ := value.([]any)
	var mappings []map[string]any
	for _, item := range list {
		if mapping, ok := item.(map[string]any); ok {
			mappings = append(mappings, mapping)
		}
	}
	return mappings
}

// some lists names, or the first few of many.
func some(names []string) string { return excerpt.List(names, 8) }
