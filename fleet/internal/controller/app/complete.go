package app

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

// A chart that generates values or looks something up is rendered twice. The render with no cluster
// gives the digests, so nothing that a cluster holds can start an operation. The render in the cluster
// completes it, and gives the objects. That one is a draft until the hub keeps it.

// draft is a render in the cluster that the hub does not hold.
type draft struct {
	render *keptRender
	values *generatedValues
	// loose gives, for each object that varies, the paths of the fields that no generated value fills:
	// times, checksums, and values that are there to restart pods.
	loose map[v1alpha1.ObjectRef][][]string
	// replaces says that the hub holds another render of the same inputs.
	replaces bool
	// outdated says that it must be made again.
	outdated bool
	madeAt   time.Time
}

// completion is what it takes to render an app in its cluster.
type completion struct {
	hub      client.Reader
	key      []byte
	renderer *render.Renderer
	cluster  *clusters.Cluster
	// subject has the app's rights and inventory.
	subject clusters.App
	app     *v1alpha1.FleetApp
	ledger  v1alpha1.Ledger
	pins    []string
	caps    render.Capabilities
	// request is the sync by hand that the render is for, or nil.
	request *v1alpha1.Operation
}

// readsAgain reports whether a sync by hand reads the cluster anew, although its render is kept.
func readsAgain(t *target, request *v1alpha1.Operation) bool {
	return request != nil && (t.looksUp || request.Recover == v1alpha1.RecoverHub)
}

// target returns the app's complete render: the one that the hub keeps, or else a draft.
func (c completion) target(ctx context.Context) (*target, error) {
	t, err := renderTarget(ctx, c.renderer, c.key, c.app, c.pins, c.caps)
	if err != nil || !t.varies() {
		return t, err
	}
	kept, err := readKept(ctx, c.hub, c.key, c.app, t.varyingKey)
	replaces := kept != nil
	if replaces && kept.Cluster != "" && kept.Cluster != c.cluster.State().Identity {
		// What was looked up in one cluster must not reach another, whose own values come first.
		kept = nil
	}
	switch {
	case err != nil:
		return nil, err
	case readsAgain(t, c.request):
	case kept != nil:
		t.use(kept)
		t.kept = true
		return t, nil
	case t.deployedWithoutLookups(c.ledger):
		t.Output, t.complete, t.kept = t.outputWithoutLookups, true, true
		return t, nil
	}
	if t.draft, err = c.draft(ctx, t, kept != nil && c.request.Recover == ""); err != nil {
		return nil, err
	}
	t.draft.replaces = replaces
	// While the inputs stay the same, so do the times and the checksums.
	if kept != nil {
		err = t.draft.inherit(t.spec.Destination.Namespace, among(kept.Objects, t.spec.Destination.Namespace))
	} else if c.ledger.Deployed == t.Output {
		err = t.draft.inherit(t.spec.Destination.Namespace, liveIn(ctx, c.cluster, c.subject))
	}
	if err != nil {
		return nil, err
	}
	t.use(t.draft.render)
	if kept != nil && reflect.DeepEqual(kept.Objects, t.draft.render.Objects) && reflect.DeepEqual(kept.Dropped, t.draft.render.Dropped) {
		t.draft, t.kept = nil, true
	}
	return t, checkSize(t.objects, t.spec.Destination.Namespace)
}

// draft renders in the cluster. If restoring is set, a value that has drifted there is put back.
func (c completion) draft(ctx context.Context, t *target, restoring bool) (*draft, error) {
	values, err := readValues(ctx, c.hub, c.key, c.app)
	if err != nil {
		return nil, err
	}
	namespace := t.spec.Destination.Namespace
	state := generated.State{
		Namespace: namespace, Now: time.Now(), Record: values.Record, Rotation: c.app.Annotations[v1alpha1.AnnotationRotate],
		Adopting: !values.exists() && len(c.subject.Inventory) == 0, Restoring: restoring,
	}
	for _, entry := range c.subject.Inventory {
		state.Applied = append(state.Applied, entry.ObjectRef)
	}
	if state.Former, err = values.formerJSON(); err != nil {
		return nil, err
	}
	result, err := c.renderer.RenderInCluster(ctx, c.app, c.pins, c.caps, state, c.read)
	if err != nil {
		return nil, err
	}
	values.update(result.Record, result.Objects, namespace)
	d := &draft{render: difference(t.objects, t.varying, result.Objects, namespace), values: values, madeAt: time.Now()}
	d.render.Cluster, d.render.Secrets, d.loose = c.cluster.State().Identity, result.Secrets, map[v1alpha1.ObjectRef][][]string{}
	for _, i := range t.varying {
		id := generated.IDOf(t.objects[i], namespace)
		d.loose[id] = apartFrom(t.varyingFields[i], result.Held[id])
	}
	return d, nil
}

// read answers a chart's query. An object that cannot be read is never taken for absent.
func (c completion) read(ctx context.Context, q generated.Query) ([]byte, error) {
	if q.Rendered {
		manifest := &unstructured.Unstructured{}
		manifest.SetAPIVersion(q.APIVersion)
		manifest.SetKind(q.Kind)
		manifest.SetNamespace(q.Namespace)
		manifest.SetName(q.Name)
		live, err := liveIn(ctx, c.cluster, c.subject)(manifest)
		if live == nil {
			return nil, err
		}
		return live.MarshalJSON()
	}
	version, err := schema.ParseGroupVersion(q.APIVersion)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", q, err)
	}
	found, err := c.cluster.Lookup(ctx, c.subject, v1alpha1.ObjectRef{Group: version.Group, Kind: q.Kind, Namespace: q.Namespace, Name: q.Name}, version.Version)
	switch {
	case errors.Is(err, clusters.ErrLookupRefused):
		return nil, fmt.Errorf("%s is %w", q, err)
	case err != nil:
		return nil, render.Unavailable(fmt.Errorf("%s got %w", q, err))
	}
	return found, nil
}

// occasion is what has happened to an app that may call for another read of its cluster.
type occasion struct {
	// request is the generation of a sync by hand that is yet to start, or zero.
	request                   int64
	refresh, keptKey, cluster string
}

// draftLife is for how long an operation may start from what a draft has read.
const draftLife = time.Minute

// needsCompletion reports whether a target that varies must be rendered in its cluster before it is used.
func (t *target) needsCompletion(now occasion, request *v1alpha1.Operation, operating bool, clock time.Time) bool {
	switch {
	case !t.complete || t.occasion.cluster != now.cluster || (t.draft != nil && t.draft.outdated):
		return true
	case operating:
		return false
	case t.kept:
		return readsAgain(t, request) && t.occasion.request != now.request
	}
	return t.occasion != now || clock.Sub(t.draft.madeAt) > draftLife
}
