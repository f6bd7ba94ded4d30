package engine

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// standing is how an ordinary object in the cluster relates to its manifest.
type standing struct {
	// cause says why the object is out of sync. It is empty for one in sync.
	cause string
	// drift is set if a heal is the remedy.
	drift *Drift
}

func (e *Engine) standingOf(app *App, obj *object, entry v1alpha1.InventoryEntry, live *unstructured.Unstructured) standing {
	switch {
	case obj.problem != nil:
		return standing{cause: "cannot be applied: " + obj.problem.Error()}
	case !applied(entry):
		return standing{cause: "has not been applied"}
	case entry.Sent != obj.digest:
		return standing{cause: "has changed in the source"}
	case live == nil:
		return standing{cause: "was deleted in the cluster", drift: &Drift{Ref: obj.Ref, Deleted: true}}
	case terminating(live):
		return standing{cause: "is being deleted"}
	}

	deviations, additions := obj.drift(entry, live)
	other := e.otherApp(live, app.Name)
	if other == "" {
		deviations = append(deviations, additions...)
	}
	drift := &Drift{Ref: obj.Ref}
	for _, deviation := range deviations {
		drift.Fields = append(drift.Fields, deviation.Path)
		if drift.Manager == "" {
			drift.Manager = deviation.Manager
		}
	}
	if other != "" {
		if len(drift.Fields) == 0 {
			return standing{}
		}
		differs := ", and differs in " + summary(drift.Fields, ", ")
		if e.keeper(live, app) == "" {
			return standing{cause: "was left by app " + other + differs, drift: drift}
		}
		// Two apps that healed one object would undo each other for ever.
		return standing{cause: "was last applied by app " + other + differs}
	}
	if len(drift.Fields) == 0 {
		drift.Fields = e.lostTraces(app, entry, live)
	}
	if len(drift.Fields) == 0 {
		return standing{}
	}
	cause := "was changed in the cluster"
	if drift.Manager != "" {
		cause += " by " + drift.Manager
	}
	return standing{cause: cause + ": " + summary(drift.Fields, ", "), drift: drift}
}

// applied reports whether the server has ever accepted the entry's object. One that is being created
// anew has no UID.
func applied(entry v1alpha1.InventoryEntry) bool { return entry.UID != "" || entry.Sent != "" }

// lostTraces names what shows that the object is not as the inventory's apply left it. A mark of
// another operation is an apply that a crash kept off the record.
func (e *Engine) lostTraces(app *App, entry v1alpha1.InventoryEntry, live *unstructured.Unstructured) []string {
	var paths []string
	if live.GetUID() != entry.UID {
		paths = append(paths, "metadata.uid")
	}
	if operation, ok := e.marked(live, app.Name); !ok || operation != entry.Operation {
		paths = append(paths, "metadata.annotations."+v1alpha1.AnnotationMark)
	}
	if label, _, _ := unstructured.NestedString(live.Object, "metadata", "labels", v1alpha1.LabelManaged); label != "true" {
		paths = append(paths, "metadata.labels."+v1alpha1.LabelManaged)
	}
	return paths
}

// listed reports whether live is the entry's own object. Where no UID was recorded, the mark tells,
// with the server's word that flotilla wrote to it: a copy of the object has the mark too.
func (e *Engine) listed(live *unstructured.Unstructured, entry v1alpha1.InventoryEntry, app string) bool {
	if entry.UID != "" {
		return entry.UID == live.GetUID()
	}
	_, marked := e.marked(live, app)
	return marked && slices.ContainsFunc(live.GetManagedFields(), func(write metav1.ManagedFieldsEntry) bool {
		return write.Manager == v1alpha1.FieldManager
	})
}
