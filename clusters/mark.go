package clusters

import "flotilla.dev/flotilla/clusters/internal/mark"

// Mark says which hub, app and operation applied an object.
type Mark = mark.Mark

// ParseMark reads the value of v1alpha1.AnnotationMark.
func ParseMark(value string) (Mark, bool) { return mark.Parse(value) }
