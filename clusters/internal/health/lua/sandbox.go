package lua

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

const (
	chunkName = "health.lua"
	// maxText bounds what a script says.
	maxText = 4 << 10
	// maxCompiled bounds the scripts that a worker keeps.
	maxCompiled = 512
)

// compiled holds scripts by their source.
type compiled map[string]*lua.FunctionProto

// run gives each job a new interpreter, so that no script sees what another has left.
func (c compiled) run(j job) reply {
	state := newSandbox()
	defer state.Close()
	result, err := c.call(state, j)
	if failed, ok := errors.AsType[*lua.ApiError](err); ok {
		return reply{Error: clip(failed.Object.String())}
	} else if err != nil {
		return reply{Error: clip(err.Error())}
	}
	return reply{Result: result}
}

func (c compiled) call(state *lua.LState, j job) (Result, error) {
	if c[j.Source] == nil {
		if len(c) >= maxCompiled {
			clear(c)
		}
		statements, err := parse.Parse(strings.NewReader(j.Source), chunkName)
		if err != nil {
			return Result{}, err
		}
		if c[j.Source], err = lua.Compile(statements, chunkName); err != nil {
			return Result{}, err
		}
	}
	var obj any
	if err := json.Unmarshal(j.Object, &obj); err != nil {
		return Result{}, err
	}
	state.SetGlobal("obj", valueOf(state, obj))
	state.Push(state.NewFunctionFromProto(c[j.Source]))
	if err := state.PCall(0, lua.MultRet, nil); err != nil {
		return Result{}, err
	}
	return resultOf(state.Get(-1))
}

// newSandbox has Lua's libraries, less all that reaches files, the environment or other programs.
func newSandbox() *lua.LState {
	state := lua.NewState(lua.Options{SkipOpenLibs: true, RegistrySize: 256, RegistryMaxSize: 1 << 20, RegistryGrowStep: 1024})
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenTable, lua.OpenString, lua.OpenMath, lua.OpenCoroutine, lua.OpenOs} {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	whole, clock := state.GetGlobal("os"), state.NewTable()
	for _, name := range []string{"time", "date", "difftime", "clock"} {
		clock.RawSetString(name, state.GetField(whole, name))
	}
	state.SetGlobal("os", clock)
	for _, name := range []string{"dofile", "loadfile", "module", "_printregs"} {
		state.SetGlobal(name, lua.LNil)
	}
	state.Register("print", func(*lua.LState) int { return 0 })
	state.Register("require", func(state *lua.LState) int {
		name := state.CheckString(1)
		if !slices.Contains([]string{"os", "string", "table", "math", "coroutine"}, name) {
			state.RaiseError("a health check cannot load the module %s", name)
		}
		state.Push(state.GetGlobal(name))
		return 1
	})
	return state
}

func valueOf(state *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case float64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	case map[string]any:
		table := state.CreateTable(0, len(value))
		// pairs follows this order, so that a script gives the same message each time.
		for _, name := range slices.Sorted(maps.Keys(value)) {
			table.RawSetString(name, valueOf(state, value[name]))
		}
		return table
	case []any:
		table := state.CreateTable(len(value), 0)
		for _, item := range value {
			table.Append(valueOf(state, item))
		}
		return table
	}
	return lua.LNil
}

// resultOf takes the table's keys in any case, as Argo CD does.
func resultOf(value lua.LValue) (Result, error) {
	table, ok := value.(*lua.LTable)
	if !ok && value != lua.LNil {
		return Result{}, fmt.Errorf("it returns a %s, and must return a table with status and message", value.Type())
	}
	result := Result{None: true}
	if ok {
		table.ForEach(func(key, value lua.LValue) {
			switch result.None = false; strings.ToLower(key.String()) {
			case "status":
				result.Status = clip(lua.LVAsString(value))
			case "message":
				result.Message = clip(lua.LVAsString(value))
			}
		})
	}
	return result, nil
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxText)], "") }
