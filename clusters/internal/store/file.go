package store

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
)

// A large page fits several objects of a usual size, where a small one fits one. But a file has at
// least eight pages, and a commit writes four, which adds up over many clusters with few objects.
const (
	smallPage = 4 << 10
	largePage = 16 << 10
	// largeFrom is the size of the values from which a file gets large pages.
	largeFrom = 256 << 10
)

func pageFor(values int) int {
	if values < largeFrom {
		return smallPage
	}
	return largePage
}

var (
	errDamaged       = errors.New("damaged")
	errMissingBucket = errors.New("a table is missing")
)

// file is a bbolt database that may be damaged at any time.
//
// bbolt panics on a bad page, and may then keep its locks. So transactions begin only under the
// store's mutex, and after one panic nobody begins another.
type file struct {
	db     *bolt.DB
	handle *os.File
	size   int64
	page   int
}

// guard turns bbolt's panics, and faults in its memory map, into errors.
func guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	return use()
}

// openFile uses pageSize only if the file is new.
func openFile(path string, pageSize int) (*file, error) {
	f := &file{}
	err := guard(func() (err error) {
		f.db, err = bolt.Open(path, 0o600, &bolt.Options{
			Timeout: time.Second, PageSize: pageSize, FreelistType: bolt.FreelistMapType,
			OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
				f.handle, err = os.OpenFile(name, flag, mode)
				return f.handle, err
			},
		})
		return err
	})
	if err == nil {
		// A volume's fsGroup opens files to the group on every mount.
		err = errors.Join(f.handle.Chmod(0o600), f.measure())
		f.db.AllocSize, f.page = slack/8, f.db.Info().PageSize
	}
	if err != nil {
		f.abandon()
		return nil, err
	}
	return f, nil
}

func (f *file) measure() error {
	info, err := f.handle.Stat()
	if err == nil {
		f.size = info.Size()
	}
	return err
}

// whole fails if the file has been cut short.
func (f *file) whole() error {
	info, err := f.handle.Stat()
	if err == nil && info.Size() < f.size {
		err = fmt.Errorf("it has shrunk from %d to %d bytes", f.size, info.Size())
	}
	return err
}

// at reports whether path still names this file.
func (f *file) at(path string) bool {
	mine, err := f.handle.Stat()
	if err != nil {
		return false
	}
	there, err := os.Stat(path)
	return err == nil && os.SameFile(mine, there)
}

func (f *file) view(read func(*bolt.Tx) error) error {
	// A cut within a page would read as zeros, and so as absent keys.
	if err := f.whole(); err != nil {
		return err
	}
	return guard(func() error { return f.db.View(read) })
}

func (f *file) begin() (tx *bolt.Tx, err error) {
	err = guard(func() (err error) {
		tx, err = f.db.Begin(true)
		return err
	})
	return tx, err
}

func finish(tx *bolt.Tx, write func() error) error {
	return guard(func() error {
		defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to roll back.
		if err := write(); err != nil {
			return fmt.Errorf("%w: %w", errDamaged, err)
		}
		return tx.Commit()
	})
}

func (f *file) close() { _ = guard(f.db.Close) }

// abandon closes a file whose locks may never be released.
func (f *file) abandon() {
	if f.db != nil {
		go f.close()
	} else if f.handle != nil {
		f.handle.Close()
	}
}
