package set

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/analysis"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/rollout"
)

// analyses are the measurements that run, and the results that are not yet in the set's status.
type analyses struct {
	running map[[2]string]bool
	results []rollout.Measurement
}

// measure starts the measurements that are due. The decision's results are on the hub by now.
func (r *runner) measure(ctx context.Context, w *world, decision rollout.Decision) {
	r.analyses.results = nil
	for _, m := range decision.Measure {
		key := [2]string{m.Step, m.Check}
		if r.analyses.running[key] {
			continue
		}
		r.analyses.running[key] = true
		request, namespace := r.analysisRequest(w, decision.Status.Release, m), r.set.Namespace
		r.spawn(ctx, func() func() {
			if err := r.runCheck(ctx, namespace, request); err != nil {
				m.Problem = clip(err.Error())
			}
			return func() {
				delete(r.analyses.running, key)
				r.analyses.results = append(r.analyses.results, m)
			}
		})
	}
}

func (r *runner) analysisRequest(w *world, release string, m rollout.Measurement) analysis.Request {
	steps := rollout.Steps(r.build.spec.Strategy)
	checks := steps[slices.IndexFunc(steps, func(s v1alpha1.Step) bool { return s.Name == m.Step })].Analysis
	request := analysis.Request{Check: checks[slices.IndexFunc(checks, func(c v1alpha1.Check) bool { return c.Name == m.Check })]}
	limits := map[string]func(*url.URL) error{}
	for _, name := range m.Apps {
		record := w.releases[release].App(name)
		limits[project.Of(&record.Spec)] = r.hosts(r.set.Namespace, project.Of(&record.Spec))
		subject := analysis.Subject{App: name, Namespace: record.Spec.Destination.Namespace, Release: release, Labels: record.Labels}
		if cluster := w.clusterOf(record.Spec.Destination, w.apps[name]); cluster != nil {
			subject.Cluster = cluster.DisplayName()
		}
		request.Subjects = append(request.Subjects, subject)
	}
	// Apps share questions, so each question must be allowed for the projects of all.
	request.Allow = func(u *url.URL) error {
		for _, name := range slices.Sorted(maps.Keys(limits)) {
			if err := limits[name](u); err != nil {
				return err
			}
		}
		return nil
	}
	return request
}

func (c *Controller) runCheck(ctx context.Context, namespace string, request analysis.Request) error {
	if ref := request.Check.SecretRef; ref != nil {
		request.Secret = &corev1.Secret{}
		if err := c.Hub.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, request.Secret); err != nil {
			return fmt.Errorf("read its credentials: %w", err)
		}
	}
	return analysis.Measure(ctx, request)
}
