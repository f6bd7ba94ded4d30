package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	retryEvery = 5 * time.Second
	// A file is rewritten once it is larger than slack plus sparseness times its values.
	slack      = 8 << 20
	sparseness = 4
)

// The file's layout. The bucket meta holds the format and the catalog, which has the cluster's identity
// and each watch's resourceVersion. Each table is a bucket, "t" and a number, from "namespace/name" to
// the app, the audit's fingerprint and the object's JSON, separated by NUL. Every value but the format
// is sealed with AES-256-GCM under a key from the hub, so the file shows only names and sizes.
var (
	metaBucket = []byte("meta")
	formatKey  = []byte("format")
	catalogKey = []byte("catalog")
	format     = []byte("1")
)

type catalog struct {
	Owner  string
	Next   uint64
	Tables map[string]summary
}

// batch is one transaction's work.
type batch struct {
	catalog catalog
	tables  []*Table
}

// Dirtied yields when there is a change to flush.
func (s *Store) Dirtied() <-chan struct{} { return s.dirtied }

// Flush writes all changes in one transaction, and tends the file. If that fails, the changes stay
// in memory, Stats says why, and a later Flush tries again.
func (s *Store) Flush() {
	s.writing.Lock()
	defer s.writing.Unlock()
	if time.Now().Before(s.retryAt) {
		return
	}
	err := s.save()
	if err != nil {
		s.retryAt = time.Now().Add(retryEvery)
		err = fmt.Errorf("the cache file %s cannot be written, so changes are held in memory and a restart lists again: %w", s.options.Path, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && s.problem == nil {
		s.options.Log.Warn("the cache is degraded", "error", err)
	}
	s.problem = err
}

func (s *Store) save() error {
	s.mu.Lock()
	f, held := s.file, 0
	for _, t := range s.all {
		held += t.summary.Bytes
	}
	if f != nil {
		if err := f.whole(); err != nil {
			s.lose(f, err)
			f = nil
		}
	}
	s.mu.Unlock()

	if f == nil || !f.at(s.options.Path) {
		if err := s.rewrite(f, pageFor(held)); err != nil {
			return err
		}
		return s.commit()
	}
	if err := s.commit(); err != nil {
		return err
	}
	if f.size > slack+sparseness*int64(held) || f.page < pageFor(held) {
		return s.rewrite(f, pageFor(held))
	}
	return nil
}

// rewrite puts a new file at the path, with the contents of old if there is one.
func (s *Store) rewrite(old *file, pageSize int) error {
	path := s.options.Path
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(path+suffixNew)); err != nil {
		return err
	}
	f, err := openFile(path+suffixNew, pageSize)
	if err != nil {
		os.Remove(path + suffixNew)
		return err
	}
	if old != nil {
		err = guard(func() error { return bolt.Compact(f.db, old.db, maxUnsaved) })
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if errors.Is(err, errDamaged) {
		s.lose(old, err)
	}
	if err == nil && s.file != old {
		err = ErrLost
	}
	if err == nil {
		err = errors.Join(f.measure(), os.Rename(path+suffixNew, path))
	}
	if err != nil {
		f.abandon()
		os.Remove(path + suffixNew)
		return err
	}
	if old != nil {
		old.close()
	}
	s.file = f
	s.touch()
	return nil
}

// commit holds mu only before and after the transaction, so that no reader waits for the disk.
func (s *Store) commit() error {
	s.mu.Lock()
	f := s.file
	if f == nil || !s.dirty {
		s.mu.Unlock()
		return nil
	}
	b := s.takeBatch()
	tx, err := f.begin()
	s.mu.Unlock()

	if err == nil {
		err = finish(tx, func() error { return s.write(tx, b) })
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range b.tables {
		if err != nil && t.saving != nil {
			maps.Copy(t.saving, t.changes)
			t.changes = t.saving
		}
		t.saving, t.inFile = nil, t.inFile || err == nil
	}
	if err == nil {
		return f.measure()
	}
	s.touch()
	if errors.Is(err, errDamaged) {
		s.lose(f, err)
	}
	return err
}

func (s *Store) takeBatch() batch {
	b := batch{catalog: catalog{Owner: s.owner, Next: s.next, Tables: map[string]summary{}}}
	for name, t := range s.named {
		b.catalog.Tables[name] = t.summary
	}
	for _, t := range s.all {
		t.saving, t.changes = t.changes, nil
		b.tables = append(b.tables, t)
	}
	s.dirty, s.unsaved = false, 0
	select {
	case <-s.dirtied:
	default:
	}
	return b
}

func (s *Store) write(tx *bolt.Tx, b batch) error {
	keep := map[string]bool{string(metaBucket): true}
	for _, t := range b.tables {
		name := bucketName(t.summary.Bucket)
		keep[string(name)] = true
		if err := s.writeTable(tx, name, t.saving); err != nil {
			return err
		}
	}
	var dropped [][]byte
	err := tx.ForEach(func(name []byte, _ *bolt.Bucket) error {
		if !keep[string(name)] {
			dropped = append(dropped, bytes.Clone(name))
		}
		return nil
	})
	for _, name := range dropped {
		err = errors.Join(err, tx.DeleteBucket(name))
	}
	if err != nil {
		return err
	}

	meta, err := tx.CreateBucketIfNotExists(metaBucket)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(b.catalog)
	if err != nil {
		return err
	}
	return errors.Join(meta.Put(formatKey, format), meta.Put(catalogKey, s.seal.Seal(nil, nil, encoded, catalogKey)))
}

func (s *Store) writeTable(tx *bolt.Tx, name []byte, changes map[string][]byte) error {
	bucket, err := tx.CreateBucketIfNotExists(name)
	if err != nil {
		return err
	}
	// Lists arrive in key order, so pages that split in half would stay half empty.
	bucket.FillPercent = 0.9
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		if value := changes[key]; value == nil {
			err = bucket.Delete([]byte(key))
		} else {
			err = bucket.Put([]byte(key), s.seal.Seal(nil, nil, value, []byte(key)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
