package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// removedByApp begins the value of AnnotationRemovedBy when a parent has written it.
const removedByApp = "app "

func isSet(ref v1alpha1.ObjectRef) bool { return ref.IsChild() && ref.Kind == "FleetSet" }

// announceRemovals tells the sets that have left the source so, and takes that back from the children that
// have returned. It comes before the first wave: a renamed set is healthy only once it may take the old one's apps.
func announceRemovals(ctx context.Context, p *pass) error {
	if p.op.Heal {
		return nil
	}
	for _, obj := range p.objects {
		if !obj.Ref.IsChild() || obj.Hook || obj.problem != nil || !p.chosen(obj.Ref) {
			continue
		}
		live, err := p.Cache.Get(ctx, obj.Ref, obj.version())
		if live != nil && p.mayTake(p.app, live) == nil {
			err = markRemoved(ctx, p.Engine, live, p.app.Name, false)
		}
		if err != nil {
			return err
		}
	}
	found, err := p.leftovers(ctx, deletion.Prune, func(ref v1alpha1.ObjectRef) bool { return isSet(ref) && p.unwanted(ref) })
	return cmp.Or(err, markSets(ctx, p, found, true))
}

// markSets says on each set among the leftovers whether it is removed. One that is kept is not.
func markSets(ctx context.Context, p *pass, found []*leftover, removed bool) error {
	for _, left := range found {
		if isSet(left.entry.ObjectRef) && left.verdict.Action != deletion.HandOver {
			if err := markRemoved(ctx, p.Engine, left.live, p.app.Name, removed && !left.stays()); err != nil {
				return err
			}
		}
	}
	return nil
}

// markRemoved is setRemovedBy for a child that may keep changing. One that is being deleted stays as it is.
func markRemoved(ctx context.Context, e *Engine, child *unstructured.Unstructured, parent string, removed bool) error {
	err := e.persist(ctx, child, func(live *unstructured.Unstructured) (err error) {
		if !terminating(live) {
			_, err = setRemovedBy(ctx, e, live, parent, removed)
		}
		return err
	})
	if rejected(err) {
		return refuse("write the annotation %s on %s: %w", v1alpha1.AnnotationRemovedBy, mark.Ref(child), err)
	}
	return err
}

// setRemovedBy says on a child whether its parent's source has dropped it, and returns the child as it then is.
func setRemovedBy(ctx context.Context, e *Engine, child *unstructured.Unstructured, parent string, removed bool) (*unstructured.Unstructured, error) {
	if strings.HasPrefix(child.GetAnnotations()[v1alpha1.AnnotationRemovedBy], removedByApp) == removed {
		return child, nil
	}
	var value *string
	if removed {
		value = new(removedByApp + parent)
	}
	updated, err := e.patchMetadata(ctx, child, "annotations", map[string]*string{v1alpha1.AnnotationRemovedBy: value})
	if err == nil {
		e.Cache.Wrote(updated)
	}
	return updated, err
}

// appsOf says whether a set still has apps. Their data is confirmed app by app, so the loss lists no objects.
func appsOf(ctx context.Context, e *Engine, set *unstructured.Unstructured) (loss, error) {
	resource, err := e.Conn.Lookup(v1alpha1.GroupVersion.WithKind("FleetApp"))
	var lost loss
	if err == nil {
		err = e.list(ctx, resource, set.GetNamespace(), v1alpha1.LabelSet+"="+set.GetName(), func(app *unstructured.Unstructured) bool {
			if metav1.IsControlledBy(app, set) && !terminating(app) {
				lost.what = fmt.Sprintf("its apps would be deleted, such as %s", app.GetName())
			}
			return lost.what == ""
		})
	}
	if rejected(err) {
		return loss{what: "its apps cannot be listed: " + clip(err.Error())}, nil
	}
	return lost, err
}
