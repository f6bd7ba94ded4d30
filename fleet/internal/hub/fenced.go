package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const (
	appResource = "fleetapps"
	// unchecked spares the hub a search for unknown fields, of which it would only warn.
	unchecked = metav1.FieldValidationIgnore
)

var appType = metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "FleetApp"}

// A step may open thousands of apps at once. Sent all together, their requests would delay the
// renewal of every Lease. Each app that a set writes brings at least one write of its status, and more
// with hooks or slow pods. So statuses get more of a replica's slots, and few apps wait halfway.
const (
	parallelAppSpecs    = 16
	parallelAppStatuses = 32
	// After a restart, every cluster has a status to write.
	parallelClusterStatuses = 16
)

// Fenced is a client without a cache whose every request passes through a claim's fence. Write
// apps only with its own methods, which tell Summaries.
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
	apps, err := appClient(h.Config, &httpClient)
	return &Fenced{c, apps, h}, err
}

func appClient(hub *rest.Config, httpClient *http.Client) (rest.Interface, error) {
	config := rest.CopyConfig(hub)
	config.APIPath, config.GroupVersion = "/apis", &v1alpha1.GroupVersion
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeJSON, runtime.ContentTypeJSON
	config.NegotiatedSerializer = codecs.WithoutConversion()
	return rest.RESTClientForConfigAndClient(config, httpClient)
}

var codecs = serializer.NewCodecFactory(Scheme)

// GetApp reads an app whole.
func (f *Fenced) GetApp(ctx context.Context, key client.ObjectKey) (*v1alpha1.FleetApp, error) {
	return f.send(ctx, f.hub.statusSlots, key, f.apps.Get().Name(key.Name), nil)
}

// WholeApp returns an app at the version of its summary or a later one, from memory if this replica
// holds it. Otherwise the API server answers from its own cache, which spares etcd. Do not change the result.
func (f *Fenced) WholeApp(ctx context.Context, app *v1alpha1.AppSummary) (*v1alpha1.FleetApp, error) {
	if whole := f.hub.Summaries.Held(app); whole != nil {
		return whole, nil
	}
	return f.send(ctx, f.hub.statusSlots, keyOf(app), f.apps.Get().Name(app.Name).Param("resourceVersion", app.ResourceVersion), nil)
}

// WriteAppStatus replaces an app's status, and returns the app as it is stored. app is not changed.
func (f *Fenced) WriteAppStatus(ctx context.Context, app *v1alpha1.FleetApp) (*v1alpha1.FleetApp, error) {
	// The hub takes the spec from what it has stored. It needs the rest to tell that no field has lost its manager.
	head, err := json.Marshal(struct {
		metav1.TypeMeta
		Metadata  *metav1.ObjectMeta  `json:"metadata"`
		Operation *v1alpha1.Operation `json:"operation,omitempty"`
	}{appType, &app.ObjectMeta, app.Operation})
	if err != nil {
		return nil, err
	}
	// Within another value, the status would be scanned once more.
	status, err := app.Status.MarshalJSON()
	if err != nil {
		return nil, err
	}
	validation := unchecked
	// A CRD from before this field would drop it in silence, and the inventory with it.
	if bytes.Contains(status, []byte(`"packed":{"format":`)) {
		validation = metav1.FieldValidationStrict
	}
	body := slices.Concat(head[:len(head)-1], []byte(`,"status":`), status, []byte("}"))
	request := withApp(f.apps.Put().Name(app.Name).SubResource("status"), body, validation)
	return f.send(ctx, f.hub.statusSlots, keyOf(app), request, app)
}

// SaveApp creates an app that has no resourceVersion, or replaces all but the status of one that
// has. app is not changed.
func (f *Fenced) SaveApp(ctx context.Context, app *v1alpha1.FleetApp) (*v1alpha1.AppSummary, error) {
	request, sent := f.apps.Post(), *app
	sent.Labels = f.hub.labelsOf(app)
	if sent.TypeMeta, sent.Status = appType, (v1alpha1.FleetAppStatus{}); app.ResourceVersion != "" {
		request = f.apps.Put().Name(app.Name)
	}
	body, err := json.Marshal(&sent)
	if err != nil {
		return nil, err
	}
	stored, err := f.send(ctx, f.hub.specSlots, keyOf(app), withApp(request, body, unchecked).Param("fieldManager", v1alpha1.FieldManager), nil)
	if err != nil {
		return nil, err
	}
	return stored.Summary(), nil
}

func withApp(request *rest.Request, body []byte, validation string) *rest.Request {
	return request.SetHeader("Content-Type", runtime.ContentTypeJSON).Param("fieldValidation", validation).Body(body)
}

// PatchApp sends a JSON merge patch, and returns the app as it is stored.
func (f *Fenced) PatchApp(ctx context.Context, key client.ObjectKey, patch []byte) (*v1alpha1.FleetApp, error) {
	return f.send(ctx, f.hub.statusSlots, key, f.apps.Patch(types.MergePatchType).Name(key.Name).Body(patch), nil)
}

// DeleteApp deletes an app if it is still at the version of its summary.
func (f *Fenced) DeleteApp(ctx context.Context, app *v1alpha1.AppSummary) error {
	err := f.Delete(ctx, app.WithoutStatus(), client.Preconditions{UID: &app.UID, ResourceVersion: &app.ResourceVersion})
	f.hub.Summaries.answered(keyOf(app), nil, err)
	return err
}

// WriteClusterStatus replaces a cluster's status. The timeout begins when the request is sent.
func (f *Fenced) WriteClusterStatus(ctx context.Context, cluster *v1alpha1.FleetCluster, timeout time.Duration) error {
	if err := f.hub.clusterSlots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.hub.clusterSlots.Release(1)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return f.Status().Update(ctx, cluster)
}

// send returns the app of the answer. sent is as for decodeAnswer.
func (f *Fenced) send(ctx context.Context, slots *semaphore.Weighted, key client.ObjectKey, request *rest.Request, sent *v1alpha1.FleetApp) (stored *v1alpha1.FleetApp, err error) {
	if err := slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer slots.Release(1)
	result := request.Namespace(key.Namespace).Resource(appResource).Do(ctx)
	if err = result.Error(); err == nil {
		answer, _ := result.Raw()
		stored, err = decodeAnswer(answer, sent)
	}
	f.hub.Summaries.answered(key, stored, err)
	return stored, err
}
