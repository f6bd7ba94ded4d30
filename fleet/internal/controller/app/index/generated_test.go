package index

import (
	"context"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
)

func TestAParentIsReadOnceForAllWhoPruneAtItsRevision(t *testing.T) {
	var objects []*unstructured.Unstructured
	for i := range 100 {
		objects = append(objects, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": v1alpha1.GroupVersion.String(), "kind": "FleetApp", "metadata": map[string]any{"name": fmt.Sprint("child-", i)},
			"spec": map[string]any{"destination": map[string]any{"name": fmt.Sprint("m", i%50)}},
		}})
	}
	g, root, renders := NewGenerated(nil), &v1alpha1.FleetApp{}, 0
	root.Spec.Destination.Namespace = "hub"
	for i := range 50 {
		made, err := g.ofParent(t.Context(), root, []string{fmt.Sprint("commit-", i/25)}, destination.NewIndex(nil), func(context.Context) ([]*unstructured.Unstructured, error) {
			renders++
			return objects, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		own := made.on(&v1alpha1.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("m", i)}})
		if len(own) != 2 || Key(own[0]).String() != fmt.Sprint("hub/child-", i) {
			t.Fatalf("cluster %d gets %v", i, own)
		}
	}
	if renders != 2 {
		t.Errorf("%d renders for two revisions", renders)
	}
}
