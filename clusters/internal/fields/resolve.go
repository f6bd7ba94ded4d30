package fields

import (
	"regexp"
	"slices"
	"strings"
)

var subscript = regexp.MustCompile(`\[[^\]]*\]`)

// Resolve looks for the least that must be done otherwise for the server to accept an update that it has
// refused as invalid, naming the given fields. Either something beside them that the manifest lacks must go,
// such as the other member of a one-of, or an item whose name is taken; or something that a person added
// cannot be removed. accepts is the server's dry run. If the fault is the manifest's own, it is called at
// most three times, and found is false.
func (u Update) Resolve(refused []string, accepts func(Update) bool) (resolved Update, found bool) {
	fields := make([]string, len(refused))
	for i, name := range refused {
		fields[i] = "." + subscript.ReplaceAllString(name, "")
	}
	var named, beside, removals []int
	for i, x := range u.extras {
		switch {
		case x.fate == added, x.fate == outdated:
			removals = append(removals, i)
		case x.fate != suspect, x.guarded && !slices.Contains(fields, x.field):
		case slices.ContainsFunc(fields, func(field string) bool { return atOrBelow(field, x.field) || atOrBelow(x.field, field) }):
			named = append(named, i)
		case slices.ContainsFunc(fields, func(field string) bool { return parentOf(field) == parentOf(x.field) }):
			beside = append(beside, i)
		}
	}
	if len(beside) > 0 {
		beside = append(beside, named...)
	}
	works := func(reversed []int) bool {
		u.reversed = reversed
		return accepts(u)
	}
	for _, group := range [][]int{named, beside, removals} {
		if len(group) > 0 && works(group) {
			u.reversed = fewest(nil, group, works)
			return u, true
		}
	}
	return Update{}, false
}

func parentOf(field string) string { return field[:strings.LastIndexByte(field, '.')] }

// fewest returns a least part of candidates that works together with given. All of them do.
// It asks about twice the logarithm of their number for each that it returns.
func fewest(given, candidates []int, works func([]int) bool) []int {
	if len(candidates) == 1 {
		return candidates
	}
	first, second := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	for _, half := range [][]int{first, second} {
		if works(slices.Concat(given, half)) {
			return fewest(given, half, works)
		}
	}
	first = fewest(slices.Concat(given, second), first, works)
	return slices.Concat(first, fewest(slices.Concat(given, first), second, works))
}
