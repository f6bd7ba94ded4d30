package snapshot

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
)

func TestAFileAtTheEndOfALongChainOfDeltasCostsAFewTimesItsSize(t *testing.T) {
	const files, size = 40, 127 * 300
	pack := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), files))
	z := zlib.NewWriter(nil)
	var contents [][]byte
	for i := range files {
		content := bytes.Repeat(fmt.Appendf(nil, "%3d", i), size/3)
		kind, base, stored := plumbing.BlobObject, []byte(nil), content
		if i > 0 {
			// This delta takes nothing from its base.
			hash := plumbing.ComputeHash(plumbing.BlobObject, contents[i-1])
			kind, base, stored = plumbing.REFDeltaObject, hash[:], binary.AppendUvarint(binary.AppendUvarint(nil, size), size)
			for part := range slices.Chunk(content, 127) {
				stored = append(append(stored, 127), part...)
			}
		}
		pack.Write(append(binary.AppendUvarint([]byte{0x80 | byte(kind)<<4 | byte(len(stored)&15)}, uint64(len(stored)>>4)), base...))
		z.Reset(pack)
		_, _ = z.Write(stored)
		_ = z.Close()
		contents = append(contents, content)
	}
	limits := Limits{Download: 1 << 24, Unpacked: 1 << 24, File: 1 << 20, Entries: 100}
	s, err := NewStore(t.TempDir(), 0).Build("group", "name", nil, limits, func(b *Builder) error { return b.AddPack(t.Context(), pack) })
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range contents {
		s.cache.Clear()
		got, err := s.Read(plumbing.ComputeHash(plumbing.BlobObject, want))
		if err != nil || !bytes.Equal(got, want) {
			t.Fatalf("file %d reads as %.20q, %v", i, got, err)
		}
		if read := s.cache.Spent() / size; read > 8 {
			t.Errorf("file %d takes the reading of %d", i, read)
		}
	}
}
