package fleet

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/fleet/internal/web/push"
)

// pushHandler takes Git hosts' webhooks once the replica has started.
func pushHandler(started *atomic.Pointer[replica]) http.Handler {
	return push.Handler(func(ctx context.Context) ([]corev1.Secret, error) {
		if r := started.Load(); r != nil {
			return r.hub.Secrets(ctx)
		}
		return nil, errors.New("reading the hub")
	}, func(repoURL string) { started.Load().node.Hint(repoURL) })
}
