package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
)

const unknownSuccessor = "it is not known yet whether another app takes over"

// pendingDeletions is what a session remembers of the deletions that an app has put off.
type pendingDeletions struct {
	lookout job[*target, outlook]
	// refresh and changes are the app's annotation and the residents' count when an outlook was last asked for.
	refresh string
	changes int
	// doubt is the last outlook's.
	doubt string
	// tried is what the last attempt went by. again, unless zero, is when to make another all the same.
	tried attemptInputs
	again time.Time
	// failure is why that attempt failed, if it did, and underWay what it waits for if it has not ended.
	failure, underWay string
}

// attemptInputs are all that can change the verdict on a pending deletion, but for the cluster's contents.
type attemptInputs struct {
	outlook                   time.Time
	confirmed, kept, approved string
	objects, setsWithApps     int
	prune                     bool
}

// dueEntries returns the objects whose deletion is put off, and those that a person wants to keep.
func dueEntries(app *v1alpha1.FleetApp, inventory []v1alpha1.InventoryEntry, rendered footprint) (due []v1alpha1.ObjectRef) {
	kept := v1alpha1.ListedIDs(app.Annotations[v1alpha1.AnnotationKept])
	for _, entry := range inventory {
		if entry.Pending.Awaits == "" && (len(kept) == 0 || !kept[entry.KeepID()]) {
			continue
		}
		// Only a replacement is of an object that the source holds. Any other would be applied.
		if rendered.has(entry.ObjectRef) == (entry.Pending.Replacement != "") {
			due = append(due, entry.ObjectRef)
		}
	}
	return due
}

// finishDeletions takes up what earlier operations have put off. Like a heal it is no operation, and runs no hook.
func finishDeletions(ctx context.Context, p *pass) (err error) {
	waits := &p.deletions
	if operation.Active(&p.progress) || p.standing != nil || p.target == nil || p.found.comparison == nil {
		return nil
	}
	noteEmptySources(&p.progress.Ledger, p.target, func() bool { return pruneDue(p.found.comparison) })
	due := dueEntries(p.app, p.found.comparison.Inventory, p.target.footprint)
	if len(due) == 0 {
		waits.lookout.drop()
		waits.tried, waits.failure, waits.underWay = attemptInputs{}, "", ""
		return nil
	}
	if p.found.held == nil && p.found.comparison.Sync != v1alpha1.SyncUnknown {
		err = attemptDeletions(ctx, p, due)
	}
	failed := p.progress.Ledger.Failure != "" && p.progress.Ledger.Attempted == p.target.Inputs
	switch {
	case p.found.held != nil, p.found.unhealed != nil, failed:
	case waits.failure != "":
		p.found.held = &problem{v1alpha1.ReasonOutOfSync, "a deletion that was put off has failed, and is tried again: " + waits.failure}
	default:
		if p.found.held = awaited(p.app.Name, p.found.comparison.Inventory, waits.doubt); p.found.held == nil && waits.underWay != "" {
			p.found.held = &problem{v1alpha1.ReasonOutOfSync, "a deletion that was put off is " + waits.underWay}
		}
	}
	return err
}

func attemptDeletions(ctx context.Context, p *pass, due []v1alpha1.ObjectRef) error {
	c, waits, last := p.session.controller, &p.deletions, p.progress.OperationState
	ahead := currentOutlook(p, &waits.lookout, p.target)
	if ahead == nil || last == nil {
		return nil
	}
	inputs := attemptInputs{
		outlook: ahead.at, objects: len(due), prune: prunes(p.spec) || last.RequestGeneration != 0,
		confirmed: p.app.Annotations[v1alpha1.AnnotationConfirmed], kept: p.app.Annotations[v1alpha1.AnnotationKept],
		approved: p.app.Annotations[v1alpha1.AnnotationDeletionApproved],
	}
	for _, ref := range due {
		if ref.IsChild() && c.hub.CountAppsOf(ref.Namespace, ref.Name) > 0 {
			// Nothing tells the parent when another set takes the last of them.
			inputs.setsWithApps++
			p.wakeAt(p.now().Add(patience))
		}
	}
	p.wakeAt(p.now().Add(c.poll))
	if inputs == waits.tried && (waits.again.IsZero() || p.now().Before(waits.again)) {
		p.wakeAt(waits.again)
		return nil
	}
	if p.held(project.Sync{ByHand: inputs.confirmed != "" || inputs.kept != ""}) {
		return nil
	}
	if err := p.confirm(ctx, p.session.Hub); err != nil {
		return err
	}
	progress, err := p.session.Cluster.Sync(ctx, p.clusterApp(p.target, ahead), clusters.Operation{
		ID: last.ID, Number: p.progress.Ledger.Operation, StartedAt: p.now(),
		Request: v1alpha1.SyncOperation{Resources: due, Prune: inputs.prune, SyncStrategy: &v1alpha1.SyncStrategy{Apply: &v1alpha1.SyncStrategyOptions{Force: true}}},
		Checkpoint: func(ctx context.Context, progress clusters.Progress) error {
			p.progress.Inventory = progress.Inventory
			return p.save(ctx)
		},
	})
	if progress.Phase != "" {
		p.progress.Inventory = progress.Inventory
	}
	if err != nil {
		return err
	}
	waits.tried, waits.again, waits.failure, waits.underWay = inputs, time.Time{}, "", ""
	if progress.Phase == v1alpha1.OperationFailed {
		waits.failure = p.target.redact(progress.Message)
	} else if !progress.Phase.Completed() {
		waits.underWay = p.target.redact(progress.Message)
		waits.again = p.now().Add(min(progress.RetryAfter, nextLook(p.progress.Inventory)))
		p.wakeAt(waits.again)
	}
	for _, result := range progress.Results {
		if result.Status == v1alpha1.ResultPruned || result.Status == v1alpha1.ResultSynced {
			p.log().Info("carried out a deletion that was put off", "object", result.ObjectRef.String(), "result", result.Message)
		}
	}
	p.compare(ctx)
	return nil
}

// nextLook is short while deletions are under way, because each batch waits for the last to be gone.
func nextLook(inventory []v1alpha1.InventoryEntry) time.Duration {
	if slices.ContainsFunc(inventory, func(e v1alpha1.InventoryEntry) bool { return e.Pending.Awaits == v1alpha1.AwaitsTurn }) {
		return patience
	}
	return time.Minute
}

// awaited says what an app's pending deletions wait for, or is nil if none waits.
func awaited(app string, inventory []v1alpha1.InventoryEntry, doubt string) *problem {
	const named = 3
	name := func(awaits v1alpha1.Awaited) string {
		var names []string
		count := 0
		for _, entry := range inventory {
			if entry.Pending.Awaits != awaits {
				continue
			}
			if count++; count <= named && awaits == v1alpha1.AwaitsConfirmation {
				names = append(names, fmt.Sprintf("%s (%s)", entry.ObjectRef, entry.Pending.Loss))
			} else if count <= named {
				names = append(names, entry.ObjectRef.String())
			}
		}
		if count > named {
			names = append(names, fmt.Sprintf("and %d more", count-named))
		}
		return strings.Join(names, ", ")
	}
	if objects := name(v1alpha1.AwaitsSuccessor); objects != "" {
		return &problem{v1alpha1.ReasonAwaitingSuccessor, fmt.Sprintf(
			"the deletion of %s waits for a possible successor: %s; mend that, or run flotilla app confirm %s", objects, cmp.Or(doubt, unknownSuccessor), app)}
	}
	if objects := name(v1alpha1.AwaitsConfirmation); objects != "" {
		return &problem{v1alpha1.ReasonAwaitingConfirmation, fmt.Sprintf(
			"the deletion of %s waits for confirmation: run flotilla app confirm %s, or flotilla app keep %[2]s", objects, app)}
	}
	return nil
}

// pruneDue reports whether the cluster holds objects to prune that no operation has dealt with.
func pruneDue(c *clusters.Comparison) bool {
	pending := map[v1alpha1.ObjectRef]bool{}
	for _, entry := range c.Inventory {
		if entry.Pending.Awaits != "" {
			pending[entry.ObjectRef] = true
		}
	}
	return slices.ContainsFunc(c.Resources, func(r v1alpha1.ObjectStatus) bool { return r.RequiresPruning && !pending[r.ObjectRef] })
}

// describeDeletions tells the cluster what it needs to decide on the app's deletions. ahead may be nil.
func describeDeletions(subject *clusters.App, s *session, app *v1alpha1.FleetApp, ahead *outlook) {
	subject.Abandoned, subject.Removed = s.abandoned, removed(app)
	if ahead != nil {
		subject.Doubt = ahead.doubt
	}
	if hub.SetOf(app) != "" {
		subject.Set = metav1.GetControllerOfNoCopy(app).UID
	}
}

// abandoned reports whether an app, as NAMESPACE/NAME, is known to want an object on this cluster no longer.
func (s *session) abandoned(other string, ref v1alpha1.ObjectRef) bool {
	namespace, name, _ := strings.Cut(other, "/")
	key, h := types.NamespacedName{Namespace: namespace, Name: name}, s.controller.hub
	switch app := h.App(key); {
	case app == nil:
		return h.Serves(namespace)
	case app.DeletionTimestamp != nil:
		return true
	case app.Status.ClusterIdentity != "" && app.Status.ClusterIdentity != s.state().Identity:
		return true
	}
	return s.residents.lacks(key, ref)
}
