package hub

import (
	"io"
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
)

// Collectors returns the metrics of the cache of apps.
func (h *Hub) Collectors() []prometheus.Collector {
	return []prometheus.Collector{
		prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "flotilla_hub_app_read_bytes_total", Help: "Bytes of apps that this replica's watches and lists have received.",
		}, func() float64 { return float64(h.appBytes.Load()) }),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "flotilla_hub_apps_cached", Help: "Apps that this replica watches. Several replicas may watch one app.",
		}, func() float64 { return float64(len(h.Summaries.cached(everyApp, h.Namespaces()...))) }),
	}
}

// counting adds up the bytes of responses' bodies.
type counting struct {
	next  http.RoundTripper
	bytes *atomic.Int64
}

func (c counting) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	if err == nil {
		response.Body = countedBody{response.Body, c.bytes}
	}
	return response, err
}

type countedBody struct {
	io.ReadCloser
	bytes *atomic.Int64
}

func (b countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.bytes.Add(int64(n))
	return n, err
}
