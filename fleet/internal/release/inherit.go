package release

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Inherit replaces all of a set's releases by those of another, with only the apps that names
// holds, each under the name that it gives. template is the set's own template of those names: a
// release's spec must generate its apps, or Amend would take every one for that of a cluster which has left.
func (s *Store) Inherit(ctx context.Context, from *Store, names map[string]string, template string) error {
	if err := s.Trim(ctx, 0, nil); err != nil {
		return errors.Join(err, ErrStale)
	}
	for _, name := range from.Names() {
		theirs, err := from.Get(name)
		if err != nil {
			// A damaged release is lost to both sets.
			continue
		}
		own := *theirs
		own.Apps, own.Left = nil, nil
		for _, app := range theirs.Apps {
			name := names[app.Name]
			if name == "" {
				continue
			}
			if name != app.Name {
				app.Name, own.Spec.Template.Metadata.Name = name, template
			}
			own.Apps = append(own.Apps, app)
		}
		if err := s.Put(ctx, own.seal()); err != nil {
			return errors.Join(err, ErrStale)
		}
	}
	return nil
}

// Renames reports whether an app renders the same under another name. A chart need not: its
// release is named after the app.
func (b *Builder) Renames(ctx context.Context, namespace string, app App, name string) (bool, error) {
	var renders [2]*render.Result
	for i, name := range []string{app.Name, name} {
		app.Name = name
		var err error
		renders[i], err = b.Renderer.Render(ctx, app.FleetApp(namespace), app.Revisions, render.Capabilities{})
		if errors.Is(err, source.ErrUnavailable) || ctx.Err() != nil {
			return false, errors.Join(err, ctx.Err())
		} else if err != nil {
			return false, nil
		}
	}
	was, is := renders[0], renders[1]
	if was.Inputs != is.Inputs || len(was.Objects) != len(is.Objects) {
		return false, nil
	}
	for i, obj := range was.Objects {
		// What a chart makes up differs between any two renders, and the live values win.
		if slices.Contains(was.Varying, i) {
			if obj.GetName() != is.Objects[i].GetName() || !reflect.DeepEqual(obj.GetLabels(), is.Objects[i].GetLabels()) {
				return false, nil
			}
		} else if !reflect.DeepEqual(obj.Object, is.Objects[i].Object) {
			return false, nil
		}
	}
	return true, nil
}
