package v1alpha1

// AppliedRevisions says how far an app that holds FleetSets or FleetApps has applied its sources.
// Those children read the same branches at these revisions.
type AppliedRevisions struct {
	// Operation is the number of the app's last operation.
	Operation int64 `json:"operation"`
	// Revisions are the newest that render what the operation worked on, one for each source.
	Revisions []ResolvedRevision `json:"revisions,omitempty"`
	// Whole says that all of that render has been applied.
	Whole bool `json:"whole,omitempty"`
	// Reached names, as KIND/NAMESPACE/NAME, the children whose wave the operation has applied without
	// having to change them. It is empty once Whole is set.
	Reached []string `json:"reached,omitempty"`
	// Waves holds, by the same names, the sync wave of each set in the app's newest render, unless that is 0.
	Waves map[string]int32 `json:"waves,omitempty"`
	// Pending holds the later revisions that the app or its own parent has read.
	Pending []string `json:"pending,omitempty"`
	// Reason says why its own parent has yet to apply them, if that is the cause.
	Reason string `json:"reason,omitempty"`
}

// Parent is the app that applies a set or another app, and the revisions that the child takes from it.
type Parent struct {
	// App is the parent, as NAMESPACE/NAME.
	App string `json:"app"`
	// Operation is the number of the parent's last operation that is known to have reached the child.
	Operation int64 `json:"operation,omitempty"`
	// Revisions are those at which the child reads the branches that the parent follows.
	Revisions []ResolvedRevision `json:"revisions,omitempty"`
	// Released holds the parent's own revisions, while its set has read later ones that change nothing for it.
	Released []ResolvedRevision `json:"released,omitempty"`
	// Pending holds the revisions that the parent has read, and has yet to apply to the child.
	Pending []string `json:"pending,omitempty"`
	// Reason says why there are pending revisions. It is that of the Ready condition of the parent, or of an app above it.
	Reason string `json:"reason,omitempty"`
}

// Predecessor is another set that has, or had, apps which a set generates.
type Predecessor struct {
	// Name is the other set.
	Name string `json:"name"`
	// Count is how many of those apps it still has. At 0, all have been taken over.
	Count int32 `json:"count,omitempty"`
	// Apps names at most 20 of them.
	Apps []string `json:"apps,omitempty"`
}

// IsChild reports whether an object is a FleetSet or a FleetApp.
func (r ObjectRef) IsChild() bool {
	return r.Group == GroupVersion.Group && (r.Kind == "FleetSet" || r.Kind == "FleetApp")
}

// MessageUnchanged is the message of an operation's result for a child that needed no write.
const MessageUnchanged = "unchanged"
