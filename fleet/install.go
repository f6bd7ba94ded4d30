package fleet

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/admin/install"
	"flotilla.dev/flotilla/shard"
)

// Installation describes flotilla on a hub.
type Installation struct {
	Namespace string
	// Values hold the Helm chart's values, and later ones win. Each of Settings is as Helm's --set, and wins over them.
	Values   []ManifestFile
	Settings []string
	// SkipCRDs leaves out the objects of config/crd.
	SkipCRDs bool
}

// Objects returns what Apply would apply to a plain hub that has no flotilla yet.
func (i Installation) Objects() ([]*unstructured.Unstructured, error) { return i.objects(nil) }

func (i Installation) objects(hub *rest.Config) ([]*unstructured.Unstructured, error) {
	objects, err := install.Chart(hub, i.Namespace, i.Values, i.Settings)
	if err != nil || i.SkipCRDs {
		return objects, err
	}
	definitions, err := install.Definitions()
	return slices.Concat(definitions, objects), err
}

// Apply installs or upgrades flotilla. With wait it returns once every replica is ready. It reports each step to say.
func (i Installation) Apply(ctx context.Context, hub *rest.Config, wait bool, say func(string)) error {
	objects, err := i.objects(hub)
	if err != nil {
		return err
	}
	c, err := NewClient(hub)
	if err != nil {
		return err
	}
	if err := install.Apply(ctx, c, i.Namespace, objects, say); err != nil || !wait {
		return err
	}
	return install.Await(ctx, c, i.Namespace, say)
}

// Finding is the result of one check of an installation.
type Finding struct {
	// Check is crds, rbac, ring, clusters, sources or health.
	Check string `json:"check"`
	// Problem is empty if the check passed.
	Problem string `json:"problem,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// Diagnose checks the installation in a namespace, whose controllers run as serviceAccount. If that
// is empty, their rights are not checked.
func Diagnose(ctx context.Context, hub *rest.Config, namespace, serviceAccount string) ([]Finding, error) {
	c, err := NewClient(hub)
	if err != nil {
		return nil, err
	}
	operator, err := shard.NewOperator(hub, namespace)
	if err != nil {
		return nil, err
	}
	doctor := install.Doctor{Client: c, Namespace: namespace, ServiceAccount: serviceAccount}
	apps := sync.OnceValues(func() ([]v1alpha1.FleetApp, error) { return doctor.Apps(ctx) })
	ofApps := func(run func(context.Context, []v1alpha1.FleetApp) ([]install.Problem, error)) func(context.Context) ([]install.Problem, error) {
		return func(ctx context.Context) ([]install.Problem, error) {
			listed, unlisted := apps()
			problems, err := run(ctx, listed)
			return problems, cmp.Or(unlisted, err)
		}
	}
	checks := []doctorCheck{{"crds", doctor.Definitions}}
	if serviceAccount != "" {
		checks = append(checks, doctorCheck{"rbac", doctor.Rights})
	}
	ring := func(ctx context.Context) ([]install.Problem, error) {
		overview, err := operator.List(ctx)
		return install.Ring(overview.Replicas), err
	}
	checks = append(checks, []doctorCheck{{"ring", ring}, {"clusters", doctor.Clusters}, {"sources", ofApps(doctor.Sources)}, {"health", ofApps(doctor.Health)}}...)
	findings := make([][]Finding, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() { findings[i] = check.findings(ctx) })
	}
	group.Wait()
	return slices.Concat(findings...), nil
}

type doctorCheck struct {
	name string
	run  func(context.Context) ([]install.Problem, error)
}

func (c doctorCheck) findings(ctx context.Context) (findings []Finding) {
	problems, err := c.run(ctx)
	if err != nil {
		problems = []install.Problem{{What: "cannot check: " + err.Error(), Fix: "put the problems above right, and check your own access to the hub"}}
	}
	if len(problems) == 0 {
		return []Finding{{Check: c.name}}
	}
	for _, p := range problems {
		findings = append(findings, Finding{Check: c.name, Problem: p.What, Fix: p.Fix})
	}
	return findings
}
