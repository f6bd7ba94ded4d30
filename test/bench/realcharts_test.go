package bench_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

// realChart is a public chart, with the values that keep it within a virtual cluster.
type realChart struct {
	name, values string
	// change is the values that a rollout changes: one annotation of one Deployment's pods.
	change string
}

var realCharts = []realChart{
	{"cert-manager", `{global: {leaderElection: {namespace: {{name}}}}}`, `{podAnnotations: {rollout: %s}}`},
	{"ingress-nginx", `{controller: {service: {type: ClusterIP}, ingressClassResource: {name: {{name}}}}}`, `{controller: {podAnnotations: {rollout: %s}}}`},
	{
		"kube-prometheus-stack",
		// These Services would be in kube-system.
		`{coreDns: &none {service: {enabled: false}}, kubeControllerManager: *none, kubeEtcd: *none, kubeProxy: *none, kubeScheduler: *none}`,
		`{prometheusOperator: {podAnnotations: {rollout: %s}}}`,
	},
}

const realChartSource = `{repoURL: "${REPO}", targetRevision: main, path: charts/%[1]s,
        helm: {releaseName: "{{name}}", skipCrds: true, skipTests: true, valueFiles: [/values/%[1]s.yaml], values: %[2]q}}`

const definitionsApp = `
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: crds-%[1]s}
spec:
  source: {repoURL: "${REPO}", targetRevision: main, path: charts/kube-prometheus-stack/charts/crds/crds}
  destination: {name: %[1]s}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
`

// BenchmarkRealCharts deploys three public charts to every cluster, and then rolls out a small change
// of their values. FLOTILLA_BENCH_CHARTS names a directory that holds them, with their dependencies.
//
// The clusters share API servers. So each names its releases after itself, the CRDs are deployed once
// for each server, and webhooks are stored but never called. Hooks run. Workloads are made ready by
// Kubernetes' controllers and the stand-in for the kubelet, and the Prometheus operator has a stand-in too.
func BenchmarkRealCharts(b *testing.B) {
	dir := os.Getenv("FLOTILLA_BENCH_CHARTS")
	if dir == "" {
		b.Skip("FLOTILLA_BENCH_CHARTS names no directory of charts")
	}
	charts, err := gitserver.ReadFiles(os.DirFS(dir), "charts")
	e2e.Must(b, err)
	for _, chart := range realCharts {
		if charts["charts/"+chart.name+"/Chart.yaml"] == "" {
			b.Fatalf("%s has no %s/Chart.yaml", dir, chart.name)
		}
	}
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.Errorf("a replica has asked for %s: put each chart's dependencies in its directory charts/", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer outside.Close()
	b.Setenv("FLOTILLA_BENCH_ENV", fmt.Sprintf("%s HTTP_PROXY=%s HTTPS_PROXY=%[2]s", os.Getenv("FLOTILLA_BENCH_ENV"), outside.URL))

	for _, size := range sizesOr(b, fleetSize{100, 3, len(realCharts)}) {
		b.Run(size.String(), func(b *testing.B) {
			f := newServers(b, size, sandbox.ClusterOptions{Workloads: true, Flags: []string{"--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook"}})
			startReplicas(f.Env, size.replicas)
			f.Commit(charts)
			f.deployDefinitions()
			f.register()
			f.deliverCharts("deploy", func(chart realChart) {
				f.Apply(fmt.Sprintf(fleetSet, chart.name, fmt.Sprintf(realChartSource, chart.name, chart.values)))
			})
			f.settle(calm)
			f.deliverCharts("rollout", func(chart realChart) { f.RefreshSet(chart.name) })
		})
	}
}

// deployDefinitions has flotilla give each host the Prometheus operator's CRDs. No set selects a host.
func (f *fleet) deployDefinitions() {
	p := f.begin("crds")
	var apps []string
	for _, host := range f.hosts {
		e2e.Must(f.T, f.Hub.Client.Create(f.T.Context(), sandbox.ClusterSecret(f.Namespace, host.Name, f.MemberConfig(host, ""), nil)))
		f.Apply(fmt.Sprintf(definitionsApp, host.Name))
		apps = append(apps, "crds-"+host.Name)
	}
	awaitAll(f.Env, &v1alpha1.FleetAppList{}, apps, "the CRDs are deployed", func(app *v1alpha1.FleetApp) bool {
		return v1alpha1.Readiness(app.Status.Conditions).Reason == v1alpha1.ReasonAppReady
	})
	p.end()
	p.report("s", p.took.Seconds())
	for _, host := range f.hosts {
		f.standInForOperator(host)
	}
}

const operatorStatus = `{"status": {"paused": false, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1, "unavailableReplicas": 0, "conditions": [
	{"type": "Reconciled", "status": "True", "observedGeneration": %[1]d, "lastTransitionTime": "2026-01-01T00:00:00Z"},
	{"type": "Available", "status": "True", "observedGeneration": %[1]d, "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`

// standInForOperator reports each Prometheus and Alertmanager available as soon as it is made.
func (f *fleet) standInForOperator(host *sandbox.Cluster) {
	ctx := f.T.Context()
	objects, err := dynamic.NewForConfig(host.Config)
	e2e.Must(f.T, err)
	informers := dynamicinformer.NewDynamicSharedInformerFactory(objects, 0)
	for _, resource := range []string{"prometheuses", "alertmanagers"} {
		informer := informers.ForResource(schema.GroupVersionResource{Group: "monitoring.coreos.com", Version: "v1", Resource: resource}).Informer()
		_, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: func(added any) {
			object := added.(*unstructured.Unstructured).DeepCopy()
			patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, operatorStatus, object.GetGeneration()))
			if err := host.Client.Status().Patch(ctx, object, patch); err != nil && ctx.Err() == nil {
				f.T.Errorf("report on %s %s: %v", resource, object.GetName(), err)
			}
		}})
		e2e.Must(f.T, err)
	}
	informers.Start(ctx.Done())
	f.T.Cleanup(informers.Shutdown)
}

// deliverCharts commits the phase's name as each chart's annotation, and has the sets announce it.
func (f *fleet) deliverCharts(name string, announce func(realChart)) {
	files := gitserver.Files{}
	var sets []string
	for _, chart := range realCharts {
		files["values/"+chart.name+".yaml"], sets = fmt.Sprintf(chart.change, name), append(sets, chart.name)
	}
	commit, renders := f.Commit(files), replicasMetric(f.Env, "flotilla_renders_total")
	p := f.begin(name)
	for _, chart := range realCharts {
		announce(chart)
	}
	awaitAll(f.Env, &v1alpha1.FleetSetList{}, sets, "every chart has rolled out", func(set *v1alpha1.FleetSet) bool {
		if wait := set.Status.WaitingFor; wait != nil && strings.HasSuffix(string(wait.Reason), "Failed") {
			f.T.Fatalf("set %s: %s", set.Name, wait.Message)
		}
		return sandbox.HasRead(set, commit) && set.Status.Phase == v1alpha1.RolloutCompleted
	})
	apps := len(realCharts) * len(f.clusters)
	p.reportDelivery(apps)
	p.report("renders/app", (replicasMetric(f.Env, "flotilla_renders_total")-renders)/float64(apps))

	changed := map[string]int{}
	for _, host := range f.hosts {
		var list appsv1.DeploymentList
		e2e.Must(f.T, host.Client.List(f.T.Context(), &list))
		for i := range list.Items {
			if d := &list.Items[i]; d.Spec.Template.Annotations["rollout"] == name && sandbox.RolledOut(d) {
				changed[d.Namespace]++
			}
		}
	}
	for _, cluster := range f.names {
		if changed[cluster] != len(realCharts) {
			f.T.Fatalf("%s has rolled out %d Deployments with the annotation, not %d", cluster, changed[cluster], len(realCharts))
		}
	}
}
