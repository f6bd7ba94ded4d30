package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Plant writes objects that were read from another cluster straight into etcd. Unlike an API
// server, that keeps their UIDs, statuses and managed fields. Each gets a resourceVersion later
// than any of them had. It knows flotilla's kinds, and the built-in ones that are stored under
// their resource's name, which Services and Ingresses are not.
func (c *Cluster) Plant(ctx context.Context, objects []*unstructured.Unstructured) error {
	var latest int64
	for _, object := range objects {
		version, _ := strconv.ParseInt(object.GetResourceVersion(), 10, 64) // an object may have none
		latest = max(latest, version)
	}
	for revision := int64(0); revision < latest; {
		var err error
		if revision, err = c.etcd.put(ctx, "sandbox", nil); err != nil {
			return fmt.Errorf("advance the etcd of %s: %w", c.Name, err)
		}
	}
	for _, object := range objects {
		if err := c.plant(ctx, object.DeepCopy()); err != nil {
			return fmt.Errorf("plant %s %s in %s: %w", object.GetKind(), object.GetName(), c.Name, err)
		}
	}
	return nil
}

func (c *Cluster) plant(ctx context.Context, object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	mapping, err := c.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	folder := mapping.Resource.Resource
	if kind.Group == v1alpha1.GroupVersion.Group {
		folder = path.Join(kind.Group, folder)
	}
	object.SetResourceVersion("")
	value, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	_, err = c.etcd.put(ctx, path.Join("/", filepath.Base(c.dir), folder, object.GetNamespace(), object.GetName()), value)
	return err
}

func (e *etcd) put(ctx context.Context, key string, value []byte) (revision int64, err error) {
	var request strings.Builder
	if err := json.NewEncoder(&request).Encode(map[string][]byte{"key": []byte(key), "value": value}); err != nil {
		return 0, err
	}
	text, err := e.call(ctx, "put", request.String())
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(text, 10, 64)
}
