package generator

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// selectRows applies a label selector to parameters, whose keys and values need not be fit for labels.
func selectRows(rows []params, selector *metav1.LabelSelector) ([]params, error) {
	if selector == nil {
		return rows, nil
	}
	requirements := slices.Clone(selector.MatchExpressions)
	for i, r := range requirements {
		switch r.Operator {
		case metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn:
			if len(r.Values) == 0 {
				return nil, fmt.Errorf("matchExpressions[%d]: %s needs values", i, r.Operator)
			}
		case metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist:
			if len(r.Values) > 0 {
				return nil, fmt.Errorf("matchExpressions[%d]: %s takes no values", i, r.Operator)
			}
		default:
			return nil, fmt.Errorf("matchExpressions[%d]: the operator is In, NotIn, Exists or DoesNotExist, not %q", i, r.Operator)
		}
	}
	for key, want := range selector.MatchLabels {
		requirements = append(requirements, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{want}})
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row params) bool {
		flat := flatten(row)
		return slices.ContainsFunc(requirements, func(r metav1.LabelSelectorRequirement) bool {
			value, holds := flat[r.Key]
			holds = holds && (len(r.Values) == 0 || slices.Contains(r.Values, fmt.Sprint(value)))
			return holds != (r.Operator == metav1.LabelSelectorOpIn || r.Operator == metav1.LabelSelectorOpExists)
		})
	}), nil
}
