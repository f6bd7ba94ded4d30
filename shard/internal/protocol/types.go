package protocol

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Time is a reading of one replica's monotonic clock. Readings of two replicas are never compared.
type Time = time.Duration

// The times on which safety rests. All replicas of a hub must use the same.
const (
	LeaseDuration = 10 * time.Second
	WriteWindow   = 7 * time.Second
)

// The times that decide only how soon things happen.
const (
	RenewEvery = 2 * time.Second
	// RequestTimeout is how long the caller may take over a LeaseRequest or a Swap.
	RequestTimeout = 4 * time.Second
	// Late is the silence after which a replica is handed no keys, and its own are prepared elsewhere.
	Late = 5 * time.Second

	retryAfter = 500 * time.Millisecond
	// outageGrace is how long a replica must have reached the hub before it judges its peers. It
	// outlasts a request that hangs and its retry, so after an outage every owner gets to renew.
	outageGrace = 7 * time.Second
	// A free key waits for the replica that it is placed on, then for the next, then goes to anyone.
	nextTurn = 2 * time.Second
	lastTurn = 3 * time.Second
	// resumeTurn is how long the keys of a replica that has come back are kept for it.
	resumeTurn = 5 * time.Second
	// A turn starts anew with each claim by the replica whose turn it is, for at most longestTurn.
	longestTurn = 30 * time.Second
	// gather is how long a replica that has restarted waits for others, before it takes the keys that it found free.
	gather = 4 * time.Second
	// settle is how long a key must be misplaced before it moves. While gossip and the Leases
	// disagree, settleInDoubt leaves time for the Lease to expire or for gossip to recover.
	settle        = time.Second
	settleInDoubt = 15 * time.Second
	// keepEnded is how long an ended Lease stays for people to see.
	keepEnded = 10 * time.Minute
)

// maxSwaps bounds the claims and releases that one replica has under way.
const maxSwaps = 16

// Incarnation is one unbroken life of a Lease.
type Incarnation struct {
	// Lineage is new each time the Lease object is made, and never used again.
	Lineage string
	// Number grows along a lineage. A number is used only after all lower ones have ended.
	Number int64
}

func (i Incarnation) String() string { return i.Lineage + "." + strconv.FormatInt(i.Number, 10) }

// ParseIncarnation reverses String. Any other text gives a lineage that no Lease has.
func ParseIncarnation(text string) Incarnation {
	lineage, number, _ := strings.Cut(text, ".")
	n, _ := strconv.ParseInt(number, 10, 64)
	return Incarnation{lineage, n}
}

// State is the stage of an incarnation.
type State string

// The states. The last two are final.
const (
	Active  State = "Active"
	Leaving State = "Leaving"
	Left    State = "Left"
	Expired State = "Expired"
)

// Ended reports whether the incarnation will never write again.
func (s State) Ended() bool { return s == Left || s == Expired }

// Lease is a replica's record on the hub.
type Lease struct {
	ID string
	// Version is the hub's, and zero for a Lease that is yet to be made.
	Version     int64
	Incarnation Incarnation
	State       State
	// Beat grows with every write by the holder.
	Beat int64
	// Run names the holder's process, and DataDirID the data directory that it has locked.
	Run, DataDirID string
	// Drain is set by an operator.
	Drain bool
	// Unheard lists, in order, the live replicas that the holder's gossip does not call alive.
	Unheard []string
	// Placement is the holder's ring.Version.
	Placement int
	Labels    labels.Set
	// Note is what the holder's gossip has to tell its peers.
	Note string
	// HTTPBind is the IP:PORT on which the holder serves HTTP.
	HTTPBind string
}

// Key is an object that one replica at a time may serve.
type Key struct {
	Kind, Name string
	UID        types.UID
}

func (k Key) String() string { return k.Kind + "/" + k.Name }

// Object is a key as the hub describes it.
type Object struct {
	Key    Key
	Weight int64
	// Selector confines the key to some replicas. Nil allows all.
	Selector  labels.Selector
	Ownership v1alpha1.Ownership
}

// Allows reports whether a replica with these labels may serve the key.
func (o *Object) Allows(replica labels.Set) bool {
	return o.Selector == nil || o.Selector.Matches(replica)
}

// Action is something for the caller to do: a LeaseRequest, Swap, Serve, Stop, Revoke, Prepare or Forgo.
// The Revokes of a Step take effect first, then its SafeUntil, then its other actions in order.
type Action interface{ action() }

// Verb says what a LeaseRequest does.
type Verb int

// The verbs. Write and Delete succeed only if the hub holds Lease.Version.
const (
	Read Verb = iota
	Write
	Delete
)

// LeaseRequest is answered by one call of LeaseDone.
type LeaseRequest struct {
	Verb  Verb
	Lease Lease
}

// Swap replaces a key's ownership if it is From. It is answered by one call of SwapDone.
type Swap struct {
	Key      Key
	From, To v1alpha1.Ownership
}

// Serve starts the work for a key, which may write until SafeUntil.
type Serve struct {
	Key       Key
	Ownership v1alpha1.Ownership
	// Waited is how long this replica had seen the key free.
	Waited time.Duration
}

// Stop asks the work for a key to end. Stopped is called when its last write has been answered.
type Stop struct{ Key Key }

// Revoke refuses all further writes for a key, at once.
type Revoke struct{ Key Key }

// Prepare says that this replica is likely to be given a key within seconds. It is no right to write.
type Prepare struct{ Key Key }

// Forgo ends a Prepare: the key has stayed with another replica, or is no longer this one's.
type Forgo struct{ Key Key }

func (LeaseRequest) action() {}
func (Swap) action()         {}
func (Serve) action()        {}
func (Stop) action()         {}
func (Revoke) action()       {}
func (Prepare) action()      {}
func (Forgo) action()        {}

// Outcome is how a request ended.
type Outcome int

const (
	// Failed requests may have taken effect, or may yet.
	Failed Outcome = iota
	// Applied requests took effect.
	Applied
	// Observed requests changed nothing, and report what the hub held after they were sent.
	Observed
)

// sameSay reports whether two records of an incarnation tell peers the same.
func sameSay(a, b *Lease) bool {
	return a.State == b.State && a.Note == b.Note && slices.Equal(a.Unheard, b.Unheard)
}
