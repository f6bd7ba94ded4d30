package health

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// evidence gathers what the parts of a status say.
type evidence struct {
	obj *unstructured.Unstructured
	// worst is the gravest thing found, and cause puts it in words.
	worst sense
	cause string
	// whole says that the object as a whole is called good, and not only some part of it.
	whole bool
	// unread is the first phase, state or condition that was not understood.
	unread *unreadField
}

func (e *evidence) add(s sense, cause string) {
	if s > e.worst {
		e.worst, e.cause = s, cause
	}
}

func (e *evidence) passOver(field unreadField) {
	if e.unread == nil || field.main && !e.unread.main {
		e.unread = &field
	}
}

// conventional judges a custom resource by what operators' statuses have in common.
func conventional(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	if name := pausedBy(obj); name != "" {
		return suspended("spec." + name + " is set")
	}
	e := &evidence{obj: obj}
	status := field[map[string]any](obj.Object, "status")
	if phrase := text(obj.Object, "status"); phrase != "" {
		e.readPhase(fieldPath{"status"}, phrase, true)
	}
	e.readFields(fieldPath{"status"}, status)
	e.readCounts(status)
	e.readLabels()
	return unlessOutdated(obj, e.verdict())
}

func (e *evidence) verdict() v1alpha1.HealthStatus {
	switch {
	case e.worst == bad:
		return degraded(e.cause)
	case e.worst == paused:
		return suspended(e.cause)
	case e.worst == busy:
		return progressing(e.cause)
	case e.unread != nil && (e.worst == unclear || e.unread.main && !e.whole):
		return e.unread.advice(e.obj)
	}
	return healthy
}

// pausedBy names the field of the spec that keeps the operator from acting. A suspended schedule
// is no such case: it is as its author wants it.
func pausedBy(obj *unstructured.Unstructured) string {
	for _, name := range []string{"paused", "pause", "suspend", "suspended"} {
		if flag(obj.Object, "spec", name) && !scheduled(obj) {
			return name
		}
	}
	for _, path := range [][]string{{"spec", "updateStrategy", "paused"}, {"spec", "updateStrategy", "rollingUpdate", "paused"}} {
		if flag(obj.Object, path...) {
			return strings.Join(path[1:], ".")
		}
	}
	return ""
}

func scheduled(obj *unstructured.Unstructured) bool {
	spec := field[map[string]any](obj.Object, "spec")
	return spec["schedule"] != nil || spec["schedules"] != nil
}

var (
	// phaseNames end the name of a field that holds a phase. With one of mainPrefixes or none before
	// them, at the top of the status, it is the phase of the whole object.
	phaseNames   = wordSet("phase state status health compliant")
	mainPrefixes = wordSet("current overall printable cluster health resource provisioning lifecycle")
	flagNames    = wordSet("ready available healthy succeeded synced applied passed pass success readyToUse")
	errorNames   = wordSet("error errors errorMessage errorMsg errMsg failureMessage failureReason")
	// elsewhere are words in the names of fields that tell of the past, of a wish, or of other objects.
	elsewhere = wordSet(`history last previous prev old past transition transitions timestamps events log logs desired target expected
		requested spec template provider violations related`)
	// finite end the kinds that run to an end, so that Running is not yet success.
	finite = wordSet("backup restore job run workflow migration snapshot build import export request")
)

// maxDepth is how far below the status the states of parts are looked for.
const maxDepth = 3

func (e *evidence) readFields(at fieldPath, fields map[string]any) {
	top := len(at) == 1
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		words, path, value := wordsOf(name), at.with(name), fields[name]
		if len(words) == 0 || ofElsewhere(name, words) {
			continue
		}
		switch _, isMap := value.(map[string]any); {
		case name == "conditions":
			e.readConditions(path, value, top)
		case errorNames[name] && describeError(value) != "":
			e.add(bad, describeError(value))
		case isMap || isList(value):
			e.readPart(path, value)
		case top && flagNames[name]:
			e.readFlag(path, value)
		case phaseNames[words[len(words)-1]]:
			main := top && (len(words) == 1 || len(words) == 2 && mainPrefixes[words[0]])
			// A number is a count, and an empty text is nothing, unless it is the phase itself.
			if phrase, isText := value.(string); isText && phrase != "" {
				e.readPhase(path, phrase, main)
			} else if value != nil && (name == "phase" || name == "state") {
				e.passOver(unreadField{path: path, value: value, main: main && !isText})
			}
		case strings.HasSuffix(name, "Replicas"):
			e.readFraction(path, value)
		}
	}
}

func ofElsewhere(name string, words []string) bool {
	present := strings.HasPrefix(name, "lastOperation") || name == "transitionStatus"
	return !present && slices.ContainsFunc(words, func(word string) bool { return elsewhere[word] })
}

func isList(value any) bool {
	_, ok := value.([]any)
	return ok
}

func (e *evidence) readPart(at fieldPath, value any) {
	if len(at) > maxDepth+1 {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		e.readFields(at, value)
	case []any:
		for i, item := range value {
			e.readPart(at.with(i), item)
		}
	}
}

func (e *evidence) readPhase(at fieldPath, phrase string, main bool) {
	s, cause := senseOf(phrase), fmt.Sprintf("%s is %s", at, phrase)
	switch word := lastWord(phrase); {
	case main && (word == "running" || word == "started") && finite[lastWord(e.obj.GetKind())] && !scheduled(e.obj):
		s = busy
	case word == "unknown" && at[len(at)-1] == "health":
		// The operator has yet to find out.
		s = busy
	case s == paused && !main:
		// A part may be switched off on purpose.
		s = unclear
	}
	if s == unclear {
		e.passOver(unreadField{path: at, value: phrase, main: main})
		return
	}
	if detail := cmp.Or(text(e.obj.Object, "status", "message"), text(e.obj.Object, "status", "reason")); main && detail != "" {
		cause += ": " + detail
	}
	e.add(s, cause)
	e.whole = e.whole || main && s == good
}

func (e *evidence) readFlag(at fieldPath, value any) {
	switch strings.ToLower(fmt.Sprint(value)) {
	case "true":
		e.add(good, "")
		e.whole = true
	case "false":
		e.add(busy, at.String()+" is false")
	default:
		e.readFraction(at, value)
	}
}

// readFraction reads a count in the form "2/3".
func (e *evidence) readFraction(at fieldPath, value any) {
	phrase, _ := value.(string)
	before, after, _ := strings.Cut(phrase, "/")
	have, haveErr := strconv.Atoi(before)
	want, wantErr := strconv.Atoi(after)
	if haveErr == nil && wantErr == nil && have < want {
		e.add(busy, fmt.Sprintf("%s is %s", at, phrase))
	}
}

func describeError(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case map[string]any:
		return text(value, "message")
	case []any:
		if len(value) > 0 {
			return describeError(value[0])
		}
	}
	return ""
}

// readLabels finds a failure that an operator puts in a label of its own, so that it can be selected.
func (e *evidence) readLabels() {
	labels := e.obj.GetLabels()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if strings.Contains(key, "/") && phaseNames[lastWord(key)] && senseOf(labels[key]) == bad {
			e.add(bad, fmt.Sprintf("its label %s is %s", key, labels[key]))
		}
	}
}

// readCounts compares the numbers of replicas, under the names that the built-in workloads gave them.
func (e *evidence) readCounts(status map[string]any) {
	spec := field[map[string]any](e.obj.Object, "spec")
	wanted, ok := status["desiredReplicas"].(int64)
	if !ok {
		if wanted, ok = spec["replicas"].(int64); !ok {
			wanted = cmp.Or(number(status, "desiredNumberScheduled"), number(status, "replicas"))
		}
	}
	strategy := field[map[string]any](spec, "updateStrategy")
	partly := strategy["partition"] != nil || number(strategy, "rollingUpdate", "partition") > 0 || strategy["type"] == "OnDelete"
	counted := false
	for _, name := range []string{"readyReplicas", "availableReplicas", "numberReady", "numberAvailable", "updatedReplicas", "updatedReadyReplicas", "updatedNumberScheduled"} {
		have, ok := status[name].(int64)
		updated := strings.HasPrefix(name, "updated")
		if ok && updated && !counted {
			// A count of zero is often left out.
			name, have = "readyReplicas", 0
		} else if !ok || updated && partly {
			continue
		}
		if counted = true; have < wanted {
			e.add(busy, fmt.Sprintf("status.%s is %d of %d", name, have, wanted))
		} else if name == "updatedReplicas" && have < number(status, "replicas") {
			e.add(busy, "old replicas are left")
		}
	}
}
