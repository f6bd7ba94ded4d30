package store

import (
	"encoding/binary"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// maxUnsaved is how many bytes wait in memory before a writer has to wait for the disk.
const maxUnsaved = 4 << 20

// summary is what the file's catalog says of a table.
type summary struct {
	Bucket        uint64
	Version       string
	Values, Bytes int
}

func bucketName(bucket uint64) []byte { return binary.BigEndian.AppendUint64([]byte("t"), bucket) }

// Table is a set of values, and the resource version at which they were all true.
// A change is readable at once, and reaches the file in the same transaction as its version.
type Table struct {
	store   *Store
	summary summary
	// changes and, below it, saving lie over the file's bucket. A nil value is a deletion.
	changes, saving map[string][]byte
	// inFile is unset while the bucket is known to be empty.
	inFile bool
}

func (t *Table) lost() bool { return t.store.all[t.summary.Bucket] != t }

// Get returns a value, or nil. The caller must not change it.
func (t *Table) Get(key string) ([]byte, error) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	return t.get(key)
}

func (t *Table) get(key string) (value []byte, err error) {
	if t.lost() {
		return nil, ErrLost
	}
	if value, ok := t.changes[key]; ok {
		return value, nil
	}
	if value, ok := t.saving[key]; ok {
		return value, nil
	}
	err = t.view(func(b *bolt.Bucket) (err error) {
		if sealed := b.Get([]byte(key)); sealed != nil {
			value, err = t.store.seal.Open(nil, nil, sealed, []byte(key))
		}
		return err
	})
	return value, err
}

func (t *Table) view(read func(*bolt.Bucket) error) error {
	f := t.store.file
	if f == nil || !t.inFile {
		return nil
	}
	err := f.view(func(tx *bolt.Tx) error {
		b := tx.Bucket(bucketName(t.summary.Bucket))
		if b == nil {
			return errMissingBucket
		}
		return read(b)
	})
	if err != nil {
		t.store.lose(f, err)
		return ErrLost
	}
	return nil
}

// Set stores a value that is not empty, or with nil deletes one, and returns the one before.
// The table keeps value.
func (t *Table) Set(key string, value []byte, version string) (old []byte, err error) {
	s := t.store
	s.mu.Lock()
	if old, err = t.get(key); err != nil {
		s.mu.Unlock()
		return nil, err
	}
	if t.changes == nil {
		t.changes = map[string][]byte{}
	}
	t.changes[key] = value
	t.summary.Version = version
	t.summary.Values += min(len(value), 1) - min(len(old), 1)
	t.summary.Bytes += len(value) - len(old)
	s.touch()
	s.unsaved += len(key) + len(value)
	full := s.unsaved > maxUnsaved && s.problem == nil
	s.mu.Unlock()
	if full {
		s.Flush()
	}
	return old, nil
}

// Keys returns every key.
func (t *Table) Keys() ([]string, error) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	if t.lost() {
		return nil, ErrLost
	}
	keys := make(map[string]struct{}, t.summary.Values)
	err := t.view(func(b *bolt.Bucket) error {
		return b.ForEach(func(key, _ []byte) error {
			keys[string(key)] = struct{}{}
			return nil
		})
	})
	for _, layer := range []map[string][]byte{t.saving, t.changes} {
		for key, value := range layer {
			if keys[key] = struct{}{}; value == nil {
				delete(keys, key)
			}
		}
	}
	return slices.Collect(maps.Keys(keys)), err
}

// Version returns the table's version.
func (t *Table) Version() string {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	return t.summary.Version
}

// Advance changes the version alone. A later version is not worth a write of its own, and waits for the
// next Flush. The empty one must reach the file soon, because the table is then not to be resumed.
func (t *Table) Advance(version string) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	if t.summary.Version == version {
		return
	}
	if t.summary.Version, t.store.dirty = version, true; version == "" {
		t.store.touch()
	}
}

// Publish names a draft and drops the table that had the name, as one change.
func (t *Table) Publish(name, version string) error {
	s := t.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.lost() {
		return ErrLost
	}
	if old := s.named[name]; old != nil {
		delete(s.all, old.summary.Bucket)
	}
	s.named[name], t.summary.Version = t, version
	s.touch()
	return nil
}

// Drop removes the table.
func (t *Table) Drop() {
	s := t.store
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.all, t.summary.Bucket)
	maps.DeleteFunc(s.named, func(_ string, named *Table) bool { return named == t })
	s.touch()
}
