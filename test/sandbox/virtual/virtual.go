// Package virtual makes many clusters of a few real API servers. Each has a TLS and HTTP/2 endpoint
// of its own, and one namespace on a real server, which answers all its requests.
package virtual

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/test/sandbox"
)

// Fleet is a group of virtual clusters that end together.
type Fleet struct {
	Clusters []*Cluster
	links    []*http.Transport
}

// Cluster looks to a client like a whole cluster, with a kube-system of its own, in which it may
// use one namespace, and a few kinds of objects outside it.
type Cluster struct {
	// Name is also that of its namespace.
	Name string
	// Host is the real cluster behind it.
	Host *sandbox.Cluster

	url, secret string
	server      *http.Server
	forward     http.Handler

	mu      sync.Mutex
	traffic map[string]*Traffic
}

var quiet = log.New(io.Discard, "", 0)

// Start makes the clusters PREFIX-0000, PREFIX-0001 and so on, spread evenly over the hosts.
func Start(ctx context.Context, prefix string, n int, hosts ...*sandbox.Cluster) (*Fleet, error) {
	f := &Fleet{}
	if err := f.start(ctx, prefix, n, hosts); err != nil {
		f.Close()
		return nil, fmt.Errorf("start %d virtual clusters: %w", n, err)
	}
	return f, nil
}

func (f *Fleet) start(ctx context.Context, prefix string, n int, hosts []*sandbox.Cluster) error {
	var forwards []http.Handler
	for _, host := range hosts {
		forward, err := f.link(host)
		if err != nil {
			return err
		}
		forwards = append(forwards, forward)
	}
	certificates := []tls.Certificate{sandbox.ServingCertificate()}
	for i := range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		c := &Cluster{
			Name: fmt.Sprintf("%s-%04d", prefix, i), Host: hosts[i%len(hosts)], forward: forwards[i%len(hosts)],
			url: "https://" + listener.Addr().String(), secret: rand.Text(), traffic: map[string]*Traffic{},
		}
		c.server = &http.Server{Handler: http.HandlerFunc(c.serve), TLSConfig: &tls.Config{Certificates: certificates}, ErrorLog: quiet}
		go func() { _ = c.server.ServeTLS(listener, "", "") }() // It ends with Close.
		f.Clusters = append(f.Clusters, c)
	}
	var group errgroup.Group
	group.SetLimit(8)
	for _, c := range f.Clusters {
		group.Go(func() error { return c.Host.CreateNamespace(ctx, c.Name) })
	}
	return group.Wait()
}

// link speaks HTTP/1.1, which costs both ends less processor time than HTTP/2.
func (f *Fleet) link(host *sandbox.Cluster) (http.Handler, error) {
	config, err := rest.TLSConfigFor(host.Config)
	if err != nil {
		return nil, err
	}
	config.ClientSessionCache = tls.NewLRUClientSessionCache(1)
	transport := &http.Transport{TLSClientConfig: config, DisableCompression: true, MaxIdleConnsPerHost: 2000}
	f.links = append(f.links, transport)
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "https", host.Address
			r.Out.Header.Del("Authorization")
		},
		Transport: transport, BufferPool: &buffers{}, ErrorLog: quiet,
	}, nil
}

// Close ends the endpoints, and leaves the namespaces.
func (f *Fleet) Close() {
	for _, c := range f.Clusters {
		c.server.Close()
	}
	for _, link := range f.links {
		link.CloseIdleConnections()
	}
}

// ConfigFor reaches the cluster with a token. The user only tells clients apart in TakeTraffic.
func (c *Cluster) ConfigFor(user string) *rest.Config {
	return &rest.Config{
		Host: c.url, BearerToken: c.secret + user, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: c.Host.Config.CAData},
	}
}

// buffers spares each request the proxy's own 32 KiB.
type buffers struct{ pool sync.Pool }

type buffer [8 << 10]byte

func (b *buffers) Get() []byte {
	if free, ok := b.pool.Get().(*buffer); ok {
		return free[:]
	}
	return new(buffer)[:]
}

func (b *buffers) Put(used []byte) { b.pool.Put((*buffer)(used)) }
