package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/sandbox/programs"
)

// Parse reads YAML documents.
func Parse(manifests string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		var document runtime.RawExtension
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Raw) == 0 {
			continue
		}
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(document.Raw); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
}

// Apply is kubectl apply --server-side --force-conflicts --namespace. It returns once the kinds of
// the CRDs among the manifests are served, and their roles and bindings are in force.
func (c *Cluster) Apply(ctx context.Context, namespace, manifests string) error {
	objects, err := Parse(manifests)
	if err != nil {
		return fmt.Errorf("read the manifests for %s: %w", c.Name, err)
	}
	if err := c.apply(ctx, namespace, objects); err != nil {
		return err
	}
	return c.awaitRBAC(ctx, objects)
}

func (c *Cluster) apply(ctx context.Context, namespace string, objects []*unstructured.Unstructured) error {
	// CRDs that follow each other are waited for together.
	var pending []*unstructured.Unstructured
	awaitPending := func() error {
		for ; len(pending) > 0; pending = pending[1:] {
			if err := c.awaitServed(ctx, pending[0]); err != nil {
				return fmt.Errorf("apply CustomResourceDefinition %s to %s: %w", pending[0].GetName(), c.Name, err)
			}
		}
		return nil
	}
	for _, object := range objects {
		if object.GetKind() == "CustomResourceDefinition" {
			pending = append(pending, object)
		} else if err := awaitPending(); err != nil {
			return err
		}
		if object.GetNamespace() == "" {
			if namespaced, _ := c.Client.IsObjectNamespaced(object); namespaced {
				object.SetNamespace(namespace)
			}
		}
		err := c.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("sandbox"), client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("apply %s %s to %s: %w", object.GetKind(), object.GetName(), c.Name, err)
		}
	}
	return awaitPending()
}

func (c *Cluster) awaitServed(ctx context.Context, object *unstructured.Unstructured) error {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd); err != nil {
		return err
	}
	return c.apiserver.Await(ctx, func(ctx context.Context) error {
		for _, version := range crd.Spec.Versions {
			if !version.Served {
				continue
			}
			kind := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
			if _, err := c.Client.RESTMapper().RESTMapping(kind, version.Name); err != nil {
				return err
			}
		}
		return nil
	})
}

// InstallCRDs applies config/crd.
func (c *Cluster) InstallCRDs(ctx context.Context) error {
	root, err := programs.Root()
	if err != nil {
		return err
	}
	return c.ApplyDir(ctx, filepath.Join(root, "config", "crd"))
}

// ApplyDir applies the YAML files of a directory, in the order of their names.
func (c *Cluster) ApplyDir(ctx context.Context, dir string) error {
	files, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	if err != nil {
		return err
	}
	var manifests []string
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		manifests = append(manifests, string(data))
	}
	return c.Apply(ctx, "", strings.Join(manifests, "\n---\n"))
}

// CreateNamespace makes a namespace, unless it is there.
func (c *Cluster) CreateNamespace(ctx context.Context, name string) error {
	return client.IgnoreAlreadyExists(c.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}
