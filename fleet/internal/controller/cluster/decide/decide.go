// Package decide holds the rules for a FleetCluster: whether it is served, what its status says, and
// when one without an owner reads Unknown. It does no I/O.
package decide

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
)

// The reasons of the Ready condition.
const (
	reasonConnected   = "Connected"
	reasonConnecting  = "Connecting"
	reasonUnreachable = "Unreachable"
	reasonInvalid     = "InvalidRegistration"
	reasonOverlapping = "Overlapping"
)

const (
	// maxMessage keeps a server's words well below the limit of a condition's message.
	maxMessage = 2000
	namedKinds = 3
)

// LinkState is how far the owner has got towards a cluster.
type LinkState int

// The states of a Link.
const (
	// LinkInvalid says that the registration or its credentials cannot be used.
	LinkInvalid LinkState = iota
	LinkDown
	LinkUp
)

// Link is the owner's connection to a cluster.
type Link struct {
	State LinkState
	// Problem is the cause of any state but LinkUp.
	Problem           string
	Identity, Version string
	APIs              v1alpha1.ServedAPIs
	Discovery         string
	// CacheProblem says why the cache file cannot be written, and UnknownKinds why kinds cannot be watched.
	CacheProblem string
	UnknownKinds []string
	// Refreshed is the value of the refresh annotation that was last carried out on this link.
	Refreshed string
}

// State is all that a reconcile reads.
type State struct {
	// Cluster is the FleetCluster as the informer holds it.
	Cluster *v1alpha1.FleetCluster
	Link    Link
	// Agent is nil if none has come since the claim.
	Agent *v1alpha1.AgentStatus
	Now   time.Time
	// Suspended describes the suspensions that hold the cluster.
	Suspended string
	// UnusedHub says that this is the hub's built-in registration, and that no app uses it.
	UnusedHub bool
	// NamespaceUIDs are for the scope, unless ReadError says why the scope cannot be checked.
	NamespaceUIDs map[string]string
	ReadError     error
	// Others are registrations with a scope, read from the informer after Cluster: all while its
	// ticket is 0, and else at least those that share one of its MatchKeys.
	Others []v1alpha1.FleetCluster
	// AppsChecked says that every app has been checked on this link. Weight is then what they weigh.
	AppsChecked bool
	Weight      int32
}

// Session is what the cluster's apps are to be run with.
type Session int

// The kinds of Session.
const (
	SessionNone Session = iota
	// SessionRefused has the apps report why the cluster is not served.
	SessionRefused
	SessionServing
)

// Decision is what a reconcile does. With SessionRefused, the cause is the message of Status.Connection.
type Decision struct {
	Status  v1alpha1.FleetClusterStatus
	Session Session
}

// Reconcile decides whether a cluster is served, and says so in its status.
func Reconcile(s State) Decision {
	next := s.Cluster.DeepCopy()
	status := &next.Status
	status.ObservedGeneration = next.Generation
	if status.CheckedEpoch == status.Epoch {
		status.CheckedEpoch = 0
	}
	status.Agent = agentStatus(s)
	setProblem(next, v1alpha1.ConditionCacheDegraded, "FileNotWritable", s.Link.CacheProblem)
	setProblem(next, v1alpha1.ConditionSuspended, v1alpha1.ReasonWritesSuspended, s.Suspended)

	// A ticket must come after all others, so none is taken without them.
	if s.Link.State != LinkUp && s.ReadError == nil {
		keepScope(next, s.Others)
	}
	switch s.Link.State {
	case LinkInvalid:
		return refuse(next, reasonInvalid, s.Link.Problem)
	case LinkDown:
		return refuse(next, reasonUnreachable, s.Link.Problem)
	}
	status.Identity, status.KubernetesVersion, status.APIs, status.DiscoveryDigest = s.Link.Identity, s.Link.Version, s.Link.APIs, s.Link.Discovery
	if asked := next.Annotations[v1alpha1.AnnotationRefresh]; asked != "" && asked == s.Link.Refreshed {
		status.ObservedRefresh = asked
	}
	switch {
	case s.UnusedHub:
		// It holds no scope, so that the hub can also be registered like any other cluster.
		status.Scope, status.CheckedEpoch = nil, status.Epoch
		setConnection(next, v1alpha1.ConnectionConnected, reasonConnected, "")
		return Decision{*status, SessionNone}
	case s.ReadError != nil:
		return refuse(next, reasonUnreachable, s.ReadError.Error())
	}

	status.Scope = WantedScope(&next.Spec, s.NamespaceUIDs)
	if err := admit(s.Cluster, next, s.Others); errors.Is(err, errOverlap) {
		return refuse(next, reasonOverlapping, err.Error())
	} else if err != nil {
		setConnection(next, v1alpha1.ConnectionUnknown, reasonConnecting, err.Error())
		return Decision{*status, SessionNone}
	}
	setConnection(next, v1alpha1.ConnectionConnected, reasonConnected, "")
	setProblem(next, v1alpha1.ConditionKindsUnknown, "WatchFailed", summarize(s.Link.UnknownKinds))
	if s.AppsChecked {
		status.CheckedEpoch, status.Weight = status.Epoch, s.Weight
	}
	return Decision{*status, SessionServing}
}

// agentStatus changes only when an agent comes or goes for longer than the connection outlasts.
func agentStatus(s State) *v1alpha1.AgentStatus {
	switch before := s.Cluster.Status.Agent; {
	case s.Cluster.Spec.Agent == nil:
		return nil
	case s.Agent != nil && s.Link.State == LinkUp:
		return &v1alpha1.AgentStatus{Version: s.Agent.Version}
	case s.Agent != nil:
		return s.Agent
	case before != nil && before.LastSeen == nil:
		// It was lost together with the former owner, who could not say when.
		return &v1alpha1.AgentStatus{Version: before.Version, LastSeen: new(metav1.NewTime(s.Now).Rfc3339Copy())}
	default:
		return before
	}
}

func refuse(c *v1alpha1.FleetCluster, reason, problem string) Decision {
	setConnection(c, v1alpha1.ConnectionDisconnected, reason, problem)
	meta.RemoveStatusCondition(&c.Status.Conditions, v1alpha1.ConditionKindsUnknown)
	return Decision{c.Status, SessionRefused}
}

func setConnection(c *v1alpha1.FleetCluster, state v1alpha1.ConnectionState, reason, message string) {
	c.Status.Connection = v1alpha1.Connection{State: state, Message: excerpt.Head(message, maxMessage)}
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, ObservedGeneration: c.Generation, Reason: reason, Message: excerpt.Head(message, maxMessage)}
	switch state {
	case v1alpha1.ConnectionConnected:
		ready.Status, ready.Message = metav1.ConditionTrue, "the cluster is connected"
	case v1alpha1.ConnectionDisconnected:
		ready.Status = metav1.ConditionFalse
	default:
		ready.Status = metav1.ConditionUnknown
	}
	meta.SetStatusCondition(&c.Status.Conditions, ready)
}

// setProblem removes the condition if there is no message.
func setProblem(c *v1alpha1.FleetCluster, conditionType, reason, message string) {
	if message == "" {
		meta.RemoveStatusCondition(&c.Status.Conditions, conditionType)
		return
	}
	meta.SetStatusCondition(&c.Status.Conditions, metav1.Condition{
		Type: conditionType, Status: metav1.ConditionTrue, ObservedGeneration: c.Generation, Reason: reason, Message: excerpt.Head(message, maxMessage),
	})
}

func summarize(causes []string) string {
	if len(causes) <= namedKinds {
		return strings.Join(causes, "; ")
	}
	return fmt.Sprintf("%s; and %d more", strings.Join(causes[:namedKinds], "; "), len(causes)-namedKinds)
}
