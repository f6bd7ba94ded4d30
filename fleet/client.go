package fleet

import (
	"fmt"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/fleet/internal/hub"
)

// NewClient returns a client that knows Kubernetes' kinds and flotilla's.
func NewClient(config *rest.Config) (client.WithWatch, error) {
	// The default of 5 requests a second would make a command crawl.
	if config = rest.CopyConfig(config); config.QPS == 0 {
		config.QPS = -1
	}
	c, err := hub.NewDirectClient(config, nil)
	if err != nil {
		return nil, fmt.Errorf("make a client for %s: %w", config.Host, err)
	}
	return c, nil
}
