package hub

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Lister lists, for a command, the apps and the sets of a namespace. If that is a controller's, it adds
// those of its teams, provided that the user may list them.
type Lister struct {
	// Clusters are the namespace's, if the user may list them.
	Clusters []v1alpha1.FleetCluster

	reader    client.Reader
	namespace string
	// withTeams says that the namespace is a controller's, and that the user sees the clusters of all.
	withTeams bool
	// foreign holds the shards whose apps are left out.
	foreign sets.Set[string]
}

// NewLister reads the clusters. Given the name of one, the Lister leaves out the apps that concern only
// clusters by other names.
func NewLister(ctx context.Context, c client.Reader, namespace, cluster string) (*Lister, error) {
	var clusters v1alpha1.FleetClusterList
	err := c.List(ctx, &clusters)
	seesAll := err == nil
	if apierrors.IsForbidden(err) && cluster != "" {
		err = c.List(ctx, &clusters, client.InNamespace(namespace))
	}
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("list the clusters: %w", err)
	}
	l, wanted := &Lister{reader: c, namespace: namespace, foreign: sets.New[string]()}, sets.New[string]()
	for i := range clusters.Items {
		one := &clusters.Items[i]
		if one.Name == cluster || one.DisplayName() == cluster {
			wanted.Insert(shardOf(one.Name))
		} else if cluster != "" {
			l.foreign.Insert(shardOf(one.Name))
		}
	}
	l.foreign = l.foreign.Difference(wanted)
	l.Clusters = slices.DeleteFunc(clusters.Items, func(one v1alpha1.FleetCluster) bool { return one.Namespace != namespace })
	l.withTeams = seesAll && len(l.Clusters) > 0
	return l, nil
}

// Apps returns those that match the terms of a label selector.
func (l *Lister) Apps(ctx context.Context, terms ...string) ([]v1alpha1.FleetApp, error) {
	if len(l.foreign) > 0 {
		terms = append(terms, selector{shard: requirement{values: l.foreign}}.String())
	}
	var list v1alpha1.FleetAppList
	if err := l.list(ctx, &list, &client.ListOptions{Raw: &metav1.ListOptions{LabelSelector: strings.Join(terms, ",")}}); err != nil {
		return nil, fmt.Errorf("list the apps in namespace %s: %w", l.namespace, err)
	}
	return slices.DeleteFunc(list.Items, func(app v1alpha1.FleetApp) bool { return l.anothers(app.Namespace, app.Status.ControllerNamespace) }), nil
}

// Sets returns all.
func (l *Lister) Sets(ctx context.Context) ([]v1alpha1.FleetSet, error) {
	var list v1alpha1.FleetSetList
	if err := l.list(ctx, &list); err != nil {
		return nil, fmt.Errorf("list the sets in namespace %s: %w", l.namespace, err)
	}
	return slices.DeleteFunc(list.Items, func(set v1alpha1.FleetSet) bool { return l.anothers(set.Namespace, set.Status.ControllerNamespace) }), nil
}

func (l *Lister) list(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if l.withTeams {
		if err := l.reader.List(ctx, list, options...); !apierrors.IsForbidden(err) {
			return err
		}
	}
	return l.reader.List(ctx, list, append(options, client.InNamespace(l.namespace))...)
}

// anothers reports whether an object may be another controller's. A team's names its own in its status.
func (l *Lister) anothers(namespace, controller string) bool {
	return namespace != l.namespace && controller != l.namespace
}
