package cluster

import (
	"context"
	"errors"
	"net/http"

	"flotilla.dev/flotilla/shard"
)

type writeCheckKey struct{}

// WithWriteCheck returns a context in which each write to a member first asks mayWrite, and fails unsent with its error.
func WithWriteCheck(ctx context.Context, mayWrite func() error) context.Context {
	return context.WithValue(ctx, writeCheckKey{}, mayWrite)
}

var errUnclaimed = errors.New("write refused: this replica has not claimed the cluster")

// fence is the claim's, behind Options.MayWrite and WithWriteCheck. While there is no claim it passes only reads.
func fence(claim func() *shard.Claim, mayWrite func(cluster string) error) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper { return writeGuard{next, claim, mayWrite} }
}

type writeGuard struct {
	next     http.RoundTripper
	claim    func() *shard.Claim
	mayWrite func(cluster string) error
}

func (g writeGuard) RoundTrip(r *http.Request) (*http.Response, error) {
	claim := g.claim()
	if err := g.check(r, claim); err != nil {
		if r.Body != nil {
			r.Body.Close()
		}
		return nil, err
	}
	if claim == nil {
		return g.next.RoundTrip(r)
	}
	return claim.Transport(g.next).RoundTrip(r)
}

func (g writeGuard) check(r *http.Request, claim *shard.Claim) error {
	switch {
	case r.Method == http.MethodGet:
		return nil
	case claim == nil:
		return errUnclaimed
	case r.URL.Query().Get("dryRun") == "All":
		return nil
	}
	if check, ok := r.Context().Value(writeCheckKey{}).(func() error); ok {
		if err := check(); err != nil {
			return err
		}
	}
	if g.mayWrite == nil {
		return nil
	}
	return g.mayWrite(claim.Key.Name)
}
