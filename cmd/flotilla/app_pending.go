package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// answerKind is one of the two things that a person can say about objects that an app no longer wants.
type answerKind struct{ annotation, question, done string }

var (
	confirming = answerKind{v1alpha1.AnnotationConfirmed, "Delete these objects?", "Confirmed. flotilla app get shows what is still to go."}
	keeping    = answerKind{v1alpha1.AnnotationKept, "Leave these objects in place for good?", "The objects stay, and their apps let go of them."}
)

// answer is what to say to one app, and the rows that show it.
type answer struct {
	app  *v1alpha1.FleetApp
	ids  []string
	rows [][]string
}

func (a *answer) add(id, cluster string, ref v1alpha1.ObjectRef, why string) {
	a.ids, a.rows = append(a.ids, id), append(a.rows, []string{a.app.Name, cluster, ref.String(), why})
}

// answerChoice says which of the apps' objects an answer is about.
type answerChoice struct {
	kind       answerKind
	leftBehind bool
	only       []v1alpha1.ObjectRef
}

// answers puts the apps of a set before the parent that deletes the set, so that they have their answer by then.
func (c answerChoice) answers(apps []v1alpha1.FleetApp, appsOf func(set v1alpha1.ObjectRef) ([]v1alpha1.FleetApp, error)) (all []answer, err error) {
	for i := range apps {
		a := answer{app: &apps[i]}
		if c.leftBehind {
			if err := c.addLeftBehind(&a); err != nil {
				return nil, err
			}
		}
		for _, entry := range c.chosen(a.app) {
			id := entry.KeepID()
			if c.kind == confirming {
				id = entry.Pending.ID
			}
			a.add(id, a.app.Status.ClusterDisplayName(), entry.ObjectRef, whyPending(entry))
			if c.kind == confirming && entry.IsChild() && entry.Kind == "FleetSet" {
				members, err := appsOf(entry.ObjectRef)
				if err != nil {
					return nil, err
				}
				all = append(all, removalOf(entry, members)...)
			}
		}
		if len(a.ids) > 0 {
			all = append(all, a)
		}
	}
	return mergeAnswers(all), nil
}

// mergeAnswers leaves one answer for each app, in the place of its first.
func mergeAnswers(answers []answer) (merged []answer) {
	at := map[string]int{}
	for _, a := range answers {
		key := a.app.Namespace + "/" + a.app.Name
		if i, ok := at[key]; ok {
			merged[i].ids, merged[i].rows = append(merged[i].ids, a.ids...), append(merged[i].rows, a.rows...)
			continue
		}
		at[key], merged = len(merged), append(merged, a)
	}
	return merged
}

func (c answerChoice) chosen(app *v1alpha1.FleetApp) []v1alpha1.InventoryEntry {
	unpruned := unprunedOf(app)
	return slices.DeleteFunc(slices.Clone(app.Status.Inventory), func(entry v1alpha1.InventoryEntry) bool {
		open := entry.Pending.Waits()
		if c.kind == keeping {
			// An object that would be created anew stays when its manifest is put back.
			open = open && entry.Pending.Replacement == "" || unpruned[entry.ObjectRef]
		}
		named := len(c.only) == 0 || slices.ContainsFunc(c.only, func(ref v1alpha1.ObjectRef) bool {
			ref.Namespace = cmp.Or(ref.Namespace, entry.Namespace)
			return ref == entry.ObjectRef
		})
		return c.leftBehind || !open || !named
	})
}

func unprunedOf(app *v1alpha1.FleetApp) map[v1alpha1.ObjectRef]bool {
	unpruned := map[v1alpha1.ObjectRef]bool{}
	for _, r := range app.Status.Resources {
		if r.RequiresPruning {
			unpruned[r.ObjectRef] = true
		}
	}
	return unpruned
}

func (c answerChoice) addLeftBehind(a *answer) error {
	for _, former := range a.app.Status.LeftBehind {
		switch unlisted := int(former.Count) - len(former.Objects); {
		case c.kind == confirming && former.Cluster == a.app.Status.Cluster:
			return fmt.Errorf("app %s left objects on an earlier cluster named %s, which flotilla no longer reaches: forget them with flotilla app keep %[1]s --left-behind",
				a.app.Name, former.ClusterDisplayName())
		case c.kind == confirming && unlisted > 0:
			return fmt.Errorf("app %s left %d objects on cluster %s, and its status has room for %d of them: move the app back and delete it there",
				a.app.Name, former.Count, former.ClusterDisplayName(), len(former.Objects))
		case unlisted > 0:
			a.ids, a.rows = append(a.ids, former.ID()), append(a.rows, []string{a.app.Name, former.ClusterDisplayName(), fmt.Sprintf("%d unlisted objects", unlisted), "left behind"})
		}
		for _, entry := range former.Objects {
			a.add(former.ID(), former.ClusterDisplayName(), entry.ObjectRef, "left behind")
		}
	}
	return nil
}

// removalOf shows a set's apps, and confirms ahead the objects of theirs that hold or unlock data.
func removalOf(set v1alpha1.InventoryEntry, members []v1alpha1.FleetApp) (answers []answer) {
	for i := range members {
		a := answer{app: &members[i]}
		if owner := metav1.GetControllerOf(a.app); owner == nil || owner.UID != set.UID {
			continue
		}
		cluster, why := a.app.Status.ClusterDisplayName(), "goes with set "+set.Name
		a.rows = [][]string{{a.app.Name, cluster, "the app and its objects", why}}
		for _, entry := range a.app.Status.Inventory {
			switch entry.Group + "/" + entry.Kind {
			case "/PersistentVolumeClaim", "/PersistentVolume", "/Secret":
				a.add(v1alpha1.RemovalID(set.UID, entry.UID), cluster, entry.ObjectRef, why)
			case "apps/StatefulSet":
				a.add(v1alpha1.RemovalID(set.UID, entry.UID), cluster, entry.ObjectRef, why+", and its claims too if its retention policy says Delete")
			}
		}
		answers = append(answers, a)
	}
	return answers
}

// openIDs returns the IDs that an answer to the app could still be about.
func openIDs(app *v1alpha1.FleetApp) map[string]bool {
	ids, owner := map[string]bool{}, metav1.GetControllerOf(app)
	for _, entry := range app.Status.Inventory {
		if ids[entry.Pending.ID], ids[entry.KeepID()] = true, true; owner != nil {
			ids[v1alpha1.RemovalID(owner.UID, entry.UID)] = true
		}
	}
	for _, former := range app.Status.LeftBehind {
		ids[former.ID()] = true
	}
	return ids
}

func whyPending(entry v1alpha1.InventoryEntry) string {
	switch pending := entry.Pending; {
	case pending.Awaits == v1alpha1.AwaitsSuccessor:
		return strings.TrimSuffix("another app may be about to take it; "+pending.Loss, "; ")
	case pending.Replacement != "":
		return "it would be created anew; " + pending.Loss
	case pending.Awaits == v1alpha1.AwaitsConfirmation:
		return pending.Loss
	}
	return "no longer in the sources"
}

func (c answerChoice) nothingToDo(apps []v1alpha1.FleetApp) string {
	for i := range apps {
		switch app := &apps[i]; {
		case len(app.Status.LeftBehind) > 0 && !c.leftBehind:
			return fmt.Sprintf("Nothing waits. App %s has left objects on another cluster: add --left-behind.", app.Name)
		case appReadiness(app).Reason == v1alpha1.ReasonUnknownCluster && len(app.Status.Inventory) > 0:
			return fmt.Sprintf("App %s reaches no cluster, and its objects are on %s. Mend its destination or register the cluster to take them up again, or delete the app.", app.Name, app.Status.ClusterDisplayName())
		case len(unprunedOf(app)) > 0 && len(c.only) == 0:
			return fmt.Sprintf("Nothing waits. App %s has objects that are no longer in its sources: flotilla app sync %[1]s --prune deletes them, and flotilla app keep %[1]s lets them stay.", app.Name)
		}
	}
	return "Nothing waits."
}

// leftBehind says, place by place, what an app has left where it no longer deploys.
func leftBehind(app *v1alpha1.FleetApp) (places []string) {
	status := &app.Status
	for _, former := range status.LeftBehind {
		places = append(places, fmt.Sprintf("%s on cluster %s", objectCount(int(former.Count)), former.ClusterDisplayName()))
	}
	if appReadiness(app).Reason == v1alpha1.ReasonUnknownCluster && len(status.Inventory) > 0 {
		places = append(places, fmt.Sprintf("%s on cluster %s", objectCount(len(status.Inventory)), status.ClusterDisplayName()))
	}
	counts := map[string]int{}
	for ref := range unprunedOf(app) {
		if ref.Namespace != "" && ref.Namespace != app.Spec.Destination.Namespace {
			counts[ref.Namespace]++
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(counts)) {
		places = append(places, fmt.Sprintf("%s in namespace %s", objectCount(counts[namespace]), namespace))
	}
	return places
}

// withLeftBehind adds to a message what the app has left behind.
func withLeftBehind(message string, app *v1alpha1.FleetApp) string {
	if places := leftBehind(app); len(places) > 0 {
		return strings.TrimPrefix(message+"; left behind: "+strings.Join(places, ", "), "; ")
	}
	return message
}

// pendingRows lists the deletions that wait, and the objects on former clusters.
func pendingRows(app *v1alpha1.FleetApp) [][]string {
	rows := [][]string{{"UNWANTED OBJECT", "CLUSTER", "WAITS FOR", "MESSAGE"}}
	for _, entry := range app.Status.Inventory {
		if entry.Pending.Waits() {
			rows = append(rows, []string{entry.String(), app.Status.ClusterDisplayName(), string(entry.Pending.Awaits), whyPending(entry)})
		}
	}
	for _, former := range app.Status.LeftBehind {
		for _, entry := range former.Objects {
			rows = append(rows, []string{entry.String(), former.ClusterDisplayName(), string(v1alpha1.AwaitsConfirmation), "left behind: run flotilla app confirm, or keep, with --left-behind"})
		}
	}
	return rows
}

func objectCount(n int) string {
	if n == 1 {
		return "1 object"
	}
	return fmt.Sprintf("%d objects", n)
}
