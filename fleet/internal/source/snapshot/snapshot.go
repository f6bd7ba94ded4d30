// Package snapshot keeps each revision of a source in one file that never changes.
//
// A file holds compressed Git objects as the server sent them, then an index, then a footer. It may
// build on an earlier snapshot, and then holds only what is new. go-git's own storage does not serve
// here: it cannot keep such thin packs, bound what they unpack to, or be read from two goroutines.
package snapshot

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"flotilla.dev/flotilla/fleet/internal/source/outage"
)

// entry locates one object. Its fields are exported for encoding/binary.
type entry struct {
	Hash plumbing.Hash
	// Base is the object that this one is a delta of, or zero.
	Base plumbing.Hash
	// Offset is where the zlib stream starts. It inflates to Stored bytes, and the object has Size.
	Offset, Stored, Size int64
	Type                 plumbing.ObjectType
}

func byHash(a, b entry) int { return bytes.Compare(a.Hash[:], b.Hash[:]) }

// Snapshot is one revision's objects. It is safe for concurrent use, and holds its file open, so that
// it can be read after the file is deleted. The garbage collector closes the file.
type Snapshot struct {
	// Name is unique in the snapshot's group. Root is its top directory, if it has one.
	Name string
	Root plumbing.Hash
	// Base is the snapshot that this one builds on, or nil. Bytes is the size of this one's own file.
	Base  *Snapshot
	Bytes int64

	file     *os.File
	checksum uint32
	maxFile  int64
	cache    *objectCache
	// entries is in order of hash, except while building has their positions.
	entries  []entry
	building map[plumbing.Hash]int32
	damaged  atomic.Bool

	// The store's lock guards these.
	used, touched time.Time
}

var errAbsent = errors.New("the server did not send it")

func (s *Snapshot) find(hash plumbing.Hash) (*Snapshot, entry, error) {
	for ; s != nil; s = s.Base {
		if s.building != nil {
			if i, ok := s.building[hash]; ok {
				return s, s.entries[i], nil
			}
		} else if i, ok := slices.BinarySearchFunc(s.entries, entry{Hash: hash}, byHash); ok {
			return s, s.entries[i], nil
		}
	}
	return nil, entry{}, fmt.Errorf("object %s: %w", hash, errAbsent)
}

// Size returns an object's size.
func (s *Snapshot) Size(hash plumbing.Hash) (int64, error) {
	_, e, err := s.find(hash)
	return e.Size, err
}

// Read returns an object's content, which the caller must not change.
func (s *Snapshot) Read(hash plumbing.Hash) ([]byte, error) {
	// The index is asked before the cache, which also holds other projects' objects.
	holder, e, err := s.find(hash)
	if err != nil {
		return nil, err
	}
	if e.Size > s.maxFile {
		return nil, TooLarge("the file", s.maxFile)
	}
	if content, ok := s.cache.Get(hash); ok {
		return content, nil
	}
	content, err := holder.inflate(e)
	if err == nil && !e.Base.IsZero() {
		content, err = holder.patch(e.Base, content)
	}
	if err == nil {
		s.cache.offer(hash, content)
	}
	return content, err
}

func (s *Snapshot) patch(base plumbing.Hash, delta []byte) ([]byte, error) {
	content, err := s.Read(base)
	if err != nil {
		return nil, err
	}
	return packfile.PatchDelta(content, delta)
}

// Commits returns the commits of this snapshot's own file whose hash starts with prefix.
func (s *Snapshot) Commits(prefix string) (commits []string) {
	for _, e := range s.entries {
		if e.Type == plumbing.CommitObject && strings.HasPrefix(e.Hash.String(), prefix) {
			commits = append(commits, e.Hash.String())
		}
	}
	return commits
}

// Chain returns the snapshot and those that it builds on, newest first.
func (s *Snapshot) Chain() (chain []*Snapshot) {
	for ; s != nil; s = s.Base {
		chain = append(chain, s)
	}
	return chain
}

func (s *Snapshot) inflate(e entry) ([]byte, error) {
	z := inflaters.Get().(*inflater)
	defer inflaters.Put(z)
	z.buffer.Reset(io.NewSectionReader(s.file, e.Offset, math.MaxInt64-e.Offset))
	content := bytes.NewBuffer(make([]byte, 0, e.Stored))
	if err := z.copy(content, z.buffer, e.Stored); err != nil {
		s.damaged.Store(true)
		return nil, outage.Mark(fmt.Errorf("the copy in %s is damaged, and will be fetched again: %w", s.file.Name(), err))
	}
	return content.Bytes(), nil
}

// inflater is reused, because making one costs more than a small file does.
type inflater struct {
	buffer  *bufio.Reader
	zlib    io.ReadCloser
	scratch []byte
}

var inflaters = sync.Pool{New: func() any {
	return &inflater{buffer: bufio.NewReader(nil), scratch: make([]byte, 32<<10)}
}}

// copy inflates one stream of a known size. It reads no byte past the stream if r is an io.ByteReader.
func (z *inflater) copy(w io.Writer, r io.Reader, size int64) (err error) {
	if z.zlib == nil {
		z.zlib, err = zlib.NewReader(r)
	} else {
		err = z.zlib.(zlib.Resetter).Reset(r, nil)
	}
	if err != nil {
		return err
	}
	// Hiding w's ReadFrom keeps a bytes.Buffer from growing past its exact size.
	n, err := io.CopyBuffer(struct{ io.Writer }{w}, io.LimitReader(z.zlib, size+1), z.scratch)
	if err == nil && n != size {
		err = fmt.Errorf("an object is not of the %d bytes that its header states", size)
	}
	return err
}
