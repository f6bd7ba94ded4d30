package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/internal/wake"
)

// retryEvery is how often a namespace that could not be read is tried again.
const retryEvery = 5 * time.Second

// Projects follows the hub's FleetProjects, and has the hub's cache hold the namespaces that they admit.
type Projects struct {
	hub     *hub.Hub
	current atomic.Pointer[catalog]
	// stale asks for the namespaces and the statuses to be gone over. That is apart from reading
	// the projects, so that a slow namespace delays no new limit.
	stale wake.Signal

	// mu is held while the projects are read, and guards subscribers.
	mu          sync.Mutex
	subscribers []func(project string)

	// These belong to Load, and then to Run.
	watchesNamespaces bool
	unread            map[string]error
	unlisted          error
}

// Load reads the projects and follows them until ctx ends. It returns once the hub's cache holds
// every admitted namespace that can be read, so that no cluster is served with some apps unknown.
func Load(ctx context.Context, h *hub.Hub) (*Projects, error) {
	p := &Projects{hub: h, stale: wake.New()}
	p.current.Store(&catalog{})
	if err := p.read(ctx); err != nil {
		return nil, err
	}
	changed := func(_, _ client.Object) {
		if err := p.read(ctx); err != nil && ctx.Err() == nil {
			h.Log.Error("cannot read the projects", "error", err)
		}
	}
	repository := func(o client.Object) bool {
		return o != nil && o.GetLabels()[v1alpha1.LabelArgoSecretType] == v1alpha1.SecretTypeRepository
	}
	err := errors.Join(
		h.Watch(ctx, &v1alpha1.FleetProject{}, changed),
		h.Watch(ctx, &corev1.ConfigMap{}, func(old, current client.Object) {
			if cmp.Or(current, old).GetName() == v1alpha1.GPGKeysConfigMap {
				changed(old, current)
			}
		}),
		h.WatchSettings(ctx, func() { changed(nil, nil) }),
		h.Watch(ctx, &corev1.Secret{}, func(old, current client.Object) {
			if repository(old) || repository(current) {
				changed(old, current)
			}
		}),
	)
	if err != nil {
		return nil, err
	}
	p.admit(ctx)
	return p, nil
}

func (p *Projects) read(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := *p.current.Load()
	// While a setting is wrong, no app is rendered.
	global, _ := p.hub.Settings()
	now, err := readCatalog(ctx, p.hub.Cache, p.hub.Namespace, global, before)
	if err != nil {
		return err
	}
	p.current.Store(&now)
	p.stale.Raise()
	either := maps.Clone(before)
	maps.Copy(either, now)
	for name := range either {
		if before[name] != now[name] {
			for _, changed := range p.subscribers {
				changed(name)
			}
		}
	}
	return nil
}

// Subscribe calls changed with the name of each project that is created, changed or deleted. changed must not block.
func (p *Projects) Subscribe(changed func(project string)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.subscribers = append(p.subscribers, changed)
}

// Find returns the project of that name, or why the apps and sets of a namespace cannot use it.
func (p *Projects) Find(namespace, name string) (*Project, error) {
	return p.current.Load().find(p.hub.Namespace, namespace, name)
}

// PermitRepo returns why a project may not read a repository, or nil.
func (p *Projects) PermitRepo(name, repoURL string) error {
	found, err := p.Find(p.hub.Namespace, name)
	if err != nil {
		return err
	}
	return found.permitRepo(repoURL)
}

// OfApp is an Apps that reads the hub.
func (p *Projects) OfApp(key types.NamespacedName) (project string, known bool) {
	switch app, err := p.hub.Summaries.Find(context.Background(), key); {
	case app != nil:
		return Of(&app.Spec), true
	case err != nil:
		return unreadApp, false
	}
	return "", p.hub.Serves(key.Namespace)
}

// Run keeps the admitted namespaces and the projects' statuses up to date until ctx ends.
func (p *Projects) Run(ctx context.Context, ring hub.Ring) error {
	ring.Subscribe(ctx, p.stale.Raise)
	var marking sync.WaitGroup
	defer marking.Wait()
	for {
		var again <-chan time.Time
		before := p.hub.Namespaces()
		p.admit(ctx)
		for _, namespace := range before {
			if !p.hub.Serves(namespace) {
				marking.Go(func() { p.abandon(ctx, ring, namespace) })
			}
		}
		err := p.report(ctx, ring)
		if err != nil && ctx.Err() == nil {
			p.hub.Log.Warn("cannot write a project's status", "error", err)
		}
		if err != nil || p.unlisted != nil || len(p.unread) > 0 {
			again = time.After(retryEvery)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-p.stale:
		case <-again:
		}
	}
}

// isName tells a namespace's name from a pattern. Only patterns need the right to list namespaces.
func isName(text string) bool { return len(validation.IsDNS1123Label(text)) == 0 }

func (p *Project) hasPatterns() bool {
	return slices.ContainsFunc(p.spec.SourceNamespaces, func(text string) bool { return !isName(text) })
}

func (p *Projects) admit(ctx context.Context) {
	projects := slices.Collect(maps.Values(*p.current.Load()))
	var existing, wanted []string
	if p.unlisted = nil; slices.ContainsFunc(projects, (*Project).hasPatterns) {
		existing, p.unlisted = p.namespaces(ctx)
	}
	for _, project := range projects {
		for _, name := range slices.Concat(project.spec.SourceNamespaces, existing) {
			if isName(name) && project.admits(name) {
				wanted = append(wanted, name)
			}
		}
	}
	slices.Sort(wanted)
	p.unread = p.hub.Admit(ctx, slices.Compact(wanted))
}

func (p *Projects) namespaces(ctx context.Context) ([]string, error) {
	var list corev1.NamespaceList
	if !p.watchesNamespaces {
		// An informer would retry a refusal for ever.
		if err := p.hub.Live.List(ctx, &list, client.Limit(1)); err != nil {
			return nil, err
		}
		if err := p.hub.Watch(ctx, &corev1.Namespace{}, func(_, _ client.Object) { p.stale.Raise() }); err != nil {
			return nil, err
		}
		p.watchesNamespaces = true
	}
	err := p.hub.Cache.List(ctx, &list, client.UnsafeDisableDeepCopy)
	names := make([]string, len(list.Items))
	for i := range list.Items {
		names[i] = list.Items[i].Name
	}
	return names, err
}

// Unread returns why Load left out some admitted namespace, or nil. It is not for use beside Run.
func (p *Projects) Unread() error {
	current := *p.current.Load()
	for _, name := range slices.Sorted(maps.Keys(current)) {
		if trouble := p.trouble(current[name]); trouble != "" {
			return fmt.Errorf("project %s: %s", name, trouble)
		}
	}
	return nil
}

// trouble says why some of a project's namespaces are not served, or is empty.
func (p *Projects) trouble(project *Project) string {
	if p.unlisted != nil && project.hasPatterns() {
		return fmt.Sprintf("a pattern in spec.sourceNamespaces needs the right to list and watch namespaces: %v", p.unlisted)
	}
	unread := slices.DeleteFunc(slices.Sorted(maps.Keys(p.unread)), func(namespace string) bool { return !project.admits(namespace) })
	if len(unread) == 0 {
		return ""
	}
	return fmt.Sprintf("cannot read namespace %s: %v", strings.Join(unread[:min(len(unread), 10)], ", "), p.unread[unread[0]])
}
