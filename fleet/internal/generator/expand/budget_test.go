package expand

import (
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestWhatATemplateBuildsOnTheWayIsBounded(t *testing.T) {
	// Each map is small when it is changed, and the outermost doubles with every round.
	const grown = `{{ $top := dict }}{{ $d := $top }}{{ range 60 }}{{ $e := dict }}{{ $_ := set $d "a" $e }}{{ $_ := set $d "b" $e }}{{ $d = $e }}{{ end }}`
	for _, c := range []struct{ field, source string }{
		{"spec.templatePatch", `{{ $s := repeat 1000000 "a b" }}{{ range 90000 }}{{ $s }}{{ end }}`},
		{"spec.templatePatch", `{{ join (repeat 1000000 "x") (until 100000) }}`},
		{"field", `{{ define "t" }}{{ $kept := repeat 4000000 "x" }}{{ template "t" }}{{ end }}{{ template "t" }}`},
		{"field", `{{ $d := dict }}{{ range 90000 }}{{ $e := dict }}{{ $_ := set $d "next" $e }}{{ $_ := set $e "text" (repeat 3000000 "x") }}{{ $d = $e }}{{ end }}`},
		{"field", grown + `{{ $top }}`},
		{"field", grown + `{{ toJson $top }}`},
		{"field", `{{ until 400000 | uniq }}`},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := render(true, c.field, c.source, nil)
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || used > 600 {
			t.Errorf("%s: got %v after %d MiB", c.source, err, used)
		}
	}
}

func TestAListOfAThousandClustersCanBeBuiltInALoop(t *testing.T) {
	clusters := make([]any, 1000)
	for i := range clusters {
		clusters[i] = map[string]any{"server": strings.Repeat("x", 500)}
	}
	got, err := render(true, "field", `{{ $all := list }}{{ range .clusters }}{{ $all = append $all . }}{{ end }}{{ len $all }}`, Params{"clusters": clusters})
	if got != "1000" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestABudgetEndsByTimeAndByOutput(t *testing.T) {
	for want, err := range map[string]error{
		"limit of 5 s":     (&budget{began: time.Now().Add(-maxTime - time.Second)}).charge(0),
		"limit of 30 s":    (&budget{began: time.Now().Add(-time.Second), spent: maxSetTime}).end(""),
		"limit of 192 MiB": (&budget{began: time.Now(), output: maxSetOutput}).end("x"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
