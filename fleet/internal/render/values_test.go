package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

func TestValueFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	f := newFixture(t, chartOf(configMap("a", "v: {{ mustToJson .Values.v | quote }}")))
	f.commit(files{"chart/values.yaml": "v: {a: 0}\n---\nv: {b: 0}\n"})
	app := f.app("web", "{path: chart, helm: {valueFiles: [/own.yaml]}}")
	for text, want := range map[string]string{
		"\ufeff# note\r\nv:\r\n  a: 1\r\n":               `{"a":1,"b":0}`,
		"\xff\xfev\x00:\x00 \x001\x00":                   `1`,
		"\n":                                             `{"a":0,"b":0}`,
		"# only\n---\n# comments\n...\n":                 `{"a":0,"b":0}`,
		"---\n# none\n---\nv: {a: 1}\n---\nv: {c: 2}\n":  `{"a":1,"b":0,"c":2}`,
		"v: {a: 1}\n---\nv: {a: null}":                   `{"b":0}`,
		"{\n\t\"v\": {\"a\": 1}\n}":                      `{"a":1,"b":0}`,
		"v:\n  a:\t1\t# tabs\n":                          `{"a":1,"b":0}`,
		"v: {a: 1}\nv: {a: 1}":                           `{"a":1,"b":0}`,
		"base: &base {a: 1, b: 1}\nv: {<<: *base, b: 2}": `{"a":1,"b":2}`,
	} {
		f.commit(files{"own.yaml": text})
		if got := field(f.result(app), "ConfigMap/data/v"); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
	for text, want := range map[string]string{
		"v:\n\ta: 1\n":                      "own.yaml:2: invalid YAML",
		"v:\n  a: 1\nx: 1\nv:\n  b: 2\n":    `own.yaml:4: the key "v" is also on line 1`,
		"x: 1\n---\nv:\n  a: 1\n  a: 2\n":   `own.yaml:5: the key "a" is also on line 4`,
		`{"v": {"a": 1}, "v": {"b": 2}}`:    `own.yaml:1: the key "v" is also on line 1`,
		"v: {a: 1}\n---\n- not a mapping\n": "own.yaml:3: values must be a mapping",
	} {
		f.commit(files{"own.yaml": text})
		f.refused(app, want)
	}
}

func TestLookupsAreAnsweredForOneAppAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, chartOf(`{{ $first := (lookup "v1" "ConfigMap" "shop" "first").data }}`+
		`{{ $second := lookup "v1" "ConfigMap" "shop" (dig "next" "forbidden" ($first | default dict)) }}`+
		configMap("a", `v: {{ required "second is missing" ($second.data).next }}`)))
	app := f.app("web", "path: chart")
	revisions := must(f.Resolve(t.Context(), app, time.Now()))
	inCluster := func(objects map[string]string) (*InCluster, error) {
		return f.RenderInCluster(t.Context(), app, revisions, f.caps, generated.State{}, func(_ context.Context, q generated.Query) ([]byte, error) {
			if next, ok := objects[q.Name]; ok {
				return fmt.Appendf(nil, `{"data": {"next": %q}}`, next), nil
			}
			return nil, errors.New("cannot read " + q.Name)
		})
	}
	for _, value := range []string{"dev", "prod"} {
		if got := field(&Result{Objects: must(inCluster(map[string]string{"first": "second", "second": value})).Objects}, "ConfigMap/data/v"); got != value {
			t.Errorf("got %s, want %s", got, value)
		}
	}
	if _, err := inCluster(map[string]string{"first": "second"}); err == nil || !strings.Contains(err.Error(), "cannot read second") {
		t.Errorf("a failed read gives %v", err)
	}
	f.refused(app, "second is missing")

	f.commit(chartOf(`{{ lookup "v1" "ConfigMap" "shop" (now | date "150405.000000000") | len | printf "# %d" }}`))
	_, err := f.RenderInCluster(t.Context(), app, must(f.Resolve(t.Context(), app, time.Now())), f.caps, generated.State{},
		func(context.Context, generated.Query) ([]byte, error) { return nil, nil })
	if err == nil || !strings.Contains(err.Error(), "still makes new lookups") {
		t.Errorf("lookups without end give %v", err)
	}
}
