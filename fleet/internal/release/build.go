package release

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io/fs"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
)

const parallelPins = 8

// Builder makes releases.
type Builder struct {
	Sources  *source.Store
	History  *source.History
	Renderer *render.Renderer
	// DigestKey keys the digests, since a spec may hold secret values.
	DigestKey []byte
}

// Request is a set at one moment.
type Request struct {
	Set *v1alpha1.FleetSet
	// Inputs lacks Tree.
	Inputs generator.Inputs
	// NotBefore is the age past which a resolved revision is not used.
	NotBefore time.Time
	// Followed gives the revision of a ref that the set's parent decides, and "" for any other. It may be nil.
	Followed render.Resolver
	// AnyRepository frees the Git generators from the project's list of repositories.
	AnyRepository bool
	// Admit returns why the generators may not use a project's credentials. A stored release names its own.
	Admit func(project string) error
	// Projects are those of the apps that the set has now.
	Projects []string
	// Adjust may change each generated app before it is pinned.
	Adjust func(*v1alpha1.FleetApp) error
	// Retain holds apps that stay in the release although no generator gives them.
	Retain []v1alpha1.FleetApp
	// Redo holds App.Redo by the app's name.
	Redo map[string]string
}

// Build generates a set's apps and pins their sources. The result has no name yet.
func (b *Builder) Build(ctx context.Context, request Request) (*Release, error) {
	return b.build(ctx, request, newPinner(b.resolver(request.Followed, request.NotBefore), nil))
}

func (b *Builder) build(ctx context.Context, request Request, pinner *pinner) (*Release, error) {
	generated, err := b.generate(ctx, request, pinner)
	if err != nil {
		return nil, err
	}
	given := len(generated)
	for _, app := range request.Retain {
		if _, found := slices.BinarySearchFunc(generated[:given], app.Name, func(g generator.App, name string) int { return cmp.Compare(g.FleetApp.Name, name) }); !found {
			generated = append(generated, generator.App{FleetApp: app})
		}
	}
	apps, errs := b.pinAll(ctx, request, generated, pinner)
	for i := given; i < len(apps); i++ {
		apps[i].Retained = true
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, errs[i]
	}
	r := &Release{Spec: *request.Set.Spec.DeepCopy(), Pins: pinner.pins(), Apps: apps, Readings: pinner.readings()}
	r.Spec.Strategy = nil
	return r.seal(), nil
}

// Forecast returns the apps that Build would pin.
func (b *Builder) Forecast(ctx context.Context, request Request) ([]*v1alpha1.FleetApp, error) {
	generated, err := b.generate(ctx, request, newPinner(b.resolver(request.Followed, request.NotBefore), nil))
	if err != nil {
		return nil, err
	}
	apps := make([]*v1alpha1.FleetApp, len(generated))
	for i := range generated {
		app := generated[i].FleetApp
		app.Namespace, apps[i] = request.Set.Namespace, &app
		if err := request.Adjust(&app); err != nil {
			return nil, fmt.Errorf("app %s: %w", app.Name, err)
		}
	}
	return apps, nil
}

// Check returns why r's sources can no longer be read, or nil.
func (b *Builder) Check(ctx context.Context, namespace string, r *Release, admit func(project string) error) error {
	for i := range r.Apps {
		app := r.Apps[i].FleetApp(namespace)
		if err := admit(app.Spec.Project); err != nil {
			return err
		}
		if _, err := b.Renderer.Inputs(ctx, app, r.Apps[i].Revisions); err != nil {
			return fmt.Errorf("the sources of release %s can no longer be read: app %s: %w", r.Name, app.Name, err)
		}
	}
	return nil
}

func (b *Builder) generate(ctx context.Context, request Request, pinner *pinner) ([]generator.App, error) {
	set, inputs, read := request.Set, request.Inputs, Readings{}
	inputs.Tree = func(ctx context.Context, repoURL, revision string) (fs.FS, error) {
		ref := source.Ref{RepoURL: repoURL, Revision: revision, Project: generator.Project(set), Exempt: request.AnyRepository}
		if err := request.Admit(ref.Project); err != nil {
			return nil, err
		}
		pinned, err := pinner.resolve(ctx, ref)
		if err != nil {
			return nil, err
		}
		read[ref] = pinned
		return b.Sources.Open(ctx, ref, pinned)
	}
	apps, err := generator.Generate(ctx, set, inputs)
	if err != nil {
		return nil, err
	}
	return apps, b.verifyGenerators(ctx, read, apps, request.Projects)
}

func (b *Builder) pinAll(ctx context.Context, request Request, generated []generator.App, pinner *pinner) ([]App, []error) {
	apps, errs := make([]App, len(generated)), make([]error, len(generated))
	// A goroutine for each app would spend a tenth of its time on growing its stack. Every app must get
	// a result, so the work does not end with ctx.
	workqueue.ParallelizeUntil(context.WithoutCancel(ctx), parallelPins, len(generated), func(i int) {
		var err error
		if apps[i], err = b.pin(ctx, request, &generated[i], pinner); err != nil {
			errs[i] = fmt.Errorf("app %s: %w", generated[i].FleetApp.Name, generated[i].Conceal(err))
		}
	})
	return apps, errs
}

func (b *Builder) pin(ctx context.Context, request Request, generated *generator.App, pinner *pinner) (App, error) {
	app := &generated.FleetApp
	if err := request.Adjust(app); err != nil {
		return App{}, err
	}
	pinned, err := b.pinApp(ctx, app, request.Redo[app.Name], pinner)
	if err != nil {
		return App{}, err
	}
	if pinned.Params, err = json.Marshal(generated.Params); err != nil {
		return App{}, fmt.Errorf("store its parameters: %w", err)
	}
	return pinned, nil
}

func (b *Builder) pinApp(ctx context.Context, app *v1alpha1.FleetApp, redo string, pinner *pinner) (App, error) {
	app.Spec.Release = nil
	revisions, files, err := b.Renderer.Pin(ctx, app, pinner.resolve)
	if err != nil {
		return App{}, err
	}
	pinned := App{Name: app.Name, Labels: app.Labels, Annotations: app.Annotations, Finalizers: app.Finalizers, Spec: app.Spec, Revisions: revisions, Redo: redo}
	mac := hmac.New(sha256.New, b.DigestKey)
	if pinned.Digest, err = digest(mac, deployed{Files: files, Redo: redo, Rotation: app.Annotations[v1alpha1.AnnotationRotate], Spec: deployedPart(app.Spec)}); err != nil {
		return App{}, err
	}
	pinned.Given, err = digest(mac, deployed{Files: files, Redo: redo, Spec: app.Spec, Labels: app.Labels, Annotations: app.Annotations, Finalizers: app.Finalizers})
	return pinned, err
}

// deployed is what a digest covers. A field added to the spec must be omitted when it is empty, or
// an upgrade would change every digest.
type deployed struct {
	Files       string                `json:"files"`
	Redo        string                `json:"redo,omitempty"`
	Rotation    string                `json:"rotation,omitempty"`
	Spec        v1alpha1.FleetAppSpec `json:"spec"`
	Labels      map[string]string     `json:"labels,omitempty"`
	Annotations map[string]string     `json:"annotations,omitempty"`
	Finalizers  []string              `json:"finalizers,omitempty"`
}

// deployedPart is spec without the fields whose change is no reason to sync, and so to run hooks.
func deployedPart(spec v1alpha1.FleetAppSpec) v1alpha1.FleetAppSpec {
	spec.Info, spec.RevisionHistoryLimit = nil, nil
	policy := v1alpha1.SyncPolicy{}
	if spec.SyncPolicy != nil {
		policy.SyncOptions, policy.ManagedNamespaceMetadata = spec.SyncPolicy.SyncOptions, spec.SyncPolicy.ManagedNamespaceMetadata
		if automated := spec.SyncPolicy.Automated; automated != nil && automated.Prune {
			policy.Automated = &v1alpha1.AutomatedSync{Prune: true, AllowEmpty: automated.AllowEmpty}
		}
	}
	spec.SyncPolicy = &policy
	return spec
}

func digest(mac hash.Hash, of deployed) (string, error) {
	mac.Reset()
	if err := json.NewEncoder(mac).Encode(of); err != nil {
		return "", err
	}
	return hex.EncodeToString(mac.Sum(nil)[:12]), nil
}
