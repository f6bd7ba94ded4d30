package chaos

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

// trouble is the fault that an HTTP front is under, if any.
type trouble struct {
	now atomic.Pointer[spell]
	// struck counts the requests that suffered.
	struck atomic.Int64
}

type spell struct {
	way  string
	over chan struct{}
}

func (t *trouble) last(ctx context.Context, fault Fault) error {
	s := &spell{fault.Way, make(chan struct{})}
	t.now.Store(s)
	sleep(ctx, fault.For)
	t.now.Store(nil)
	close(s.over)
	return nil
}

// throttle refuses requests as an API server's priority and fairness does.
func (t *trouble) throttle(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
	s := t.now.Load()
	if s == nil || s.way == "half" && rand.IntN(2) == 0 || s.way == "writes" && r.Method == http.MethodGet {
		cluster.ServeHTTP(w, r)
		return
	}
	t.struck.Add(1)
	w.Header().Set("Retry-After", "1")
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(http.StatusTooManyRequests)
	_, _ = io.WriteString(w, "Too many requests, please try again later.\n")
}

func (t *trouble) failGit(server http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s := t.now.Load()
		// An answer is cut short only once the client has asked for refs or a pack.
		if s == nil || s.way == "cut short" && r.Method == http.MethodGet {
			server.ServeHTTP(w, r)
			return
		}
		t.struck.Add(1)
		switch s.way {
		case "503":
			http.Error(w, "the Git server is down", http.StatusServiceUnavailable)
			return
		case "hung":
			<-s.over
		case "cut short":
			answer := httptest.NewRecorder()
			server.ServeHTTP(answer, r)
			w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
			_, _ = w.Write(answer.Body.Next(answer.Body.Len() / 2))
			_ = http.NewResponseController(w).Flush()
		}
		panic(http.ErrAbortHandler)
	})
}
