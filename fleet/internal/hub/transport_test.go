package hub

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

// awayUntil refuses connections, then answers 503 for a while, then 410.
type awayUntil time.Time

func (a awayUntil) RoundTrip(*http.Request) (*http.Response, error) {
	switch left := time.Until(time.Time(a)); {
	case left > time.Minute:
		return nil, errors.New("connection refused")
	case left > 0:
		return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody}, nil
	}
	return &http.Response{StatusCode: http.StatusGone, Body: http.NoBody}, nil
}

func TestAnInformerGetsTheHubsFirstAnswerAfterAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		back := time.Now().Add(10 * time.Minute)
		p := &retrying{awayUntil(back), slog.New(slog.DiscardHandler)}
		response, err := p.RoundTrip(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusGone || time.Since(back) > retryEvery {
			t.Errorf("it got %d, %s after the hub was back", response.StatusCode, time.Since(back))
		}
	})
}
