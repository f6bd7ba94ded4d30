package release

import (
	"cmp"
	"context"
	"crypto/hmac"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// Kept is how many releases are kept besides those in use.
const Kept = 10

// ErrStale means that a write failed halfway or met another's, so the Store must be opened anew.
var ErrStale = errors.New("the stored releases must be read again")

// Store is one set's releases on the hub. It is safe for concurrent use by the set's one owner.
type Store struct {
	hub            client.Client
	namespace, set string
	key            []byte

	// writing is held for a whole write, and mu only briefly, so that reads never wait for the hub.
	writing sync.Mutex
	mu      sync.Mutex
	// editions is oldest first, with one for each release.
	editions []*edition
	decoded  map[string]*Release
	// holdings is what Holder knows of each release that it has looked at.
	holdings map[string][]uint64
	// garbage names Secrets of editions that are replaced or incomplete.
	garbage []string
	stale   error
}

// Open reads a set's releases. A key, which may be nil, is for a namespace in which others may write
// Secrets: each is then signed with it, and one that is not counts for nothing.
func Open(ctx context.Context, c client.Client, namespace, set string, key []byte) (*Store, error) {
	var list corev1.SecretList
	if err := c.List(ctx, &list, client.InNamespace(namespace), client.MatchingLabels{hub.LabelStored: storedKind, v1alpha1.LabelSet: set}); err != nil {
		return nil, fmt.Errorf("read the releases: %w", err)
	}
	s := &Store{hub: c, namespace: namespace, set: set, key: key, decoded: map[string]*Release{}, holdings: map[string][]uint64{}}
	editions, err := gather(slices.DeleteFunc(list.Items, func(secret corev1.Secret) bool {
		forged := key != nil && !hmac.Equal(secret.Data[signatureKey], sign(key, &secret))
		if forged {
			s.garbage = append(s.garbage, secret.Name)
		}
		return forged
	}))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(editions, func(a, b *edition) int { return cmp.Or(a.number-b.number, a.version-b.version) })
	for _, e := range editions {
		if e.whole() {
			s.adopt(e)
		} else {
			s.garbage = append(s.garbage, e.secrets...)
		}
	}
	return s, nil
}

func (s *Store) adopt(e *edition) {
	if i := s.index(e.release); i >= 0 {
		s.garbage = append(s.garbage, s.editions[i].secrets...)
		s.editions[i] = e
		return
	}
	s.editions = append(s.editions, e)
}

func (s *Store) index(name string) int {
	return slices.IndexFunc(s.editions, func(e *edition) bool { return e.release == name })
}

// Names lists the releases, oldest first.
func (s *Store) Names() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := make([]string, len(s.editions))
	for i, e := range s.editions {
		names[i] = e.release
	}
	return names
}

// Get returns a release, or nil if it is not stored.
func (s *Store) Get(name string) (*Release, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.get(name)
}

func (s *Store) get(name string) (*Release, error) {
	if r, ok := s.decoded[name]; ok {
		return r, nil
	}
	i := s.index(name)
	if i < 0 {
		return nil, nil
	}
	r, err := s.editions[i].decode()
	if err == nil {
		s.decoded[name] = r
	}
	return r, err
}

// Newest names the newest release, or is empty.
func (s *Store) Newest() string {
	names := s.Names()
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1]
}

// Stale returns the error of any Put that has left the Store stale, or nil.
func (s *Store) Stale() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stale
}

// Put stores a new release, or a new edition of one.
func (s *Store) Put(ctx context.Context, r *Release) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	// The parts of an interrupted write have the names that this one needs.
	if err := s.sweep(ctx); err != nil {
		return err
	}
	version := 0
	if i := s.index(r.Name); i >= 0 {
		version = s.editions[i].version + 1
	}
	e, secrets, err := encode(s.namespace, s.set, r, version)
	if err != nil {
		return fmt.Errorf("encode release %s: %w", r.Name, err)
	}
	for _, secret := range secrets {
		if s.key != nil {
			secret.Data[signatureKey] = sign(s.key, secret)
		}
		if err := s.hub.Create(ctx, secret); err != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.stale = fmt.Errorf("store release %s: %w; %w", r.Name, err, ErrStale)
			return s.stale
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.adopt(e)
	s.decoded[r.Name] = r
	delete(s.holdings, r.Name)
	return nil
}

// Trim deletes the releases that are neither in use nor among the newest keep, and unloads all but
// the newest and those in use.
func (s *Store) Trim(ctx context.Context, keep int, inUse map[string]bool) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	var kept []*edition
	for i, e := range s.editions {
		age := len(s.editions) - i
		if age <= keep || inUse[e.release] {
			kept = append(kept, e)
		} else {
			s.garbage = append(s.garbage, e.secrets...)
			delete(s.holdings, e.release)
		}
		if !inUse[e.release] && age > min(keep, 1) {
			delete(s.decoded, e.release)
		}
	}
	s.editions = kept
	s.mu.Unlock()
	return s.sweep(ctx)
}

func (s *Store) sweep(ctx context.Context) error {
	for len(s.garbage) > 0 {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: s.garbage[0]}}
		if err := s.hub.Delete(ctx, secret); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete Secret %s of an old release: %w", secret.Name, err)
		}
		s.garbage = s.garbage[1:]
	}
	return nil
}
