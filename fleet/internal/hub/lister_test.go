package hub

import (
	"context"
	"errors"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// failsAcrossNamespaces has one cluster and one app, and fails the list of the apps of all namespaces.
type failsAcrossNamespaces struct {
	client.Reader
	err error
}

func (f failsAcrossNamespaces) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	meta := metav1.ObjectMeta{Namespace: "flotilla", Name: "prod"}
	switch list := list.(type) {
	case *v1alpha1.FleetClusterList:
		list.Items = []v1alpha1.FleetCluster{{ObjectMeta: meta}}
	case *v1alpha1.FleetAppList:
		if new(client.ListOptions).ApplyOptions(options).Namespace == "" {
			return f.err
		}
		list.Items = []v1alpha1.FleetApp{{ObjectMeta: meta}}
	}
	return nil
}

func TestOnlyALackOfRightsLeavesTheTeamsAppsOut(t *testing.T) {
	busy := apierrors.NewTooManyRequests("later", 1)
	for _, c := range []struct {
		fails, want error
		apps        int
	}{
		{apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no")), nil, 1},
		{busy, busy, 0},
	} {
		lister, err := NewLister(t.Context(), failsAcrossNamespaces{err: c.fails}, "flotilla", "prod")
		if err != nil {
			t.Fatal(err)
		}
		if apps, err := lister.Apps(t.Context()); !errors.Is(err, c.want) || len(apps) != c.apps {
			t.Errorf("after %v: %d apps and the error %v", c.fails, len(apps), err)
		}
	}
}
