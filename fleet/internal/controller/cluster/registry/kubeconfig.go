package registry

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

var errFile = errors.New("credentials may not read the controller's files, so put the contents in the Secret")

// parseKubeconfig returns a kubeconfig with nothing but its current context.
func parseKubeconfig(text []byte) (*clientcmdapi.Config, *clientcmdapi.Cluster, error) {
	// The parser's messages quote the text, which is secret.
	file, err := clientcmd.Load(bytes.TrimPrefix(text, byteOrderMark))
	if err != nil {
		return nil, nil, errors.New("its kubeconfig cannot be parsed: check it with kubectl config view")
	}
	if file.CurrentContext == "" && len(file.Contexts) == 1 {
		for name := range file.Contexts {
			file.CurrentContext = name
		}
	}
	if err := clientcmdapi.MinifyConfig(file); err != nil {
		return nil, nil, fmt.Errorf("its kubeconfig is incomplete: %w", err)
	}
	cluster := file.Clusters[file.Contexts[file.CurrentContext].Cluster]
	if cluster == nil {
		return nil, nil, errors.New("its kubeconfig's context names no cluster")
	}
	return file, cluster, nil
}

func kubeconfigServer(text []byte) (string, error) {
	_, cluster, err := parseKubeconfig(text)
	if err != nil {
		return "", err
	}
	return strings.TrimRight(cluster.Server, "/"), nil
}

func fromKubeconfig(text []byte) (*rest.Config, error) {
	file, cluster, err := parseKubeconfig(text)
	if err != nil {
		return nil, err
	}
	// This comes first, because client-go opens the files as it checks a kubeconfig.
	paths := [][2]string{{"certificate-authority", cluster.CertificateAuthority}}
	for _, user := range file.AuthInfos {
		paths = append(paths, [][2]string{{"client-certificate", user.ClientCertificate}, {"client-key", user.ClientKey}, {"tokenFile", user.TokenFile}}...)
		if user.AuthProvider != nil {
			return nil, errors.New("its kubeconfig uses auth-provider, which is not supported: use exec")
		}
		if user.Exec != nil {
			user.Exec.InteractiveMode = clientcmdapi.NeverExecInteractiveMode
		}
	}
	for _, path := range paths {
		if path[1] != "" {
			return nil, fmt.Errorf("its kubeconfig names a file in %s: %w", path[0], errFile)
		}
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, file.CurrentContext, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil && cluster.ProxyURL != "" && strings.Contains(err.Error(), "proxy") {
		return nil, errors.New("its kubeconfig's proxy-url is not valid")
	} else if err != nil {
		return nil, fmt.Errorf("its kubeconfig is not valid: %w", err)
	}
	return config, nil
}
