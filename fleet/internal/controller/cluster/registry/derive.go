package registry

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// labelClusterAPI is how Cluster API marks its Secrets.
const labelClusterAPI = "cluster.x-k8s.io/cluster-name"

// The values of v1alpha1.AnnotationOrigin.
const (
	OriginHub        = "hub"
	OriginArgoCD     = "argocd"
	OriginClusterAPI = "cluster-api"
)

// The limits of a FleetCluster's spec.
const (
	maxServerLength = 2048
	maxNamespaces   = 1000
)

// InCluster returns the FleetCluster that the hub has unless something else registers it.
func InCluster(namespace string) *v1alpha1.FleetCluster {
	return &v1alpha1.FleetCluster{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: v1alpha1.InClusterName,
			Annotations: map[string]string{v1alpha1.AnnotationOrigin: OriginHub},
		},
		Spec: v1alpha1.FleetClusterSpec{Server: v1alpha1.InClusterServer},
	}
}

func originOf(secret *corev1.Secret) string {
	switch name := secret.Labels[labelClusterAPI]; {
	case secret.Labels[v1alpha1.LabelArgoSecretType] == v1alpha1.SecretTypeCluster:
		return OriginArgoCD
	case name != "" && secret.Name == name+"-kubeconfig":
		return OriginClusterAPI
	}
	return ""
}

// FromSecret returns the FleetCluster for a cluster Secret of Argo CD or of Cluster API, and nil
// for any other Secret. It reads data, not stringData.
func FromSecret(secret *corev1.Secret) (*v1alpha1.FleetCluster, error) {
	origin := originOf(secret)
	if origin == "" {
		return nil, nil
	}
	cluster := &v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{
		Namespace: secret.Namespace, Name: secret.Name, Labels: maps.Clone(secret.Labels), Annotations: publicAnnotations(secret),
	}}
	// An app may have applied the Secret, but it has not applied the FleetCluster.
	delete(cluster.Labels, v1alpha1.LabelManaged)
	cluster.Annotations[v1alpha1.AnnotationOrigin] = origin
	cluster.Spec.SecretRef = &v1alpha1.SecretRef{Name: secret.Name}

	var err error
	if origin == OriginArgoCD {
		err = readArgoSpec(secret.Data, &cluster.Spec)
	} else {
		cluster.Name = secret.Labels[labelClusterAPI]
		cluster.Spec.Server, err = kubeconfigServer(secret.Data[keyClusterAPI])
		if len(validation.IsDNS1123Subdomain(cluster.Name)) > 0 {
			err = fmt.Errorf("%q is not the name of a cluster", cluster.Name)
		}
	}
	if err == nil {
		err = CheckSpec(cluster.Spec)
	}
	if err != nil {
		return nil, fmt.Errorf("the cluster Secret %s is not valid: %w", secret.Name, err)
	}
	return cluster, nil
}

func readArgoSpec(data map[string][]byte, spec *v1alpha1.FleetClusterSpec) (err error) {
	text := func(key string) string { return strings.TrimSpace(string(data[key])) }
	spec.Server, spec.Name, spec.Project = strings.TrimRight(text(keyServer), "/"), text("name"), text("project")
	if spec.Name == "" && spec.Server == v1alpha1.InClusterServer {
		spec.Name = v1alpha1.InClusterName
	}
	for namespace := range strings.SplitSeq(text("namespaces"), ",") {
		if namespace = strings.TrimSpace(namespace); namespace != "" && !slices.Contains(spec.Namespaces, namespace) {
			spec.Namespaces = append(spec.Namespaces, namespace)
		}
	}
	if value := text("clusterResources"); value != "" {
		if spec.ClusterResources, err = strconv.ParseBool(value); err != nil {
			return fmt.Errorf("clusterResources is %.20q, and must be true or false", value)
		}
	}
	return nil
}

// CheckSpec refuses what the hub would refuse, and a URL that would show a password.
func CheckSpec(spec v1alpha1.FleetClusterSpec) error {
	server, err := url.Parse(spec.Server)
	switch {
	case spec.Server == "":
		return errors.New("it names no server")
	case err != nil || server.Host == "" || len(spec.Server) > maxServerLength ||
		!strings.HasPrefix(spec.Server, "https://") && !strings.HasPrefix(spec.Server, "http://"):
		return errors.New("its server must be a URL that starts with https:// or http://")
	case server.User != nil:
		return errors.New("its server's URL holds a login: move that to the credentials")
	case len(spec.Namespaces) > maxNamespaces:
		return fmt.Errorf("it has %d namespaces, and at most %d are allowed", len(spec.Namespaces), maxNamespaces)
	}
	for _, namespace := range spec.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("%.70q is not the name of a namespace", namespace)
		}
	}
	return nil
}

// manifestAnnotations hold a copy of the whole Secret, or say that a tool has applied it.
var manifestAnnotations = []string{
	corev1.LastAppliedConfigAnnotation, "kapp.k14s.io/original", "objectset.rio.cattle.io/applied", "banzaicloud.com/last-applied",
	v1alpha1.AnnotationMark, v1alpha1.AnnotationBasis, "argocd.argoproj.io/tracking-id",
}

// publicAnnotations leaves out what would show the credentials to those who may read FleetClusters.
func publicAnnotations(secret *corev1.Secret) map[string]string {
	public := map[string]string{}
	for key, value := range secret.Annotations {
		holdsSecret := strings.Contains(value, `"Secret"`) || strings.Contains(value, "bearerToken") || strings.Contains(value, "keyData")
		if !holdsSecret && !slices.Contains(manifestAnnotations, key) && key != v1alpha1.AnnotationRefresh {
			public[key] = value
		}
	}
	return public
}
