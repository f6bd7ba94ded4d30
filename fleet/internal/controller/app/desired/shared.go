// Package desired turns an app's sources into the objects that it should have.
//
// Sources.Load is the flow. The resolver pins the revisions, and a job renders them into a Target. If a
// chart generates values or looks something up, a Completion renders it again in its cluster, and the
// hub keeps the result. Nothing here waits for a source: until a job has ended its answer is
// job.ErrPending, and the app goes on with its last good render. Between reconciles the objects of
// that render may be in the store on disk.
package desired

import (
	"crypto/cipher"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/internal/seal"
)

// Shared is what all apps of a replica share.
type Shared struct {
	Invalidations
	hub      *hub.Hub
	renderer *render.Renderer
	parents  *parent.Tracker
	store    *store
	// specs encrypts the specs in the ledger. A spec may hold a password, and whoever may write a
	// status must not be able to choose what is rendered.
	specs cipher.AEAD
}

// NewShared keeps in dir the renders for which memory has no room. Without a dir, all stay in memory.
func NewShared(h *hub.Hub, renderer *render.Renderer, parents *parent.Tracker, dir string) (*Shared, error) {
	s := &Shared{hub: h, renderer: renderer, parents: parents}
	var err error
	if s.store, err = newStore(dir); err != nil {
		return nil, fmt.Errorf("prepare the store of renders: %w", err)
	}
	if s.specs, err = seal.New(h.DigestKey, "applied spec 1"); err != nil {
		return nil, fmt.Errorf("prepare the encryption of applied specs: %w", err)
	}
	return s, nil
}

// Cluster is what the apps of one cluster share.
type Cluster struct {
	*Shared
	// FirstRenders limits the renders with which serving the cluster begins.
	FirstRenders *Limiter
	fenced       *hub.Fenced
	member       *clusters.Cluster

	mu   sync.Mutex
	caps *render.Capabilities
}

// ForCluster takes a member that is nil if there is no connection.
func (s *Shared) ForCluster(fenced *hub.Fenced, member *clusters.Cluster) *Cluster {
	return &Cluster{Shared: s, FirstRenders: newLimiter(), fenced: fenced, member: member}
}

// capabilities returns the same address for as long as they stay the same.
func (c *Cluster) capabilities(version string) *render.Capabilities {
	apis := c.member.APIVersions()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.caps == nil || c.caps.KubeVersion != version || !slices.Equal(c.caps.APIVersions, apis) {
		c.caps = &render.Capabilities{KubeVersion: version, APIVersions: apis}
	}
	return c.caps
}

// Invalidations holds the events after which sources are read again.
type Invalidations struct {
	// secrets counts the changes to the hub's Secrets, each of which may mend a failed fetch.
	secrets atomic.Int64

	mu sync.Mutex
	// polled and hinted are the times before which what is known of all repositories, or of one,
	// is stale. Apps that ask with the same time share one request.
	polled time.Time
	hinted map[string]time.Time
}

// SecretChanged ends the back-off of the fetches and renders that have failed.
func (i *Invalidations) SecretChanged() { i.secrets.Add(1) }

// Poll makes all revisions stale.
func (i *Invalidations) Poll() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.polled, i.hinted = time.Now(), nil
}

// Hint makes the revisions of a repository stale. Its URL must be normalized.
func (i *Invalidations) Hint(repo string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.hinted == nil {
		i.hinted = map[string]time.Time{}
	}
	i.hinted[repo] = time.Now()
}

func (i *Invalidations) staleBefore(spec *v1alpha1.FleetAppSpec) time.Time {
	i.mu.Lock()
	defer i.mu.Unlock()
	stale := i.polled
	if len(i.hinted) == 0 {
		return stale
	}
	for _, s := range spec.AllSources() {
		if at := i.hinted[source.Normalize(s.RepoURL)]; at.After(stale) {
			stale = at
		}
	}
	return stale
}
