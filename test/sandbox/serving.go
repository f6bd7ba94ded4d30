package sandbox

import "crypto/tls"

// ServingCertificate is a new certificate for loopback, which every cluster's Config trusts.
func ServingCertificate() tls.Certificate {
	pair := servingPair()
	return tls.Certificate{Certificate: [][]byte{pair.cert.Raw}, PrivateKey: pair.key, Leaf: pair.cert}
}
