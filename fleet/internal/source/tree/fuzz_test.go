package tree

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func FuzzADirectoryHoldsPlainNamesAndSurvivesEncoding(f *testing.F) {
	hash := "\x00" + strings.Repeat("h", 20)
	f.Add([]byte("100644 a b" + hash + "40000 dir" + hash + "120000 link" + hash + "160000 module" + hash))
	f.Add([]byte("100644 .." + hash))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := Decode(data)
		if err != nil {
			return
		}
		for i, e := range entries {
			// Git's names need not be UTF-8.
			if name := strings.ToValidUTF8(e.Name, "?"); !fs.ValidPath(name) || name == "." || strings.Contains(name, "/") || i > 0 && entries[i-1].Name >= e.Name {
				t.Fatalf("got %q", entries)
			}
		}
		if again, err := Decode(Encode(slices.Clone(entries))); err != nil || !slices.Equal(again, entries) {
			t.Errorf("%q comes back as %q, %v", entries, again, err)
		}
	})
}
