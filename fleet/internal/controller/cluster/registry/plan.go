package registry

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

// change creates a FleetCluster if it has no before, and deletes one if it has no after.
type change struct {
	name          string
	before, after *v1alpha1.FleetCluster
}

func origin(c *v1alpha1.FleetCluster) string { return c.Annotations[v1alpha1.AnnotationOrigin] }

func secretOf(c *v1alpha1.FleetCluster) string {
	if c.Spec.SecretRef == nil {
		return ""
	}
	return c.Spec.SecretRef.Name
}

// plan returns what makes the FleetClusters follow the Secrets. It never touches one that a person
// made, and a Secret that has become invalid keeps its FleetCluster, so that a slip removes no app.
func (s snapshot) plan() (changes []change, refused []error) {
	existing := map[string]*v1alpha1.FleetCluster{}
	derived := map[string]*v1alpha1.FleetCluster{} // by Secret
	spokenFor := map[string]bool{}                 // the Secrets of FleetClusters that people made
	wanted := map[string]*v1alpha1.FleetCluster{}
	for i := range s.clusters {
		c := &s.clusters[i]
		if existing[c.Name] = c; origin(c) == "" {
			spokenFor[secretOf(c)], wanted[c.Name] = true, c
		} else {
			derived[secretOf(c)] = c
		}
	}

	for i := range s.secrets {
		secret := &s.secrets[i]
		if spokenFor[secret.Name] {
			continue
		}
		cluster, err := FromSecret(secret)
		if cluster != nil && wanted[cluster.Name] != nil {
			cluster, err = nil, fmt.Errorf("the cluster Secret %s needs the name %s, which another FleetCluster has: rename one", secret.Name, cluster.Name)
		}
		if err != nil {
			refused = append(refused, err)
			cluster = derived[secret.Name]
		} else if cluster != nil {
			cluster = follow(existing[cluster.Name], cluster)
		}
		if cluster != nil && wanted[cluster.Name] == nil {
			wanted[cluster.Name] = cluster
		}
	}
	s.addHub(wanted, existing[v1alpha1.InClusterName])

	for name, after := range wanted {
		if before := existing[name]; before != after {
			changes = append(changes, change{name, before, after})
		}
	}
	for name, before := range existing {
		if wanted[name] == nil && before.DeletionTimestamp == nil {
			changes = append(changes, change{name, before, nil})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.name, b.name) })
	return changes, refused
}

// addHub registers the hub unless something else has its name or its address. People may edit that FleetCluster.
func (s snapshot) addHub(wanted map[string]*v1alpha1.FleetCluster, existing *v1alpha1.FleetCluster) {
	for name, c := range wanted {
		if name == v1alpha1.InClusterName || c.DisplayName() == v1alpha1.InClusterName || destination.SameServer(c.Spec.Server, v1alpha1.InClusterServer) {
			return
		}
	}
	if existing == nil || origin(existing) != OriginHub {
		existing = follow(existing, InCluster(s.namespace))
	}
	wanted[v1alpha1.InClusterName] = existing
}

// follow returns existing itself if it needs no change. What a Secret cannot say stays as people set it.
func follow(existing, derived *v1alpha1.FleetCluster) *v1alpha1.FleetCluster {
	if existing == nil {
		return derived
	}
	derived.Spec.Weight, derived.Spec.ReplicaSelector = existing.Spec.Weight, existing.Spec.ReplicaSelector
	if value, ok := existing.Annotations[v1alpha1.AnnotationRefresh]; ok {
		derived.Annotations[v1alpha1.AnnotationRefresh] = value
	}
	same := equality.Semantic.DeepEqual
	if same(existing.Spec, derived.Spec) && same(existing.Labels, derived.Labels) && same(existing.Annotations, derived.Annotations) {
		return existing
	}
	next := existing.DeepCopy()
	next.Spec, next.Labels, next.Annotations = derived.Spec, derived.Labels, derived.Annotations
	return next
}
