package virtual_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"
	typedrbac "k8s.io/client-go/kubernetes/typed/rbac/v1"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/virtual"
)

func TestClustersOnOneServerAreSeparate(t *testing.T) {
	ctx := t.Context()
	fleet, err := virtual.Start(ctx, "v", 2, e2e.Own(t, "host", sandbox.ClusterOptions{}))
	e2e.Must(t, err)
	defer fleet.Close()
	a, b := fleet.Clusters[0], fleet.Clusters[1]
	inA, inB := typed.NewForConfigOrDie(a.ConfigFor("user")), typed.NewForConfigOrDie(b.ConfigFor("user"))

	systemA, err := inA.Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	e2e.Must(t, err)
	systemB, err := inB.Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	e2e.Must(t, err)
	if systemA.UID == systemB.UID {
		t.Errorf("both clusters have the identity %s", systemA.UID)
	}

	changes, err := inA.ConfigMaps("").Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	e2e.Must(t, err)
	defer changes.Stop()
	create := func(in *typed.CoreV1Client, namespace string) error {
		_, err := in.ConfigMaps(namespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}}, metav1.CreateOptions{})
		return err
	}
	if err := create(inA, b.Name); !apierrors.IsForbidden(err) {
		t.Errorf("a write to the other cluster's namespace gave %v", err)
	}
	e2e.Must(t, create(inB, b.Name))
	e2e.Must(t, create(inA, a.Name))
	if first, _ := (<-changes.ResultChan()).Object.(*corev1.ConfigMap); first == nil || first.Namespace != a.Name {
		t.Errorf("a watch of all namespaces began with %v", first)
	}
	all, err := inA.ConfigMaps("").List(ctx, metav1.ListOptions{})
	e2e.Must(t, err)
	if len(all.Items) != 1 {
		t.Errorf("a list of all namespaces has %d objects, not the cluster's one", len(all.Items))
	}

	got := a.TakeTraffic("user")
	if got.Lists != 2 || got.Writes != 1 || got.Requests["create configmaps (403)"] != 1 || got.Requests["get namespaces"] != 1 {
		t.Errorf("the traffic is %+v", got)
	}
	if again := a.TakeTraffic("user"); len(again.Requests) > 0 {
		t.Errorf("the traffic was counted twice: %+v", again)
	}

	roles := func(of *virtual.Cluster) typedrbac.ClusterRoleInterface {
		return typedrbac.NewForConfigOrDie(of.ConfigFor("user")).ClusterRoles()
	}
	for _, each := range []*virtual.Cluster{a, b} {
		own := metav1.ObjectMeta{Name: each.Name + "-role", Labels: map[string]string{"app.kubernetes.io/instance": each.Name}}
		_, err := roles(each).Create(ctx, &rbacv1.ClusterRole{ObjectMeta: own}, metav1.CreateOptions{})
		e2e.Must(t, err)
	}
	if seen, err := roles(a).List(ctx, metav1.ListOptions{}); err != nil || len(seen.Items) != 1 || seen.Items[0].Name != a.Name+"-role" {
		t.Errorf("a list of ClusterRoles gave %v, %v", seen, err)
	}
	if err := roles(a).Delete(ctx, b.Name+"-role", metav1.DeleteOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("deleting the other cluster's ClusterRole gave %v", err)
	}
}
