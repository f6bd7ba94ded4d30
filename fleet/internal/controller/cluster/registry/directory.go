package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// Directory finds the clusters that destinations name, among those registered when it was made.
type Directory struct {
	// named is keyed by hub.DestinationKey.
	named map[string][]*v1alpha1.FleetCluster
	// refusal is why some cluster Secret is not followed, or nil.
	refusal func() error
}

// NewDirectory reads the FleetClusters of a namespace.
func NewDirectory(ctx context.Context, reader client.Reader, namespace string) (*Directory, error) {
	clusters, err := readClusters(ctx, reader, namespace)
	if err != nil {
		return nil, err
	}
	d := directoryOf(clusters)
	d.refusal = sync.OnceValue(func() error {
		refused, _ := Refusals(ctx, reader, namespace)
		if len(refused) == 0 {
			return nil
		}
		return refused[0]
	})
	return d, nil
}

func directoryOf(clusters []v1alpha1.FleetCluster) *Directory {
	d := &Directory{named: make(map[string][]*v1alpha1.FleetCluster, 2*len(clusters)), refusal: func() error { return nil }}
	for i := range clusters {
		for _, key := range hub.DestinationKeys(&clusters[i]) {
			d.named[key] = append(d.named[key], &clusters[i])
		}
	}
	return d
}

// Find returns the one cluster that a destination names, which must not be changed, or an error for the user.
func (d *Directory) Find(to v1alpha1.Destination) (*v1alpha1.FleetCluster, error) {
	found, err := choose(d.named[hub.DestinationKey(to)], to)
	if errors.Is(err, errUnregistered) && d.refusal() != nil {
		err = fmt.Errorf("%w; note that %w", err, d.refusal())
	}
	return found, err
}

var errUnregistered = errors.New("is not registered: see flotilla cluster list")

// choose picks one of the clusters that have the destination's name or server.
func choose(matches []*v1alpha1.FleetCluster, d v1alpha1.Destination) (*v1alpha1.FleetCluster, error) {
	field, value := "name", d.Name
	switch {
	case d.Name != "" && d.Server != "":
		return nil, errors.New("spec.destination has both a name and a server: keep one")
	case d.Name == "" && d.Server == "":
		return nil, errors.New("spec.destination needs a name or a server")
	case d.Name == "":
		field, value = "server", d.Server
	}

	if len(matches) == 0 {
		return nil, fmt.Errorf("spec.destination.%s: cluster %q %w", field, value, errUnregistered)
	}
	for _, c := range matches {
		if !destination.SameServer(c.Spec.Server, matches[0].Spec.Server) {
			return nil, fmt.Errorf("spec.destination.name: FleetClusters %s and %s are both called %q: rename one", matches[0].Name, c.Name, value)
		}
	}
	// One server may be registered once for each group of namespaces, or twice by mistake.
	return slices.MinFunc(matches, func(a, b *v1alpha1.FleetCluster) int {
		return cmp.Or(cmp.Compare(rank(a, d.Namespace), rank(b, d.Namespace)), cmp.Compare(a.Name, b.Name))
	}), nil
}

// rank puts the registration that serves a namespace first.
func rank(c *v1alpha1.FleetCluster, namespace string) int64 {
	switch {
	case len(c.Spec.Namespaces) > 0 && !slices.Contains(c.Spec.Namespaces, namespace):
		return math.MaxInt64
	case c.Status.Scope == nil || c.Status.Scope.Turn == 0:
		return math.MaxInt64 - 1
	}
	return c.Status.Scope.Turn
}
