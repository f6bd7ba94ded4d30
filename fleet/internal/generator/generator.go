// Package generator turns a FleetSet's generators and template into FleetApps, as Argo CD does for
// an ApplicationSet. It gives all of a set's apps or an error, never a shorter list.
package generator

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"sort"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator/web"
)

const (
	// maxApps bounds a set's apps, and the parameter sets of each generator before its selector.
	maxApps = 50_000
	// maxWork bounds the parameter sets that all generators of a set make together.
	maxWork = 1_000_000
	// maxBytes bounds the JSON of all of a set's apps.
	maxBytes = 128 << 20
	// maxDepth is how many matrices and merges may hold one another.
	maxDepth = 5
)

// Inputs is what generators read besides the set.
type Inputs struct {
	// Clusters are the registered clusters, the hub included.
	Clusters []v1alpha1.FleetCluster
	// Tree opens a Git repository at a branch, tag or commit. It is called once an evaluation for each pair.
	Tree func(ctx context.Context, repoURL, revision string) (fs.FS, error)
	// Objects reads tokens and CA certificates in the set's namespace, and plugins' settings and
	// cluster decisions in Namespace.
	Objects Objects
	// Namespace is the controller's. Empty means the set's.
	Namespace string
	// Web remembers the answers of providers and plugins for their generator's interval. It may be nil.
	Web *Web
	// Allow returns why a provider or a plugin may not be asked, or nil. It may be nil.
	Allow func(*url.URL) error
	// NotBefore makes answers that are older be fetched anew.
	NotBefore time.Time
	// PullsChanged returns when the last scm.PullsHint came for a repository that is about to be read. It may be nil.
	PullsChanged func(hint string) time.Time
}

// Web is what a replica remembers of SCM providers and plugins.
type Web = web.Client

// NewWeb returns a Web, to be shared by all sets.
func NewWeb() *Web { return web.NewClient() }

// App is a generated app and the parameters that made it.
type App struct {
	FleetApp v1alpha1.FleetApp
	// Params may be shared among apps: never change them.
	Params map[string]any

	concealer *concealer
}

// evaluation is one run of a set's generators.
type evaluation struct {
	Inputs
	set     *v1alpha1.FleetSet
	servers servers
	trees   map[[2]string]fs.FS
	// These are set once a plugin has answered.
	answered  []params
	concealer *concealer
	// These count towards maxWork and maxParamBytes.
	work, paramBytes int
}

// Generate returns all of a set's apps, sorted by name, or an error.
func Generate(ctx context.Context, set *v1alpha1.FleetSet, in Inputs) (_ []App, err error) {
	roots, err := compile(set)
	if err != nil {
		return nil, err
	}
	in.Namespace, in.Web = cmp.Or(in.Namespace, set.Namespace), cmp.Or(in.Web, NewWeb())
	p := &evaluation{Inputs: in, set: set, servers: servers{&in, set}, trees: map[[2]string]fs.FS{}}
	defer func() { err = p.concealer.conceal(err, "", p.answered...) }()
	rows := make([][]params, len(roots))
	total := 0
	for i, root := range roots {
		if rows[i], err = p.evaluate(ctx, root.node, nil); err != nil {
			return nil, err
		}
		if total += len(rows[i]); total > maxApps {
			return nil, fmt.Errorf("spec.generators: more than the limit of %d apps; split the set", maxApps)
		}
	}
	apps, renderer := make([]App, 0, total), appRenderer{set: set}
	origins := make(map[string]origin, total)
	for i, root := range roots {
		for j, row := range rows[i] {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			from := origin{root.node.path, j, row}
			app, err := renderer.render(root.template, row)
			if err != nil {
				return nil, fmt.Errorf("%w (for %s)", err, from)
			}
			if first, taken := origins[app.Name]; taken {
				return nil, fmt.Errorf("spec.template.metadata.name: duplicate app name %q, from %s and from %s; put a parameter in the name that tells them apart",
					app.Name, first, from)
			}
			origins[app.Name] = from
			apps = append(apps, App{FleetApp: app, Params: row, concealer: p.concealer})
		}
	}
	// An App is too large to copy for each comparison.
	sort.Slice(apps, func(i, j int) bool { return apps[i].FleetApp.Name < apps[j].FleetApp.Name })
	return apps, nil
}

// Validate finds the faults of a set that show without reading anything else.
func Validate(set *v1alpha1.FleetSet) error {
	_, err := compile(set)
	return err
}

// Project is the project whose credentials a set's Git generators use. It is empty if it differs by app.
func Project(set *v1alpha1.FleetSet) string {
	if strings.Contains(set.Spec.Template.Spec.Project, "{{") {
		return ""
	}
	return cmp.Or(set.Spec.Template.Spec.Project, "default")
}

// RequeueAfter says how soon a set must be generated again to notice what no watch and no poll of Git shows.
// Zero means never.
func RequeueAfter(set *v1alpha1.FleetSet) time.Duration {
	var soonest time.Duration
	for _, n := range nodes(set) {
		if n.interval > 0 && (soonest == 0 || n.interval < soonest) {
			soonest = n.interval
		}
	}
	return soonest
}

// HasPullRequests reports whether a set has a pull request generator, at any depth.
func HasPullRequests(set *v1alpha1.FleetSet) bool {
	return slices.ContainsFunc(nodes(set), func(n *node) bool { return n.spec.PullRequest != nil })
}

// origin says which parameters an app came from. It shows only those that name things, as others may be secret.
type origin struct {
	generator string
	index     int
	row       params
}

func (o origin) String() string {
	var hints []string
	flat := flatten(o.row)
	for _, key := range []string{"name", "cluster", "path", "path.path", "repository", "branch", "number"} {
		if value, ok := flat[key]; ok {
			hints = append(hints, fmt.Sprintf(", %s=%.120q", key, fmt.Sprint(value)))
		}
	}
	return fmt.Sprintf("parameter set %d of %s%s", o.index+1, o.generator, strings.Join(hints, ""))
}
