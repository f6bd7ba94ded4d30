package registry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// argoConfig is the key "config" of an Argo CD cluster Secret.
type argoConfig struct {
	Username           string    `json:"username,omitempty"`
	Password           string    `json:"password,omitempty"`
	BearerToken        string    `json:"bearerToken,omitempty"`
	TLS                argoTLS   `json:"tlsClientConfig"`
	AWS                *argoAWS  `json:"awsAuthConfig,omitempty"`
	Exec               *argoExec `json:"execProviderConfig,omitempty"`
	DisableCompression bool      `json:"disableCompression,omitempty"`
	ProxyURL           string    `json:"proxyUrl,omitempty"`
}

type argoTLS struct {
	Insecure   bool   `json:"insecure"`
	ServerName string `json:"serverName,omitempty"`
	CertData   []byte `json:"certData,omitempty"`
	KeyData    []byte `json:"keyData,omitempty"`
	CAData     []byte `json:"caData,omitempty"`
}

type argoAWS struct {
	ClusterName string `json:"clusterName"`
	RoleARN     string `json:"roleARN"`
	Profile     string `json:"profile"`
}

type argoExec struct {
	Command            string            `json:"command"`
	Args               []string          `json:"args"`
	Env                map[string]string `json:"env"`
	APIVersion         string            `json:"apiVersion"`
	InstallHint        string            `json:"installHint"`
	ProvideClusterInfo bool              `json:"provideClusterInfo"`
	Config             json.RawMessage   `json:"config"`
}

const (
	execAPIVersion = "client.authentication.k8s.io/v1beta1"
	argoAuth       = "argocd-k8s-auth"
)

var byteOrderMark = []byte("\xef\xbb\xbf")

func (a Access) fromArgoConfig(text []byte) (*rest.Config, error) {
	var given argoConfig
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, byteOrderMark)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&given); err != nil {
		return nil, describeJSON(err)
	}
	if decoder.More() {
		return nil, errors.New("config goes on after the end of its JSON")
	}
	config := &rest.Config{
		DisableCompression: given.DisableCompression,
		TLSClientConfig: rest.TLSClientConfig{
			Insecure: given.TLS.Insecure, ServerName: given.TLS.ServerName,
			CertData: given.TLS.CertData, KeyData: given.TLS.KeyData, CAData: given.TLS.CAData,
		},
	}
	switch {
	case given.AWS != nil:
		config.ExecProvider = given.AWS.plugin(slices.Contains(a.AllowExec, argoAuth))
	case given.Exec != nil:
		config.ExecProvider = given.Exec.plugin()
	default:
		config.Username, config.Password, config.BearerToken = given.Username, given.Password, strings.TrimSpace(given.BearerToken)
	}
	if given.ProxyURL != "" {
		proxy, err := url.Parse(given.ProxyURL)
		if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) {
			return nil, errors.New("config.proxyUrl must be a URL that starts with http://, https:// or socks5://")
		}
		config.Proxy = http.ProxyURL(proxy)
	}
	return config, nil
}

// describeJSON says where the fault is, and repeats none of the text, which is secret.
func describeJSON(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("config is not valid JSON, at byte %d", syntax.Offset)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s has the wrong type", strings.TrimSuffix("config."+wrong.Field, "."))
	}
	field, unknown := strings.CutPrefix(err.Error(), "json: unknown field ")
	switch {
	case unknown && strings.HasSuffix(field, `File"`):
		return fmt.Errorf("config names a file in %.40s: %w", field, errFile)
	case unknown:
		return fmt.Errorf("config has the field %.40s, which is not supported", field)
	case strings.Contains(err.Error(), "base64"):
		return errors.New("config.tlsClientConfig needs caData, certData and keyData in base64")
	}
	return errors.New("config is not valid JSON: it ends early")
}

// plugin is the AWS CLI, or Argo CD's own helper where the operator has installed that.
func (given argoAWS) plugin(useArgoAuth bool) *clientcmdapi.ExecConfig {
	plugin := &clientcmdapi.ExecConfig{APIVersion: execAPIVersion, Command: "aws", Args: []string{"eks", "get-token", "--output=json"}}
	if useArgoAuth {
		plugin.Command, plugin.Args = argoAuth, []string{"aws"}
	}
	for _, flag := range [][2]string{{"cluster-name", given.ClusterName}, {"role-arn", given.RoleARN}, {"profile", given.Profile}} {
		if flag[1] != "" {
			plugin.Args = append(plugin.Args, "--"+flag[0]+"="+flag[1])
		}
	}
	return plugin
}

func (given argoExec) plugin() *clientcmdapi.ExecConfig {
	plugin := &clientcmdapi.ExecConfig{
		APIVersion: cmp.Or(given.APIVersion, execAPIVersion), Command: given.Command, Args: given.Args,
		InstallHint: given.InstallHint, ProvideClusterInfo: given.ProvideClusterInfo,
	}
	for _, name := range slices.Sorted(maps.Keys(given.Env)) {
		plugin.Env = append(plugin.Env, clientcmdapi.ExecEnvVar{Name: name, Value: given.Env[name]})
	}
	if len(given.Config) > 0 {
		plugin.Config = &runtime.Unknown{Raw: given.Config, ContentType: runtime.ContentTypeJSON}
	}
	return plugin
}
