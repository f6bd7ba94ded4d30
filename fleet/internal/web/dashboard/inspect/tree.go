// Package inspect reads from an app's cluster what the hub does not hold: pods, Events and the diff.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/view"
)

const (
	maxNamespaces = 20
	// maxListed bounds the objects of one kind that are read in one namespace.
	maxListed = 5000
	maxEvents = 100
	// maxDepth ends a cycle of owners.
	maxDepth = 4
)

// Tree is what an app's objects have made, and their Events.
type Tree struct {
	// Roots are the app's objects and hooks that own something.
	Roots []Node `json:"roots"`
	// Events are the newest first.
	Events []Event `json:"events"`
	// Gaps say what could not be read.
	Gaps []string `json:"gaps,omitempty"`
}

// Node is an object, and those that it owns. A root has no verdict: the app's status gives that.
type Node struct {
	v1alpha1.ObjectRef
	State    view.State `json:"state,omitempty"`
	Message  string     `json:"message,omitempty"`
	Created  time.Time  `json:"created,omitzero"`
	Children []Node     `json:"children,omitempty"`

	uid types.UID
}

// Event is a Kubernetes Event.
type Event struct {
	At      time.Time `json:"at"`
	Warning bool      `json:"warning,omitempty"`
	Object  string    `json:"object"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	Count   int32     `json:"count,omitempty"`
}

// reading gathers whole namespaces. Only what descends from the app's own UIDs leaves it.
type reading struct {
	app      *v1alpha1.FleetApp
	roots    []Node
	children map[types.UID][]Node
	events   []corev1.Event
	gaps     []string
	ours     map[types.UID]bool
}

// ReadTree asks the app's cluster.
func ReadTree(ctx context.Context, member kubernetes.Interface, app *v1alpha1.FleetApp) Tree {
	r := &reading{app: app, children: map[types.UID][]Node{}, ours: map[types.UID]bool{}}
	namespaces := map[string]bool{}
	for _, entry := range app.Status.Inventory {
		if entry.UID != "" {
			r.roots, namespaces[entry.Namespace] = append(r.roots, Node{ObjectRef: entry.ObjectRef, uid: entry.UID}), true
		}
	}
	if operation := app.Status.OperationState; operation != nil && operation.SyncResult != nil {
		for _, result := range operation.SyncResult.Resources {
			namespaces[result.Namespace] = namespaces[result.Namespace] || result.HookType != ""
		}
	}
	maps.DeleteFunc(namespaces, func(namespace string, used bool) bool { return namespace == "" || !used })
	for i, namespace := range slices.Sorted(maps.Keys(namespaces)) {
		if i == maxNamespaces || ctx.Err() != nil {
			r.gaps = append(r.gaps, fmt.Sprintf("only %d of the app's %d namespaces were read", i, len(namespaces)))
			break
		}
		r.read(ctx, member, namespace)
	}
	tree := Tree{Roots: []Node{}, Gaps: r.gaps}
	for _, root := range r.roots {
		if root = r.grow(root, 0); len(root.Children) > 0 {
			tree.Roots = append(tree.Roots, root)
		}
	}
	tree.Events = r.ourEvents()
	return tree
}

func (r *reading) read(ctx context.Context, member kubernetes.Interface, namespace string) {
	options := metav1.ListOptions{Limit: maxListed}
	if list, err := member.AppsV1().ReplicaSets(namespace).List(ctx, options); r.got("ReplicaSets", namespace, list, err) {
		for _, set := range list.Items {
			// A Deployment keeps its old ReplicaSets, empty.
			if wanted := *cmp.Or(set.Spec.Replicas, new(int32(1))); wanted > 0 || set.Status.Replicas > 0 {
				r.add(appsv1.GroupName, "ReplicaSet", &set, judgeReplicas(set.Status.ReadyReplicas, wanted))
			}
		}
	}
	if list, err := member.BatchV1().Jobs(namespace).List(ctx, options); r.got("Jobs", namespace, list, err) {
		for _, job := range list.Items {
			r.add(batchv1.GroupName, "Job", &job, judgeJob(&job))
		}
	}
	if list, err := member.CoreV1().Pods(namespace).List(ctx, options); r.got("Pods", namespace, list, err) {
		for _, pod := range list.Items {
			r.add("", "Pod", &pod, judgePod(&pod))
		}
	}
	if list, err := member.CoreV1().Events(namespace).List(ctx, options); r.got("Events", namespace, list, err) {
		r.events = append(r.events, list.Items...)
	}
}

func (r *reading) got(what, namespace string, list metav1.ListInterface, err error) bool {
	if err != nil {
		r.gaps = append(r.gaps, fmt.Sprintf("the %s of namespace %s cannot be read: %v", what, namespace, err))
	} else if list.GetContinue() != "" {
		r.gaps = append(r.gaps, fmt.Sprintf("only the first %d %s of namespace %s were read", maxListed, what, namespace))
	}
	return err == nil
}

func (r *reading) add(group, kind string, object metav1.Object, verdict view.Verdict) {
	node := Node{
		ObjectRef: v1alpha1.ObjectRef{Group: group, Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()},
		State:     verdict.State, Message: verdict.Message, Created: object.GetCreationTimestamp().Time, uid: object.GetUID(),
	}
	// A hook is in no inventory. It names its operation, whose ID begins with the app's UID.
	if r.app.UID != "" && strings.Contains(object.GetAnnotations()[v1alpha1.AnnotationHookRun], string(r.app.UID)) {
		r.roots = append(r.roots, node)
	}
	for _, owner := range object.GetOwnerReferences() {
		r.children[owner.UID] = append(r.children[owner.UID], node)
	}
}

func (r *reading) grow(node Node, depth int) Node {
	r.ours[node.uid] = true
	if depth < maxDepth {
		for _, child := range r.children[node.uid] {
			node.Children = append(node.Children, r.grow(child, depth+1))
		}
	}
	slices.SortFunc(node.Children, func(a, b Node) int { return cmp.Or(a.State.Compare(b.State), cmp.Compare(a.Name, b.Name)) })
	return node
}

func (r *reading) ourEvents() []Event {
	events := []Event{}
	for _, e := range r.events {
		if !r.ours[e.InvolvedObject.UID] {
			continue
		}
		at, count := cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time), e.Count
		if e.Series != nil {
			at, count = e.Series.LastObservedTime.Time, e.Series.Count
		}
		events = append(events, Event{at, e.Type == corev1.EventTypeWarning, e.InvolvedObject.Kind + " " + e.InvolvedObject.Name, e.Reason, e.Message, count})
	}
	slices.SortStableFunc(events, func(a, b Event) int { return b.At.Compare(a.At) })
	return events[:min(len(events), maxEvents)]
}
