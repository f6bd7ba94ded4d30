package build

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestUses(t *testing.T) {
	for text, want := range map[string]uses{
		`.Release.Name now {{ $.Release.Namespace }} {{/* .Capabilities */}}`: {},
		`{{ $r := .Release }}`:               {releaseName: true},
		`{{ index . "Capabilities" }}`:       {capabilities: true},
		`{{ tpl "{{ randAlphaNum 9 }}" . }}`: {chance: true},
		`{{ now }} {{ randInt 0 2 }}`:        {chance: true},
	} {
		var got uses
		if got.addText(text); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestTheTokensOfAnyTextArePartsOfIt(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"{{", "}}", "keys", " ", "(", ")", "|", `"`, "`", "'", `\`, "/*", "*/", "\n", ".a", "é"})
	rapid.Check(t, func(t *rapid.T) {
		rest := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		new(uses).addText(rest)
		for token := range tokens(rest) {
			var found bool
			if _, rest, found = strings.Cut(rest, token); !found || token == "" {
				t.Fatalf("got the token %q", token)
			}
		}
	})
}
