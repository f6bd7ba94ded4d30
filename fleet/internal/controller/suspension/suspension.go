// Package suspension tells which apps, sets and clusters are suspended, by whom and why.
package suspension

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/internal/backoff"
)

// Subject is an app, a set or a cluster, by all the scopes that it lies in.
type Subject struct {
	Namespace, App, Set string
	// Clusters holds the names of its cluster.
	Clusters []string
}

// OfApp describes an app or its summary. cluster is nil if it has none.
func OfApp(app metav1.Object, cluster *v1alpha1.FleetCluster) Subject {
	s := Subject{Namespace: app.GetNamespace(), App: app.GetName(), Set: cmp.Or(v1alpha1.SetOf(app), app.GetLabels()[v1alpha1.LabelSet])}
	if cluster != nil {
		s.Clusters = OfCluster(cluster).Clusters
	}
	return s
}

// OfSet describes a set.
func OfSet(set *v1alpha1.FleetSet) Subject { return Subject{Namespace: set.Namespace, Set: set.Name} }

// OfCluster describes a cluster.
func OfCluster(cluster *v1alpha1.FleetCluster) Subject {
	return Subject{Namespace: cluster.Namespace, Clusters: []string{cluster.Name, cluster.DisplayName()}}
}

// Covers reports whether a suspension, expired or not, applies to the subject.
func Covers(s *v1alpha1.FleetSuspension, controllerNamespace string, subject Subject) bool {
	spec := &s.Spec
	if s.Namespace != subject.Namespace && (s.Namespace != controllerNamespace || spec.App != "" || spec.Set != "") {
		return false
	}
	return spec.Fleet || spec.App != "" && spec.App == subject.App || spec.Set != "" && spec.Set == subject.Set ||
		spec.Cluster != "" && slices.Contains(subject.Clusters, spec.Cluster)
}

// Expired reports whether a suspension has ended by itself.
func Expired(s *v1alpha1.FleetSuspension, now time.Time) bool {
	return s.Spec.Until != nil && !now.Before(s.Spec.Until.Time)
}

// Skipped reports whether an app is suspended by Argo CD's annotation.
func Skipped(app metav1.Object) bool {
	skip, _ := strconv.ParseBool(app.GetAnnotations()[v1alpha1.AnnotationSkipReconcile])
	return skip
}

// Name is what messages call a scope.
func Name(scope v1alpha1.SuspensionScope) string {
	switch {
	case scope.App != "":
		return "app " + scope.App
	case scope.Set != "":
		return "set " + scope.Set
	case scope.Cluster != "":
		return "cluster " + scope.Cluster
	}
	return "the fleet"
}

// Describe says what is suspended, by whom, for how long and why.
func Describe(s *v1alpha1.FleetSuspension) string {
	until := ""
	if s.Spec.Until != nil {
		until = " until " + s.Spec.Until.UTC().Format(time.RFC3339)
	}
	return fmt.Sprintf("%s is suspended by %s%s: %s", Name(s.Spec.SuspensionScope), s.Spec.User, until, s.Spec.Reason)
}

// Covering returns the suspensions of a subject, expired or not.
func Covering(h *hub.Hub, subject Subject) (found []*v1alpha1.FleetSuspension) {
	for _, namespace := range slices.Compact([]string{h.Namespace, subject.Namespace}) {
		for _, s := range h.Suspensions(namespace) {
			if Covers(s, h.Namespace, subject) {
				found = append(found, s)
			}
		}
	}
	return found
}

// Why describes the suspensions that hold a subject now, or is empty.
func Why(h *hub.Hub, subject Subject) string {
	const shown = 3
	var causes []string
	for _, s := range Covering(h, subject) {
		if !Expired(s, h.Now()) {
			causes = append(causes, Describe(s))
		}
	}
	slices.Sort(causes)
	if len(causes) > shown {
		causes = append(causes[:shown], fmt.Sprintf("and %d more suspensions", len(causes)-shown))
	}
	return strings.Join(causes, "; ")
}

// Watch calls changed, until ctx ends, when a suspension comes, goes or expires. covers tells whom that
// concerns. changed must not block.
func Watch(ctx context.Context, h *hub.Hub, changed func(covers func(Subject) bool)) error {
	tell := func(s *v1alpha1.FleetSuspension) {
		changed(func(subject Subject) bool { return Covers(s, h.Namespace, subject) })
	}
	return h.Watch(ctx, &v1alpha1.FleetSuspension{}, func(old, current client.Object) {
		if old != nil && current != nil && old.GetUID() == current.GetUID() {
			return
		}
		if s, ok := old.(*v1alpha1.FleetSuspension); ok {
			tell(s)
		}
		if s, ok := current.(*v1alpha1.FleetSuspension); ok {
			if tell(s); s.Spec.Until != nil {
				go awaitExpiry(ctx, h, s, tell)
			}
		}
	})
}

// awaitExpiry asks again after each wait, because the hub's clock is only estimated.
func awaitExpiry(ctx context.Context, h *hub.Hub, s *v1alpha1.FleetSuspension, expired func(*v1alpha1.FleetSuspension)) {
	const margin = time.Second
	for !Expired(s, h.Now().Add(-margin)) {
		if !backoff.Sleep(ctx, min(s.Spec.Until.Add(margin).Sub(h.Now()), time.Hour)) {
			return
		}
	}
	expired(s)
}
