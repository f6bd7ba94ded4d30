package main

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"
)

func FuzzAStringIsReadBackFromYAML(f *testing.F) {
	for _, seed := range append(strings.Fields(`web No oFF NULL ~ = << .inf -.INF .NaN 1 -1 +1 1_000 1. .5 1e3 1E-3 0x1F 0o7 017 0b1 0b-1 1:30 1.2.3 64Mi 1e3a
		2027-01-02 2027-01-02T19:04:17Z - -- --- ... -a ? ?a : :a a: a:b # a#b & * ! | > ' " % @ , [ ] { } a,b a'b \ é`),
		"", " ", " a", "a ", "- a", "? a", "a: b", "a #b", "2027-01-02 19:04:17", "\t", "a\x00\x1b\x7f", "a\u0085b", "a\u2028b", "\ufeffa", "a\u00a0b", "😀",
		"\n", "a\n", "a\n\n", "a\nb", "a\n\n  b\n", " a\nb", "\na", "a \nb", "a\n ", "a\r\nb", "a\n\tb", "#a\n---\n...\n", strings.Repeat("long ", 300)+"key",
	) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) {
			t.Skip("JSON has no such string")
		}
		type tree = map[string][]map[string][][]string
		want := tree{s: {{s: {{s, s}, {s}}}, {s: {{s}}}}}
		text, err := toYAML(want)
		if err != nil {
			t.Fatal(err)
		}
		for version, unmarshal := range map[string]func([]byte, any) error{"v2": yamlv2.Unmarshal, "v3": yamlv3.Unmarshal} {
			var got tree
			if err := unmarshal(text, &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s reads %q (%v) from:\n%s", version, got, err, text)
			}
			// A field of the type string would also take a number.
			var untyped map[string]any
			member, err := toYAML(map[string]string{"a": s, "b": s})
			if err != nil || unmarshal(member, &untyped) != nil || untyped["a"] != s || untyped["b"] != s {
				t.Fatalf("%s reads %#v (%v) from:\n%s", version, untyped, err, member)
			}
		}
	})
}
