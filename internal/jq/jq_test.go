package jq

import (
	"encoding/json"
	"errors"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/itchyny/gojq"
)

func sample(t *testing.T) (value any) {
	const text = `{"metadata": {"annotations": {"a.io/x": "1", "b.io/y": "2"}}, "data": {"k": "a,b", "web-1": "v"},
		"spec": {"containers": [{"name": "web", "port": 80, "env": [{"name": "A"}, {"name": "B"}]}, {"name": "istio-proxy"}]}}`
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestExpressionsSelectWhatPlainJQSelects(t *testing.T) {
	value := sample(t)
	for _, expression := range []string{
		`.spec.containers[] | select(.name == "web") | .env[]? | select(.name | test("^a"; "i"))`,
		`.spec.containers[] | select(.name | startswith("istio") or IN("x", "y"))`,
		`.spec.containers[] | select(.name as $n | ["web", "db"] | index($n))`,
		`.spec.containers[] | select([.env[]?.name] | any(. == "B")).port`,
		`.spec.containers[] | select(.env // [] | map(.name) | join(",") == "A,B")`,
		`.spec.containers[] | select({name} == {name: "web"} and .port + 1 > 80)`,
		`.metadata.annotations | keys[] as $k | select($k | endswith("/y")) | .[$k]`,
		`.metadata.annotations[.metadata.annotations | to_entries[0].key]`,
		`.data["\(.spec.containers[0].name)-1"], .data[@text "k"], .data."k"`,
		`.data[] | select(split(",") | length == 2)`,
		`.data[] | select(sub("a"; "c") == "c,b")`,
		`.. | .name? | select(. != null)`,
		`first(.spec.containers[]), .spec.containers[1:], .spec.containers[range(2)].name`,
		`.spec.containers[].env[].name`,
		`.data | select(@base64 "x\(.k)" == "xYSxi" and "\("k")" == "k" and -(1 + 1) == -2) | {"k": 1} as {$k} | select($k == 1)`,
		`if .data then .data.k else .spec end`,
	} {
		query, err := gojq.Parse("path(" + expression + ")")
		if err != nil {
			t.Fatal(err)
		}
		var want []Path
		for results := query.Run(value); ; {
			result, _ := results.Next()
			path, found := result.(Path)
			if !found {
				break
			}
			want = append(want, path)
		}
		selector, err := Compile(expression)
		if err != nil {
			t.Errorf("%s: %v", expression, err)
		} else if got, err := selector.Paths(value); err != nil || len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v; want %v", expression, got, err, want)
		}
	}
}

func TestWhatCannotBeBoundedIsRefusedByName(t *testing.T) {
	for expression, want := range map[string]string{
		`.data["x"*2000000000]`:           "the operator *",
		`select(.a[500000000] = 1)`:       "the operator =",
		`select(setpath([500000000]; 1))`: "setpath/2",
		``:                                "", ` # nothing`: "",
		`def f: .; .`:                        "def",
		`until(false; .)`:                    "until/2",
		`recurse(.)`:                         "recurse/1",
		`select(.k | test(.k))`:              "plain string",
		`select(match(""; "g"))`:             "match/2",
		`select(_multiply("x"; 2000000000))`: "_multiply/2",
		`. as $__meter | .a`:                 "reserved",
		strings.Repeat(".a", 3000):           "4 KiB",
	} {
		if _, err := Compile(expression); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %v, want %s", expression, err, want)
		}
	}
}

func TestARunawayExpressionEndsWithinItsBudget(t *testing.T) {
	for expression, want := range map[string]error{
		`.[reduce range(40) as $i ("x"; . + .)]`:                                           errTooLarge,
		`.[reduce range(40) as $i ("x"; "\(.)\(.)")]`:                                      errTooLarge,
		`.[reduce range(40) as $i ("x"; try (. + .) catch "x")]?`:                          errTooLarge,
		`.[reduce range(40) as $i (1; [., .]) | tojson]`:                                   errTooLarge,
		`.[reduce range(40) as $i (1; . as $a | {$a, b: $a}) | @json]`:                     errTooLarge,
		`.[reduce range(90) as $i ("x"; @base64)]`:                                         errTooLarge,
		`.[reduce range(20) as $i ("x"; . + .) | add(limit(99999; range(1e9) as $i | .))]`: errTooLarge,
		`select([range(1e9)])`:                                                             errTooLarge,
		`.a[range(1e9)]`:                                                                   errTooLarge,
		`select(range(1e12) | false)`:                                                      errTooSlow,
	} {
		selector, err := Compile(expression)
		if err != nil {
			t.Fatal(expression, err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = selector.Paths(sample(t))
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; (!errors.Is(err, want) && !errors.Is(err, errTooSlow)) || used > 200 {
			t.Errorf("%s: got %v after %d MiB, want %v", expression, err, used, want)
		}
	}
}
