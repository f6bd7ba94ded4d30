package build

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const hookAnnotation = "helm.sh/hook"

var (
	testEvents  = []string{"test", "test-success"}
	otherEvents = []string{
		"pre-install", "post-install", "pre-upgrade", "post-upgrade",
		"pre-rollback", "post-rollback", "pre-delete", "post-delete",
	}
)

// chartObject is an object and where it came from.
type chartObject struct {
	*unstructured.Unstructured
	// file rendered the object as number index of count.
	file         string
	index, count int
	// varying holds the paths of the fields that differed in another render.
	varying [][]string
}

// objects returns the templates' objects in the order of `helm template`, which has the hooks last.
func (h *helmRender) objects(texts map[string]string) ([]*chartObject, error) {
	var all, hooks []*chartObject
	size := 0
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		if size += len(texts[file]); size > 2*MaxOutputBytes {
			return nil, errTooLarge
		}
		objects, err := templateObjects(file, texts[file])
		if err != nil {
			return nil, err
		}
		for i, object := range objects {
			o := &chartObject{Unstructured: object, file: file, index: i, count: len(objects)}
			if events, isHook := object.GetAnnotations()[hookAnnotation]; !isHook {
				all = append(all, o)
			} else if h.keepsHook(events) {
				hooks = append(hooks, o)
			}
		}
	}
	return append(all, hooks...), nil
}

// keepsHook follows Helm, which drops a hook that names an event it does not know.
func (h *helmRender) keepsHook(events string) bool {
	for event := range strings.SplitSeq(strings.ToLower(events), ",") {
		event = strings.TrimSpace(event)
		if !slices.Contains(otherEvents, event) && (h.Options.SkipTests || !slices.Contains(testEvents, event)) {
			return false
		}
	}
	return true
}

var lineNumber = regexp.MustCompile(`^:\d+`)

func isNotes(file string) bool { return strings.HasSuffix(file, "NOTES.txt") }

// templateDocuments cuts a template's output as Helm 4.2 does, which is not quite as YAML would: anything may
// follow a "---", and each document is trimmed, but for the end of the last. It yields each with its offset in the text.
func templateDocuments(file, text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if isNotes(file) {
			return
		}
		rest := strings.TrimPrefix(strings.TrimLeftFunc(text, unicode.IsSpace), "---")
		for more := true; more; {
			offset := len(text) - len(rest)
			var piece string
			piece, rest, more = strings.Cut(rest, "\n---")
			doc := strings.TrimLeftFunc(piece, unicode.IsSpace)
			if offset += len(piece) - len(doc); more {
				doc = strings.TrimRightFunc(doc, unicode.IsSpace)
			}
			if !yield(offset, doc) {
				return
			}
		}
	}
}

func templateObjects(file, text string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for offset, doc := range templateDocuments(file, text) {
		objects, err := parseObjects(file, []byte(doc+"\n"))
		if err != nil {
			return nil, outputError(file, text[:offset], doc)
		}
		all = append(all, objects...)
	}
	return all, nil
}

// outputError parses a faulty document again on the line where it stood, and says that this is a
// line of the output: the template's own lines are other ones.
func outputError(file, before, doc string) error {
	_, err := parseObjects(file, []byte(strings.Repeat("\n", strings.Count(before, "\n"))+doc+"\n"))
	rest := strings.TrimPrefix(fmt.Sprint(err), file)
	line := lineNumber.FindString(rest)
	return fmt.Errorf("%s%s (of its output)%s", file, line, rest[len(line):])
}

func (o *Output) addFromChart(objects []*chartObject) error {
	o.Varying = map[int][][]string{}
	for _, object := range objects {
		if len(object.varying) > 0 {
			o.Varying[len(o.Objects)] = object.varying
		}
		if err := o.add(object.Unstructured); err != nil {
			return err
		}
		o.place(object.Unstructured, object.file)
	}
	return nil
}
