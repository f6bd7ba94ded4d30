// Package scan finds the files that a source reads, without rendering it. A render is given these
// files and no others, so it cannot depend on one that the scan missed: it would fail.
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/memo"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/render/plugin"
	"flotilla.dev/flotilla/fleet/internal/source"
)

// Repo is a source's files at one revision.
type Repo struct {
	source.Tree
	URL, Chart, Pinned string
}

// identity is equal only for equal files.
func (r *Repo) identity() string { return r.URL + " " + r.Chart + " " + r.Pinned }

// App is what a scan needs to know of an app.
type App struct {
	// Namespace is the destination's.
	Name, Namespace, Project string
	// Ref opens the app's source that has this ref. It returns nil if there is none.
	Ref func(name string) (*Repo, error)
	// Remote pins and opens a remote base, a chart, or a file by URL. Pins says whether it has a pin already.
	Remote func(source.Ref) (*Repo, error)
	Pins   func(source.Ref) bool
	// SchemaURLs returns what the schemas of a plan's charts need. Schema is Remote for those, which change no object.
	SchemaURLs func(*Plan) ([]string, error)
	Schema     func(source.Ref) (*Repo, error)
	// KustomizeOptions pins and returns the operator's.
	KustomizeOptions func() build.KustomizeOptions
	// Plugins may be nil. GeneratePaths is the app's annotation of that name.
	Plugins       *plugin.Set
	GeneratePaths string
}

// memoryBudget bounds what a Scanner remembers, in bytes.
const memoryBudget = 32 << 20

// Scanner remembers what it has learnt of files and directories, by their digests where it can,
// so that a commit costs little more than its changes.
type Scanner struct {
	learnt *memo.Cache[asked, answer]
}

// question is what was asked, about a digest or a revision, and with which details.
type question struct{ what, about, details string }

// asked keeps projects apart. A directory's digest does not tell who may read the submodules in it,
// and whoever gets a plan gets the render that is kept for it.
type asked struct {
	project string
	question
}

type answer struct {
	value any
	size  int
}

// New returns a Scanner that forgets what it has not been asked for the retention.
func New(retention time.Duration) *Scanner {
	return &Scanner{memo.New[asked](memoryBudget, func(a answer) int { return a.size }).WithRetention(retention)}
}

// sized is a value that can estimate its bytes.
type sized interface{ size() int }

func remember[T sized](s *scan, q question, work func() (T, error)) (T, error) {
	a, err := s.learnt.Do(s.ctx, asked{s.app.Project, q}, func() (answer, error) {
		if err := s.ctx.Err(); err != nil {
			return answer{}, err
		}
		value, err := work()
		if err != nil {
			return answer{}, err
		}
		const entrySize = 400
		return answer{value, value.size() + entrySize + len(q.about) + len(q.details)}, nil
	})
	value, _ := a.value.(T)
	return value, err
}

// learn works something out from a file or a directory, once for each content.
func learn[T sized](s *scan, what string, repo *Repo, name string, work func() (T, error)) (T, error) {
	if last := &s.digested; last.repo != repo || last.name != name {
		digest, err := repo.Digest(name)
		if err != nil {
			var none T
			return none, err
		}
		last.repo, last.name, last.digest = repo, name, digest
	}
	return remember(s, question{what: what, about: s.digested.digest}, work)
}

// scan is the state of one call of Scan.
type scan struct {
	*Scanner
	ctx    context.Context
	app    App
	repo   *Repo
	source v1alpha1.Source
	dir    string
	plan   *Plan
	// schemasRefer says that a chart's schema may refer to a URL.
	schemasRefer bool
	// digested is the last path that something was learnt of. Most sources ask twice about their directory.
	digested struct {
		repo         *Repo
		name, digest string
	}
}

// Scan plans the render of one source, whose files are in repo.
func (s *Scanner) Scan(ctx context.Context, app App, src v1alpha1.Source, repo *Repo) (*Plan, error) {
	sc := &scan{Scanner: s, ctx: ctx, app: app, repo: repo, source: src, dir: ".", plan: &Plan{}}
	if src.Chart == "" {
		var err error
		if sc.dir, err = within(".", src.Path); err != nil {
			return nil, fmt.Errorf("path: %w", err)
		}
	}
	top, err := learn(sc, "top", repo, sc.dir, sc.top)
	if errors.Is(err, fs.ErrNotExist) && !errors.Is(err, source.ErrUnavailable) {
		return nil, fmt.Errorf("path %s does not exist at revision %s", sc.dir, source.Display(repo.Pinned))
	} else if err != nil {
		return nil, err
	}
	if err := sc.applyOverrides(top); err != nil {
		return nil, err
	}
	sc.plan.job = build.Job{Dir: sc.dir}
	sc.plan.Project, sc.plan.Source = cmp.Or(app.Project, v1alpha1.DefaultProject), repo.URL+" "+repo.Chart+" "+sc.dir
	if call, err := sc.pluginCall(); err != nil {
		return nil, err
	} else if call != nil {
		return sc.plan, sc.planPlugin(call)
	}
	tool, err := sc.chooseTool(top)
	if err != nil {
		return nil, err
	}
	if err := tool(); err != nil {
		return nil, err
	}
	if err := sc.plan.seal(); err != nil || !sc.schemasRefer {
		return sc.plan, err
	}
	return sc.plan, sc.addSchemas()
}

// topFiles is what the names in a source's directory say about it.
type topFiles struct {
	chart, kustomization bool
	overrides            names
}

func (t *topFiles) size() int { return t.overrides.size() }

func (s *scan) top() (*topFiles, error) {
	if info, err := s.repo.Stat(s.dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("path %s is a file; name its directory, and choose the file with directory.include", s.dir)
	}
	entries, err := s.repo.ReadDir(s.dir)
	top := &topFiles{}
	for _, entry := range entries {
		isOverride, _ := path.Match(overridePrefix+"*.yaml", entry.Name())
		switch name := entry.Name(); {
		case entry.IsDir():
		case name == chartFile:
			top.chart = true
		case build.IsKustomization(name):
			top.kustomization = true
		case isOverride:
			top.overrides = append(top.overrides, name)
		}
	}
	return top, err
}
