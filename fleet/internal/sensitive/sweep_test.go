package sensitive

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{}) }

// valueCounter counts the Secrets that are read with their data.
type valueCounter struct {
	client.Reader
	read int
}

func (c *valueCounter) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	c.read++
	return c.Reader.Get(ctx, key, into, options...)
}

func (c *valueCounter) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	err := c.Reader.List(ctx, into, options...)
	if secrets, whole := into.(*corev1.SecretList); whole {
		c.read += len(secrets.Items)
	}
	return err
}

func TestValuesStayForAsLongAsAnAppHoldsTheirObjects(t *testing.T) {
	ctx, hub, key := t.Context(), e2e.Shared(t, "store"), []byte("key")
	e2e.Must(t, hub.InstallCRDs(ctx))
	c, namespace, now := hub.Client, e2e.Namespace(t, hub), time.Now()
	ref := func(name string) v1alpha1.ObjectRef {
		return v1alpha1.ObjectRef{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: name}
	}
	// create makes an app with one object, which the cluster has accepted if it has a UID.
	create := func(name, cluster, object string, uid types.UID) *v1alpha1.FleetApp {
		app := &v1alpha1.FleetApp{Spec: v1alpha1.FleetAppSpec{Source: &v1alpha1.Source{RepoURL: "https://git.invalid/apps", Path: "."}, Destination: v1alpha1.Destination{Name: cluster}}}
		app.Namespace, app.Name = namespace, name
		e2e.Must(t, c.Create(ctx, app))
		app.Status.ClusterIdentity, app.Status.Inventory = cluster, []v1alpha1.InventoryEntry{{ObjectRef: ref(object), UID: uid}}
		e2e.Must(t, c.Status().Update(ctx, app))
		return app
	}
	knows := func(app *v1alpha1.FleetApp, want string, live ...v1alpha1.ObjectRef) {
		t.Helper()
		e2e.Eventually(t, app.Name+" knows "+want, func() error {
			known, err := Load(ctx, c, key, app, live...)
			if got := strings.Join(known.Values, " "); err == nil && got != want {
				return fmt.Errorf("it knows %q", got)
			}
			return err
		})
	}
	live := &valueCounter{Reader: c}
	sweepAfter := func(wait time.Duration, want int) {
		t.Helper()
		now = now.Add(wait)
		e2e.Must(t, sweep(ctx, live, c, key, namespace, now))
		var left corev1.SecretList
		if e2e.Must(t, c.List(ctx, &left, client.InNamespace(namespace))); len(left.Items) != want {
			t.Fatalf("%d records are left, want %d", len(left.Items), want)
		}
		for _, secret := range left.Items {
			if len(secret.OwnerReferences) > 0 {
				t.Errorf("%s would be deleted with its app", secret.Name)
			}
		}
	}

	first := create("first", "dev", "other", "1")
	for _, object := range []string{"other", "web", "other"} {
		e2e.Must(t, Remember(ctx, c, key, first, Known{Values: []string{"old"}}, "dev", []v1alpha1.ObjectRef{ref(object)}))
	}
	sweepAfter(0, 1)
	sweepAfter(keepUnused, 1)
	if live.read > 0 {
		t.Errorf("the sweeps read the record of a living app %d times", live.read)
	}
	e2e.Must(t, c.Delete(ctx, first))
	sweepAfter(0, 1)
	sweepAfter(keepUnused-time.Hour, 1)

	second, neighbour := create("second", "dev", "web", "1"), create("neighbour", "dev", "db", "2")
	knows(second, "old")
	knows(neighbour, "")
	knows(neighbour, "old", ref("web"))
	knows(create("elsewhere", "prod", "web", "3"), "")
	knows(create("refused", "dev", "web", ""), "")
	sweepAfter(keepUnused, 1)

	e2e.Must(t, c.Delete(ctx, second))
	sweepAfter(keepUnused, 1)
	sweepAfter(keepUnused, 0)
}
