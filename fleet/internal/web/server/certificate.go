package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/util/cert"
)

// Certificate serves the pair of files, which it reads again for each connection so that they can be
// rotated. Without files, it signs a certificate itself when one is first needed.
func Certificate(certFile, keyFile string) (*tls.Config, error) {
	if (certFile == "") != (keyFile == "") {
		return nil, errors.New("TLS needs both a certificate file and a key file")
	}
	get := sync.OnceValues(selfSigned)
	if certFile != "" {
		var last atomic.Pointer[tls.Certificate]
		get = func() (*tls.Certificate, error) {
			// In the middle of a rotation, the two files may not match.
			if pair, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
				last.Store(&pair)
			} else if last.Load() == nil {
				return nil, fmt.Errorf("read the TLS certificate %s and its key %s: %w", certFile, keyFile, err)
			}
			return last.Load(), nil
		}
		if _, err := get(); err != nil {
			return nil, err
		}
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return get() },
	}, nil
}

func selfSigned() (*tls.Certificate, error) {
	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("flotilla", nil, []string{"localhost"})
	if err != nil {
		return nil, fmt.Errorf("sign a TLS certificate: %w", err)
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	return &pair, err
}
