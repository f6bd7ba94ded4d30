package chaos

import (
	"context"
	"fmt"
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/chaos/check"
)

// foreign is the version of an object that someone else made.
const foreign = "foreign"

func versionOf(object client.Object) string { return object.GetAnnotations()[check.AnnotationVersion] }

func (f *Fleet) read(ctx context.Context, cluster, resource, name string) (client.Object, error) {
	object := map[string]client.Object{"configmaps": &corev1.ConfigMap{}, "secrets": &corev1.Secret{}, "deployments": &appsv1.Deployment{}}[resource]
	if object == nil {
		return nil, fmt.Errorf("no version holds %s", resource)
	}
	return object, f.members[cluster].server.Client.Get(ctx, client.ObjectKey{Namespace: cluster, Name: name}, object)
}

// Drift edits one of flotilla's configmaps, secrets or deployments in a cluster, or deletes it.
func (f *Fleet) Drift(ctx context.Context, cluster, resource, name string, remove bool) error {
	object, err := f.read(ctx, cluster, resource, name)
	if err != nil {
		return err
	}
	if versionOf(object) == foreign {
		return errMissed
	}
	admin := f.members[cluster].server.Client
	if remove {
		err = admin.Delete(ctx, object, client.Preconditions{ResourceVersion: new(object.GetResourceVersion())})
	} else {
		object.GetAnnotations()[check.AnnotationVersion] = "edited-" + time.Now().UTC().Format("150405.000")
		err = admin.Update(ctx, object)
	}
	if err == nil {
		f.note("drift %s %s on %s, deleted: %t", resource, name, cluster, remove)
	}
	return err
}

// Swap deletes one of flotilla's ConfigMaps, and makes someone else's under its name, with a copy of
// its label and mark. That one must not be pruned, unless flotilla has applied it since.
func (f *Fleet) Swap(ctx context.Context, cluster, name string) error {
	old, err := f.read(ctx, cluster, "configmaps", name)
	if err != nil {
		return err
	}
	admin := f.members[cluster].server.Client
	if err := admin.Delete(ctx, old); err != nil {
		return err
	}
	if err := admin.Create(ctx, lookalike(old, name)); err != nil {
		return err
	}
	f.note("swap  %s on %s", name, cluster)
	return nil
}

func lookalike(of client.Object, name string) *corev1.ConfigMap {
	annotations := maps.Clone(of.GetAnnotations())
	annotations[check.AnnotationVersion] = foreign
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: of.GetNamespace(), Name: name, Labels: of.GetLabels(), Annotations: annotations},
		Data:       map[string]string{"version": foreign},
	}
}

// bystander is an object that must end the run as it began.
type bystander struct{ cluster, name, resourceVersion string }

func (f *Fleet) placeBystanders(ctx context.Context) error {
	for _, c := range clusters {
		for _, set := range sets {
			model, err := f.read(ctx, c.name, "configmaps", set+"-settings")
			if err != nil {
				return err
			}
			object := lookalike(model, set+"-bystander")
			if err := f.members[c.name].server.Client.Create(ctx, object); err != nil {
				return err
			}
			f.bystanders = append(f.bystanders, bystander{c.name, object.Name, object.ResourceVersion})
		}
	}
	return nil
}
