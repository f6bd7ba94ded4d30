// Package jq finds the paths that a user's jq expression selects. Expressions run inside the
// controller, so each has a budget of steps and memory.
package jq

import (
	"fmt"
	"strings"

	"github.com/itchyny/gojq"
)

// maxExpression bounds the text of an expression, and with it the depth of its stack.
const maxExpression = 4 << 10

// Selector is a compiled path expression. It is safe for concurrent use.
type Selector struct{ code *gojq.Code }

// Path is the keys and indexes that lead to a value.
type Path = []any

// Compile refuses an expression whose memory cannot be bounded.
func Compile(expression string) (*Selector, error) {
	if len(expression) > maxExpression {
		return nil, fmt.Errorf("it is longer than the limit of %d KiB; split it into several", maxExpression>>10)
	}
	if strings.Contains(expression, meterVariable) {
		return nil, fmt.Errorf("the variable %s is reserved", meterVariable)
	}
	query, err := gojq.Parse(expression)
	if err != nil {
		return nil, err
	}
	if err := instrument(query); err != nil {
		return nil, err
	}
	code, err := gojq.Compile(call("path", query), gojq.WithVariables([]string{meterVariable}),
		gojq.WithFunction(chargeFunction, 1, 1, func(value any, args []any) any { return args[0].(*meter).charge(value) }))
	if err != nil {
		return nil, err
	}
	return &Selector{code}, nil
}

// Paths returns what the expression selects in a JSON value that holds no int64: see Input. It fails
// only by going over a limit. Any other error ends the list, since that is how jq says that a field is absent.
func (s *Selector) Paths(value any) ([]Path, error) {
	m := newMeter()
	var paths []Path
	for results := s.code.RunWithContext(m, value, m); ; {
		result, _ := results.Next()
		path, found := result.(Path)
		if found {
			m.charge(path)
		}
		if m.err != nil {
			return nil, m.err
		}
		if !found {
			return paths, nil
		}
		paths = append(paths, path)
	}
}

// Input copies a Kubernetes object into the number types that jq takes.
func Input(value any) any {
	switch value := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(value))
		for name, child := range value {
			out[name] = Input(child)
		}
		return out
	case []any:
		out := make([]any, len(value))
		for i, item := range value {
			out[i] = Input(item)
		}
		return out
	case int64:
		return int(value)
	}
	return value
}
