package workload

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
)

// Manifest is an object as its cluster has it. Secret values are masked.
type Manifest struct {
	v1alpha1.ObjectRef
	YAML string `json:"yaml"`
}

// Manifest reads one of the app's objects, hooks or pods.
func (a *Access) Manifest(ctx context.Context, ref v1alpha1.ObjectRef) (Manifest, error) {
	uid := a.appliedUID(ref)
	isHook := slices.ContainsFunc(hooksOf(a.App.Status.OperationState), func(r v1alpha1.ObjectResult) bool { return r.ObjectRef == ref })
	if uid == "" && !isHook {
		for object := range a.Tree(ctx).All() {
			if object.ObjectRef == ref {
				uid = object.UID
			}
		}
		if uid == "" {
			return Manifest{}, notFound("app %s has no %s in its cluster, among what it has applied", a.App.Name, ref)
		}
	} else if err := a.Permit(ref); err != nil {
		return Manifest{}, err
	}
	_, live, err := a.get(ctx, ref, uid)
	if err != nil {
		return Manifest{}, err
	}
	shown, note := clusters.ForDisplay(live).Object, ""
	if a.HideValues != "" {
		note = "# Values are hidden, because " + a.HideValues + ".\n"
	}
	rewrite(shown, nil, func(path []string, text string) string {
		if a.HideValues != "" && isFreeText(path) {
			return hidden
		} else if a.MaskName != nil && path[0] != "status" {
			return a.MaskName(text)
		}
		return a.Mask(text)
	})
	text, err := yaml.Marshal(shown)
	return Manifest{ref, note + string(text)}, err
}

func (a *Access) appliedUID(ref v1alpha1.ObjectRef) types.UID {
	for _, entry := range a.App.Status.Inventory {
		if entry.ObjectRef == ref {
			return entry.UID
		}
	}
	return ""
}

// get refuses an object that has only the name of the app's own. An empty UID is for a hook.
func (a *Access) get(ctx context.Context, ref v1alpha1.ObjectRef, uid types.UID) (dynamic.ResourceInterface, *unstructured.Unstructured, error) {
	mapper, err := apiutil.NewDynamicRESTMapper(a.config, a.http)
	if err != nil {
		return nil, nil, err
	}
	mapping, err := mapper.RESTMapping(schema.GroupKind{Group: ref.Group, Kind: ref.Kind})
	if err != nil {
		return nil, nil, failed("find the API of "+ref.String(), err)
	}
	client, err := dynamic.NewForConfigAndClient(a.config, a.http)
	if err != nil {
		return nil, nil, err
	}
	resource := client.Resource(mapping.Resource).Namespace(ref.Namespace)
	switch live, err := resource.Get(ctx, ref.Name, metav1.GetOptions{}); {
	case apierrors.IsNotFound(err):
		return nil, nil, notFound("%s is not in the cluster", ref)
	case err != nil:
		return nil, nil, failed("read "+ref.String(), err)
	case live.GetUID() != uid && !isHookOf(a.App.UID, live):
		return nil, nil, notFound("%s has been replaced by an object that app %s has not applied", ref, a.App.Name)
	default:
		return resource, live, nil
	}
}
