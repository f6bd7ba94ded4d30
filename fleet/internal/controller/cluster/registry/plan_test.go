package registry

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func argoSecret(name string, pairs ...string) corev1.Secret {
	secret := corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{v1alpha1.LabelArgoSecretType: v1alpha1.SecretTypeCluster}}, Data: map[string][]byte{}}
	for pair := range slices.Chunk(pairs, 2) {
		secret.Data[pair[0]] = []byte(pair[1])
	}
	return secret
}

func byHand(name, server, secret string) v1alpha1.FleetCluster {
	return v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.FleetClusterSpec{Server: server, SecretRef: &v1alpha1.SecretRef{Name: secret}}}
}

// settle carries out the plan, which must then be empty, and describes the result.
func settle(t *testing.T, s *snapshot) string {
	t.Helper()
	changes, _ := s.plan()
	next := slices.Clone(s.clusters)
	for _, c := range changes {
		next = slices.DeleteFunc(next, func(existing v1alpha1.FleetCluster) bool { return existing.Name == c.name })
		if c.after != nil {
			next = append(next, *c.after)
		}
	}
	s.clusters = next
	again, refused := s.plan()
	if len(again) > 0 {
		t.Fatalf("the plan does not settle: %s changes again", again[0].name)
	}
	var lines []string
	for _, c := range s.clusters {
		lines = append(lines, c.Name+"="+c.Spec.Server)
	}
	slices.Sort(lines)
	return fmt.Sprint(lines, refused)
}

func TestFleetClustersFollowTheirSecrets(t *testing.T) {
	const hub = "in-cluster=" + v1alpha1.InClusterServer
	clusterAPI := corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "edge-kubeconfig", Labels: map[string]string{labelClusterAPI: "edge"}},
		Data:       map[string][]byte{keyClusterAPI: []byte(kubeconfig("", "token: t"))},
	}
	authority := corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "edge-ca", Labels: clusterAPI.Labels}}
	s := &snapshot{clusters: []v1alpha1.FleetCluster{byHand("mine", "https://mine", "login")}}
	for _, step := range []struct {
		what    string
		secrets []corev1.Secret
		want    string
	}{
		{"no Secret", nil, "[" + hub + " mine=https://mine] []"},
		{"a new Secret", []corev1.Secret{argoSecret("dev", "server", "https://a/\n")}, "[dev=https://a " + hub + " mine=https://mine] []"},
		{"a changed one", []corev1.Secret{argoSecret("dev", "server", "https://b")}, "[dev=https://b " + hub + " mine=https://mine] []"},
		{"a slip", []corev1.Secret{argoSecret("dev")}, "[dev=https://b " + hub + " mine=https://mine] [the cluster Secret dev is not valid: it names no server]"},
		{"one that a person's FleetCluster uses", []corev1.Secret{argoSecret("login", "server", "https://mine")}, "[" + hub + " mine=https://mine] []"},
		{"a name that is taken", []corev1.Secret{argoSecret("mine", "server", "https://c")},
			"[" + hub + " mine=https://mine] [the cluster Secret mine needs the name mine, which another FleetCluster has: rename one]"},
		{"a Secret for the hub", []corev1.Secret{argoSecret("local", "server", v1alpha1.InClusterServer)}, "[local=" + v1alpha1.InClusterServer + " mine=https://mine] []"},
		{"Cluster API", []corev1.Secret{authority, clusterAPI}, "[edge=" + devServer + " " + hub + " mine=https://mine] []"},
	} {
		s.secrets = step.secrets
		if got := settle(t, s); got != step.want {
			t.Errorf("%s: got %s, want %s", step.what, got, step.want)
		}
	}
}

func TestAFleetClusterShowsItsSecretsMetadataButNoCredentials(t *testing.T) {
	secret := argoSecret("dev", "server", devServer, "name", "Dev (EU)", "namespaces", " a, b,,a", "clusterResources", "true", "project", "shop")
	secret.Labels["env"] = "dev"
	secret.Annotations = map[string]string{
		"region": "eu", corev1.LastAppliedConfigAnnotation: "{}", "tool.example.com/copy": `{"kind":"Secret","data":{"config":"c2VjcmV0"}}`,
	}
	s := &snapshot{secrets: []corev1.Secret{secret}}
	settle(t, s)
	s.clusters[0].Spec.Weight = new(int32(4))
	s.clusters[0].Annotations[v1alpha1.AnnotationRefresh] = "now"
	secret.Labels["env"] = "staging"
	settle(t, s)

	want := v1alpha1.FleetCluster{
		ObjectMeta: metav1.ObjectMeta{
			Name: "dev", Labels: map[string]string{v1alpha1.LabelArgoSecretType: v1alpha1.SecretTypeCluster, "env": "staging"},
			Annotations: map[string]string{"region": "eu", v1alpha1.AnnotationOrigin: OriginArgoCD, v1alpha1.AnnotationRefresh: "now"},
		},
		Spec: v1alpha1.FleetClusterSpec{
			Server: devServer, Name: "Dev (EU)", SecretRef: &v1alpha1.SecretRef{Name: "dev"},
			Namespaces: []string{"a", "b"}, ClusterResources: true, Project: "shop", Weight: new(int32(4)),
		},
	}
	if diff := cmp.Diff(want, s.clusters[1]); diff != "" {
		t.Error(diff)
	}
}

func TestInvalidClusterSecretsAreNamed(t *testing.T) {
	for want, secret := range map[string]corev1.Secret{
		"must be a URL":               argoSecret("dev", "server", "dev.example.com"),
		"holds a login":               argoSecret("dev", "server", "https://u:"+password+"@dev.example.com"),
		"not the name of a namespace": argoSecret("dev", "server", devServer, "namespaces", "a/b"),
		"must be true or false":       argoSecret("dev", "server", devServer, "clusterResources", "yes"),
	} {
		if _, err := FromSecret(&secret); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), password) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
