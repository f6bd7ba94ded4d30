package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/rollout/internal/window"
)

// Steps returns a strategy's steps, each with a name. AllAtOnce has one, which selects every app.
func Steps(strategy *v1alpha1.Strategy) []v1alpha1.Step {
	if !strategy.Rolling() {
		return []v1alpha1.Step{{Name: "all"}}
	}
	steps := slices.Clone(strategy.RollingSync.Steps)
	for i := range steps {
		steps[i].Name = cmp.Or(steps[i].Name, strconv.Itoa(i+1))
	}
	return steps
}

// StepOf is the index of the first step that selects an app with these labels, or -1.
func StepOf(steps []v1alpha1.Step, labels map[string]string) int {
	for i := range steps {
		if selects(steps[i].MatchExpressions, labels) {
			return i
		}
	}
	return -1
}

// Validate finds what admission cannot, and names the field.
func Validate(strategy *v1alpha1.Strategy) error {
	names := map[string]bool{}
	for i, step := range Steps(strategy) {
		field := fmt.Sprintf("spec.strategy.rollingSync.steps[%d]", i)
		if names[step.Name] {
			return fmt.Errorf("%s.name: an earlier step is also called %q", field, step.Name)
		}
		names[step.Name] = true
		if _, err := window.Parse(step.Windows); err != nil {
			return fmt.Errorf("%s.windows%w", field, err)
		}
		for j, size := range step.Progression {
			if size.Type == intstr.Int && size.IntVal < 1 {
				return fmt.Errorf("%s.progression[%d]: a wave has at least 1 app", field, j)
			}
		}
	}
	return nil
}

func policyOf(strategy *v1alpha1.Strategy) v1alpha1.RollingSync {
	if !strategy.Rolling() {
		return v1alpha1.RollingSync{}
	}
	return *strategy.RollingSync
}

func selects(expressions []v1alpha1.MatchExpression, labels map[string]string) bool {
	for _, e := range expressions {
		value, exists := labels[e.Key]
		var met bool
		switch e.Operator {
		case metav1.LabelSelectorOpIn:
			met = exists && slices.Contains(e.Values, value)
		case metav1.LabelSelectorOpNotIn:
			met = !exists || !slices.Contains(e.Values, value)
		case metav1.LabelSelectorOpExists:
			met = exists
		case metav1.LabelSelectorOpDoesNotExist:
			met = !exists
		}
		if !met {
			return false
		}
	}
	return true
}

// selectorText is the same however the expressions and their values are ordered.
func selectorText(expressions []v1alpha1.MatchExpression) string {
	parts := make([]string, len(expressions))
	for i, e := range expressions {
		parts[i] = e.Key + " " + strings.ToLower(string(e.Operator))
		if len(e.Values) > 0 {
			parts[i] += " (" + strings.Join(slices.Sorted(slices.Values(e.Values)), ",") + ")"
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

// share is a count, or a percentage of total that rounds down. A percentage above 0 gives at least floor.
func share(size intstr.IntOrString, total, floor int) int {
	if size.Type == intstr.Int {
		return size.IntValue()
	}
	percent, _ := strconv.Atoi(strings.TrimSuffix(size.StrVal, "%"))
	if percent <= 0 {
		return 0
	}
	return max(total*percent/100, floor)
}
