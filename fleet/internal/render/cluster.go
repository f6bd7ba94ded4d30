package render

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
	"flotilla.dev/flotilla/fleet/internal/render/scan"
)

// The limits of what one app's charts may read of its cluster.
const (
	maxReads     = 2000
	maxReadBytes = 32 << 20
	// maxRounds bounds a chain of lookups in which each depends on the one before.
	maxRounds   = 20
	readsAtOnce = 8
)

// LookupError is the failure of a chart whose lookups found nothing. It may pass in the app's cluster.
type LookupError struct {
	// Result has no objects. It has the inputs, the decrypted values and the empty sources of the whole app.
	Result *Result
	error
}

// Read answers a query with JSON, or with nothing if there is no such object. It is called concurrently.
type Read func(context.Context, generated.Query) ([]byte, error)

// InCluster is a render with the values that its charts generated before, and with lookups that read a cluster.
type InCluster struct {
	Objects []*unstructured.Unstructured
	// Record replaces the State's.
	Record generated.Record
	// Secrets are the generated and looked-up values that the objects hold.
	Secrets []string
	// Held gives the paths of the fields whose values were carried over or rotated.
	Held map[v1alpha1.ObjectRef][][]string
	// EmptySources is as in a Result.
	EmptySources []int
}

// RenderInCluster renders anew each chart that generates values or looks something up. What it makes
// is one app's alone, and enters no cache. The State needs no Answers.
func (r *Renderer) RenderInCluster(ctx context.Context, app *v1alpha1.FleetApp, revisions []string, caps Capabilities, state generated.State, read Read) (*InCluster, error) {
	plans, err := r.plan(ctx, app, revisions)
	if err != nil {
		return nil, err
	}
	state.Record, state.Answers = state.Record.Begin(), map[generated.Query][]byte{}
	result := &InCluster{Held: map[v1alpha1.ObjectRef][][]string{}}
	var renderings []*rendering
	for _, p := range plans {
		rendered, _, err := r.render(ctx, app, p.Plan, caps)
		if err == nil && p.Plugin != nil {
			rendered, err = r.pluginInCluster(ctx, app, p.Plan, caps, &state, read)
		} else if err == nil && (rendered.LooksUp || len(rendered.Varying) > 0) {
			readAhead(ctx, rendered, &state, read)
			if rendered, err = r.renderChart(ctx, app, p.Plan, caps, &state, read); err == nil {
				state.Record = rendered.Generated.Record
				result.Secrets = append(result.Secrets, rendered.Generated.Secrets...)
				maps.Copy(result.Held, rendered.Generated.Held)
			}
		}
		if err != nil {
			return nil, inSource(app, p.index, err)
		}
		renderings = append(renderings, rendered)
	}
	if result.Record, err = generated.End(&state); err != nil {
		return nil, err
	}
	combined, err := r.combineFor(app, renderings)
	if err != nil {
		return nil, err
	}
	result.Objects = combined.Objects
	for _, at := range combined.EmptySources {
		result.EmptySources = append(result.EmptySources, plans[at].index)
	}
	return result, nil
}

// readAhead answers what the render with no cluster shows that a chart will ask: its lookups, and the Secrets
// that hold its generated values. Each would otherwise cost a render. What fails here is asked for again, and reported then.
func readAhead(ctx context.Context, offline *rendering, state *generated.State, read Read) {
	if state.Imagined {
		return
	}
	queries := slices.Clone(offline.Lookups)
	for i, fields := range offline.Varying {
		var object metav1.PartialObjectMetadata
		renamed := slices.ContainsFunc(fields, func(path []string) bool { return len(path) == 0 || path[0] == "metadata" })
		if !renamed && json.Unmarshal(offline.Objects[i], &object) == nil && object.Kind == "Secret" && object.Name != "" {
			queries = append(queries, generated.Query{APIVersion: object.APIVersion, Kind: object.Kind, Namespace: cmp.Or(object.Namespace, state.Namespace), Name: object.Name, Rendered: true})
		}
	}
	queries = slices.DeleteFunc(queries, func(q generated.Query) bool {
		_, known := state.Answers[q]
		return known
	})
	_ = answer(ctx, queries, state.Answers, read)
}

// renderChart renders until the chart asks for nothing more. It adds to the State's Answers.
func (r *Renderer) renderChart(ctx context.Context, app *v1alpha1.FleetApp, plan *scan.Plan, caps Capabilities, state *generated.State, read Read) (_ *rendering, err error) {
	ageKeys, err := r.keysFor(ctx, app, plan)
	if err != nil {
		return nil, err
	}
	load := func() (*build.Job, error) {
		job, err := plan.Job()
		job.Capabilities, job.AgeKeys, job.State = caps, ageKeys, state
		return job, err
	}
	for range maxRounds {
		rendered, err := r.run(ctx, plan, load, variant{})
		if err != nil {
			return nil, err
		}
		if rendered.err != nil || len(rendered.Generated.Needs) == 0 {
			return rendered, rendered.err
		}
		if err := answer(ctx, rendered.Generated.Needs, state.Answers, read); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the chart still makes new lookups after %d renders: look up objects by names that do not change", maxRounds)
}

// answer fails only if it can answer nothing. A chart runs on past a lookup that has no answer yet, and
// may then ask for what it will not need.
func answer(ctx context.Context, needs []generated.Query, answers map[generated.Query][]byte, read Read) error {
	known, size := len(answers), 0
	if known+len(needs) > maxReads {
		return fmt.Errorf("the chart reads more than the limit of %d objects and lists in its cluster; split the app", maxReads)
	}
	for _, data := range answers {
		size += len(data)
	}
	var mu sync.Mutex
	errs := make([]error, len(needs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readsAtOnce)
	for i, q := range needs {
		group.Go(func() error {
			var data []byte
			if data, errs[i] = read(ctx, q); errs[i] != nil {
				return nil
			}
			mu.Lock()
			defer mu.Unlock()
			if size += len(data); size > maxReadBytes {
				return fmt.Errorf("the chart reads more than the limit of %d MiB in its cluster: look up objects by their names", maxReadBytes>>20)
			}
			answers[q] = data
			return nil
		})
	}
	if err := group.Wait(); err != nil || len(answers) > known {
		return err
	}
	return cmp.Or(errs...)
}

// Unavailable marks an error as one that may pass by itself, without saying that a source is at fault.
func Unavailable(err error) error { return unavailable{err} }
