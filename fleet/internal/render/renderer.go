// Package render turns an app's sources into Kubernetes objects.
//
// Package scan finds what a source reads, package build renders it, and package worker runs that in
// a child process. This package pins revisions and keeps one render for each distinct input.
package render

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/convert"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/memo"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/render/plugin"
	"flotilla.dev/flotilla/fleet/internal/render/scan"
	"flotilla.dev/flotilla/fleet/internal/render/worker"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// ErrUnavailable is the cause when a source cannot be reached or no worker can run. Any other error,
// but that of a context, means that the input is wrong.
var ErrUnavailable = source.ErrUnavailable

// unavailable is an error that is also an ErrUnavailable, without saying that a source is at fault.
type unavailable struct{ error }

func (u unavailable) Unwrap() []error { return []error{u.error, ErrUnavailable} }

// Options configures a Renderer.
type Options struct {
	Sources *source.Store
	// Secrets lists the hub's Secrets, of which those that hold age keys are used. It may be nil.
	Secrets func(context.Context) ([]corev1.Secret, error)
	// DigestKey keys every digest, so that none lets its reader test a guess at a secret value.
	DigestKey []byte
	// KustomizeBuildOptions returns flags as Argo CD's kustomize.buildOptions holds them. It may be nil.
	KustomizeBuildOptions func() string
	// Adapter returns what an app's objects go through. Without it they are as the sources give them.
	Adapter func(*v1alpha1.FleetApp) (convert.Adapter, error)
	// Plugins may be nil.
	Plugins *plugin.Set
	// Limits bound the workers. The zero value means the stated limits.
	Limits worker.Limits
	// Log and Metrics may be nil.
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Capabilities is what a chart may ask about its cluster.
type Capabilities = build.Capabilities

// CheckKustomizeBuildOptions returns a sentence for each of these flags that is not followed.
func CheckKustomizeBuildOptions(flags string) []string {
	_, ignored := build.ParseKustomizeOptions(flags)
	return ignored
}

// Renderer renders apps. It is safe for concurrent use.
type Renderer struct {
	options Options
	scanner *scan.Scanner
	pool    *worker.Pool
	renders *memo.Cache[renderKey, *rendering]
	// crds holds the CRDs of charts, by their digest.
	crds *memo.Cache[[sha256.Size]byte, *rendering]
	// used holds the keys of each app's last render, by the app's namespace and name.
	used *memo.Cache[string, []renderKey]
	// schemas holds what schemaURLs found.
	schemas *memo.Cache[string, []string]
	metrics *metrics
}

// New returns a Renderer. It starts no process until one is needed.
func New(o Options) (*Renderer, error) {
	if o.Limits == (worker.Limits{}) {
		o.Limits = worker.DefaultLimits()
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	retention := o.Sources.Retention()
	r := &Renderer{
		options: o,
		scanner: scan.New(retention),
		pool:    worker.NewPool(o.Limits),
		renders: memo.New[renderKey](cacheBudget, (*rendering).size).WithRetention(retention),
		crds:    memo.New[[sha256.Size]byte](cacheBudget, (*rendering).size).WithRetention(retention),
		used:    memo.New[string](usedBudget, usedSize).WithRetention(retention),
		schemas: memo.New[string](schemaBudget, urlsSize).WithRetention(retention),
	}
	var err error
	r.metrics, err = newMetrics(o.Metrics, r.pool, func() int { return r.renders.Spent() + r.crds.Spent() + r.used.Spent() })
	return r, err
}

// Close ends the worker processes.
func (r *Renderer) Close() { r.pool.Close() }

// Inputs returns a digest of all that the app reads at these revisions: its files, and its options
// with their variables expanded. It renders nothing, and is the same for a commit that changes none of that.
func (r *Renderer) Inputs(ctx context.Context, app *v1alpha1.FleetApp, revisions []string) (string, error) {
	plans, err := r.plan(ctx, app, revisions)
	if err != nil {
		return "", err
	}
	return r.inputs(plans), nil
}

func (r *Renderer) inputs(plans []sourcePlan) string {
	var digests []string
	for _, p := range plans {
		digests = append(digests, p.Digest)
	}
	return r.digest(digests...)
}

// Render returns the app's objects at these revisions, with no cluster: see RenderInCluster.
func (r *Renderer) Render(ctx context.Context, app *v1alpha1.FleetApp, revisions []string, caps Capabilities) (*Result, error) {
	return r.renderApp(ctx, app, revisions, caps, r.moveOn, true)
}

// Peek is Render for revisions that the app is not moving to, so the renders that it used last stay kept.
func (r *Renderer) Peek(ctx context.Context, app *v1alpha1.FleetApp, revisions []string, caps Capabilities) (*Result, error) {
	return r.renderApp(ctx, app, revisions, caps, func(*v1alpha1.FleetApp, []renderKey) {}, true)
}

func (r *Renderer) renderApp(ctx context.Context, app *v1alpha1.FleetApp, revisions []string, caps Capabilities, uses func(*v1alpha1.FleetApp, []renderKey), runPlugins bool) (*Result, error) {
	plans, err := r.plan(ctx, app, revisions)
	if err != nil {
		return nil, err
	}
	inputs, all := r.inputs(plans), len(plans)
	var blank []string
	for _, p := range plans {
		blank = append(blank, p.Blank...)
	}
	plans = slices.DeleteFunc(plans, func(p sourcePlan) bool { return p.Plugin != nil && !runPlugins })
	var renderings []*rendering
	var used []renderKey
	var failure error
	for _, p := range plans {
		rendered, keys, err := r.render(ctx, app, p.Plan, caps)
		if err != nil {
			return nil, inSource(app, p.index, err)
		}
		if rendered.Failure != "" && failure == nil {
			failure = inSource(app, p.index, errors.New(excerpt.Ends(rendered.Failure, maxMessage)))
		}
		// Nobody can mend a chart from a repository, and its makers have seen their files.
		if blank = append(blank, rendered.BlankElsewhere...); app.Spec.AllSources()[p.index].Chart == "" {
			blank = append(blank, rendered.Blank...)
		}
		renderings, used = append(renderings, rendered), append(used, keys...)
	}
	uses(app, used)
	blank = slices.Compact(slices.Sorted(slices.Values(blank)))
	result, err := r.combineFor(app, renderings)
	if err != nil {
		return nil, err
	}
	result.Inputs, result.LacksPlugin, result.BlankFiles = inputs, len(plans) < all, blank
	for i, at := range result.EmptySources {
		result.EmptySources[i] = plans[at].index
	}
	if failure != nil {
		return nil, &LookupError{&Result{Inputs: result.Inputs, LooksUp: true, LacksPlugin: result.LacksPlugin, EmptySources: result.EmptySources, BlankFiles: blank, secrets: result.secrets}, failure}
	}
	return result, nil
}

func (r *Renderer) digest(texts ...string) string {
	sum := hmac.New(sha256.New, r.options.DigestKey)
	for _, text := range texts {
		sum.Write(fmt.Appendf(nil, "%d:%s", len(text), text))
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// inSource says which of several sources an error is about.
func inSource(app *v1alpha1.FleetApp, index int, err error) error {
	if len(app.Spec.AllSources()) == 1 {
		return err
	}
	return fmt.Errorf("sources[%d]: %w", index, err)
}
