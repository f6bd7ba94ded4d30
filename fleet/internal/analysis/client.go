package analysis

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// A Secret is sent only if it says that it is for analysis, and only to the URLs that it names.
// Otherwise whoever may edit a set could have any Secret sent anywhere.
const (
	secretType = "analysis"
)

func newClient(secret *corev1.Secret, allow func(*url.URL) error) (*http.Client, error) {
	t := &transport{Transport: http.DefaultTransport.(*http.Transport).Clone(), secret: secret, allow: allow}
	if secret != nil {
		if secret.Labels[v1alpha1.LabelSecretType] != secretType {
			return nil, fmt.Errorf("the Secret %s lacks the label %s: %s", secret.Name, v1alpha1.LabelSecretType, secretType)
		}
		var err error
		if t.TLSClientConfig, err = tlsOf(secret.Data); err != nil {
			return nil, fmt.Errorf("the Secret %s: %w", secret.Name, err)
		}
	}
	return &http.Client{Transport: t, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, nil
}

func tlsOf(data map[string][]byte) (*tls.Config, error) {
	config := &tls.Config{}
	if ca := data["ca.crt"]; len(ca) > 0 {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(ca) {
			return nil, errors.New("ca.crt holds no PEM certificate")
		}
	}
	if len(data["tls.crt"]) > 0 {
		pair, err := tls.X509KeyPair(data["tls.crt"], data["tls.key"])
		if err != nil {
			return nil, fmt.Errorf("tls.crt and tls.key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

type transport struct {
	*http.Transport
	secret *corev1.Secret
	allow  func(*url.URL) error
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.User != nil {
		return nil, errors.New("the URL holds credentials; put them in a Secret")
	}
	if t.allow != nil {
		if err := t.allow(request.URL); err != nil {
			return nil, err
		}
	}
	if t.secret != nil {
		request = request.Clone(request.Context())
		if err := t.sign(request); err != nil {
			return nil, err
		}
	}
	response, err := t.Transport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

func (t *transport) sign(request *http.Request) error {
	field := func(key string) string { return strings.TrimSpace(string(t.secret.Data[key])) }
	if !slices.ContainsFunc(strings.Fields(field("url")), func(prefix string) bool { return covers(prefix, request.URL) }) {
		return fmt.Errorf("the key url of the Secret %s does not cover %s://%s%s", t.secret.Name, request.URL.Scheme, request.URL.Host, request.URL.EscapedPath())
	}
	if token := field("token"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	} else if user := field("username"); user != "" {
		request.SetBasicAuth(user, field("password"))
	}
	for key := range t.secret.Data {
		if name, ok := strings.CutPrefix(key, "header."); ok {
			request.Header.Set(name, field(key))
		}
	}
	return nil
}

// covers compares whole hosts and whole path segments. A host may begin with "*.".
func covers(prefix string, target *url.URL) bool {
	base, err := url.Parse(prefix)
	if err != nil || base.Scheme != target.Scheme {
		return false
	}
	host, want := strings.ToLower(target.Host), strings.ToLower(base.Host)
	if host != want && (!strings.HasPrefix(want, "*.") || !strings.HasSuffix(host, want[1:])) {
		return false
	}
	return strings.HasPrefix(path.Clean("/"+target.Path)+"/", strings.TrimSuffix(path.Clean("/"+base.Path), "/")+"/")
}
