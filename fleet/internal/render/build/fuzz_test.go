package build

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"text/template"
)

// A chart's templates are rewritten as text, so Go's own parser is the reference.
func FuzzRewritingATemplateChangesOnlyItsCalls(f *testing.F) {
	f.Add(`keys now {{ range keys .a (dict "|" 1) -}} {{/* now */}}{{ . }}{{ end }}`)
	f.Add("{{ '\"' }}{{now.Year}} {{ first (.a | keys) | print `}} now` }}{{ $k := keys }}{{ $k }}")
	f.Fuzz(func(t *testing.T, text string) {
		type moment struct{ Year int }
		var nows, shifts int
		run := func(text string) (string, error) {
			nows, shifts = 0, 0
			parsed, err := template.New("").Funcs(template.FuncMap{
				"now":        func() moment { nows++; return moment{} },
				"dateModify": func(_ string, m moment) moment { shifts++; return m },
				"keys":       func(...any) []string { return []string{"a"} },
				"sortAlpha":  func(list []string) []string { return list },
				"dict":       func(...any) any { return nil },
				"first":      func(list []string) string { return list[0] },
			}).Parse(text)
			var out strings.Builder
			if err == nil {
				err = parsed.Execute(&out, map[string]any{"a": 1})
			}
			return out.String(), err
		}
		new(uses).addText(text)
		// Here a template has no worker's limits, so it may not loop for long.
		if longLoop.MatchString(text) || strings.Contains(text, "dateModify") {
			t.Skip()
		}
		want, err := run(text)
		if err != nil {
			t.Skip()
		}
		rewritten := shiftClock(sortKeys(text))
		if got, err := run(rewritten); err != nil || got != want || shifts != nows {
			t.Errorf("%q gives %q, %v, with %d of %d clocks shifted; want %q", rewritten, got, err, shifts, nows, want)
		}
	})
}

var longLoop = regexp.MustCompile(`[0-9][0-9a-zA-Z_]|template|block|printf`)

func FuzzARedactedTextHoldsNoSecret(f *testing.F) {
	f.Add("got ", "pass\"word\nsecond line", "word\nsec")
	f.Fuzz(func(t *testing.T, around, one, two string) {
		text := Redact(around+one+two+strconv.Quote(one)+around+two, []string{one, two})
		for _, secret := range []string{one, two} {
			if len(secret) >= minSecret && !strings.Contains(secret, "*") && strings.Contains(text, secret) {
				t.Errorf("%q is in %q", secret, text)
			}
		}
	})
}
