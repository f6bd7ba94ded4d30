package snapshot

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"flotilla.dev/flotilla/fleet/internal/source/tree"
)

var small = Limits{Download: 1 << 16, Unpacked: 1 << 16, File: 1 << 12, Entries: 16}

// inBuilder runs use on a snapshot that is never kept, which spares each input an fsync.
func inBuilder(t *testing.T, dir string, use func(*Builder)) {
	errDone := errors.New("done")
	if _, err := NewStore(dir, 0).Build("group", "name", nil, small, func(b *Builder) error { use(b); return errDone }); !errors.Is(err, errDone) {
		t.Fatal(err)
	}
}

// packOf is a pack of a blob and a delta of it. It is not compressed, so that a mutation changes one thing.
func packOf(base, instructions []byte, byHash bool) []byte {
	pack := bytes.NewBufferString("PACK\x00\x00\x00\x02\x00\x00\x00\x02")
	add := func(kind plumbing.ObjectType, of, content []byte) {
		pack.Write(binary.AppendUvarint([]byte{0x80 | byte(kind)<<4 | byte(len(content)&15)}, uint64(len(content)>>4)))
		pack.Write(of)
		z, _ := zlib.NewWriterLevel(pack, zlib.NoCompression)
		_, _ = z.Write(content)
		_ = z.Close()
	}
	add(plumbing.BlobObject, nil, base)
	if distance := pack.Len() - 12; byHash || distance > 127 {
		hash := plumbing.ComputeHash(plumbing.BlobObject, base)
		add(plumbing.REFDeltaObject, hash[:], instructions)
	} else {
		add(plumbing.OFSDeltaObject, []byte{byte(distance)}, instructions)
	}
	return pack.Bytes()
}

// wantTrueObjects reads every object from the file, and holds it against its hash and the limits.
func wantTrueObjects(t *testing.T, b *Builder) {
	b.cache = newObjectCache(0)
	var total int64
	for _, e := range b.entries {
		total += e.Size
		content, err := b.Read(e.Hash)
		if e.Size > small.File && err != nil {
			continue
		}
		if err != nil || int64(len(content)) > small.File || int64(len(content)) != e.Size || plumbing.ComputeHash(e.Type, content) != e.Hash {
			t.Fatalf("%+v reads as %q, %v", e, content, err)
		}
	}
	if total > small.Unpacked {
		t.Errorf("the objects have %d bytes", total)
	}
}

var (
	seedBase  = []byte("hello, world")
	seedDelta = []byte("\x0c\x08\x91\x07\x05\x03!!!")
)

func FuzzAPackHoldsOnlyTrueObjects(f *testing.F) {
	f.Add(packOf(seedBase, seedDelta, false))
	f.Add(packOf(seedBase, seedDelta, true))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, pack []byte) {
		inBuilder(t, dir, func(b *Builder) {
			if b.AddPack(t.Context(), bytes.NewReader(pack)) == nil {
				wantTrueObjects(t, b)
			}
		})
	})
}

// applyDelta follows gitformat-pack, one byte at a time.
func applyDelta(base, delta []byte) (result []byte, ok bool) {
	r := bytes.NewReader(delta)
	baseSize, baseErr := binary.ReadUvarint(r)
	size, err := binary.ReadUvarint(r)
	for err == nil && r.Len() > 0 && len(result) <= int(small.File) {
		op, _ := r.ReadByte()
		if op < 0x80 {
			if op == 0 || int(op) > r.Len() {
				return nil, false
			}
			result = append(result, make([]byte, op)...)
			_, err = r.Read(result[len(result)-int(op):])
			continue
		}
		var fields [8]byte
		for i := range 7 {
			if op&(1<<i) != 0 && err == nil {
				fields[i], err = r.ReadByte()
			}
		}
		from, length := uint64(binary.LittleEndian.Uint32(fields[:])), cmp.Or(uint64(binary.LittleEndian.Uint32(fields[4:])), 1<<16)
		if from+length > uint64(len(base)) {
			return nil, false
		}
		result = append(result, base[from:from+length]...)
	}
	return result, baseErr == nil && err == nil && baseSize == uint64(len(base)) && size == uint64(len(result)) && size <= uint64(small.File)
}

func FuzzADeltaGivesWhatGitSpecifies(f *testing.F) {
	f.Add(seedBase, seedDelta, false)
	f.Add(seedBase, []byte("\x0c\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x90\x0c"), true)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, base, delta []byte, byHash bool) {
		if len(base) > int(small.File) || len(delta) > int(small.File) {
			t.Skip()
		}
		want, valid := applyDelta(base, delta)
		inBuilder(t, dir, func(b *Builder) {
			// Git makes no delta of or for an empty file.
			if err := b.AddPack(t.Context(), bytes.NewReader(packOf(base, delta, byHash))); err != nil {
				if valid && len(base) > 0 && len(want) > 0 {
					t.Errorf("got %v, want %q", err, want)
				}
				return
			}
			wantTrueObjects(t, b)
			if _, err := b.Size(plumbing.ComputeHash(plumbing.BlobObject, want)); valid && err != nil {
				t.Errorf("%q is not there: %v", want, err)
			}
		})
	})
}

// The input has an entry a line: its type, its name, a space, and its content or target.
func FuzzAnArchiveStaysInsideItselfAndItsLimits(f *testing.F) {
	f.Add("5c/\n0c/Chart.yaml name: c\n2c/link Chart.yaml\n1c/hard c/Chart.yaml\n0c\\t\\a.yaml a\n2c/t/up ../..\n2c/loop loop")
	f.Add("0a one\n0a two\n2b /etc\n0b/c x")
	f.Add("0../a x")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, script string) {
		var archive bytes.Buffer
		packer, contents := tar.NewWriter(&archive), map[string]bool{}
		var lastName, lastContent string
		for line := range strings.SplitSeq(script, "\n") {
			if line == "" {
				continue
			}
			name, rest, _ := strings.Cut(line[1:], " ")
			header := &tar.Header{Typeflag: '0' + (line[0]-'0')%6, Name: name, Linkname: rest}
			if lastName = ""; header.Typeflag == tar.TypeReg {
				header.Size, header.Linkname, lastName, lastContent, contents[rest] = int64(len(rest)), "", name, rest, true
			}
			if packer.WriteHeader(header) != nil {
				t.Skip()
			}
			_, _ = packer.Write([]byte(rest)[:header.Size])
		}
		inBuilder(t, dir, func(b *Builder) {
			layout := b.Layout()
			if layout.AddTar(&archive) != nil || layout.Close() != nil {
				return
			}
			if _, err := b.measure(b.Root, 0, map[plumbing.Hash]extent{}); err != nil {
				return
			}
			wantTrueObjects(t, b)
			files, entries := tree.New(b, b.Root, tree.NewCache(0), nil), int64(-1)
			err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
				entries++
				if content, err := files.ReadFile(name); err == nil && !contents[string(content)] {
					t.Errorf("%s holds %q, which no file of the archive does", name, content)
				}
				return err
			})
			if _, digestErr := files.Digest("."); err != nil || digestErr != nil || entries > small.Entries {
				t.Errorf("got %d entries, %v, %v", entries, err, digestErr)
			}
			if name := path.Clean(strings.ReplaceAll(lastName, `\`, "/")); name != "." && len(lastContent) <= int(small.File) {
				if got, err := files.ReadFile(name); err != nil || string(got) != lastContent {
					t.Errorf("the last file, %q, holds %q, %v", name, got, err)
				}
			}
		})
	})
}
