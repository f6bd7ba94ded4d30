package gossip

import (
	"testing"

	"github.com/hashicorp/memberlist"
)

func FuzzOnlyHintsThatWereSentAreHeard(f *testing.F) {
	f.Add([]byte(hintPrefix+"repo https://git.example/a"), `{"hintCount": 1}`, `{"address": "a", "sealedHints": ["eA==", "eQ==", ""], "hintCount": 3}`)
	f.Add([]byte("hint2 a"), `{"hintCount": -9223372036854775808}`, `{"sealedHints": ["eA=="], "hintCount": 9223372036854775807}`)
	f.Fuzz(func(t *testing.T, message []byte, before, after string) {
		var heard []string
		keyring, _ := memberlist.NewKeyring(nil, keyOf(1))
		g := &Gossip{keyring: keyring, options: Options{Hinted: func(hint string) { heard = append(heard, hint) }}}
		g.receive(message)
		if len(heard) > 1 || len(heard) == 1 && (hintPrefix+heard[0] != string(message) || len(heard[0]) > MaxHintLength) {
			t.Errorf("heard %q", heard)
		}
		heard = nil
		old, note := ParseNote(before), ParseNote(after)
		g.readHints(old, note)
		if heard != nil {
			t.Errorf("heard %q", heard)
		}
	})
}
