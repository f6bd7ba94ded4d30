package health

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// NotUnderstood starts the message of an object whose status needs a rule.
const NotUnderstood = "its status is not understood"

// fieldPath leads to a field by names and list indexes.
type fieldPath []any

func (p fieldPath) with(step any) fieldPath { return append(slices.Clip(p), step) }

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// String gives the path as CEL takes it.
func (p fieldPath) String() string {
	var path strings.Builder
	for _, step := range p {
		if name, isName := step.(string); isName && identifier.MatchString(name) {
			path.WriteString("." + name)
		} else {
			path.WriteString("[" + literal(step) + "]")
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func literal(value any) string {
	phrase, isText := value.(string)
	if !isText {
		return fmt.Sprint(value)
	}
	quoted := strconv.Quote(phrase)
	return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], "'", `\'`) + "'"
}

// unreadField is a phase or a condition whose sense is not known.
type unreadField struct {
	path  fieldPath
	value any
	// condition is set if value holds conditions.
	condition condition
	// main says that it is the phase of the whole object.
	main bool
}

// advice gives, on one line, a rule that takes the present value for Healthy.
func (f unreadField) advice(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	const longest = 100
	what, when := fmt.Sprintf("%s is %v", f.path, f.value), fmt.Sprintf("self.%s == %s", f.path, literal(f.value))
	phrase, _ := f.value.(string)
	switch c := f.condition; {
	case c != condition{} && len(f.path) == 2:
		what, when = fmt.Sprintf("the condition %s is %s", c.kind, literal(c.status)), fmt.Sprintf("self.condition(%s).status == %s", literal(c.kind), literal(c.status))
	case c != condition{}:
		what = fmt.Sprintf("%s of %s is %s", c.kind, f.path, literal(c.status))
		when = fmt.Sprintf("self.%s.exists(c, c.type == %s && c.status == %s)", f.path, literal(c.kind), literal(c.status))
	case len(phrase) > longest:
		phrase = strings.ToValidUTF8(phrase[:longest], "")
		what, when = fmt.Sprintf("%s is %s…", f.path, phrase), fmt.Sprintf("self.%s.startsWith(%s)", f.path, literal(phrase))
	}
	kind := obj.GroupVersionKind()
	return v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown, Message: fmt.Sprintf(
		"%s: %s. If that is healthy, put this rule under a new key of the ConfigMap %s: {version: 1, rules: [{group: %q, kinds: [%s], checks: [{when: %q, status: Healthy}]}]}",
		NotUnderstood, what, ConfigMap, kind.Group, kind.Kind, when)}
}
