package member

import (
	"context"
	"net/http"
)

type leaveKey struct{}

// WithLeave returns a context in which each write to a member first asks mayWrite, and fails unsent with its error.
func WithLeave(ctx context.Context, mayWrite func() error) context.Context {
	return context.WithValue(ctx, leaveKey{}, mayWrite)
}

// fence is the claim's, behind Options.MayWrite and WithLeave.
func (s *server) fence(next http.RoundTripper) http.RoundTripper {
	return permitted{s.claim.Transport(next), func(ctx context.Context) error {
		if mayWrite, ok := ctx.Value(leaveKey{}).(func() error); ok {
			if err := mayWrite(); err != nil {
				return err
			}
		}
		if s.MayWrite == nil {
			return nil
		}
		return s.MayWrite(s.claim.Key.Name)
	}}
}

// permitted passes reads and dry runs, and other requests only with leave.
type permitted struct {
	next     http.RoundTripper
	mayWrite func(context.Context) error
}

func (p permitted) RoundTrip(r *http.Request) (*http.Response, error) {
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
