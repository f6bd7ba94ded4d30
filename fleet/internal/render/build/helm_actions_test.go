package build

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyCallsAreRewritten(t *testing.T) {
	const shifted = "(now | dateModify `9613h7m7s`)"
	for text, want := range map[string]string{
		`keys now {{ .keys $now .Values.now "now }} keys" }} {{/* now's keys */}}`: "",
		`{{ range keys .a (dict "|" 1) -}}`:                                        `{{ range keys .a (dict "|" 1)|sortAlpha -}}`,
		`{{ first (.a | keys) | quote }}{{ keys (f .a | g) | uniq }}`:              `{{ first (.a | keys|sortAlpha) | quote }}{{ keys (f .a | g)|sortAlpha | uniq }}`,
		`{{ '"' }}{{now.Year}} {{ date "\"" now }}`:                                `{{ '"' }}{{` + shifted + `.Year}} {{ date "\"" ` + shifted + ` }}`,
	} {
		if want == "" {
			want = text
		}
		if got := shiftClock(sortKeys(text)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestUses(t *testing.T) {
	for text, want := range map[string]uses{
		`.Release.Name now {{ $.Release.Namespace }} {{/* .Capabilities */}}`: {},
		`{{ $r := .Release }}`:               {releaseName: true},
		`{{ index . "Capabilities" }}`:       {capabilities: true},
		`{{ tpl "{{ randAlphaNum 9 }}" . }}`: {probes: onceMore},
		`{{ now }} {{ randInt 0 2 }}`:        {probes: oftenMore, clock: true},
	} {
		var got uses
		if got.addText(text); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestAnyTextSurvivesRewriting(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"{{", "}}", "keys", " ", "(", ")", "|", `"`, "`", "'", `\`, "/*", "*/", "\n", ".a", "é"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		new(uses).addText(text)
		if got := strings.ReplaceAll(sortKeys(text), "|sortAlpha", ""); got != text {
			t.Fatalf("got %q", got)
		}
	})
}
