package review

import (
	"context"
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/diff"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/memo"
	"flotilla.dev/flotilla/fleet/internal/render"
)

const (
	hidden      = "********"
	madeUp      = "(generated)"
	wordsBudget = 32 << 20
	// shortestCopy is the length from which a Secret's value is hidden in other objects too. A shorter one is often a user's name.
	shortestCopy = 6
)

// words holds the runs of letters and digits in some texts, in lower case.
type words map[string]bool

func eachWord(text string) func(func(string) bool) {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func wordsOf(texts ...[]byte) words {
	found := words{}
	for _, text := range texts {
		for word := range eachWord(string(text)) {
			if !found[word] {
				found[strings.Clone(word)] = true
			}
		}
	}
	return found
}

func newWordsCache() *memo.Cache[string, words] {
	const perWord = 64
	return memo.New[string](wordsBudget, func(w words) int { return perWord * (len(w) + 1) })
}

// masker hides one app's secrets, before and after.
//
// A chart can turn a decrypted value into anything, and a plugin tells nobody what it injects. So of
// such an app a line is shown only if each of its words stands in the app's own files, in the clear.
// The same rule keeps generated values out.
type masker struct {
	sides []*rendered
	// opaque says that a side decrypts files, runs a plugin or has a lineage.
	opaque bool
	known  func() []words
	copies *strings.Replacer
}

func (c *comparer) newMasker(ctx context.Context, sides ...*rendered) *masker {
	m := &masker{sides: slices.DeleteFunc(sides, func(r *rendered) bool { return r.Side == nil })}
	var texts []render.Text
	var values []string
	for _, side := range m.sides {
		found := side.reads
		m.opaque, texts, values = m.opaque || found.Decrypts || found.Runs || side.lineage != nil, append(texts, found.Texts...), append(values, secretValues(side.objects)...)
	}
	// The longest goes first, or a value that begins another would leave the rest of that to be read.
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, hidden)
	}
	m.copies = strings.NewReplacer(pairs...)
	m.known = sync.OnceValue(func() []words {
		known := []words{wordsOf([]byte("Helm true false null"))}
		for _, side := range m.sides {
			known = append(append(known, wordsOf([]byte(side.App.Name))), c.clearWords(ctx, side.lineage)...)
			if side.lineage == nil {
				known = append(known, wordsOfSpec(&side.App.Spec))
			}
		}
		return append(known, c.wordsOfFiles(ctx, texts)...)
	})
	return m
}

func secretValues(objects []*unstructured.Unstructured) (values []string) {
	for _, obj := range objects {
		if !isSecret(obj) {
			continue
		}
		if secret, err := generator.ReadSecret(obj); err == nil {
			for _, value := range secret.Data {
				if plain := strings.TrimSpace(string(value)); len(plain) >= shortestCopy {
					values = append(values, plain, base64.StdEncoding.EncodeToString(value))
				}
			}
		}
	}
	return values
}

// redact hides the decrypted values in a name or a message.
func (m *masker) redact(text string) string {
	for _, side := range m.sides {
		text = side.lineage.Redact(side.offline.Redact(text))
	}
	return text
}

func (m *masker) inClear(text string) bool {
	for word := range eachWord(text) {
		if !slices.ContainsFunc(m.known(), func(w words) bool { return w[word] }) {
			return false
		}
	}
	return true
}

// of returns the mask of one object.
func (m *masker) of(ref v1alpha1.ObjectRef) diff.Mask {
	return func(path diff.Path, text string) string {
		switch {
		case len(path) == 0:
			return m.redact(text)
		case ref.Group == "" && ref.Kind == "Secret" && holdsValues(path):
			return hidden
		case identifies(path):
			return m.redact(text)
		case m.varies(ref, path) && !m.opaque && !m.inClear(text):
			return madeUp
		case m.opaque && !m.inClear(text):
			return hidden
		}
		return m.copies.Replace(m.redact(text))
	}
}

// holdsValues reports whether a field of a Secret is one that may. Tools copy the values into annotations.
func holdsValues(path diff.Path) bool {
	if len(path) > 1 && path[0].Key == "metadata" && path[1].Key == "annotations" {
		return !clusters.IsSteering(path.Key())
	}
	return !slices.Contains([]string{"apiVersion", "kind", "metadata", "type", "immutable"}, path[0].Key)
}

// identifies reports whether a field says what an object is or what it runs, which no review can do without.
func identifies(path diff.Path) bool {
	switch at := path.String(); {
	case at == "apiVersion", at == "kind", at == "metadata.name", at == "spec.replicas":
		return true
	case len(path) >= 3 && path[len(path)-1].Key == "image":
		return strings.HasSuffix(strings.ToLower(path[len(path)-3].Key), "containers")
	}
	return false
}

// varies reports whether a chart may have made up a field. It goes by keys alone, since items may have moved.
func (m *masker) varies(ref v1alpha1.ObjectRef, path diff.Path) bool {
	for _, side := range m.sides {
		if side.varies() && len(side.offline.Objects) == 0 {
			return true
		}
		for _, i := range side.offline.Varying {
			if obj := side.offline.Objects[i]; obj.GetKind() == ref.Kind && anyLeadsTo(side.offline.VaryingFields[i], path) && (obj.GetName() == ref.Name || obj.GetName() == "") {
				return true
			}
		}
	}
	return false
}

func anyLeadsTo(prefixes [][]string, path diff.Path) bool {
	return slices.ContainsFunc(prefixes, func(prefix []string) bool {
		for i, step := range prefix {
			if i == len(path) {
				return false
			}
			if _, err := strconv.Atoi(step); step != path[i].Key && (err != nil || !path[i].InList) {
				return false
			}
		}
		return true
	})
}

var checksum = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// isNoise reports whether a field is a label or an annotation that a chart makes anew at every change,
// such as a time. A checksum is none: both renders had the same passwords, so something else has changed.
func (m *masker) isNoise(ref v1alpha1.ObjectRef, f diff.Field) bool {
	n := len(f.Path)
	value, _ := f.After.(string)
	return n > 2 && f.Path[n-3].Key == "metadata" && f.Before != nil && f.After != nil && !checksum.MatchString(value) && m.varies(ref, f.Path)
}

// InClear returns the masker's rule for one app alone: whether each word of a text stands in the clear in its spec or its files, or above it.
func InClear(ctx context.Context, app *v1alpha1.FleetApp, reads render.Inspection, above Lineage) func(text string) bool {
	return newComparer(Options{}, nil).newMasker(ctx, &rendered{Side: &Side{App: app, lineage: above}, reads: reads}).inClear
}
