package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// maxCost bounds one expression, in CEL's units. It is the API server's own limit for a validation rule.
const maxCost = 1_000_000

var environment = sync.OnceValues(func() (*cel.Env, error) {
	object, result := cel.MapType(cel.StringType, cel.DynType), cel.MapType(cel.StringType, cel.StringType)
	return cel.NewEnv(
		cel.Variable("self", object), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(),
		cel.Function("condition", cel.MemberOverload("object_condition", []*cel.Type{object, cel.StringType}, result, cel.BinaryBinding(celCondition))),
		cel.Function("current", cel.MemberOverload("object_current", []*cel.Type{object, cel.DynType}, cel.BoolType, cel.BinaryBinding(celCurrent))),
	)
})

// celCondition gives a stale condition as an absent one, so that no rule can pass on it.
func celCondition(object, kind ref.Val) ref.Val {
	fields, _ := object.Value().(map[string]any)
	c := conditionOf(&unstructured.Unstructured{Object: fields}, fmt.Sprint(kind.Value()))
	if c.stale {
		c = condition{kind: c.kind}
	}
	return types.NewStringStringMap(types.DefaultTypeAdapter, map[string]string{
		"status": c.status, "reason": c.reason, "message": c.message, "cause": c.cause(),
	})
}

// celCurrent is false for a part of the status, such as a nested condition, that names an earlier generation.
func celCurrent(object, part ref.Val) ref.Val {
	fields, _ := object.Value().(map[string]any)
	dated, _ := part.Value().(map[string]any)
	return types.Bool(!behind(dated, &unstructured.Unstructured{Object: fields}))
}

type compiledCheck struct {
	check
	when, message cel.Program
}

func (r *rule) compileChecks() (compiled []compiledCheck, err error) {
	if len(r.Checks) == 0 && !r.Conventions {
		return nil, fmt.Errorf("%s has no checks", r.name)
	}
	allowed := []v1alpha1.HealthCode{v1alpha1.HealthHealthy, v1alpha1.HealthProgressing, v1alpha1.HealthSuspended, v1alpha1.HealthDegraded}
	for i, source := range r.Checks {
		c := compiledCheck{check: source}
		if !slices.Contains(allowed, c.Status) {
			return nil, fmt.Errorf("%s, check %d: status is %q, and must be one of %v", r.name, i+1, c.Status, allowed)
		}
		if c.when, err = compile(cmp.Or(c.When, "true"), cel.BoolType); err != nil {
			return nil, fmt.Errorf("%s, check %d: when: %w", r.name, i+1, err)
		}
		if c.message, err = compile(cmp.Or(c.Message, "''"), cel.StringType); err != nil {
			return nil, fmt.Errorf("%s, check %d: message (an expression, so quote plain text): %w", r.name, i+1, err)
		}
		compiled = append(compiled, c)
	}
	return compiled, nil
}

func compile(expression string, want *cel.Type) (cel.Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(expression)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("line %d, column %d: %s", first.Location.Line(), first.Location.Column()+1, first.Message)
	}
	if !ast.OutputType().IsAssignableType(want) {
		return nil, fmt.Errorf("it gives a %s, not a %s", ast.OutputType(), want)
	}
	return env.Program(ast, cel.CostLimit(maxCost))
}

func (c compiledCheck) run(obj *unstructured.Unstructured) (state v1alpha1.HealthStatus, applies bool, err error) {
	if applies, err = evaluate[bool](c.when, obj); !applies || c.Status == v1alpha1.HealthHealthy {
		return healthy, applies, err
	}
	// A message that fails must not hide the state.
	message, _ := evaluate[string](c.message, obj)
	return v1alpha1.HealthStatus{
		Status: c.Status, Message: cmp.Or(message, strings.Join(strings.Fields(c.When), " "), "it is not healthy yet"),
	}, true, nil
}

func evaluate[T bool | string](program cel.Program, obj *unstructured.Unstructured) (result T, err error) {
	value, _, err := program.Eval(map[string]any{"self": obj.Object})
	if err != nil {
		return result, err
	}
	result, ok := value.Value().(T)
	if !ok {
		return result, fmt.Errorf("the expression gave a %s, not a %T", value.Type().TypeName(), result)
	}
	return result, nil
}
