package index

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/memo"
)

const (
	// generatedLife bounds how long a change other than a commit to the asking app's sources goes unseen.
	generatedLife = 10 * time.Second
	// maxGenerated bounds the apps that are remembered.
	maxGenerated = 20_000
)

// Generator returns the apps that a set gives by its sources' newest revisions, as read at or after notBefore.
type Generator func(ctx context.Context, set *v1alpha1.FleetSet, notBefore time.Time) ([]*v1alpha1.FleetApp, error)

// Generated lets the apps that prune in one rollout share one run of each set's generators, and one
// reading of each parent's render.
type Generated struct {
	generate Generator
	cache    *memo.Cache[[sha256.Size]byte, *children]
}

// children are what a set or a parent makes. They are shared, and never changed.
type children struct {
	// apps go by destination.Key.
	apps  map[string][]*v1alpha1.FleetApp
	names map[types.NamespacedName]bool
	// A parent may also make sets, and apps that deploy to the hub and so may be parents too.
	sets  []*v1alpha1.FleetSet
	onHub []*v1alpha1.FleetApp
	// unreadable tells of the others.
	unreadable []string
	at         time.Time
}

func (c *children) add(app *v1alpha1.FleetApp) {
	key := destination.Key(app.Spec.Destination)
	c.apps[key] = append(c.apps[key], app)
	c.names[Key(app)] = true
}

// on returns the apps whose destination may name a cluster.
func (c *children) on(cluster *v1alpha1.FleetCluster) []*v1alpha1.FleetApp {
	keys := destination.Keys(cluster)
	return slices.Concat(c.apps[keys[0]], c.apps[keys[1]])
}

// NewGenerated returns an empty cache.
func NewGenerated(generate Generator) *Generated {
	cost := func(c *children) int { return len(c.names) + len(c.sets) + 1 }
	return &Generated{generate, memo.New[[sha256.Size]byte](maxGenerated, cost).WithRetention(generatedLife)}
}

// ofSet returns a set's apps, as generated after heads were the newest revisions. If heads are not
// known, it generates them anew.
func (g *Generated) ofSet(ctx context.Context, set *v1alpha1.FleetSet, heads []string) (*children, error) {
	return g.get(ctx, []any{set.Namespace, set.Name, set.Spec, heads}, heads == nil, func(ctx context.Context, made *children) error {
		apps, err := g.generate(ctx, set, time.Now())
		for _, app := range apps {
			made.add(app)
		}
		return err
	})
}

// ofParent returns the children of an app at pins. It calls renderParent only if they are not known.
func (g *Generated) ofParent(ctx context.Context, app *v1alpha1.FleetApp, pins []string, known *destination.Index, renderParent func(context.Context) ([]*unstructured.Unstructured, error)) (*children, error) {
	return g.get(ctx, []any{app.Namespace, app.Name, app.Spec, pins}, false, func(ctx context.Context, made *children) error {
		objects, err := renderParent(ctx)
		for _, obj := range objects {
			if ref := (v1alpha1.ObjectRef{Group: obj.GroupVersionKind().Group, Kind: obj.GetKind()}); !ref.IsChild() {
				continue
			}
			var child client.Object = &v1alpha1.FleetApp{}
			if obj.GetKind() == "FleetSet" {
				child = &v1alpha1.FleetSet{}
			}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, child); err != nil {
				made.unreadable = append(made.unreadable, fmt.Sprintf("%s %s of app %s cannot be read: %v", obj.GetKind(), obj.GetName(), app.Name, err))
				continue
			}
			child.SetNamespace(cmp.Or(child.GetNamespace(), app.Spec.Destination.Namespace))
			switch child := child.(type) {
			case *v1alpha1.FleetSet:
				made.sets = append(made.sets, child)
			case *v1alpha1.FleetApp:
				made.add(child)
				if cluster, _ := known.Find(child.Spec.Destination); cluster != nil && known.IsHub(cluster) {
					made.onHub = append(made.onHub, child)
				}
			}
		}
		return err
	})
}

func (g *Generated) get(ctx context.Context, inputs []any, anew bool, fill func(context.Context, *children) error) (*children, error) {
	identity, err := json.Marshal(inputs)
	if err != nil {
		return nil, err
	}
	key := sha256.Sum256(identity)
	g.cache.ForgetIf(key, func(old *children) bool { return anew || time.Since(old.at) >= generatedLife })
	return g.cache.Do(ctx, key, func() (*children, error) {
		ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
		defer cancel()
		made := &children{apps: map[string][]*v1alpha1.FleetApp{}, names: map[types.NamespacedName]bool{}, at: time.Now()}
		return made, fill(ctx, made)
	})
}
