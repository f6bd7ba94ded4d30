package bench_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

// floorWorkers keep the servers busy.
const floorWorkers = 32

// bareFleet is the floor of a fleet's rollout. For each app it writes the spec, a status, the
// ConfigMap and another status. It reads no source, sends no dry run, and watches nothing.
type bareFleet struct {
	*fleet
	hub     client.Client
	members []*http.Client
	// apps are copies of deployed FleetApps, where no replica sees them. A worker takes one to write to.
	apps chan *v1alpha1.FleetApp
}

// measureFloor times to the last write to a member, with every connection open beforehand.
func (f *fleet) measureFloor() {
	bare := newBareFleet(f)
	bare.inSteps(func(ctx context.Context, cluster int, app string) error {
		return bare.apply(ctx, cluster, app, "first")
	})
	p := f.begin("floor")
	bare.inSteps(bare.deliver)
	p.end()
	var last time.Duration
	for i, cluster := range f.clusters {
		last = max(last, cluster.TakeTraffic("bare").LastWrite.Sub(p.began))
		bare.members[i].CloseIdleConnections()
	}
	p.report("s", last.Seconds())
	p.report("deploy-x-floor", f.deployTook.Seconds()/last.Seconds())
	f.floorTook = last
}

func newBareFleet(f *fleet) *bareFleet {
	ctx := f.T.Context()
	hub, err := client.New(f.Hub.ConfigFor("bare", sandbox.GroupMasters), client.Options{Scheme: sandbox.Scheme})
	e2e.Must(f.T, err)
	bare := &bareFleet{fleet: f, hub: hub, apps: make(chan *v1alpha1.FleetApp, floorWorkers)}
	var deployed v1alpha1.FleetAppList
	e2e.Must(f.T, hub.List(ctx, &deployed, client.InNamespace(f.Namespace), client.Limit(floorWorkers)))
	namespace := e2e.Namespace(f.T, f.Hub)
	for _, original := range deployed.Items {
		app := original.DeepCopy()
		app.Namespace, app.ResourceVersion, app.ManagedFields = namespace, "", nil
		e2e.Must(f.T, hub.Create(ctx, app))
		// The server tracks the fields of an object only while it has managedFields.
		if len(original.ManagedFields) == 0 {
			app.ManagedFields = []metav1.ManagedFieldsEntry{{}}
			e2e.Must(f.T, hub.Update(ctx, app))
		}
		app.Status = original.Status
		e2e.Must(f.T, hub.Status().Update(ctx, app))
		bare.apps <- app
	}
	for _, cluster := range f.clusters {
		config, err := rest.TLSConfigFor(cluster.ConfigFor("bare"))
		e2e.Must(f.T, err)
		bare.members = append(bare.members, &http.Client{Transport: &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true}})
	}
	return bare
}

// inSteps starts a step when the one before is done.
func (b *bareFleet) inSteps(work func(ctx context.Context, cluster int, app string) error) {
	for step := range fleetSteps {
		group, ctx := errgroup.WithContext(b.T.Context())
		group.SetLimit(floorWorkers)
		for _, app := range b.appNames() {
			for cluster := range b.clusters {
				if stepOf(cluster) == step {
					group.Go(func() error { return work(ctx, cluster, app) })
				}
			}
		}
		e2e.Must(b.T, group.Wait())
	}
}

func (b *bareFleet) deliver(ctx context.Context, cluster int, name string) error {
	app := <-b.apps
	defer func() { b.apps <- app }()
	// Each write changes something, or the server would not store it.
	value := time.Now().Format(time.RFC3339Nano)
	app.Spec.Release.Digest = value
	if err := b.hub.Update(ctx, app); err != nil {
		return err
	}
	app.Status.ObservedGeneration, app.Status.OperationState.Phase = app.Generation, v1alpha1.OperationRunning
	if err := b.hub.Status().Update(ctx, app); err != nil {
		return err
	}
	if err := b.apply(ctx, cluster, name, value); err != nil {
		return err
	}
	app.Status.SyncedDigest, app.Status.OperationState.Phase = value, v1alpha1.OperationSucceeded
	app.Status.OperationState.FinishedAt = new(metav1.Now())
	return b.hub.Status().Update(ctx, app)
}

func (b *bareFleet) apply(ctx context.Context, cluster int, app, value string) error {
	config, name := b.clusters[cluster].ConfigFor("bare"), "bare-"+app
	url := fmt.Sprintf("%s/api/v1/namespaces/%s/configmaps/%s?fieldManager=bare", config.Host, b.names[cluster], name)
	request, err := http.NewRequestWithContext(ctx, http.MethodPatch, url, strings.NewReader(configMap(name, value)))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + config.BearerToken}, "Content-Type": {"application/apply-patch+yaml"}}
	response, err := b.members[cluster].Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return fmt.Errorf("apply %s: %s: %s", url, response.Status, answer)
	}
	return err
}
