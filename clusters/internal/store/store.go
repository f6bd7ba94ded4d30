// Package store keeps tables of values in one encrypted bbolt file, and in memory while that file
// cannot be written. Whatever is wrong with the file, it never returns a wrong value.
package store

import (
	"crypto/cipher"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	berrors "go.etcd.io/bbolt/errors"

	"flotilla.dev/flotilla/internal/seal"
	"flotilla.dev/flotilla/internal/wake"
)

// ErrLost is returned by a table that was dropped, or whose file turned out to be damaged.
var ErrLost = errors.New("the cached copy was lost")

// Suffixes of the files beside a store's own.
const (
	suffixDamaged = ".damaged"
	suffixNew     = ".new"
)

// Options configure a Store.
type Options struct {
	Path string
	// Key is what the file's encryption key is derived from.
	Key []byte
	Log *slog.Logger
	// Lost is called in a goroutine of its own when damage has cost all the tables.
	Lost func()
}

// Store is one file's tables.
type Store struct {
	options Options
	seal    cipher.AEAD

	// writing is held, before mu, by whoever writes or replaces the file.
	writing sync.Mutex
	retryAt time.Time
	// dirtied holds a token once there may be something to flush.
	dirtied wake.Signal

	mu       sync.Mutex
	file     *file // nil while there is none
	owner    string
	named    map[string]*Table
	all      map[uint64]*Table // the named tables and the drafts, by bucket
	next     uint64
	dirty    bool
	unsaved  int
	problem  error
	setAside int
}

// Stats describe a Store.
type Stats struct {
	Values, Bytes int
	FileBytes     int64
	// SetAside counts the files that were found damaged.
	SetAside int
	// Problem says why changes are kept in memory.
	Problem error
}

// Open reads the file. One that cannot be trusted is set aside, and the store starts empty.
func Open(o Options) (*Store, error) {
	aead, err := seal.New(o.Key, "flotilla cache file")
	if err != nil {
		return nil, err
	}
	s := &Store{options: o, seal: aead, dirtied: wake.New(), named: map[string]*Table{}, all: map[uint64]*Table{}}
	if info, err := os.Stat(o.Path); err != nil {
		return s, nil //nolint:nilerr // The first Flush makes the file, or reports why it cannot.
	} else if info.Size() == 0 || info.IsDir() {
		s.putAside(errors.New("it is empty"))
		return s, nil
	}
	switch err := s.load(); {
	case errors.Is(err, berrors.ErrTimeout):
		return nil, fmt.Errorf("another process holds the cache file %s: give each replica a data directory of its own", o.Path)
	case err != nil:
		s.putAside(err)
	}
	return s, nil
}

func (s *Store) load() error {
	f, err := openFile(s.options.Path, largePage)
	if err != nil {
		return err
	}
	saved, err := s.verify(f)
	if err != nil {
		f.abandon()
		return err
	}
	s.file, s.owner, s.next = f, saved.Owner, saved.Next
	for name, summary := range saved.Tables {
		t := &Table{store: s, summary: summary, inFile: true}
		s.named[name], s.all[t.summary.Bucket] = t, t
	}
	return nil
}

func (s *Store) putAside(cause error) {
	path := s.options.Path
	s.setAside++
	s.options.Log.Warn("the cache file is set aside, and will be rebuilt", "file", path, "cause", cause)
	if err := errors.Join(os.RemoveAll(path+suffixDamaged), os.Rename(path, path+suffixDamaged)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.options.Log.Warn("cannot set the cache file aside", "file", path, "error", err)
	}
}

// lose gives up a file that has proved damaged, and every table with it. The caller holds mu.
func (s *Store) lose(f *file, cause error) {
	if s.file != f {
		return
	}
	s.file = nil
	f.abandon()
	s.putAside(cause)
	s.dropAll()
	go s.options.Lost()
}

func (s *Store) dropAll() {
	clear(s.named)
	clear(s.all)
	s.touch()
}

// touch notes a change that the file lacks. The caller holds mu.
func (s *Store) touch() {
	s.dirty = true
	s.dirtied.Raise()
}

// Bind says whose values the store holds. Another owner's tables are dropped, and it reports so.
func (s *Store) Bind(owner string) (dropped bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owner == owner {
		return false
	}
	dropped = len(s.named) > 0
	s.owner = owner
	s.dropAll()
	return dropped
}

// Names lists the tables.
func (s *Store) Names() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.named))
}

// Table returns the table of that name, or nil.
func (s *Store) Table(name string) *Table {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.named[name]
}

// Draft returns an empty table without a name. Until it is published, a restart forgets it.
func (s *Store) Draft() *Table {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next++
	t := &Table{store: s, summary: summary{Bucket: s.next}}
	s.all[s.next] = t
	return t
}

// Stats counts the named tables.
func (s *Store) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := Stats{SetAside: s.setAside, Problem: s.problem}
	for _, t := range s.named {
		stats.Values += t.summary.Values
		stats.Bytes += t.summary.Bytes
	}
	if s.file != nil {
		stats.FileBytes = s.file.size
	}
	return stats
}

// Close saves what it can. The store must not be used afterwards.
func (s *Store) Close() {
	s.Flush()
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		s.file.close()
		s.file = nil
	}
	s.dropAll()
}
