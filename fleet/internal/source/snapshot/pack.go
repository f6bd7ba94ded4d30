package snapshot

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
)

// packReader knows its position in a pack, which is also the position in the snapshot's file.
type packReader struct {
	r      *bufio.Reader
	offset int64
}

func (p *packReader) Read(b []byte) (int, error) {
	n, err := p.r.Read(b)
	p.offset += int64(n)
	return n, err
}

func (p *packReader) ReadByte() (byte, error) {
	p.offset++
	return p.r.ReadByte()
}

// delta is an object whose hash is not known yet. Its base is entry.Base, or else starts at baseStart.
type delta struct {
	entry
	start, baseStart int64
}

// AddPack adds the objects of a Git pack, whose deltas may be of the base snapshot's objects.
// It must be the only thing added.
func (b *Builder) AddPack(ctx context.Context, pack io.Reader) error {
	stored := io.TeeReader(Capped(pack, "the download", b.limits.Download), appender{b})
	r := &packReader{r: bufio.NewReaderSize(stored, 64<<10)}
	var header struct {
		Magic          [4]byte
		Version, Count uint32
	}
	if err := binary.Read(r, binary.BigEndian, &header); err != nil {
		return err
	}
	if string(header.Magic[:]) != "PACK" || header.Version != 2 {
		return errors.New("the server's answer is not a Git pack of version 2")
	}
	if int64(header.Count) > b.limits.Entries {
		return fmt.Errorf("the download holds %d Git objects, and the limit is %d", header.Count, b.limits.Entries)
	}
	z := inflaters.Get().(*inflater)
	defer inflaters.Put(z)
	var deltas []delta
	hashes := map[int64]plumbing.Hash{}
	for range header.Count {
		d, err := r.header()
		if err == nil {
			err = b.count(d.Stored)
		}
		if err != nil {
			return err
		}
		hasher := plumbing.NewHasher(d.Type, d.Stored)
		if d.Type.IsDelta() {
			deltas = append(deltas, d)
			err = z.copy(io.Discard, r, d.Stored)
		} else if err = z.copy(hasher, r, d.Stored); err == nil {
			d.Hash, d.Size = hasher.Sum(), d.Stored
			hashes[d.start] = d.Hash
			b.record(d.entry)
		}
		if err != nil {
			return err
		}
	}
	// The pack's own checksum adds nothing: every object is hashed, and Build follows the hashes.
	if _, err := io.Copy(io.Discard, r); err != nil {
		return err
	}
	if err := b.flush(); err != nil {
		return err
	}
	return b.resolve(ctx, deltas, hashes)
}

func (p *packReader) header() (delta, error) {
	d := delta{start: p.offset}
	first, err := p.ReadByte()
	if err != nil {
		return d, err
	}
	d.Type, d.Stored = plumbing.ObjectType(first>>4&7), int64(first&15)
	if first&0x80 != 0 {
		rest, err := binary.ReadUvarint(p)
		if err != nil {
			return d, err
		}
		d.Stored |= int64(min(rest, 1<<56)) << 4
	}
	switch d.Type {
	case plumbing.CommitObject, plumbing.TreeObject, plumbing.BlobObject, plumbing.TagObject:
	case plumbing.OFSDeltaObject:
		var distance int64
		distance, err = gitbinary.ReadVariableWidthInt(p)
		d.baseStart = d.start - distance
	case plumbing.REFDeltaObject:
		_, err = io.ReadFull(p, d.Base[:])
	default:
		err = fmt.Errorf("the pack holds an object of the unknown type %d", d.Type)
	}
	d.Offset = p.offset
	return d, err
}

// resolve hashes the deltas. Git sends a base before its deltas, so that one pass is the rule.
func (b *Builder) resolve(ctx context.Context, deltas []delta, hashes map[int64]plumbing.Hash) error {
	for len(deltas) > 0 {
		waiting := deltas[:0]
		for _, d := range deltas {
			if err := ctx.Err(); err != nil {
				return err
			}
			if d.Type == plumbing.OFSDeltaObject {
				d.Base = hashes[d.baseStart]
			}
			_, base, err := b.find(d.Base)
			if err != nil {
				waiting = append(waiting, d)
			} else if hashes[d.start], err = b.addDelta(d.entry, base.Type); err != nil {
				return err
			}
		}
		if len(waiting) == len(deltas) {
			return fmt.Errorf("the pack holds %d deltas whose base the server did not send", len(waiting))
		}
		deltas = waiting
	}
	return nil
}

func (b *Builder) addDelta(e entry, kind plumbing.ObjectType) (plumbing.Hash, error) {
	if e.Stored > b.limits.File {
		return plumbing.ZeroHash, TooLarge("a file", b.limits.File)
	}
	instructions, err := b.inflate(e)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	// A delta starts with the sizes of its base and of its result.
	_, n := binary.Uvarint(instructions)
	size, _ := binary.Uvarint(instructions[max(n, 0):])
	if size > uint64(b.limits.File) {
		return plumbing.ZeroHash, TooLarge("a file", b.limits.File)
	}
	if err := b.count(int64(size)); err != nil {
		return plumbing.ZeroHash, err
	}
	content, err := b.patch(e.Base, instructions)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	e.Type, e.Size, e.Hash = kind, int64(len(content)), plumbing.ComputeHash(kind, content)
	b.cache.offer(e.Hash, content)
	if b.cheapToRead(e) {
		b.record(e)
		return e.Hash, nil
	}
	if _, err := b.write(kind, e.Size, bytes.NewReader(content)); err != nil {
		return plumbing.ZeroHash, err
	}
	return e.Hash, b.flush()
}

// cheapToRead reports whether a delta and its bases take at most a few times the work of the object alone.
// A server chains fifty deltas however large they are, and the cache holds those of only so many files.
func (b *Builder) cheapToRead(e entry) bool {
	// The work is in bytes to inflate. To copy a byte is far less.
	const perDelta, copiesPerByte = 1 << 10, 16
	for budget := 4*e.Size + 64<<10; budget >= e.Stored; {
		if e.Base.IsZero() {
			return true
		}
		budget -= e.Stored + perDelta + e.Size/copiesPerByte
		_, e, _ = b.find(e.Base) // It has just been read.
	}
	return false
}
