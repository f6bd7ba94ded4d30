package render

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
	"weak"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"

	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/render/scan"
	"flotilla.dev/flotilla/fleet/internal/render/worker"
)

const (
	// retryOverLimit is how long a render that went over a limit is not tried again. Unlike wrong
	// input it may pass on a quieter machine, but it must not take a worker for each app that shares it.
	retryOverLimit = 2 * time.Minute
	// maxMessage bounds an error, which a template can make as long as it likes.
	maxMessage = 2000
)

// rendering is the outcome of one job.
type rendering struct {
	build.Output
	err     error
	expires time.Time
	madeFor variant
	// crds holds the first Output.CRDs objects. It is shared with every render that has the same.
	crds *rendering

	mu sync.Mutex
	// parsed lets callers share each object for as long as one of them holds it. An object takes
	// several times the memory of its JSON, so only that is kept.
	parsed []weak.Pointer[unstructured.Unstructured]
}

func renderingOf(output *build.Output) *rendering {
	return &rendering{Output: *output, parsed: make([]weak.Pointer[unstructured.Unstructured], len(output.Objects))}
}

// shareCRDs lets the renders of one chart for many clusters hold its CRDs once, as JSON and parsed.
func (r *Renderer) shareCRDs(ctx context.Context, rendered *rendering) (err error) {
	own := rendered.Objects[:rendered.CRDs]
	if len(own) == 0 {
		return nil
	}
	sum, size := sha256.New(), 0
	for _, data := range own {
		sum.Write(data)
		size += len(data)
	}
	rendered.crds, err = r.crds.Do(ctx, [sha256.Size]byte(sum.Sum(nil)), func() (*rendering, error) {
		return renderingOf(&build.Output{Objects: slices.Clone(own), Bytes: size}), nil
	})
	if err == nil {
		copy(own, rendered.crds.Objects)
	}
	return err
}

func (r *rendering) expired() bool { return !r.expires.IsZero() && time.Now().After(r.expires) }

// size estimates the bytes that keeping r takes. BenchmarkFleet compares it with the heap.
func (r *rendering) size() int {
	const perRender, perObject = 700, 100
	size := perRender + perObject*(len(r.Objects)+len(r.Places)+len(r.Lookups)) + r.Bytes + r.Bytes/8
	if r.crds != nil {
		// An eighth of them still counts, since this render may outlast their place in the cache.
		size -= r.crds.Bytes
	}
	for _, texts := range [][]string{r.Warnings, r.Secrets} {
		for _, text := range texts {
			size += len(text)
		}
	}
	if r.err != nil {
		size += len(r.err.Error())
	}
	return size
}

func (r *rendering) objects() ([]*unstructured.Unstructured, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	objects := make([]*unstructured.Unstructured, len(r.Objects))
	if r.crds != nil {
		shared, err := r.crds.objects()
		if err != nil {
			return nil, err
		}
		copy(objects, shared)
	}
	for i, data := range r.Objects {
		if objects[i] = cmp.Or(objects[i], r.parsed[i].Value()); objects[i] != nil {
			continue
		}
		objects[i] = &unstructured.Unstructured{}
		if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &objects[i].Object); err != nil {
			return nil, fmt.Errorf("read a rendered object: %w", err)
		}
		r.parsed[i] = weak.Make(objects[i])
	}
	return objects, nil
}

// reads returns the parts of a variant that the outcome may depend on.
func (r *rendering) reads(v variant) variant {
	if r.err == nil && !r.ReadsAppName {
		v.appName = ""
	}
	if r.err == nil && !r.ReadsCapabilities {
		v.capabilities = ""
	}
	if len(r.Varying) == 0 {
		v.owner = ""
	}
	return v
}

// run returns an error only if the same job might well succeed at once.
func (r *Renderer) run(ctx context.Context, plan *scan.Plan, load func() (*build.Job, error), madeFor variant) (*rendering, error) {
	began := time.Now()
	output, err := r.build(ctx, plan, load)
	outcome, err := r.outcome(plan, began, output, err)
	if err == nil {
		outcome.madeFor = madeFor
		err = r.shareCRDs(ctx, outcome)
	}
	return outcome, err
}

// outcome counts a render that has ended.
func (r *Renderer) outcome(plan *scan.Plan, began time.Time, output *build.Output, err error) (*rendering, error) {
	outcome, result := &rendering{}, "ok"
	if wrong, ok := errors.AsType[*worker.InputError](err); ok {
		result, outcome.err = "invalid", errors.New(excerpt.Ends(wrong.Message, maxMessage))
	} else if _, ok := errors.AsType[*worker.LimitError](err); ok {
		result, outcome.err, outcome.expires = "limit", err, time.Now().Add(retryOverLimit)
	} else if errors.Is(err, worker.ErrNoWorker) {
		return nil, unavailable{err}
	} else if err != nil {
		return nil, err
	} else {
		outcome = renderingOf(output)
	}
	took := time.Since(began)
	r.metrics.observe(plan.Tool(), result, took)
	r.options.Log.Debug("rendered", "tool", plan.Tool(), "result", result, "objects", len(outcome.Objects), "took", took)
	return outcome, nil
}

func (r *Renderer) build(ctx context.Context, plan *scan.Plan, load func() (*build.Job, error)) (*build.Output, error) {
	if plan.Tool() == build.ToolDirectory {
		job, err := load()
		if err != nil {
			return nil, err
		}
		if job.IsLight() {
			output, err := build.RunDirectory(job)
			if err != nil {
				return nil, &worker.InputError{Message: err.Error()}
			}
			return output, nil
		}
	}
	return r.pool.Run(ctx, worker.Task{Owner: worker.Owner{Project: plan.Project, Source: plan.Source}, Job: load, Chart: plan.Chart})
}
