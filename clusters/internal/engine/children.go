package engine

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/kube"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// removedByApp begins the value of AnnotationRemovedBy when a parent has written it.
const removedByApp = "app "

// announceRemovals tells the sets that have left the source so, and takes that back from the children that
// have returned. It comes before the first wave: a renamed set is healthy only once it may take the old one's apps.
func (p *pruner) announceRemovals(ctx context.Context) error {
	if p.op.Heal {
		return nil
	}
	choice := decide.ChoiceOf(p.op)
	for _, obj := range p.target.Objects {
		if !obj.Ref.IsChild() || obj.Hook || obj.Problem != nil || !choice.Covers(obj.Ref) {
			continue
		}
		live, err := p.client.Cache.Get(ctx, obj.Ref, obj.Version())
		if live != nil && p.owner.MayTake(live) == nil {
			err = p.markRemoved(ctx, live, false)
		}
		if err != nil {
			return err
		}
	}
	sets, err := p.read(ctx, deletion.Prune, plan.IsSet)
	if err != nil {
		return err
	}
	return p.markSets(ctx, sets, true)
}

// markSets says on each set among the leftovers whether it is removed. One that is kept is not.
func (p *pruner) markSets(ctx context.Context, removal *decide.Removal, removed bool) error {
	for _, left := range removal.Found {
		if plan.IsSet(left.Ref) && left.Verdict.Action != deletion.HandOver {
			if err := p.markRemoved(ctx, left.Live, removed && !left.Stays()); err != nil {
				return err
			}
		}
	}
	return nil
}

// markRemoved is setRemovedBy for a child that may keep changing. One that is being deleted stays as it is.
func (p *pruner) markRemoved(ctx context.Context, child *unstructured.Unstructured, removed bool) error {
	err := p.client.Retry(ctx, child, func(live *unstructured.Unstructured) (err error) {
		if !deletion.Terminating(live) {
			_, err = p.setRemovedBy(ctx, live, removed)
		}
		return err
	})
	if syncerr.Rejected(err) {
		return syncerr.Refuse("write the annotation %s on %s: %w", v1alpha1.AnnotationRemovedBy, mark.Ref(child), err)
	}
	return err
}

// setRemovedBy says on a child whether its parent's source has dropped it, and returns the child as it then is.
func (p *pruner) setRemovedBy(ctx context.Context, child *unstructured.Unstructured, removed bool) (*unstructured.Unstructured, error) {
	if strings.HasPrefix(child.GetAnnotations()[v1alpha1.AnnotationRemovedBy], removedByApp) == removed {
		return child, nil
	}
	var value *string
	if removed {
		value = new(removedByApp + p.owner.App.Name)
	}
	updated, err := p.client.PatchMetadata(ctx, child, "annotations", map[string]*string{v1alpha1.AnnotationRemovedBy: value})
	if err == nil {
		p.client.Cache.Wrote(updated)
	}
	return updated, err
}

// appsOf says whether a set still has apps. Their data is confirmed app by app, so the loss lists no objects.
func appsOf(ctx context.Context, client *kube.Client, set *unstructured.Unstructured) (decide.Loss, error) {
	resource, err := client.Conn.APIs.Lookup(v1alpha1.GroupVersion.WithKind("FleetApp"))
	var lost decide.Loss
	if err == nil {
		err = client.Pages(ctx, resource, set.GetNamespace(), v1alpha1.LabelSet+"="+set.GetName(), func(page *unstructured.UnstructuredList) bool {
			for _, app := range page.Items {
				if metav1.IsControlledBy(&app, set) && !deletion.Terminating(&app) {
					lost.What = "its apps would be deleted, such as " + app.GetName()
					return false
				}
			}
			return true
		})
	}
	switch {
	case apierrors.IsNotFound(err):
		return lost, nil
	case syncerr.Rejected(err):
		return decide.Loss{What: "its apps cannot be listed: " + syncerr.Clip(err.Error())}, nil
	}
	return lost, err
}
