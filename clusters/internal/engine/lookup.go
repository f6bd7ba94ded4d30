package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// ErrLookupRefused is the cause when an app may not read what it looks up, or that is too large.
var ErrLookupRefused = errors.New("refused")

// MaxLookupBytes bounds what an app's lookups return.
const MaxLookupBytes = 32 << 20

// Lookup returns the JSON of an object, or without a name that of a list. It returns nothing only if the
// cluster has no such object or does not serve the kind.
func (e *Engine) Lookup(ctx context.Context, app App, ref v1alpha1.ObjectRef, version string) ([]byte, error) {
	found, err := e.lookUp(connect.As(ctx, app.User), &app, ref, version)
	switch {
	case notServed(err), apierrors.IsNotFound(err) && ref.Name != "":
		return nil, nil
	case is[refusal](err), apierrors.IsForbidden(err):
		// The cause is passed on as text: a project that refuses a lookup has not refused the app.
		return nil, fmt.Errorf("%w on cluster %s: %s", ErrLookupRefused, e.Conn.Name, err.Error())
	case err != nil:
		return nil, fmt.Errorf("no answer from cluster %s: %w", e.Conn.Name, connect.Plain(err))
	}
	return found, nil
}

func (e *Engine) lookUp(ctx context.Context, app *App, ref v1alpha1.ObjectRef, version string) ([]byte, error) {
	resource, err := e.Conn.Resolve(ctx, plan.Kind(ref).WithVersion(version))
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
	if err := cmp.Or(app.permits(scope, nil), e.Conn.Allows(scope)); err != nil {
		return nil, refusal{err}
	}
	client := e.Conn.Acting.Resource(resource.GroupVersionResource).Namespace(ref.Namespace)
	if ref.Name == "" {
		return e.lookUpList(ctx, app, client)
	}
	found, err := client.Get(ctx, ref.Name, metav1.GetOptions{})
	if err = cmp.Or(err, e.mayTake(app, found)); err != nil {
		return nil, err
	}
	return found.MarshalJSON()
}

// lookUpList gives all of a list or none: a chart would take what is left out for absent.
func (e *Engine) lookUpList(ctx context.Context, app *App, client dynamic.ResourceInterface) ([]byte, error) {
	var items []unstructured.Unstructured
	size := 0
	for options := (metav1.ListOptions{Limit: 100}); ; {
		page, err := client.List(ctx, options)
		if err != nil {
			return nil, err
		}
		for i := range page.Items {
			if item := &page.Items[i]; app.permits(mark.Ref(item), nil) != nil || e.mayTake(app, item) != nil {
				return nil, refuse("the list holds objects that the app's project may not read: look up one by its name")
			}
		}
		data, err := page.MarshalJSON()
		if err != nil {
			return nil, err
		}
		if size += len(data); size > MaxLookupBytes {
			return nil, refuse("the list is larger than the limit of %d MiB: look up one object by its name", MaxLookupBytes>>20)
		}
		items = append(items, page.Items...)
		if options.Continue = page.GetContinue(); options.Continue == "" {
			page.Items = items
			return page.MarshalJSON()
		}
	}
}
