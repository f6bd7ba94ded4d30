package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// AppSummary is a FleetApp without the parts of its status that grow with what it deploys. A
// replica caches the summaries of the apps in its share. It is not stored on the hub.
// +kubebuilder:object:generate=false
type AppSummary struct {
	metav1.ObjectMeta
	Spec      FleetAppSpec
	Operation *Operation
	Status    AppSummaryStatus
}

// AppSummaryStatus has the fields of FleetAppStatus that are the same size for every app, and Kinds.
// +kubebuilder:object:generate=false
type AppSummaryStatus struct {
	ObservedGeneration  int64
	ComparedGeneration  int64
	ObservedRefresh     string
	Cluster             string
	ClusterName         string
	ClusterIdentity     string
	ControllerNamespace string
	Renderer            string
	Release             string
	SyncedDigest        string
	Sync                struct{ Status SyncCode }
	Health              HealthStatus
	LastKnown           *LastKnown
	OperationState      *OperationSummary
	Applied             *AppliedRevisions
	LeftBehind          []FormerDestinationSummary
	Conditions          []metav1.Condition
	// LastSync is the last entry of the history, for an app without a set.
	LastSync *SyncRecord
	// Kinds sums up the inventory.
	Kinds []KindCount
}

// OperationSummary is what a summary keeps of an OperationState.
// +kubebuilder:object:generate=false
type OperationSummary struct {
	Phase   OperationPhase
	Message string
}

// FormerDestinationSummary is what a summary keeps of a FormerDestination.
// +kubebuilder:object:generate=false
type FormerDestinationSummary struct {
	ID, Cluster, ClusterName, Identity string
	Since                              metav1.Time
	Count                              int32
}

// KindCount says how many objects of a kind an inventory holds.
// +kubebuilder:object:generate=false
type KindCount struct {
	Kind  schema.GroupKind
	Count int
}

// Summary shares its maps and slices with the app.
func (a *FleetApp) Summary() *AppSummary {
	from := &a.Status
	s := &AppSummary{ObjectMeta: a.ObjectMeta, Spec: a.Spec, Operation: a.Operation, Status: AppSummaryStatus{
		ObservedGeneration: from.ObservedGeneration, ComparedGeneration: from.Ledger.ComparedGeneration, ObservedRefresh: from.ObservedRefresh,
		Cluster: from.Cluster, ClusterName: from.ClusterDisplayName(), ClusterIdentity: from.ClusterIdentity, ControllerNamespace: from.ControllerNamespace,
		Renderer: from.Renderer, Release: from.Release, SyncedDigest: from.SyncedDigest,
		Health: from.Health, Applied: from.Applied, Conditions: from.Conditions, Kinds: countKinds(from.Inventory),
	}}
	s.ManagedFields, s.Status.Sync.Status = nil, from.Sync.Status
	if known := from.LastKnown; known != nil {
		s.Status.LastKnown = &LastKnown{At: known.At, Sync: known.Sync, Health: known.Health}
	}
	if op := from.OperationState; op != nil {
		s.Status.OperationState = &OperationSummary{op.Phase, op.Message}
	}
	if n := len(from.History); n > 0 && SetOf(a) == "" {
		s.Status.LastSync = new(from.History[n-1])
	}
	for _, f := range from.LeftBehind {
		s.Status.LeftBehind = append(s.Status.LeftBehind, FormerDestinationSummary{f.ID(), f.Cluster, f.ClusterDisplayName(), f.Identity, f.Since, f.Count})
	}
	return s
}

func countKinds(inventory []InventoryEntry) (counts []KindCount) {
	for _, entry := range inventory {
		kind := schema.GroupKind{Group: entry.Group, Kind: entry.Kind}
		if i := slices.IndexFunc(counts, func(c KindCount) bool { return c.Kind == kind }); i >= 0 {
			counts[i].Count++
		} else {
			counts = append(counts, KindCount{kind, 1})
		}
	}
	return counts
}

// WithoutStatus returns the app for a write that leaves the status alone. It shares its maps and
// slices with the summary.
func (s *AppSummary) WithoutStatus() *FleetApp {
	return &FleetApp{ObjectMeta: s.ObjectMeta, Spec: s.Spec, Operation: s.Operation}
}

// SetOf names the set that controls an app or its summary, or is empty.
func SetOf(app metav1.Object) string {
	if owner := metav1.GetControllerOfNoCopy(app); owner != nil && owner.Kind == "FleetSet" {
		return owner.Name
	}
	return ""
}

// Digest covers what an app deploys and where. It stays the same when the API server reorders the
// keys of embedded JSON.
func (s *FleetAppSpec) Digest() string {
	data, _ := json.Marshal(FleetAppSpec{Sources: s.AllSources(), Destination: s.Destination})
	var sorted any
	if json.Unmarshal(data, &sorted) == nil {
		data, _ = json.Marshal(sorted)
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

// Edited reports whether the sources or the destination of a set's app are not those of its release.
// Such an app must write nothing: its set either undoes the edit, or takes it through the steps.
func (s *AppSummary) Edited() bool {
	given := s.Annotations[AnnotationGivenSpec]
	return given != "" && s.Spec.Release != nil && given != s.Spec.Digest()
}
