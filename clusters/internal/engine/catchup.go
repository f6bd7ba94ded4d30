package engine

import (
	"context"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
)

// CatchUp brings the cache up to the server for the objects of an app's inventory.
func (e *Engine) CatchUp(ctx context.Context, app model.App) error {
	target, err := e.target(&app, nil, e.client.Conn.APIs.Lookup)
	if err != nil {
		return err
	}
	versions := map[v1alpha1.ObjectRef]string{}
	for _, obj := range target.Objects {
		versions[obj.Ref] = obj.Version()
	}
	var known []v1alpha1.ObjectRef
	for _, entry := range app.Inventory {
		if e.owner(&app).Permits(entry.ObjectRef) != nil {
			continue
		}
		// A list that is still to come may be older than the answer for one object.
		if _, err := e.client.Cache.Get(ctx, entry.ObjectRef, versions[entry.ObjectRef]); err != nil {
			return err
		}
		known = append(known, entry.ObjectRef)
	}
	return each(ctx, known, func(ctx context.Context, ref v1alpha1.ObjectRef) error {
		return e.client.CatchUp(ctx, ref, versions[ref])
	})
}
