package cluster

import (
	"context"
	"net/http"

	"flotilla.dev/flotilla/shard"
)

type writeCheckKey struct{}

// WithWriteCheck returns a context in which each write to a member first asks mayWrite, and fails unsent with its error.
func WithWriteCheck(ctx context.Context, mayWrite func() error) context.Context {
	return context.WithValue(ctx, writeCheckKey{}, mayWrite)
}

// fence is the claim's, behind Options.MayWrite and WithWriteCheck.
func fence(claim *shard.Claim, mayWrite func(cluster string) error) func(http.RoundTripper) http.RoundTripper {
	check := func(ctx context.Context) error {
		if check, ok := ctx.Value(writeCheckKey{}).(func() error); ok {
			if err := check(); err != nil {
				return err
			}
		}
		if mayWrite == nil {
			return nil
		}
		return mayWrite(claim.Key.Name)
	}
	return func(next http.RoundTripper) http.RoundTripper { return writeGuard{claim.Transport(next), check} }
}

// writeGuard passes reads and dry runs, and other requests only if mayWrite lets them.
type writeGuard struct {
	next     http.RoundTripper
	mayWrite func(context.Context) error
}

func (p writeGuard) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodGet || r.URL.Query().Get("dryRun") == "All" {
		return p.next.RoundTrip(r)
	}
	if err := p.mayWrite(r.Context()); err != nil {
		if r.Body != nil {
			r.Body.Close()
		}
		return nil, err
	}
	return p.next.RoundTrip(r)
}
