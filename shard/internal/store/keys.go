package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/shard/internal/protocol"
)

// The kinds of key.
const (
	KindCluster = "FleetCluster"
	KindSet     = "FleetSet"
)

// KeyName is NAME for an object of the replicas' own namespace, and else NAMESPACE/NAME.
func (s *Store) KeyName(object client.ObjectKey) string {
	if object.Namespace == s.namespace {
		return object.Name
	}
	return object.String()
}

// Locate reverses KeyName.
func (s *Store) Locate(keyName string) client.ObjectKey {
	if namespace, name, elsewhere := strings.Cut(keyName, "/"); elsewhere {
		return client.ObjectKey{Namespace: namespace, Name: name}
	}
	return s.name(keyName)
}

// ObjectOf describes a FleetCluster or a FleetSet. A selector that is not valid allows no replica.
func (s *Store) ObjectOf(obj client.Object) protocol.Object {
	o := protocol.Object{Key: protocol.Key{Name: s.KeyName(client.ObjectKeyFromObject(obj)), UID: obj.GetUID()}}
	switch obj := obj.(type) {
	case *v1alpha1.FleetSet:
		o.Key.Kind, o.Ownership, o.Weight = KindSet, obj.Status.Ownership, max(1, int64(obj.Status.Weight))
	case *v1alpha1.FleetCluster:
		o.Key.Kind, o.Ownership, o.Weight = KindCluster, obj.Status.Ownership, max(1, int64(obj.Status.Weight))
		if obj.Spec.Weight != nil {
			o.Weight = max(1, int64(*obj.Spec.Weight))
		}
		if obj.Spec.ReplicaSelector != nil {
			var err error
			if o.Selector, err = metav1.LabelSelectorAsSelector(obj.Spec.ReplicaSelector); err != nil {
				o.Selector = labels.Nothing()
			}
		}
	}
	return o
}

// Clusters lists the FleetClusters.
func (s *Store) Clusters(ctx context.Context) ([]v1alpha1.FleetCluster, error) {
	var list v1alpha1.FleetClusterList
	if err := s.client.List(ctx, &list, client.InNamespace(s.namespace)); err != nil {
		return nil, fmt.Errorf("list the FleetClusters of namespace %s on the hub: %w", s.namespace, err)
	}
	return list.Items, nil
}

// Sets lists the FleetSets of a namespace, or of all if that is empty.
func (s *Store) Sets(ctx context.Context, namespace string) ([]v1alpha1.FleetSet, error) {
	var list v1alpha1.FleetSetList
	if err := s.client.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("list the FleetSets on the hub: %w", err)
	}
	return list.Items, nil
}

// Swap carries out a swap. It starts from the object in cache, and turns to the hub when that is
// out of date. It asks safe before each write. The error is set exactly when it Failed.
func (s *Store) Swap(ctx context.Context, swap protocol.Swap, cache client.Reader, safe func() error) (protocol.Outcome, v1alpha1.Ownership, error) {
	obj, err := s.readKey(ctx, cache, swap.Key)
	for fresh := false; ; fresh = true {
		if err == nil && s.ObjectOf(obj).Ownership == swap.From {
			if err = safe(); err == nil {
				err = s.writeOwnership(ctx, obj, swap.To)
			}
			if err == nil {
				return protocol.Applied, swap.To, nil
			}
			if !apierrors.IsConflict(err) {
				break
			}
		} else if fresh && err == nil {
			return protocol.Observed, s.ObjectOf(obj).Ownership, nil
		} else if fresh {
			break
		}
		obj, err = s.readKey(ctx, s.client, swap.Key)
	}
	return protocol.Failed, v1alpha1.Ownership{}, fmt.Errorf("change the owner of %s on the hub: %w", swap.Key, err)
}

func (s *Store) readKey(ctx context.Context, from client.Reader, key protocol.Key) (client.Object, error) {
	var obj client.Object = &v1alpha1.FleetCluster{}
	if key.Kind == KindSet {
		obj = &v1alpha1.FleetSet{}
	}
	if err := from.Get(ctx, s.Locate(key.Name), obj); err != nil {
		return nil, err
	}
	if obj.GetUID() != key.UID {
		return nil, apierrors.NewNotFound(v1alpha1.GroupVersion.WithResource(key.Kind).GroupResource(), key.Name)
	}
	return obj, nil
}

// writeOwnership patches, so that it keeps any field that only a newer version knows.
func (s *Store) writeOwnership(ctx context.Context, obj client.Object, to v1alpha1.Ownership) error {
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   struct {
			// Null removes a field.
			Owner       *string `json:"owner"`
			Incarnation *string `json:"incarnation"`
			Epoch       int64   `json:"epoch"`
		} `json:"status"`
	}
	patch.Metadata.ResourceVersion, patch.Status.Epoch = obj.GetResourceVersion(), to.Epoch
	if to.Owner != "" {
		patch.Status.Owner, patch.Status.Incarnation = &to.Owner, &to.Incarnation
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return s.client.Status().Patch(ctx, obj, client.RawPatch(types.MergePatchType, body), client.FieldOwner(v1alpha1.FieldManager))
}
