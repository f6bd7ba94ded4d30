// Package source fetches Git repositories, Helm charts and OCI artifacts, keeps a copy of each on
// the replica's disk, and serves their files.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/fleet/internal/cloud"
	"flotilla.dev/flotilla/fleet/internal/memo"
	"flotilla.dev/flotilla/fleet/internal/source/clone"
	"flotilla.dev/flotilla/fleet/internal/source/outage"
	"flotilla.dev/flotilla/fleet/internal/source/remote"
	"flotilla.dev/flotilla/fleet/internal/source/signature"
	"flotilla.dev/flotilla/fleet/internal/source/snapshot"
	"flotilla.dev/flotilla/fleet/internal/source/tree"
)

// ErrUnavailable matches the errors that may pass by themselves, such as a server that is down.
// Every other error needs a change to the app, a Secret or the source.
var ErrUnavailable = outage.Err

// Options configures a Store.
type Options struct {
	// Dir holds the copies. Anything in it may be deleted at any time.
	Dir string
	// Retention is how long a copy that nothing opens is kept. Zero means 7 days.
	Retention time.Duration
	// AllowFile permits file:// repositories.
	AllowFile bool
	// Clone serves the commits that it has of its origin. It may be nil.
	Clone *clone.Clone
	// UserSSH uses the SSH agent and the known hosts of the user who runs the program. It also says that Cloud is theirs.
	UserSSH bool
	// Cloud signs in to the registries whose Secret asks for that. It may be nil.
	Cloud *cloud.Identities
	// Secrets lists Secrets, of which the repository and repo-creds ones are used. It may be nil.
	Secrets func(context.Context) ([]corev1.Secret, error)
	// Signers returns whose signatures a project wants on a Git repository, or else on a chart or an artifact. It may be nil, and return nil.
	Signers func(project, repoURL string, git bool) (*signature.Policy, error)
	// ConfigMap returns the data of a ConfigMap, or nil if there is none. It may be nil.
	ConfigMap func(ctx context.Context, name string) (map[string]string, error)
	// Permit refuses a repository to a project. It is asked about submodules too, and may be nil.
	Permit func(project, repoURL string) error
	// PermitURL refuses a file's URL, or one that it redirects to, to the apps of a namespace and project. It may be nil.
	PermitURL func(namespace, project string, u *url.URL) error
	// Files may be nil. A pinned file is then lost with the replica's copy, once its server has another.
	Files   Files
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Ref names a source as an app does.
type Ref struct {
	RepoURL, Chart, Revision, Project string
	// PassCredentials sends a Helm repository's credentials to whichever server its index names for the chart.
	PassCredentials bool
	// Exempt skips Options.Permit, also for submodules.
	Exempt bool
	// Lender is set by Borrowing, and File by FileRef. Namespace is that of the app that reads a file.
	Lender, File, Namespace string
}

// Tree is the files of a source at one revision. It is safe for concurrent use. It follows symbolic
// links, but not out of the source. A chart's has Chart.yaml at the top.
type Tree interface {
	fs.ReadDirFS
	fs.ReadFileFS
	fs.StatFS
	fs.ReadLinkFS
	// Digest changes whenever anything that can be read at or below path does. It reads no file.
	Digest(path string) (string, error)
}

// Store is a replica's sources. It is safe for concurrent use.
type Store struct {
	options   Options
	limits    limits
	snapshots *snapshot.Store
	trees     *tree.Cache
	metrics   *metrics
	// recent is keyed by repositoryOf. A failure drops its entry, so that a mended Secret counts at once.
	recent *memo.Cache[Ref, *recentOrigin]
	// life bounds requests, which outlive a caller who gives up because others may wait for them.
	life context.Context
	end  context.CancelFunc

	mu      sync.Mutex
	origins map[originKey]*origin
}

// New opens a Store.
func New(o Options) (*Store, error) {
	if o.Dir == "" {
		return nil, errors.New("the source store needs a directory")
	}
	if o.Retention != 0 && o.Retention < minRetention {
		return nil, fmt.Errorf("the retention of sources is %s, and must be at least %s", o.Retention, minRetention)
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	retention := cmp.Or(o.Retention, defaultLimits.unusedCopy)
	s := &Store{
		options: o, limits: defaultLimits, snapshots: snapshot.NewStore(o.Dir, retention), trees: tree.NewCache(retention),
		metrics: newMetrics(o.Metrics), origins: map[originKey]*origin{},
		recent: memo.New[Ref](maxRecent, func(*recentOrigin) int { return 1 }),
	}
	s.limits.unusedCopy = retention
	s.life, s.end = context.WithCancel(context.Background())
	return s, nil
}

// Retention is how long an unused copy is kept. What was read or made from one need not be kept longer.
func (s *Store) Retention() time.Duration { return s.limits.unusedCopy }

// Run removes unused copies until ctx ends. It then ends the requests that are under way.
func (s *Store) Run(ctx context.Context) error {
	defer s.end()
	// The first sweep waits too, so that after a long stop the apps can claim their copies.
	s.metrics.disk.Set(float64(s.snapshots.Bytes()))
	ticker := time.NewTicker(min(s.limits.unusedCopy/4, 10*time.Minute))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case now := <-ticker.C:
			s.sweep(now)
		}
	}
}

func (s *Store) sweep(now time.Time) {
	s.recent.Clear()
	s.metrics.disk.Set(float64(s.snapshots.Sweep(now, s.limits.unusedCopy, s.limits.disk)))
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.origins, func(_ originKey, o *origin) bool { return now.Sub(o.used) > s.limits.unusedAnswer })
}

// Resolve pins ref by a request begun at or after notBefore. Callers share requests, and with a zero
// notBefore any earlier answer serves. A whole commit hash or a digest needs no request.
func (s *Store) Resolve(ctx context.Context, ref Ref, notBefore time.Time) (string, error) {
	if ref.File != "" {
		return s.resolveFile(ctx, ref, notBefore)
	}
	return orUnaided(ref, func(ref Ref) (string, error) { return s.resolve(ctx, ref, notBefore) })
}

func (s *Store) resolve(ctx context.Context, ref Ref, notBefore time.Time) (string, error) {
	ref.Revision = strings.TrimSpace(ref.Revision)
	o, err := s.recentOrigin(ctx, ref)
	if err != nil {
		return "", err
	}
	pinned, err := o.source.resolve(ctx, ref, notBefore)
	if err != nil {
		s.recent.Forget(repositoryOf(ref))
		return "", fmt.Errorf("%s: %w", o.describe(ref), err)
	}
	return pinned, nil
}

// Open returns the files at a pinned revision. It makes no request if the replica has a copy, but to check a signature.
func (s *Store) Open(ctx context.Context, ref Ref, pinned string) (Tree, error) {
	if ref.Revision = pinned; ref.File != "" {
		return s.openFile(ctx, ref)
	}
	return orUnaided(ref, func(ref Ref) (Tree, error) { return s.open(ctx, ref, pinned) })
}

func (s *Store) open(ctx context.Context, ref Ref, pinned string) (Tree, error) {
	found, err := s.recentOrigin(ctx, ref)
	if err != nil {
		return nil, err
	}
	if err := found.verify(ctx, ref, signedFor(ref)); err != nil {
		s.recent.Forget(repositoryOf(ref))
		return nil, fmt.Errorf("%s at %s: %w", found.describe(ref), Display(pinned), err)
	}
	if files, ok := found.trees.Load(pinned); ok {
		return files.(Tree), nil
	}
	files, err := found.openOrCloned(ctx, ref)
	if err != nil {
		s.recent.Forget(repositoryOf(ref))
		return nil, fmt.Errorf("%s at %s: %w", found.describe(ref), Display(pinned), err)
	}
	found.trees.Store(pinned, files)
	return files, nil
}

// Display is a pinned revision as a status shows it: a commit, a chart's version or an artifact's digest.
// It drops whatever the renderer has added after a space.
func Display(pinned string) string {
	pinned, _, _ = strings.Cut(pinned, " ")
	pinned, _, _ = strings.Cut(pinned, "@")
	return pinned
}

// Normalize is the form in which two spellings of one repository's URL are equal. It holds no password.
func Normalize(repoURL string) string {
	address, err := remote.Parse(repoURL)
	if err != nil {
		return repoURL[strings.LastIndex(repoURL, "@")+1:]
	}
	return strings.TrimSuffix(strings.ToLower(address.String()), ".git")
}
