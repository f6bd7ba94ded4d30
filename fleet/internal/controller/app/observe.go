package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

const (
	// pollsPerLook is how many polls pass before an unchanged render is dry-run again.
	pollsPerLook = 5
	// namedDifferences bounds the objects that a message names.
	namedDifferences = 5
)

// look is what dry runs showed of a render in a cluster that is only observed.
type look struct {
	of         *target
	refresh    string
	until      time.Time
	comparison clusters.Comparison
}

func observedOnly(cluster string) string {
	return fmt.Sprintf("cluster %s is only observed until flotilla cutover %s", cluster, cluster)
}

// noteObserved has the spec read anew when the cluster is cut over, or back.
func (p *pass) noteObserved() {
	if observed := p.session.controller.hub.Observed(p.session.Name); observed != p.observed {
		p.observed, p.spec, p.generation, p.demand, p.look = observed, nil, 0, demand{}, look{}
	}
}

// previewed returns the app whose spec counts. No step opens on an observed cluster, so there an
// app that waits for one follows its own revisions.
func (p *pass) previewed() *v1alpha1.FleetApp {
	if release := p.app.Spec.Release; !p.observed || release == nil || release.Name != "" {
		return p.app
	}
	free := *p.app
	free.Spec.Release = nil
	return &free
}

// observe tells what a sync would change, and sends the cluster nothing but reads and dry runs.
func (p *pass) observe(ctx context.Context) error {
	p.wakeAt(p.now().Add(p.session.controller.poll))
	if t := p.found.shown; t != nil {
		p.lookAt(ctx, t)
	}
	if p.app.Operation == nil || operation.Active(&p.progress) {
		return nil
	}
	// The refusal is written with the findings, so it comes after them.
	_, err := p.accept(ctx)
	return err
}

func (p *pass) lookAt(ctx context.Context, t *target) {
	refresh := p.app.Annotations[v1alpha1.AnnotationRefresh]
	if p.look.of != t || p.look.refresh != refresh || !p.now().Before(p.look.until) {
		next := look{of: t, refresh: refresh, until: p.now().Add(pollsPerLook * p.session.controller.poll)}
		diffs, err := p.dryRun(ctx, t)
		if next.comparison = compareDiffs(diffs); err != nil {
			next.comparison.Sync, next.comparison.Message, next.until = v1alpha1.SyncUnknown, err.Error(), p.now().Add(patience)
			p.wakeAt(next.until)
		}
		next.comparison.Message = t.redact(next.comparison.Message)
		p.look = next
	}
	p.found.comparison = &p.look.comparison
	p.found.held = &problem{v1alpha1.ReasonObserveOnly, p.look.comparison.Message + "; " + observedOnly(p.session.Name)}
}

func (p *pass) dryRun(ctx context.Context, t *target) ([]clusters.ObjectDiff, error) {
	if err := t.inherit(ctx, p.session.Cluster, p.clusterApp(t, nil)); err != nil {
		return nil, err
	}
	return p.session.Cluster.Diff(ctx, p.clusterApp(t, nil))
}

func compareDiffs(diffs []clusters.ObjectDiff) clusters.Comparison {
	c := clusters.Comparison{
		Sync: v1alpha1.SyncSynced, Message: "a sync would change nothing",
		Health: v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: "health is not judged on a cluster that is only observed"},
	}
	var changes []string
	for _, d := range diffs {
		c.Resources = append(c.Resources, v1alpha1.ObjectStatus{ObjectRef: d.Ref, Status: v1alpha1.SyncOutOfSync, RequiresPruning: d.Target == nil})
		switch {
		case len(changes) == namedDifferences:
		case d.Problem != "":
			changes = append(changes, fmt.Sprintf("%s: %s", d.Ref, d.Problem))
		case d.Live == nil:
			changes = append(changes, d.Ref.String()+" would be created")
		case d.Target == nil:
			changes = append(changes, d.Ref.String()+" would be pruned")
		default:
			changes = append(changes, d.Ref.String()+" would change")
		}
	}
	if more := len(diffs) - len(changes); more > 0 {
		changes = append(changes, fmt.Sprintf("and %d more", more))
	}
	if len(diffs) > 0 {
		c.Sync, c.Message = v1alpha1.SyncOutOfSync, strings.Join(changes, ", ")
	}
	return c
}
