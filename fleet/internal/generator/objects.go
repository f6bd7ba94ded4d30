package generator

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/fleet/internal/manifest"
)

// Query asks for the objects of a namespace that match a selector and, unless it is empty, a name.
type Query struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
	Selector        labels.Selector
}

// Objects reads the Secrets, ConfigMaps and cluster decisions that generators name.
type Objects func(context.Context, Query) ([]unstructured.Unstructured, error)

// LiveObjects reads from an API server.
func LiveObjects(config *rest.Config) (Objects, error) {
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("make a client for %s: %w", config.Host, err)
	}
	return func(ctx context.Context, q Query) ([]unstructured.Unstructured, error) {
		options := metav1.ListOptions{LabelSelector: q.Selector.String()}
		if q.Name != "" {
			options.FieldSelector = fields.OneTermEqualSelector("metadata.name", q.Name).String()
		}
		list, err := client.Resource(q.Resource).Namespace(q.Namespace).List(ctx, options)
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	}, nil
}

// FileObjects reads from objects that were read from files. It does not tell namespaces apart.
func FileObjects(objects []*unstructured.Unstructured) Objects {
	return func(_ context.Context, q Query) ([]unstructured.Unstructured, error) {
		var found []unstructured.Unstructured
		for _, object := range objects {
			resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
			if resource == q.Resource && (q.Name == "" || q.Name == object.GetName()) && q.Selector.Matches(labels.Set(object.GetLabels())) {
				found = append(found, *object)
			}
		}
		return found, nil
	}
}

// listObjects returns at least one object, or an error.
func (read Objects) listObjects(ctx context.Context, q Query) (objects []unstructured.Unstructured, err error) {
	if read != nil {
		objects, err = read(ctx, q)
	}
	what := fmt.Sprintf("%s %q", q.Resource.GroupResource(), cmp.Or(q.Name, q.Selector.String()))
	if q.Namespace != "" {
		what += " in namespace " + q.Namespace
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", what, err)
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("found no %s", what)
	}
	return objects, nil
}

func (read Objects) getObject(ctx context.Context, resource, namespace, name string) (*unstructured.Unstructured, error) {
	if name == "" {
		return nil, fmt.Errorf("a reference to %s has no name", resource)
	}
	objects, err := read.listObjects(ctx, Query{corev1.SchemeGroupVersion.WithResource(resource), namespace, name, labels.Everything()})
	if err != nil {
		return nil, err
	}
	return &objects[0], nil
}

// configMap returns a ConfigMap's data, in which the required keys have values.
func (read Objects) configMap(ctx context.Context, namespace, name string, required ...string) (map[string]string, error) {
	object, err := read.getObject(ctx, "configmaps", namespace, name)
	if err != nil {
		return nil, err
	}
	var configMap corev1.ConfigMap
	if err := convert(object.Object, &configMap); err != nil {
		return nil, fmt.Errorf("read ConfigMap %s: %w", name, err)
	}
	return configMap.Data, requireKeys("ConfigMap "+name, configMap.Data, required)
}

// ReadSecret returns a Secret as an API server would hold it, with its stringData in its data.
func ReadSecret(object *unstructured.Unstructured) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	if err := convert(object.Object, secret); err != nil {
		return nil, err
	}
	manifest.MoveStringData(secret)
	return secret, nil
}

func requireKeys(object string, data map[string]string, keys []string) error {
	for _, key := range keys {
		if data[key] == "" {
			return fmt.Errorf("%s has no value for the key %q", object, key)
		}
	}
	return nil
}
