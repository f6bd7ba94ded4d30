package v1alpha1

// Labels and annotations on hub objects.
const (
	// AnnotationRefresh on a set or an app re-reads its sources whenever its value changes.
	AnnotationRefresh = "flotilla.dev/refresh"
	// LabelSet names the set that made an app or a release.
	LabelSet = "flotilla.dev/set"
	// AnnotationGiven on a set's app is the digest of all that its release gives it.
	AnnotationGiven = "flotilla.dev/given"
	// AnnotationGivenSpec on a set's app is the digest of the sources and destination in its release.
	AnnotationGivenSpec = "flotilla.dev/given-spec"
	// AnnotationGivenCluster on the app of a set with dependsOn is the identity of the cluster on which
	// the dependencies were found healthy. On another, such as a rebuilt one, the app waits.
	AnnotationGivenCluster = "flotilla.dev/given-cluster"
	// AnnotationUnanswered on a set's app is the digest of a release that was replaced before the app's status
	// had answered it. The app may have applied it all the same.
	AnnotationUnanswered = "flotilla.dev/unanswered"
	// AnnotationRemovedBy on an app or a set names the set or parent app whose source no longer holds it.
	// Such a removal is nobody's word to destroy data, whereas a deletion by hand is.
	AnnotationRemovedBy = "flotilla.dev/removed-by"
)

// Labels and annotations on the objects that flotilla applies to members.
const (
	// LabelManaged, with the value "true", selects what a cluster's cache watches.
	LabelManaged = "flotilla.dev/managed"
	// AnnotationMark records the hub, the app and the operation that applied an object.
	AnnotationMark = "flotilla.dev/mark"
	// AnnotationBasis names the spec that an operation applied before the app's status held that operation.
	AnnotationBasis = "flotilla.dev/basis"
)

// FieldManager is flotilla's one field manager for server-side apply.
const FieldManager = "flotilla"

// FinalizerResources on an app deletes its objects before the app goes. It is Argo CD's,
// and like there it may end in "/foreground" or "/background".
const FinalizerResources = "resources-finalizer.argocd.argoproj.io"

// FinalizerApps on a set lets flotilla delete the set's apps and releases before the set goes.
const FinalizerApps = "flotilla.dev/apps"

// The hub as a destination.
const (
	InClusterName   = "in-cluster"
	InClusterServer = "https://kubernetes.default.svc"
)

// ConditionReady is on every kind. When it is not True, its message names the cause.
const ConditionReady = "Ready"

// ConditionSuspended is True, and otherwise absent, on a suspended app, set or cluster, and on a set with suspended apps.
const ConditionSuspended = "Suspended"
