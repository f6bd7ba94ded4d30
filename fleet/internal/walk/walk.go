package walk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/convert"
	"flotilla.dev/flotilla/fleet/internal/destination"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/generator/offline"
	"flotilla.dev/flotilla/fleet/internal/manifest"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/rollout"
)

// maxDepth is how many apps and sets may hold one another.
const maxDepth = 20

// Fleet is all that one revision of some files leads to. Parents come before their children, unless a file holds the child too.
type Fleet struct {
	Sets []*Set
	Apps []*App
	// Clusters counts those that are known besides the hub.
	Clusters int
	// Notes tell of names that are given twice.
	Notes []string
}

// Set is a set of a file or of a parent. Its FleetSet is shared, and must not be changed.
type Set struct {
	*v1alpha1.FleetSet
	// File is the one that holds it or its first ancestor.
	File   string
	Parent *App
	// AsksPlugin says that it has a plugin generator.
	AsksPlugin bool
	// Err is why it gives no apps.
	Err error
}

// App is an app of a file, of a set or of a parent. Its FleetApp is shared, and must not be changed.
type App struct {
	*v1alpha1.FleetApp
	// File is the one that holds it or its first ancestor.
	File   string
	Set    *Set
	Parent *App
	// Cluster is nil if its destination is none that is known.
	Cluster *v1alpha1.FleetCluster
	// Err is why it is not known whether it has children, or what is wrong with its spec.
	Err error
	// Reads and Redact are those of the render that gave its children. An app that has none lacks both.
	Reads  render.Inspection
	Redact func(string) string

	commit string
	pinned Pinned
}

// Holder returns the app that holds the app or its set, or nil.
func (a *App) Holder() *App {
	if a.Set != nil {
		return a.Set.Parent
	}
	return a.Parent
}

// With returns a copy of an app that has another spec, or that has an error.
func (a *App) With(other *v1alpha1.FleetApp, err error) *App {
	copied := *a
	copied.FleetApp, copied.Err, copied.pinned = other, cmp.Or(err, a.Err), Pinned{}
	return &copied
}

// FileError is why a file cannot be read.
type FileError struct {
	File string
	error
}

type fileKey struct {
	name    string
	content [sha256.Size]byte
}

// walk is one call of Walk.
type walk struct {
	*Walker
	Fleet
	commit string
	// hub also has the objects of the files and of the parents.
	hub offline.Hub
	// sets and apps are keyed by name.
	sets map[string][]*Set
	apps map[string][]*App
}

// Walk follows the sets and apps of some files. The sources that name the clone's origin are read at
// commit, unless that is empty. A file that cannot be read is an error; any other fault is its set's or its app's.
func (w *Walker) Walk(ctx context.Context, commit string, files []manifest.File) (*Fleet, error) {
	run := &walk{Walker: w, commit: commit, hub: w.options.Hub.Copy(), sets: map[string][]*Set{}, apps: map[string][]*App{}}
	if err := run.read(ctx, files); err != nil {
		return nil, err
	}
	// Parents go before sets, since they may hold clusters for those.
	for depth, apps, sets := 0, 0, 0; ctx.Err() == nil && (apps < len(run.Apps) || sets < len(run.Sets)); depth++ {
		if depth > 2*maxDepth {
			return nil, fmt.Errorf("apps hold one another deeper than the limit of %d: look for one that makes copies of itself", maxDepth)
		}
		if next := run.Apps[apps:]; len(next) > 0 {
			apps = len(run.Apps)
			run.expand(ctx, next)
		} else {
			next := run.Sets[sets:]
			sets = len(run.Sets)
			run.generate(ctx, next)
		}
	}
	clusters := run.hub.Clusters()
	index := destination.IndexOf(clusters)
	for _, app := range run.Apps {
		app.Cluster, _ = index.Find(app.Spec.Destination)
	}
	run.Clusters = len(clusters) - 1
	return &run.Fleet, ctx.Err()
}

// InParallel calls do for each item, several at a time. Most of the work waits for a render worker or a server.
func InParallel[T any](items []T, do func(i int, item T)) {
	var group errgroup.Group
	next := make(chan int, len(items))
	for i := range items {
		next <- i
	}
	close(next)
	for range min(len(items), 4*runtime.GOMAXPROCS(0), 16) {
		group.Go(func() error {
			for i := range next {
				do(i, items[i])
			}
			return nil
		})
	}
	_ = group.Wait()
}

func (w *walk) read(ctx context.Context, files []manifest.File) error {
	contents, errs := make([]manifest.Contents, len(files)), make([]error, len(files))
	InParallel(files, func(i int, file manifest.File) {
		contents[i], errs[i] = w.files.Do(ctx, fileKey{file.Name, sha256.Sum256(file.Data)}, func() (manifest.Contents, error) {
			return manifest.ReadContents(file, w.options.Convert)
		})
	})
	for i, file := range files {
		if errs[i] != nil {
			return &FileError{file.Name, errs[i]}
		}
		if err := w.add(contents[i], file.Name, nil); err != nil {
			return &FileError{file.Name, fmt.Errorf("%s: %w", file.Name, err)}
		}
	}
	return nil
}

// add takes in what a file or a parent holds. What a parent renders replaces the same from a file, which
// is then among the parent's sources.
func (w *walk) add(contents manifest.Contents, file string, parent *App) error {
	for _, set := range contents.Sets {
		switch known := find(w.sets, set); {
		case known == nil:
			added := &Set{FleetSet: set, File: file, Parent: parent}
			w.Sets, w.sets[set.Name] = append(w.Sets, added), append(w.sets[set.Name], added)
		case parent != nil && known.Parent == nil && !descends(parent, func(a *App) bool { return a.Set == known }):
			known.FleetSet, known.Parent = set, parent
		case parent == nil:
			w.Notes = append(w.Notes, fmt.Sprintf("set %s is in %s and in %s; the first is used", set.Name, known.File, file))
		}
	}
	for _, app := range contents.Apps {
		w.addApp(&App{FleetApp: app, File: file, Parent: parent})
	}
	for _, object := range contents.Others {
		// Any other Secret may be encrypted, or hold placeholders.
		isCluster := object.GetKind() == "FleetCluster" || object.GetLabels()[v1alpha1.LabelArgoSecretType] == v1alpha1.SecretTypeCluster
		if err := w.hub.AddObject(object); err != nil && isCluster {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

func (w *walk) addApp(app *App) {
	switch known := find(w.apps, app.FleetApp); {
	case known == nil:
		if app.commit = w.commit; app.Set == nil {
			spec := app.Spec
			spec.Release = nil
			app.Err = generator.ValidateSpec("spec", &spec)
		}
		w.Apps, w.apps[app.Name] = append(w.Apps, app), append(w.apps[app.Name], app)
	case app.Parent != nil && descends(app.Parent, func(a *App) bool { return a == known }):
	case app.Parent != nil && known.Parent == nil && known.Set == nil:
		known.FleetApp, known.Parent, known.pinned = app.FleetApp, app.Parent, Pinned{}
	default:
		w.Notes = append(w.Notes, fmt.Sprintf("app %s comes from %s and from %s; the first is used", app.Name, known.origin(), app.origin()))
	}
}

func (a *App) origin() string {
	switch {
	case a.Set != nil:
		return "set " + a.Set.Name
	case a.Parent != nil:
		return "app " + a.Parent.Name
	}
	return a.File
}

// descends reports whether an app, or one that holds it, matches.
func descends(app *App, matches func(*App) bool) bool {
	return app != nil && (matches(app) || descends(app.Holder(), matches))
}

type named interface {
	GetNamespace() string
	GetName() string
}

// find takes an object that names no namespace to be in any, as it is once someone applies it.
func find[T named](known map[string][]T, object named) (none T) {
	for _, other := range known[object.GetName()] {
		if a, b := other.GetNamespace(), object.GetNamespace(); a == b || a == "" || b == "" {
			return other
		}
	}
	return none
}

// expand adds the children of those apps that deploy to the hub.
func (w *walk) expand(ctx context.Context, apps []*App) {
	index, children := destination.IndexOf(w.hub.Clusters()), make([]manifest.Contents, len(apps))
	InParallel(apps, func(i int, app *App) {
		if app.Cluster, _ = index.Find(app.Spec.Destination); app.Err == nil && w.mayBeOnHub(index, app) {
			children[i], app.Err = w.childrenOf(ctx, app)
		}
	})
	for i, app := range apps {
		app.Err = cmp.Or(app.Err, w.add(children[i], app.File, app))
	}
}

// mayBeOnHub allows for a destination that is not known here.
func (w *walk) mayBeOnHub(index *destination.Index, app *App) bool {
	if app.Annotations[convert.AnnotationArgoKinds] == "convert" {
		return true
	} else if app.Cluster == nil {
		return app.Set == nil && slices.ContainsFunc(app.Spec.AllSources(), w.Follows)
	}
	return index.IsHub(app.Cluster)
}

func (w *walk) childrenOf(ctx context.Context, app *App) (children manifest.Contents, err error) {
	reads, err := w.inspect(ctx, app)
	if err != nil {
		return children, err
	}
	if may, err := w.mayHoldApps(ctx, app, reads); !may || err != nil {
		return children, err
	}
	result, err := w.Render(ctx, app)
	if err != nil {
		return children, err
	}
	app.Reads, app.Redact = reads, result.Redact
	if children, err = manifest.ContentsOf("app "+app.Name, result.Objects, w.options.Convert); err != nil {
		return manifest.Contents{}, err
	}
	for _, set := range children.Sets {
		set.Namespace = cmp.Or(set.Namespace, app.Spec.Destination.Namespace)
	}
	for _, child := range children.Apps {
		child.Namespace = cmp.Or(child.Namespace, app.Spec.Destination.Namespace)
	}
	return children, nil
}

func (w *walk) generate(ctx context.Context, sets []*Set) {
	shared, generated := w.hub.Inputs(w.web), make([][]generator.App, len(sets))
	InParallel(sets, func(i int, set *Set) {
		in := shared
		set.AsksPlugin = generator.AsksPlugin(set.FleetSet)
		in.Tree = func(ctx context.Context, repoURL, revision string) (fs.FS, error) {
			ref := source.Ref{RepoURL: repoURL, Revision: revision, Project: generator.Project(set.FleetSet)}
			pinned, err := w.resolver(w.commit)(ctx, ref)
			if err != nil {
				return nil, err
			}
			return w.Sources.Open(ctx, ref, pinned)
		}
		if set.Err = rollout.Validate(set.Spec.Strategy); set.Err == nil {
			generated[i], set.Err = generator.Generate(ctx, set.FleetSet, in)
		}
	})
	for i, set := range sets {
		for _, app := range generated[i] {
			w.addApp(&App{FleetApp: new(app.FleetApp), File: set.File, Set: set})
		}
	}
}
