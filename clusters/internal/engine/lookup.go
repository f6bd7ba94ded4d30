package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/kube"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Live returns the object that a manifest of the app would be applied to, with a Secret's values in
// the clear. It is nil if there is none, or if the app may not have it.
func (e *Engine) Live(ctx context.Context, app model.App, manifest *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	ctx = connect.As(ctx, app.User)
	app.Objects = []*unstructured.Unstructured{manifest}
	t, err := e.target(&app, nil, e.resolving(ctx))
	if err != nil {
		return nil, err
	}
	obj := t.Objects[len(t.Objects)-1]
	if obj.Problem != nil || obj.Ref.Name == "" {
		return nil, nil
	}
	live, err := e.client.Get(ctx, obj.Ref, obj.Version())
	switch {
	case syncerr.NotServed(err), e.owner(&app).MayTake(live) != nil:
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read %s on cluster %s: %w", obj.Ref, e.client.Conn.Name, err)
	}
	return live, nil
}

// ErrLookupRefused is the cause when an app may not read what it looks up, or that is too large.
var ErrLookupRefused = errors.New("refused")

// maxLookupBytes bounds what an app's lookups return.
const maxLookupBytes = 32 << 20

// Lookup returns the JSON of an object, or without a name that of a list. It returns nothing only if the
// cluster has no such object or does not serve the kind.
func (e *Engine) Lookup(ctx context.Context, app model.App, ref v1alpha1.ObjectRef, version string) ([]byte, error) {
	found, err := lookUp(connect.As(ctx, app.User), e.client, e.owner(&app), ref, version)
	switch {
	case syncerr.NotServed(err), apierrors.IsNotFound(err) && ref.Name != "":
		return nil, nil
	case syncerr.IsRefusal(err), apierrors.IsForbidden(err):
		// The cause is passed on as text: a project that refuses a lookup has not refused the app.
		return nil, fmt.Errorf("%w on cluster %s: %s", ErrLookupRefused, e.client.Conn.Name, err.Error())
	case err != nil:
		return nil, fmt.Errorf("no answer from cluster %s: %w", e.client.Conn.Name, connect.Plain(err))
	}
	return found, nil
}

func lookUp(ctx context.Context, client *kube.Client, owner decide.Owner, ref v1alpha1.ObjectRef, version string) ([]byte, error) {
	resource, err := client.Conn.APIs.Resolve(ctx, plan.Kind(ref).WithVersion(version))
	if err != nil {
		return nil, err
	}
	scope := ref
	switch {
	case !resource.Namespaced:
		ref.Namespace, scope.Namespace = "", ""
	case ref.Namespace == "" && ref.Name != "":
		return nil, nil
	case ref.Namespace == "":
		scope.Namespace = "*"
	}
	if err := cmp.Or(owner.Permits(scope), client.Conn.Allows(scope)); err != nil {
		return nil, syncerr.Refuse("%w", err)
	}
	if ref.Name == "" {
		return lookUpList(ctx, client, owner, resource, ref.Namespace)
	}
	found, err := client.Conn.Acting.Resource(resource.GroupVersionResource).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if err = cmp.Or(err, owner.MayTake(found)); err != nil {
		return nil, err
	}
	return found.MarshalJSON()
}

// lookUpList gives all of a list or none: a chart would take what is left out for absent.
func lookUpList(ctx context.Context, client *kube.Client, owner decide.Owner, resource connect.Resource, namespace string) ([]byte, error) {
	var all unstructured.UnstructuredList
	var refused error
	size := 0
	err := client.Pages(ctx, resource, namespace, "", func(page *unstructured.UnstructuredList) bool {
		all.Object, all.Items = page.Object, append(all.Items, page.Items...)
		forbidden := func(item unstructured.Unstructured) bool {
			return owner.Permits(mark.Ref(&item)) != nil || owner.MayTake(&item) != nil
		}
		var data []byte
		if slices.ContainsFunc(page.Items, forbidden) {
			refused = syncerr.Refuse("the list holds objects that the app's project may not read: look up one by its name")
		} else if data, refused = page.MarshalJSON(); size+len(data) > maxLookupBytes {
			refused = syncerr.Refuse("the list is larger than the limit of %d MiB: look up one object by its name", maxLookupBytes>>20)
		}
		size += len(data)
		return refused == nil
	})
	if err = cmp.Or(err, refused); err != nil {
		return nil, err
	}
	return all.MarshalJSON()
}
