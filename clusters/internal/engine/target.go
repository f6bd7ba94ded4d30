package engine

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/fields"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// settings is what a spec and a request say about every object.
type settings struct {
	options directive.Options
	rules   fields.Rules
}

// Validate reports what is wrong with a spec's or a request's options. The request may be nil.
func Validate(spec *v1alpha1.FleetAppSpec, request *v1alpha1.SyncOperation) error {
	_, err := readSettings(spec, request)
	return err
}

func readSettings(spec *v1alpha1.FleetAppSpec, request *v1alpha1.SyncOperation) (s settings, err error) {
	if spec.SyncPolicy != nil {
		if s.options, err = s.options.With(spec.SyncPolicy.SyncOptions); err != nil {
			return s, fmt.Errorf("spec.syncPolicy.syncOptions: %w", err)
		}
	}
	if request != nil {
		if s.options, err = s.options.With(request.SyncOptions); err != nil {
			return s, fmt.Errorf("operation.sync.syncOptions: %w", err)
		}
	}
	s.rules, err = fields.Compile(spec.IgnoreDifferences)
	return s, err
}

// object is a manifest at its place in one cluster.
type object struct {
	plan.Object
	*manifest
	options directive.Options
	ignore  fields.Ignore
	// problem says why the object cannot be applied.
	problem error
	// forbidden says that it must not be read either.
	forbidden bool
}

// target is what an app wants of its cluster.
type target struct {
	app *App
	settings
	// objects holds each ordinary object once, and the hooks.
	objects []*object
	// ordinary tells for every identity in the render whether it is an ordinary object's.
	ordinary map[v1alpha1.ObjectRef]bool
	// empty says that the render holds no ordinary object.
	empty bool
	// helmReleases holds those that an adoption has read.
	helmReleases table[v1alpha1.ObjectRef, helmRelease]
}

type lookup func(schema.GroupVersionKind) (connect.Resource, error)

// resolving is a lookup that reads discovery again on a miss.
func (e *Engine) resolving(ctx context.Context) lookup {
	return func(kind schema.GroupVersionKind) (connect.Resource, error) { return e.Conn.Resolve(ctx, kind) }
}

// newTarget fails with a refusal for an invalid spec, and otherwise when the served APIs are not known.
func (e *Engine) newTarget(app *App, request *v1alpha1.SyncOperation, find lookup) (*target, error) {
	s, err := readSettings(app.Spec, request)
	if err != nil {
		return nil, refusal{err}
	}
	t := &target{app: app, settings: s, ordinary: map[v1alpha1.ObjectRef]bool{}, empty: true}
	manifests := make([]*manifest, 0, len(app.Objects)+1)
	// It comes first, so that a Namespace in the render replaces it.
	if policy, name := app.Spec.SyncPolicy, app.Spec.Destination.Namespace; s.options.CreateNamespace && name != "" && policy != nil && policy.ManagedNamespaceMetadata != nil {
		manifests = append(manifests, e.readManifest(namespaceManifest(name, policy.ManagedNamespaceMetadata)))
	}
	for _, rendered := range app.Objects {
		m := e.manifestOf(rendered)
		manifests = append(manifests, m)
		t.empty = t.empty && m.directives.Hook
	}
	namespaced, err := e.scopes(manifests, find)
	if err != nil {
		return nil, err
	}
	index := map[v1alpha1.ObjectRef]int{}
	for _, m := range manifests {
		obj := t.place(m, namespaced)
		refused := app.permits(obj.Ref, m.body)
		obj.problem, obj.forbidden = errors.Join(obj.problem, e.Conn.Allows(obj.Ref), refused), refused != nil
		if at, ok := index[obj.Ref]; ok && !obj.Hook {
			t.objects[at] = obj
			continue
		}
		if !obj.Hook {
			index[obj.Ref] = len(t.objects)
		}
		t.objects = append(t.objects, obj)
	}
	return t, nil
}

// scopes tells which kinds are namespaced. It leaves out those that neither the cluster nor the render defines.
func (e *Engine) scopes(manifests []*manifest, find lookup) (map[schema.GroupKind]bool, error) {
	namespaced, asked := map[schema.GroupKind]bool{}, map[schema.GroupKind]bool{}
	for _, m := range manifests {
		if plan.IsCRD(mark.Ref(m.body)) {
			kind, scoped := plan.Defines(m.body)
			if served, err := e.Conn.Lookup(kind.WithVersion("")); err == nil {
				scoped = served.Namespaced // A CRD's scope cannot change.
			}
			namespaced[kind], asked[kind] = scoped, true
		}
	}
	for _, m := range manifests {
		kind := m.body.GroupVersionKind().GroupKind()
		if asked[kind] {
			continue
		}
		asked[kind] = true
		if resource, err := find(kind.WithVersion("")); err == nil {
			namespaced[kind] = resource.Namespaced
		} else if !notServed(err) {
			return nil, err
		}
	}
	return namespaced, nil
}

func (t *target) place(m *manifest, scopes map[schema.GroupKind]bool) *object {
	ref := mark.Ref(m.body)
	obj := &object{manifest: m, options: m.directives.Over(t.options), problem: m.invalid}
	namespaced, known := scopes[plan.Kind(ref)]
	clusterWide := ref
	clusterWide.Namespace = ""
	if ref.Namespace == "" {
		ref.Namespace = t.app.Spec.Destination.Namespace
	}
	switch {
	case !known:
		// Under neither identity may it be taken for an object that has left the render.
		t.ordinary[clusterWide] = t.ordinary[clusterWide] || !m.directives.Hook
	case !namespaced:
		ref = clusterWide
	case ref.Namespace == "" && obj.problem == nil:
		obj.problem = errors.New("it has no namespace: set metadata.namespace or spec.destination.namespace")
	}
	t.ordinary[ref] = t.ordinary[ref] || !m.directives.Hook

	obj.Object = plan.Object{Ref: ref, GenerateName: m.body.GetGenerateName(), Directives: m.directives, Uses: plan.Uses(ref, m.body)}
	if plan.IsCRD(ref) {
		obj.Defines, _ = plan.Defines(m.body)
	}
	if obj.ignore = t.rules.For(ref); obj.problem == nil {
		obj.problem = obj.ignore.Check(m.body.Object)
	}
	return obj
}

func (o *object) version() string { return version(o.body) }

// protected reports whether flotilla must not delete the object in order to create it anew.
func (o *object) protected() bool {
	return deletion.Decide(deletion.Facts{Cause: deletion.Recreate, Ref: o.Ref, Options: o.Over(directive.Options{})}).Action == deletion.Keep
}
