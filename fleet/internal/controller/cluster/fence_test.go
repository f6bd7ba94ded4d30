package cluster

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"flotilla.dev/flotilla/shard"
)

type recorder []string

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	*r = append(*r, request.Method)
	return &http.Response{Body: http.NoBody}, nil
}

func TestAConnectionOnlyReadsUntilItsClaimIsWon(t *testing.T) {
	var (
		claim atomic.Pointer[shard.Claim]
		sent  recorder
	)
	guard := fence(claim.Load, nil)(&sent)
	send := func(method, target string) error {
		response, err := guard.RoundTrip(httptest.NewRequest(method, target, nil))
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	for _, target := range []string{"/api", "/api?dryRun=All"} {
		if err := send(http.MethodDelete, target); !errors.Is(err, errUnclaimed) {
			t.Errorf("a deletion of %s without a claim gave %v", target, err)
		}
	}
	err := send(http.MethodGet, "/api")
	claim.Store(&shard.Claim{})
	if err = errors.Join(err, send(http.MethodPatch, "/api")); err != nil || !slices.Equal(sent, recorder{http.MethodGet, http.MethodPatch}) {
		t.Errorf("%v were sent, with the error %v", sent, err)
	}
}
