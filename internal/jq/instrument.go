package jq

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

const (
	meterVariable  = "$__meter"
	chargeFunction = "_charge"
	// maxLiteral bounds a regular expression or a separator.
	maxLiteral = 512
)

// The functions that an expression may call. Those that are left out recurse, or can make gigabytes in one step.
var (
	// selecting functions give a part of their input, a boolean or a number.
	selecting = strings.Fields(`select empty error not recurse path paths getpath first last nth limit skip range isempty
		any all has in IN contains inside startswith endswith index rindex length utf8bytelength type
		arrays objects iterables booleans numbers strings nulls values scalars min max abs floor ceil round`)
	// building functions give at most a few times their input and arguments.
	building = strings.Fields(`keys to_entries from_entries with_entries map map_values del delpaths add flatten reverse
		sort sort_by group_by unique unique_by min_by max_by indices tostring tonumber toboolean tojson fromjson
		ascii_downcase ascii_upcase ltrimstr rtrimstr trimstr ltrim rtrim trim`)
	// withLiteral functions are building ones whose first argument decides their cost. This holds their most arguments.
	withLiteral = map[string]int{"test": 2, "match": 1, "capture": 1, "sub": 2, "split": 1, "join": 1}
)

// instrument rewrites a query so that every value which it builds is charged to the meter.
func instrument(query *gojq.Query) error { return rewrite(reflect.ValueOf(query)) }

// rewrite visits each node of gojq's syntax tree after its children.
func rewrite(v reflect.Value) error {
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			if err := rewrite(v.Index(i)); err != nil {
				return err
			}
		}
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		for _, field := range v.Elem().Fields() {
			if err := rewrite(field); err != nil {
				return err
			}
		}
		switch node := v.Interface().(type) {
		case *gojq.Query:
			return rewriteQuery(node)
		case *gojq.Term:
			return rewriteTerm(node)
		case *gojq.Array:
			node.Query = charged(node.Query)
		case *gojq.String:
			for i, part := range node.Queries {
				if isText := part.Term.Str != nil; !isText {
					node.Queries[i] = charged(part)
				}
			}
		}
	}
	return nil
}

func rewriteQuery(q *gojq.Query) error {
	if len(q.FuncDefs) > 0 || len(q.Imports) > 0 {
		return errors.New("def and import are not available in a path expression")
	}
	switch q.Op {
	case gojq.OpAdd, gojq.OpSub, gojq.OpDiv:
		*q = *charged(new(*q))
	case gojq.OpMul, gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv, gojq.OpUpdateMod, gojq.OpUpdateAlt:
		return fmt.Errorf("the operator %s is not available in a path expression", q.Op)
	}
	return nil
}

func rewriteTerm(t *gojq.Term) error {
	builds := t.Type == gojq.TermTypeObject || t.Type == gojq.TermTypeArray || t.Type == gojq.TermTypeFormat
	if t.Type == gojq.TermTypeFunc {
		var err error
		if builds, err = checkCall(t.Func); err != nil {
			return err
		}
		for i := 0; builds && i < len(t.Func.Args); i++ {
			t.Func.Args[i] = charged(t.Func.Args[i])
		}
	}
	if builds {
		bare := *t
		bare.SuffixList = nil
		*t = gojq.Term{Type: gojq.TermTypeQuery, Query: charged(&gojq.Query{Term: &bare}), SuffixList: t.SuffixList}
	}
	return nil
}

func checkCall(f *gojq.Func) (builds bool, err error) {
	switch most, needsLiteral := withLiteral[f.Name]; {
	case f.Name == "recurse" && len(f.Args) > 0:
	case strings.HasPrefix(f.Name, "$") || slices.Contains(selecting, f.Name):
		return false, nil
	case slices.Contains(building, f.Name):
		return true, nil
	case needsLiteral && len(f.Args) > 0 && len(f.Args) <= most:
		if t := f.Args[0].Term; t == nil || t.Type != gojq.TermTypeString || len(t.SuffixList) > 0 || len(t.Str.Queries) > 0 || len(t.Str.Str) > maxLiteral {
			return false, fmt.Errorf("the first argument of %s must be a plain string of at most %d bytes", f.Name, maxLiteral)
		}
		return true, nil
	}
	return false, fmt.Errorf("the function %s/%d is not available in a path expression", f.Name, len(f.Args))
}

// charged returns "((q) | _charge($__meter))".
func charged(q *gojq.Query) *gojq.Query {
	if q == nil {
		return nil
	}
	return grouped(&gojq.Query{Left: grouped(q), Op: gojq.OpPipe, Right: call(chargeFunction, call(meterVariable))})
}

func grouped(q *gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeQuery, Query: q}}
}

func call(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}
