package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const appResource = "fleetapps"

// A step may open thousands of apps at once. Sent all together, their requests would delay the
// renewal of every Lease. Each app that a set writes brings two writes of its status, so with these
// limits for a replica the statuses keep up, and few apps wait halfway.
const (
	parallelAppSpecs    = 16
	parallelAppStatuses = 32
)

// Fenced is a client without a cache whose every request passes through a claim's fence.
type Fenced struct {
	client.Client
	apps rest.Interface
	hub  *Hub
}

// Fenced returns a client whose every request passes through wrap.
func (h *Hub) Fenced(wrap func(http.RoundTripper) http.RoundTripper) (*Fenced, error) {
	httpClient := *h.http
	httpClient.Transport = wrap(httpClient.Transport)
	c, err := h.newClient(&httpClient, nil)
	if err != nil {
		return nil, err
	}
	apps, err := h.appClient(&httpClient)
	return &Fenced{c, apps, h}, err
}

func (h *Hub) appClient(httpClient *http.Client) (rest.Interface, error) {
	config := rest.CopyConfig(h.Config)
	config.APIPath, config.GroupVersion = "/apis", &v1alpha1.GroupVersion
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeJSON, runtime.ContentTypeJSON
	config.NegotiatedSerializer = codecs.WithoutConversion()
	return rest.RESTClientForConfigAndClient(config, httpClient)
}

var codecs = serializer.NewCodecFactory(Scheme)

// GetApp reads an app whole.
func (f *Fenced) GetApp(ctx context.Context, key client.ObjectKey) (*v1alpha1.FleetApp, error) {
	return f.send(ctx, f.hub.statusTurns, f.apps.Get().Namespace(key.Namespace).Name(key.Name), nil)
}

// RecallApp reads an app whole, at the version of a brief or a later one. The API server answers
// that from its cache, which spares etcd.
func (f *Fenced) RecallApp(ctx context.Context, brief *v1alpha1.FleetApp) (*v1alpha1.FleetApp, error) {
	return f.send(ctx, f.hub.statusTurns, f.apps.Get().Namespace(brief.Namespace).Name(brief.Name).Param("resourceVersion", brief.ResourceVersion), nil)
}

// WriteAppStatus replaces an app's status, and returns the app as it is stored. app is not changed.
func (f *Fenced) WriteAppStatus(ctx context.Context, app *v1alpha1.FleetApp) (*v1alpha1.FleetApp, error) {
	return f.send(ctx, f.hub.statusTurns, f.apps.Put().Namespace(app.Namespace).Name(app.Name).SubResource("status"), app)
}

// WriteApp creates an app that has no resourceVersion, or replaces all but the status of one that
// has. It returns the brief of what is stored. app is not changed.
func (f *Fenced) WriteApp(ctx context.Context, app *v1alpha1.FleetApp) (*v1alpha1.FleetApp, error) {
	request, sent := f.apps.Post(), *app
	if sent.Status = (v1alpha1.FleetAppStatus{}); app.ResourceVersion != "" {
		request = f.apps.Put().Name(app.Name)
	}
	stored, err := f.send(ctx, f.hub.specTurns, request.Namespace(app.Namespace).Param("fieldManager", v1alpha1.FieldManager), &sent)
	if err != nil {
		return nil, err
	}
	return Brief(stored), nil
}

func (f *Fenced) send(ctx context.Context, turns chan struct{}, request *rest.Request, app *v1alpha1.FleetApp) (*v1alpha1.FleetApp, error) {
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if app != nil {
		typed := *app
		typed.APIVersion, typed.Kind = v1alpha1.GroupVersion.String(), "FleetApp"
		body, err := json.Marshal(&typed)
		if err != nil {
			return nil, err
		}
		request.SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body)
	}
	result := request.Resource(appResource).Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	answer, _ := result.Raw()
	return decodeApp(jsontext.NewDecoder(bytes.NewBuffer(answer), decoding))
}
