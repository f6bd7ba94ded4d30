package hub

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// UserOf returns the name by which the hub knows a client.
func UserOf(ctx context.Context, c client.Client) (string, error) {
	review := &authenticationv1.SelfSubjectReview{}
	if err := c.Create(ctx, review); err != nil {
		return "", fmt.Errorf("ask the hub for your name: %w", err)
	}
	return review.Status.UserInfo.Username, nil
}

// AppsFrom lists, for a command, the apps of a namespace. If that is a controller's, it adds those of
// the namespaces that have no controller of their own, provided that the user may list them.
func AppsFrom(ctx context.Context, c client.Reader, namespace string) ([]v1alpha1.FleetApp, error) {
	var clusters v1alpha1.FleetClusterList
	if err := c.List(ctx, &clusters); err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("list the clusters: %w", err)
	}
	hasController := map[string]bool{}
	for i := range clusters.Items {
		hasController[clusters.Items[i].Namespace] = true
	}
	var list v1alpha1.FleetAppList
	if !hasController[namespace] || c.List(ctx, &list) != nil {
		if err := c.List(ctx, &list, client.InNamespace(namespace)); err != nil {
			return nil, fmt.Errorf("list the apps in namespace %s: %w", namespace, err)
		}
	}
	var apps []v1alpha1.FleetApp
	for i := range list.Items {
		if app := &list.Items[i]; app.Namespace == namespace || !hasController[app.Namespace] {
			apps = append(apps, *app)
		}
	}
	return apps, nil
}
