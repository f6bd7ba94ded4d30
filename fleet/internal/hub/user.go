package hub

import (
	"context"
	"fmt"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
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
// Given the name of a cluster, it leaves out the apps that concern only clusters by other names.
func AppsFrom(ctx context.Context, c client.Reader, namespace, cluster string) ([]v1alpha1.FleetApp, error) {
	var clusters v1alpha1.FleetClusterList
	err := c.List(ctx, &clusters)
	seesAll := err == nil
	if apierrors.IsForbidden(err) && cluster != "" {
		err = c.List(ctx, &clusters, client.InNamespace(namespace))
	}
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("list the clusters: %w", err)
	}
	hasController, foreign, wanted := map[string]bool{}, sets.New[string](), sets.New[string]()
	for i := range clusters.Items {
		one := &clusters.Items[i]
		if hasController[one.Namespace] = true; one.Name == cluster || one.DisplayName() == cluster {
			wanted.Insert(shardOf(one.Name))
		} else if cluster != "" {
			foreign.Insert(shardOf(one.Name))
		}
	}
	selected := &client.ListOptions{Raw: &metav1.ListOptions{LabelSelector: selector{shard: requirement{values: foreign.Difference(wanted)}}.String()}}
	var list v1alpha1.FleetAppList
	if !seesAll || !hasController[namespace] || c.List(ctx, &list, selected) != nil {
		if err := c.List(ctx, &list, client.InNamespace(namespace), selected); err != nil {
			return nil, fmt.Errorf("list the apps in namespace %s: %w", namespace, err)
		}
	}
	return slices.DeleteFunc(list.Items, func(app v1alpha1.FleetApp) bool { return app.Namespace != namespace && hasController[app.Namespace] }), nil
}
