package argocd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/manifest"
)

var argoVersion = schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"}

func versionOf(kind string) schema.GroupVersion {
	if strings.HasPrefix(kind, "App") {
		return argoVersion
	}
	return corev1.SchemeGroupVersion
}

// AddLive reads Argo CD's namespace.
func (im *Import) AddLive(ctx context.Context, config *rest.Config) error {
	list, err := generator.LiveObjects(config)
	if err != nil {
		return err
	}
	for _, kind := range kinds {
		resource := versionOf(kind).WithResource(strings.ToLower(kind) + "s")
		objects, err := list(ctx, generator.Query{Resource: resource, Namespace: im.Namespace, Selector: labels.Everything()})
		switch {
		case apierrors.IsNotFound(err) && kind == "Application":
			return fmt.Errorf("the cluster %s serves no Argo CD Applications: pick another with --context, or read files with -f", config.Host)
		case apierrors.IsNotFound(err):
		case apierrors.IsForbidden(err) && kind == "Secret" && im.SkipSecrets:
			im.note(key{kind: "Namespace", name: im.Namespace}, "you may not list its Secrets",
				"have those labelled "+v1alpha1.LabelArgoSecretType+", and those that generators name, copied to flotilla's namespace")
		case err != nil:
			return fmt.Errorf("list %s in namespace %s of %s: %w", resource.Resource, im.Namespace, config.Host, err)
		}
		for i := range objects {
			im.add(&objects[i], "the cluster")
		}
	}
	return nil
}

// AddFile reads a file's objects.
func (im *Import) AddFile(name string, data []byte) error {
	objects, err := manifest.Objects(name, data)
	for _, o := range objects {
		im.add(o, name)
	}
	return err
}

// TryFile is AddFile for a file that may be no manifest, such as a chart's values or template.
func (im *Import) TryFile(name string, data []byte) {
	if err := im.AddFile(name, data); err != nil && (bytes.Contains(data, []byte(argoVersion.String())) || bytes.Contains(data, []byte(v1alpha1.LabelArgoSecretType))) {
		im.leaveOut(key{kind: "File", name: name}, err, "if it is a template, import what it renders to, or import from the cluster")
	}
}

func (im *Import) add(o *object, source string) {
	k := key{o.GetKind(), o.GetNamespace(), o.GetName()}
	if k.namespace == im.Namespace {
		k.namespace = ""
	}
	switch earlier := im.read[k]; {
	case k.kind == "ConfigManagementPlugin":
		im.note(k, "config management plugins do not run in flotilla", advicePlugin)
	case !slices.Contains(kinds, k.kind) || o.GetAPIVersion() != versionOf(k.kind).String():
	case k.name == "":
		im.leaveOut(key{kind: k.kind, name: "in " + source}, errors.New("it has no name"), "give it a metadata.name")
	case earlier == nil:
		if im.read == nil {
			im.read = map[key]*object{}
		}
		im.read[k] = o
	case !reflect.DeepEqual(earlier, o) && (versionOf(k.kind) == argoVersion || isCredential(o) || strings.HasPrefix(k.name, "argocd-")):
		im.leaveOut(k, fmt.Errorf("%s defines it again, differently; the first was read", source), "import one at a time, or import from the cluster")
	}
}
