package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/internal/jsonobject"
)

// Much of a replica's work is to read the changes of apps, and in a restart those of clusters.
// client-go scans the JSON of a watch event seven times; this file scans it once. That saves
// 22% of the replicas' CPU in the rollout of BenchmarkFleet to 3,000 apps: 21.9 s against 27.9 s.

// decoding is as lenient as client-go.
var decoding = jsonobject.Lenient

// skipped is a JSON value that is not wanted.
type skipped struct{}

func (*skipped) UnmarshalJSONFrom(d *jsontext.Decoder) error { return d.SkipValue() }

// decodeApp reads the next value as an app, without its managedFields.
func decodeApp(d *jsontext.Decoder) (*v1alpha1.FleetApp, error) {
	type metadata struct {
		*metav1.ObjectMeta
		ManagedFields skipped `json:"managedFields"`
	}
	app := &v1alpha1.FleetApp{}
	wire := struct {
		*v1alpha1.FleetApp
		Metadata metadata `json:"metadata"`
	}{app, metadata{ObjectMeta: &app.ObjectMeta}}
	return app, json.UnmarshalDecode(d, &wire)
}

// listedApps has decodeApp read the items of a list.
var listedApps = json.WithUnmarshalers(json.UnmarshalFromFunc(func(d *jsontext.Decoder, into *v1alpha1.FleetApp) error {
	app, err := decodeApp(d)
	*into = *app
	return err
}))

// appFeed lists and watches the apps of one namespace.
type appFeed struct {
	client    rest.Interface
	namespace string
}

func (f appFeed) request() *rest.Request {
	return f.client.Get().Namespace(f.namespace).Resource(appResource)
}

// each passes on the apps of a list as they come, so that they need not all be in memory at once.
func (f appFeed) each(ctx context.Context, options metav1.ListOptions, take func(*v1alpha1.FleetApp)) (metav1.ListMeta, error) {
	type item struct{}
	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []item          `json:"items"`
	}
	body, err := f.request().VersionedParams(&options, metav1.ParameterCodec).Stream(ctx)
	if err != nil {
		return list.Metadata, err
	}
	defer body.Close()
	items := json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *item) error {
		app, err := decodeApp(d)
		if err == nil {
			take(app)
		}
		return err
	})
	if err := json.UnmarshalRead(body, &list, decoding, json.WithUnmarshalers(items)); err != nil {
		return list.Metadata, fmt.Errorf("read the list of apps: %w", err)
	}
	return list.Metadata, nil
}

func (f appFeed) list(ctx context.Context, options metav1.ListOptions) (_ runtime.Object, err error) {
	list := &v1alpha1.FleetAppList{}
	list.ListMeta, err = f.each(ctx, options, func(app *v1alpha1.FleetApp) { list.Items = append(list.Items, *app) })
	return list, err
}

func (f appFeed) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	return watchObjects(ctx, f.request(), options, func(d *jsontext.Decoder) (runtime.Object, error) { return decodeApp(d) })
}

// InformerMaker is the NewInformer of a cache's options.
type InformerMaker = func(toolscache.ListerWatcher, runtime.Object, time.Duration, toolscache.Indexers) toolscache.SharedIndexInformer

// Informers returns that for a cache of one namespace. It has this file decode the apps and the clusters.
func Informers(config *rest.Config, httpClient *http.Client, namespace string) (InformerMaker, error) {
	reader, err := appClient(config, httpClient)
	return func(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		switch kind.(type) {
		case *v1alpha1.FleetCluster:
			source = clusterSource(source, reader, namespace)
		case *v1alpha1.FleetApp:
			feed := appFeed{reader, namespace}
			source = &toolscache.ListWatch{ListWithContextFunc: feed.list, WatchFuncWithContext: feed.watch}
		}
		return toolscache.NewSharedIndexInformer(source, kind, resync, indexers)
	}, err
}

// clusterSource lists a namespace's FleetClusters as source does, and has this file decode their watch.
func clusterSource(source toolscache.Lister, client rest.Interface, namespace string) *toolscache.ListWatch {
	return &toolscache.ListWatch{
		ListWithContextFunc: toolscache.ToListerWithContext(source).ListWithContext,
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return watchObjects(ctx, client.Get().Namespace(namespace).Resource("fleetclusters"), options, decodeCluster)
		},
	}
}

func decodeCluster(d *jsontext.Decoder) (runtime.Object, error) {
	cluster := &v1alpha1.FleetCluster{}
	return cluster, json.UnmarshalDecode(d, cluster)
}

type objectDecoder func(*jsontext.Decoder) (runtime.Object, error)

func watchObjects(ctx context.Context, collection *rest.Request, options metav1.ListOptions, decode objectDecoder) (watch.Interface, error) {
	options.Watch, options.AllowWatchBookmarks = true, true
	body, err := collection.VersionedParams(&options, metav1.ParameterCodec).Stream(ctx)
	if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcher(&watchEvents{body, jsontext.NewDecoder(body, decoding), decode}, reporter), nil
}

// watchEvents decodes a watch.
type watchEvents struct {
	body    io.Closer
	decoder *jsontext.Decoder
	object  objectDecoder
}

func (e *watchEvents) Close() { _ = e.body.Close() }

func (e *watchEvents) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object eventObject     `json:"object"`
	}
	event.Object.kind, event.Object.decode = &event.Type, e.object
	switch err := json.UnmarshalDecode(e.decoder, &event); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		// The watcher resumes after exactly this error, and relists after others.
		return "", nil, io.EOF
	case err != nil:
		return "", nil, err
	case event.Object.decoded == nil:
		return "", nil, errors.New("a watch event has no object")
	}
	return event.Type, event.Object.decoded, nil
}

type eventObject struct {
	kind    *watch.EventType
	decode  objectDecoder
	decoded runtime.Object
}

func (o *eventObject) UnmarshalJSONFrom(d *jsontext.Decoder) (err error) {
	switch *o.kind {
	case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark:
		o.decoded, err = o.decode(d)
		return err
	case watch.Error:
		o.decoded = &metav1.Status{}
		return json.UnmarshalDecode(d, o.decoded)
	}
	return fmt.Errorf("a watch event's type is %q, or follows its object", *o.kind)
}
