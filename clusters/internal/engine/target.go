package engine

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"weak"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
	"flotilla.dev/flotilla/clusters/internal/tombstone"
)

type discovery func(schema.GroupVersionKind) (connect.Resource, error)

// resolving reads discovery again on a miss.
func (e *Engine) resolving(ctx context.Context) discovery {
	return func(kind schema.GroupVersionKind) (connect.Resource, error) {
		return e.client.Conn.APIs.Resolve(ctx, kind)
	}
}

// target fails with a refusal for an invalid spec, and otherwise when the served APIs are not known.
func (e *Engine) target(app *model.App, request *v1alpha1.SyncOperation, find discovery) (*desired.Target, error) {
	settings, err := desired.ReadSettings(app.Spec, request)
	if err != nil {
		return nil, syncerr.Refuse("%w", err)
	}
	manifests := make([]*desired.Manifest, 0, len(app.Objects)+1)
	// It comes first, so that a Namespace in the render replaces it.
	if namespace := settings.ManagedNamespace(app.Spec); namespace != nil {
		manifests = append(manifests, desired.Parse(namespace, e.digestKey, e.client.Redacted))
	}
	for _, rendered := range app.Objects {
		manifests = append(manifests, e.manifestOf(rendered))
	}
	namespaced, err := scopes(manifests, e.client.Conn.APIs.Lookup, find)
	if err != nil {
		return nil, err
	}
	return desired.NewTarget(app, settings, manifests, desired.Cluster{Namespaced: namespaced, Allows: e.allows}), nil
}

// allows returns why no app can have an object.
func (e *Engine) allows(ref v1alpha1.ObjectRef) error {
	if ref.Group == "" && ref.Kind == "ConfigMap" && strings.HasPrefix(ref.Name, tombstone.NamePrefix) {
		return fmt.Errorf("flotilla records deletions in the ConfigMaps named %s*: choose another name", tombstone.NamePrefix)
	}
	return e.client.Conn.Allows(ref)
}

// scopes tells which kinds are namespaced. It leaves out those that neither the cluster nor the render defines.
func scopes(manifests []*desired.Manifest, known, find discovery) (map[schema.GroupKind]bool, error) {
	namespaced, asked := map[schema.GroupKind]bool{}, map[schema.GroupKind]bool{}
	for _, m := range manifests {
		if plan.IsCRD(mark.Ref(m.Body)) {
			kind, scoped := plan.Defines(m.Body)
			if served, err := known(kind.WithVersion("")); err == nil {
				scoped = served.Namespaced // A CRD's scope cannot change.
			}
			namespaced[kind], asked[kind] = scoped, true
		}
	}
	for _, m := range manifests {
		kind := m.Body.GroupVersionKind().GroupKind()
		if asked[kind] {
			continue
		}
		asked[kind] = true
		if resource, err := find(kind.WithVersion("")); err == nil {
			namespaced[kind] = resource.Namespaced
		} else if !syncerr.NotServed(err) {
			return nil, err
		}
	}
	return namespaced, nil
}

// knownManifests serves all clusters, because they share renders.
var knownManifests table[manifestKey, *desired.Manifest]

type manifestKey struct {
	rendered  weak.Pointer[unstructured.Unstructured]
	digestKey string
}

// manifestOf remembers its result for as long as the rendered object lives.
func (e *Engine) manifestOf(rendered *unstructured.Unstructured) *desired.Manifest {
	key := manifestKey{weak.Make(rendered), e.digestKey}
	m, ok := knownManifests.get(key)
	if !ok {
		m = desired.Parse(rendered, e.digestKey, e.client.Redacted)
		knownManifests.set(key, m)
		runtime.AddCleanup(rendered, knownManifests.delete, key)
	}
	return m
}
