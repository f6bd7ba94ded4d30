package health

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

const widgetKey = keyOneScript + "example.com_Widget"

func says(message string) string {
	return fmt.Sprintf("return {status = 'Suspended', message = '%s'}", message)
}

func TestScriptsAreChosenInArgoCDsOrder(t *testing.T) {
	files, err := ReadScripts(fstest.MapFS{
		"example.com/Widget/health.lua":             {Data: []byte(says("file Widget"))},
		"example.org/Widget/health.lua":             {Data: []byte(says("file of org"))},
		"example.org/Widget/actions/up/health.lua":  {Data: []byte("not read")},
		"_.example.org/_/health.lua":                {Data: []byte(says("file for all"))},
		"example.org/lever/health.lua":              {Data: []byte(says("file lever"))},
		"eu.example.org/Gadget/health.lua":          {Data: []byte(says("file Gadget"))},
		"apps/Deployment/health.lua":                {Data: []byte("\ufeff" + says("file Deployment") + "\r\n")},
		"PersistentVolume/health.lua":               {Data: []byte(says("file volume"))},
		"example.org/Widget/testdata/healthy.yaml":  {},
		"example.org/Sprocket/actions/discover.lua": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	a, err := New(Source{Data: files}, Source{Data: map[string]string{
		widgetKey:                says("split"),
		keyOneScript + "Service": says("core"),
		"resource.customizations.useOpenLibs.example.com_Widget": "true",
		keyAllScripts: fmt.Sprintf(`{example.com/Widget: {health.lua: %q}, example.com/Gadget: {health.lua: %q, health.lua.useOpenLibs: true},
"example.com/*": {health.lua: %q}, "*.com/*": {health.lua: %q}, example.net/Widget: {ignoreDifferences: "jsonPointers: [/spec]"}}`,
			says("joined"), says("joined Gadget"), says("narrow"), says("wide")),
		"ours.yaml": "{version: 1, rules: [{group: example.com, kinds: [Database], checks: [{status: Healthy}]}]}",
	}})
	if err != nil {
		t.Fatal(err)
	}
	for kind, want := range map[string]string{
		"example.com/v1 Widget": "split", "example.com/v1 Gadget": "joined Gadget", "example.com/v1 Other": "narrow", "a.b.com/v1 Other": "wide",
		"example.org/v1 Widget": "file of org", "eu.example.org/v1 Gadget": "file Gadget", "us.example.org/v1 Gadget": "file for all",
		"apps/v1 Deployment": "file Deployment", "v1 PersistentVolume": "file volume", "v1 Service": "core", "example.org/v1 lever": "file lever",
	} {
		wantState(t, a, kind+" | spec: {} | Suspended | "+want)
	}
	wantState(t, a, "example.com/v1 Database | spec: {} | Healthy")
	wantState(t, a, "example.net/v1 Widget | status: {phase: Failed} | Degraded")
}

func TestWhatAScriptMayDo(t *testing.T) {
	for script, want := range map[string]string{
		`hs = {}; hs.status = obj.status.size > 1.5 and "Healthy" or "Degraded"; return hs`:                                                     "Healthy",
		`for _, d in ipairs(obj.status.disks) do return {Status = "Degraded", message = ("%s!"):format(d.name)} end`:                            "Degraded | a!",
		`local os = require("os"); print("x"); return {status = "Missing", message = os.date("!%Y", os.time{year = 2031, month = 5, day = 5})}`: "Missing | 2031",
		`return {status = "Progressing"}`:              "Progressing | says the Lua check",
		`return {status = "Unknown", message = "why"}`: "Unknown | why",
		`return {}`:                   "Degraded | status.phase is Failed",
		`local nothing`:               "Degraded | status.phase is Failed",
		`return {status = "healthy"}`: `Unknown | the status "healthy"`,
		`return {message = "only"}`:   `Unknown | the status ""`,
		`return "Healthy"`:            "Unknown | returns a string",
		"\nreturn obj.spec.size":      "Unknown | health.lua:2",
		`return {status = `:           "Unknown | syntax error",
		`io.open("x")`:                "Unknown | attempt to index",
		`os.exit(0)`:                  "Unknown | attempt to call",
		`os.getenv("HOME")`:           "Unknown | attempt to call",
		`dofile("x")`:                 "Unknown | attempt to call",
		`require("io")`:               "Unknown | cannot load the module io",
		`local function f() return 1 + f() end; f()`:                                             "Unknown | stack overflow",
		`if left then return {} end; left = true; string.rep = nil; return {status = "Healthy"}`: "Healthy",
	} {
		a, _ := New(Source{Data: map[string]string{widgetKey: script}})
		for range 2 {
			wantState(t, a, "example.com/v1 Widget | status: {phase: Failed, size: 2, disks: [{name: a}]} | "+want)
		}
	}
}

func TestAScriptThatRunsAwayHurtsOnlyItsOwnObjects(t *testing.T) {
	for script, want := range map[string]string{
		`while true do pcall(function() while true do end end) end`:         "longer than the limit",
		`("a"):rep(60):find(("a*"):rep(30) .. "b")`:                         "longer than the limit",
		`local s = string.rep("x", 2^33)`:                                   "of memory",
		`local s = "x"; while true do s = s .. s end`:                       "of memory",
		`local t = {}; for i = 1, 1e9 do t[i] = ("x"):rep(1e5) end`:         "of memory",
		`local t = {}; for i = 1, 60 do t[i * 1e6] = i end; while 1 do end`: "the limit",
	} {
		a, err := New(Source{Data: map[string]string{
			widgetKey: "if obj.spec.bad then " + script + " end; return {status = 'Healthy'}", keyOneScript + "example.com_Gadget": says("well"),
		}})
		if err != nil {
			t.Fatal(err)
		}
		wantState(t, a, "example.com/v1 Widget | spec: {bad: true} | Unknown | "+want)
		wantState(t, a, "example.com/v1 Widget | spec: {} | Healthy")
		wantState(t, a, "example.com/v1 Gadget | spec: {} | Suspended | well")
	}
}

func TestAScriptThatAlwaysRunsAwayIsGivenARest(t *testing.T) {
	a, _ := New(Source{Data: map[string]string{widgetKey: `if obj.spec.n < 3 then string.rep("x", 2^33) end; return {status = "Healthy"}`}})
	for n := range 4 {
		wantState(t, a, fmt.Sprintf("example.com/v1 Widget | spec: {\"n\": %d} | Unknown | of memory", n))
	}
}

func TestAKeyThatNamesNoKindOpensNoGate(t *testing.T) {
	for key, value := range map[string]string{keyOneScript + "a_b_C": says(""), "checks.lua": says(""), keyAllScripts: "[health.lua"} {
		a, err := New(Source{Data: map[string]string{key: value}})
		if err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", key, err)
		}
		wantState(t, a, "example.com/v1 Widget | status: {phase: Ready} | Unknown | "+key)
	}
}
