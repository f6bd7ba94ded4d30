package registry

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const (
	devServer = "https://dev.example.com"
	password  = "s3cr3t"
)

func kubeconfig(cluster, user string) string {
	return `
apiVersion: v1
kind: Config
clusters: [{name: c, cluster: {server: "` + devServer + `/", ` + cluster + `}}]
contexts: [{name: x, context: {cluster: c, user: u}}]
users: [{name: u, user: {` + user + `}}]
`
}

func configFor(server, key, value string, allowExec ...string) (*rest.Config, error) {
	cluster := &v1alpha1.FleetCluster{Spec: v1alpha1.FleetClusterSpec{Name: "dev", Server: server, SecretRef: &v1alpha1.SecretRef{Name: "login"}}}
	access := Access{Hub: &rest.Config{Host: "https://hub.example.com", BearerToken: "own"}, AllowExec: allowExec}
	options, err := access.Options(cluster, map[string][]byte{key: []byte(value)})
	return options.Config, err
}

func TestEachFormOfCredentialsIsRead(t *testing.T) {
	runs := func(command ...string) func(*rest.Config) bool {
		return func(c *rest.Config) bool {
			return slices.Equal(append([]string{c.ExecProvider.Command}, c.ExecProvider.Args...), command) && c.ExecProvider.InteractiveMode == "Never"
		}
	}
	const eks = `{"awsAuthConfig": {"clusterName": "dev", "roleARN": "arn:aws:iam::1:role/r"}}`
	for name, tc := range map[string]struct {
		server, key, value, allow string
		want                      func(*rest.Config) bool
	}{
		"token, with a BOM and CRLF": {devServer, keyConfig, "\ufeff{\r\n\"bearerToken\": \"t\\n\", \"tlsClientConfig\": {\"caData\": \"Y2E=\"}}\r\n", "", func(c *rest.Config) bool {
			return c.Host == devServer && c.BearerToken == "t" && string(c.CAData) == "ca"
		}},
		"password": {devServer, keyConfig, `{"username": "u", "password": "p", "tlsClientConfig": {"insecure": true}}`, "", func(c *rest.Config) bool {
			return c.Username == "u" && c.Password == "p" && c.Insecure
		}},
		"certificate": {devServer, keyConfig, `{"tlsClientConfig": {"certData": "Yw==", "keyData": "aw==", "serverName": "api"}}`, "", func(c *rest.Config) bool {
			return string(c.CertData) == "c" && string(c.KeyData) == "k" && c.ServerName == "api"
		}},
		"proxy": {devServer, keyConfig, `{"proxyUrl": "socks5://proxy.example.com:1080", "disableCompression": true}`, "", func(c *rest.Config) bool {
			proxy, _ := c.Proxy(&http.Request{})
			return proxy.Host == "proxy.example.com:1080" && c.DisableCompression
		}},
		"EKS":                      {devServer, keyConfig, eks, "aws", runs("aws", "eks", "get-token", "--output=json", "--cluster-name=dev", "--role-arn=arn:aws:iam::1:role/r")},
		"EKS by Argo CD's helper":  {devServer, keyConfig, eks, argoAuth, runs(argoAuth, "aws", "--cluster-name=dev", "--role-arn=arn:aws:iam::1:role/r")},
		"plugin":                   {devServer, keyConfig, `{"execProviderConfig": {"command": "kubelogin", "args": ["get-token"], "env": {"AZURE_CLIENT_ID": "1"}}}`, "kubelogin", runs("kubelogin", "get-token")},
		"kubeconfig":               {devServer, keyKubeconfig, kubeconfig("", "token: t"), "", func(c *rest.Config) bool { return c.Host == devServer && c.BearerToken == "t" }},
		"kubeconfig with a plugin": {devServer, keyClusterAPI, kubeconfig("", "exec: {apiVersion: client.authentication.k8s.io/v1, command: login}"), "login", runs("login")},
		"the hub": {v1alpha1.InClusterServer, keyConfig, `{"tlsClientConfig": {"insecure": false}}`, "", func(c *rest.Config) bool {
			return c.Host == "https://hub.example.com" && c.BearerToken == "own"
		}},
		"the hub as someone else": {v1alpha1.InClusterServer, keyConfig, `{"bearerToken": "t"}`, "", func(c *rest.Config) bool {
			return c.Host == "https://hub.example.com" && c.BearerToken == "t"
		}},
	} {
		if config, err := configFor(tc.server, tc.key, tc.value, tc.allow); err != nil || !tc.want(config) {
			t.Errorf("%s: got %v, %v", name, config, err)
		}
	}
}

func TestBadCredentialsAreRefusedByNameAndNotRepeated(t *testing.T) {
	for _, tc := range []struct{ key, value, want string }{
		{keyConfig, `{"bearerToken": ` + password + `}`, "not valid JSON, at byte 17"},
		{keyConfig, `{"bearerToken": "` + password, "ends early"},
		{keyConfig, `{} "` + password + `"`, "after the end"},
		{keyConfig, `{"bearerToken": ["` + password + `"]}`, "config.bearerToken has the wrong type"},
		{keyConfig, `{"token": "` + password + `"}`, `"token", which is not supported`},
		{keyConfig, `{"tlsClientConfig": {"keyData": "!` + password + `"}}`, "base64"},
		{keyConfig, `{"tlsClientConfig": {"caFile": "ca.crt"}}`, `a file in "caFile"`},
		{keyConfig, `{"proxyUrl": "ftp://u:` + password + `@proxy.example.com"}`, "proxyUrl"},
		{keyConfig, `{"awsAuthConfig": {"clusterName": "dev"}}`, "--allow-exec=aws"},
		{keyConfig, `{"execProviderConfig": {"command": "./login"}}`, "--allow-exec=./login"},
		{keyConfig, `{"execProviderConfig": {"command": "login", "env": {"LD_PRELOAD": "x"}}}`, "LD_PRELOAD"},
		{keyKubeconfig, "token: [" + password, "cannot be parsed"},
		{keyKubeconfig, kubeconfig("certificate-authority: ca.crt", ""), "a file in certificate-authority"},
		{keyKubeconfig, kubeconfig("", "tokenFile: token"), "a file in tokenFile"},
		{keyKubeconfig, kubeconfig("", "client-key: key"), "a file in client-key"},
		{keyKubeconfig, kubeconfig("", "auth-provider: {name: oidc}"), "auth-provider"},
		{keyKubeconfig, kubeconfig("proxy-url: 'ftp://u:"+password+"@proxy.example.com'", ""), "proxy-url"},
		{keyKubeconfig, kubeconfig("", "exec: {apiVersion: client.authentication.k8s.io/v1, command: other}"), "--allow-exec=other"},
		{keyKubeconfig, strings.Replace(kubeconfig("", ""), "dev.", "prod.", 1), "another server"},
		{keyServer, "https://prod.example.com", "another server"},
		{"password", password, "none of the keys"},
	} {
		_, err := configFor(devServer, tc.key, tc.value, "login")
		if err == nil || !strings.Contains(err.Error(), tc.want) || !strings.Contains(err.Error(), "Secret login of cluster dev") || strings.Contains(err.Error(), password) {
			t.Errorf("%s gave %v, want %q and no secret", tc.value, err, tc.want)
		}
	}
}
