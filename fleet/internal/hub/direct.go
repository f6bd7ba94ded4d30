package hub

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// NewDirectClient returns a client with no cache, for a command or a user of the dashboard. Without a
// mapper it asks the hub for its kinds.
func NewDirectClient(config *rest.Config, mapper meta.RESTMapper) (client.WithWatch, error) {
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c, err := client.NewWithWatch(config, client.Options{Scheme: Scheme, Mapper: mapper, HTTPClient: httpClient})
	if err != nil {
		return nil, err
	}
	lists, err := appClient(config, &http.Client{Transport: fromWatchCache{cmp.Or(httpClient.Transport, http.DefaultTransport)}, Timeout: httpClient.Timeout})
	return directClient{c, lists}, err
}

// directClient decodes the two lists that grow with the fleet in one pass, while they arrive.
type directClient struct {
	client.WithWatch
	lists rest.Interface
}

func (c directClient) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	var kind string
	switch list := list.(type) {
	case *v1alpha1.FleetAppList:
		kind, *list = "FleetApp", v1alpha1.FleetAppList{}
	case *v1alpha1.FleetClusterList:
		kind, *list = "FleetCluster", v1alpha1.FleetClusterList{}
	default:
		return c.WithWatch.List(ctx, list, opts...)
	}
	mapping, err := c.RESTMapper().RESTMapping(v1alpha1.GroupVersion.WithKind(kind).GroupKind(), v1alpha1.GroupVersion.Version)
	if err != nil {
		return err
	}
	options := new(client.ListOptions).ApplyOptions(opts)
	body, err := c.lists.Get().NamespaceIfScoped(options.Namespace, options.Namespace != "").Resource(mapping.Resource.Resource).
		VersionedParams(options.AsListOptions(), metav1.ParameterCodec).Stream(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.UnmarshalRead(body, list, decoding, listedApps); err != nil {
		return fmt.Errorf("read the list of %s: %w", mapping.Resource.Resource, err)
	}
	return nil
}
