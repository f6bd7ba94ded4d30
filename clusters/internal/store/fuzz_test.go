package store

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// Damage aims at the start of a page, where its header and the places of its values are.
func FuzzADamagedFileGivesTrueValuesOrNone(f *testing.F) {
	want, path := values(40), filepath.Join(f.TempDir(), "dev.db")
	var whole []byte
	for page := range uint8(8) {
		f.Add(page, uint8(10), []byte{0xff, 0x7f})
		f.Add(page, uint8(20), []byte{1})
	}
	f.Fuzz(func(t *testing.T, page, offset uint8, damage []byte) {
		if whole == nil {
			s := open(t, path)
			publish(t, s, "7", want)
			s.Close()
			var err error
			whole, err = os.ReadFile(path)
			must(t, err)
			whole = whole[:len(bytes.TrimRight(whole, "\x00"))/smallPage*smallPage+smallPage]
		}
		file := bytes.Clone(whole)
		copy(file[int(page)%(len(file)/smallPage)*smallPage+int(offset):], damage)
		path := filepath.Join(t.TempDir(), "dev.db")
		must(t, os.WriteFile(path, file, 0o600))
		s := open(t, path)
		defer s.Close()
		if s.Table("kind") != nil || bytes.Equal(file, whole) {
			check(t, s, "7", want)
		}
	})
}
