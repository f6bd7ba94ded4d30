package shard

import (
	"cmp"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/shard/internal/fence"
)

// KeyKind is the kind of object that a key stands for.
type KeyKind string

// The kinds of key.
const (
	KindCluster KeyKind = "FleetCluster"
	KindSet     KeyKind = "FleetSet"
)

// Key is an object that one replica at a time may serve.
type Key struct {
	Kind      KeyKind
	Namespace string
	Name      string
	UID       types.UID
}

// Claim is the right to write for a key.
type Claim struct {
	Key Key
	v1alpha1.Ownership

	fence *fence.Fence
}

// Transport returns next with a fence: it passes reads, and writes only while the claim is safe.
// Any other write fails unsent, and the context of the claim's Serve has ended by then.
// A Claim that no Node made has no fence.
func (c *Claim) Transport(next http.RoundTripper) http.RoundTripper {
	if c.fence == nil {
		return next
	}
	return c.fence.Transport(&signer{next, fmt.Sprintf(" (replica %s; %s %s; epoch %d)", c.Owner, c.Key.Kind, c.Key.Name, c.Epoch)})
}

// signer names the claim in the User-Agent, so that an audit log shows who wrote, and by what right.
type signer struct {
	next   http.RoundTripper
	suffix string
}

func (s *signer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = utilnet.CloneRequest(req)
	req.Header.Set("User-Agent", cmp.Or(req.UserAgent(), rest.DefaultKubernetesUserAgent())+s.suffix)
	return s.next.RoundTrip(req)
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (s *signer) WrappedRoundTripper() http.RoundTripper { return s.next }
