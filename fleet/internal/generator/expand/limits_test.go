package expand

import (
	"runtime"
	"strings"
	"testing"
)

func run(t *testing.T, source string) (any, error) {
	t.Helper()
	engine, err := New(true, nil)
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := engine.Compile("field", source)
	if err != nil {
		t.Fatal(err)
	}
	return compiled.Render(nil)
}

func TestAHugeResultIsRefusedBeforeItIsMade(t *testing.T) {
	const long = `(repeat 15000 "x")`
	for _, source := range []string{
		`{{ $s := "\\" }}{{ range until 24 }}{{ $s = js $s }}{{ end }}{{ len $s }}`,
		`{{ len (html (repeat 2000000 "<")) }}`,
		`{{ len (urlquery (repeat 2000000 "<")) }}`,
		`{{ wrapWith 1 ` + long + ` ` + long + ` }}`,
		`{{ regexReplaceAll "" ` + long + ` ` + long + ` }}`,
		`{{ mustRegexReplaceAll ".+" ` + long + ` (repeat 15000 "$0") }}`,
		`{{ printf (repeat 15000 "%[1]s") ` + long + ` }}`,
		`{{ $s := repeat 4000000 "x" }}{{ print ` + strings.Repeat("$s ", 60) + `}}`,
		`{{ printf "%900000d" (until 250) }}`,
		`{{ printf "%*d" 900000 (until 250) }}`,
		`{{ untilStep 9223372036854775800 9223372036854775807 4611686018427387904 }}`,
		`{{ seq 9223372036854775800 4611686018427387904 9223372036854775806 }}`,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := run(t, source)
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || !strings.Contains(err.Error(), "larger than 4 MiB") || used > 200 {
			t.Errorf("%s: got %v after %d MiB", source, err, used)
		}
	}
}

func TestALargeResultWithinTheLimitIsMade(t *testing.T) {
	const large = `(repeat 1000000 "x")`
	for source, want := range map[string]string{
		`{{ len (regexReplaceAll "^(x)" ` + large + ` (print "${1}" (repeat 100 "y"))) }}`: "1000100",
		`{{ len (printf "%s-%-20s-%03d" ` + large + ` "a" 7) }}`:                           "1000025",
		`{{ len (wrapWith 100 "\n" ` + large + `) }}`:                                      "1009999",
		`{{ js "a'b" }} {{ html "<" }} {{ urlquery "a b" }} {{ seq 3 }}`:                   `a\'b &lt; a+b 1 2 3`,
	} {
		if got, err := run(t, source); got != want {
			t.Errorf("%s: got %v, %v; want %s", source, got, err, want)
		}
	}
}
