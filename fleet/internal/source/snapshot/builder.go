package snapshot

import (
	"bufio"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"

	"flotilla.dev/flotilla/fleet/internal/source/outage"
)

// Builder writes a snapshot. What has been added can be read from it.
type Builder struct {
	*Snapshot
	limits   Limits
	out      *bufio.Writer
	deflater *zlib.Writer
	unpacked int64
}

// Build makes a snapshot, on top of base if that is not nil. Nothing is kept unless fill succeeds and
// all below the Root that it sets is there. fill may also change the Name.
func (s *Store) Build(group, name string, base *Snapshot, limits Limits, fill func(*Builder) error) (_ *Snapshot, err error) {
	dir := filepath.Join(s.dir, group)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, diskError(err)
	}
	file, err := os.CreateTemp(dir, "*"+partial)
	if err != nil {
		return nil, diskError(err)
	}
	defer func() {
		if err != nil {
			_, _ = file.Close(), os.Remove(file.Name())
		}
	}()
	b := &Builder{limits: limits, out: bufio.NewWriterSize(file, 64<<10), Snapshot: &Snapshot{
		Name: name, Base: base, file: file, maxFile: limits.File, cache: s.cache, building: map[plumbing.Hash]int32{},
	}}
	if err := fill(b); err != nil {
		return nil, err
	}
	if !b.Root.IsZero() {
		if _, err := b.measure(b.Root, 0, map[plumbing.Hash]extent{}); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(b.writeIndex(appender{b}), b.flush(), file.Sync()); err != nil {
		return nil, diskError(err)
	}
	// If the directory was deleted meanwhile, the open file still serves this process.
	if err := os.Rename(file.Name(), s.path(group, b.Name)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, diskError(err)
	}
	s.keep(group, b.Snapshot)
	return b.Snapshot, nil
}

// diskError does not wrap err, so that nobody takes it for a file that the source lacks.
func diskError(err error) error {
	if err == nil {
		return nil
	}
	return outage.Mark(fmt.Errorf("write the replica's copy: %s", err.Error()))
}

// appender writes to the end of a Builder's file.
type appender struct{ b *Builder }

func (a appender) Write(p []byte) (int, error) {
	n, err := a.b.out.Write(p)
	a.b.Bytes += int64(n)
	return n, diskError(err)
}

func (b *Builder) flush() error { return diskError(b.out.Flush()) }

// count charges an object against the limits, before any work is spent on it.
func (b *Builder) count(size int64) error {
	if size < 0 || size > b.limits.Unpacked {
		return TooLarge("the unpacked source", b.limits.Unpacked)
	}
	b.unpacked += size
	return b.limits.check(extent{bytes: b.unpacked})
}

// record keeps the first of two equal objects, so that a delta's base is always older than it is.
func (b *Builder) record(e entry) {
	if _, ok := b.building[e.Hash]; ok {
		return
	}
	if !e.Base.IsZero() {
		if _, _, err := b.find(e.Hash); err == nil {
			return
		}
	}
	b.building[e.Hash] = int32(len(b.entries))
	b.entries = append(b.entries, e)
}

func (b *Builder) add(kind plumbing.ObjectType, size int64, content io.Reader) (plumbing.Hash, error) {
	if err := b.count(size); err != nil {
		return plumbing.ZeroHash, err
	}
	return b.write(kind, size, content)
}

func (b *Builder) write(kind plumbing.ObjectType, size int64, content io.Reader) (plumbing.Hash, error) {
	if b.deflater == nil {
		b.deflater, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // Only a wrong level fails.
	}
	e := entry{Offset: b.Bytes, Stored: size, Size: size, Type: kind}
	b.deflater.Reset(appender{b})
	hasher := plumbing.NewHasher(kind, size)
	if _, err := io.CopyN(io.MultiWriter(b.deflater, hasher), content, size); err != nil {
		return plumbing.ZeroHash, err
	}
	e.Hash = hasher.Sum()
	b.record(e)
	return e.Hash, b.deflater.Close()
}
