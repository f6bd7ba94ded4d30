package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Readiness returns the Ready condition, or the zero condition if there is none.
func Readiness(conditions []metav1.Condition) metav1.Condition {
	if ready := meta.FindStatusCondition(conditions, ConditionReady); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}
