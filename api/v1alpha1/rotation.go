package v1alpha1

const (
	// AnnotationRotate on an app makes anew what its charts have generated, once for each value that it is
	// given. The value is any text. After RotateOnly it may list objects as NAME or NAME/KEY, with commas.
	AnnotationRotate = "flotilla.dev/rotate"
	// RotateOnly begins that list.
	RotateOnly = " only "
	// AnnotationRotated on an object in a member cluster identifies the rotation that gave it its values.
	AnnotationRotated = "flotilla.dev/rotated"
)
