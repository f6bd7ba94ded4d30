package hub

import (
	"context"
	"errors"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// sharedHub has one cluster and one app in flotilla's namespace, and other apps elsewhere. err fails the list of all.
type sharedHub struct {
	client.Reader
	err error
}

func (f sharedHub) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	meta := metav1.ObjectMeta{Namespace: "flotilla", Name: "prod"}
	switch list := list.(type) {
	case *v1alpha1.FleetClusterList:
		list.Items = []v1alpha1.FleetCluster{{ObjectMeta: meta}}
	case *v1alpha1.FleetAppList:
		list.Items = []v1alpha1.FleetApp{{ObjectMeta: meta}}
		if new(client.ListOptions).ApplyOptions(options).Namespace != "" {
			return nil
		}
		// The controller in "new" has no cluster yet, or had none when the clusters were listed.
		for namespace, controller := range map[string]string{"team": "flotilla", "new": "", "team-of-new": "new"} {
			list.Items = append(list.Items, v1alpha1.FleetApp{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace}, Status: v1alpha1.FleetAppStatus{ControllerNamespace: controller},
			})
		}
		return f.err
	}
	return nil
}

func TestACommandListsItsTeamsAppsUnlessItLacksTheRightAndNeverAnotherControllers(t *testing.T) {
	busy := apierrors.NewTooManyRequests("later", 1)
	for _, c := range []struct {
		fails, want error
		namespaces  []string
	}{
		{nil, nil, []string{"flotilla", "team"}},
		{apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no")), nil, []string{"flotilla"}},
		{busy, busy, nil},
	} {
		lister, err := NewLister(t.Context(), sharedHub{err: c.fails}, "flotilla", "prod")
		if err != nil {
			t.Fatal(err)
		}
		apps, err := lister.Apps(t.Context())
		var namespaces []string
		for _, app := range apps {
			namespaces = append(namespaces, app.Namespace)
		}
		if !errors.Is(err, c.want) || !slices.Equal(namespaces, c.namespaces) {
			t.Errorf("after %v: apps in %v and the error %v", c.fails, namespaces, err)
		}
	}
}
