package git

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
)

func FuzzRefsAreReadAsGoGitFramesThem(f *testing.F) {
	a, b := strings.Repeat("a", 40), strings.Repeat("B", 40)
	var answer request
	answer.lines(a+" HEAD", a+" refs/heads/main", b+" refs/tags/v1.2.0 peeled:"+a, b+" refs/tags/v1.3.0", a+" refs/tags/v1.3.0^{}")
	f.Add(answer.String()+flush, "1.*")
	f.Add("000eversion 2\n00010004000aERR no0000", "main")
	f.Add("<html>", "HEAD")
	f.Fuzz(func(t *testing.T, answer, revision string) {
		lines, err := newPackets(iotest.OneByteReader(strings.NewReader(answer))).section()
		var want []string
		for reference := pktline.NewScanner(strings.NewReader(answer)); reference.Scan(); {
			if len(reference.Bytes()) == 0 {
				if err != nil || !slices.Equal(lines, want) {
					t.Fatalf("got %q, %v; want %q", lines, err, want)
				}
				break
			}
			if bytes.HasPrefix(reference.Bytes(), []byte("ERR ")) {
				break
			}
			want = append(want, strings.TrimSuffix(string(reference.Bytes()), "\n"))
		}
		if commit, err := parseRefs(lines).Find(revision); err == nil && (!IsCommit(commit) || !strings.Contains(answer, commit)) {
			t.Errorf("%q is at %q", revision, commit)
		}
	})
}

func FuzzAPackArrivesWholeOrWithAnError(f *testing.F) {
	f.Add([]byte("PACK0000ERR \x01\x03"), uint8(3), uint16(30))
	f.Fuzz(func(t *testing.T, pack []byte, size uint8, cut uint16) {
		if len(pack) == 0 {
			t.Skip()
		}
		answer := []byte("0011shallow-info\n" + delimiter + flush + "000dpackfile\n")
		for part := range slices.Chunk(pack, int(size)+1) {
			answer = fmt.Appendf(answer, "0009\x02busy0005\x01%04x\x01%s", len(part)+5, part)
		}
		answer = append(answer, flush...)
		read := func(answer []byte) ([]byte, error) {
			return io.ReadAll(&packStream{packets: newPackets(bytes.NewReader(answer))})
		}
		if got, err := read(answer); err != nil || !bytes.Equal(got, pack) {
			t.Errorf("got %q, %v", got, err)
		}
		if got, err := read(answer[:int(cut)%len(answer)]); err == nil || !bytes.HasPrefix(pack, got) {
			t.Errorf("an answer that broke off gives %q, %v", got, err)
		}
	})
}
