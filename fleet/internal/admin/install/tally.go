package install

import (
	"slices"
	"strings"

	"flotilla.dev/flotilla/fleet/internal/excerpt"
)

// tally gathers problems so that each is told once, with some of the objects that have it.
type tally struct {
	order []*shared
	byKey map[string]*shared
}

type shared struct {
	Problem
	subjects []string
}

// add takes problems of the same key for one. The first gives the words.
func (t *tally) add(subject, key string, p Problem) {
	s := t.byKey[key]
	if s == nil {
		if s = (&shared{Problem: p}); t.byKey == nil {
			t.byKey = map[string]*shared{}
		}
		t.byKey[key], t.order = s, append(t.order, s)
	}
	s.subjects = append(s.subjects, subject)
}

func (t *tally) problems() (problems []Problem) {
	const named = 3
	for _, s := range t.order {
		who := excerpt.List(slices.Compact(s.subjects), named)
		problems = append(problems, Problem{who + ": " + s.What, s.Fix})
	}
	return problems
}

// without takes the names out of a message by which it differs from its siblings'.
func without(message string, names ...string) string {
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(` :,/"`, r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return slices.Contains(names, word) }), " ")
}
