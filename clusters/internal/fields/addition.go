package fields

import (
	"slices"
	"strings"
)

// KeepNothing is the Policy.Kept under which all that people have added is drift.
const KeepNothing = "-"

const (
	// maxKept bounds what is recorded of one object. One with more additions keeps all, also later ones.
	maxKept        = 256
	keepEverything = "*"
)

func (p Policy) keepsAll() bool { return p.Kept == "" || p.Kept == keepEverything }

// Additions lists the fields and items that people have added to the live object, but for those that the
// policy keeps.
func Additions(manifest, live map[string]any, policy Policy) Deviations {
	// Most objects have never been written by hand, which is far cheaper to see than what was written.
	if policy.keepsAll() || !slices.ContainsFunc(managedFields(live), writtenByHand) {
		return nil
	}
	var found Deviations
	for _, x := range extrasOf(start(manifest, live, policy.Ignore), policy, true) {
		if x.fate == added {
			found = append(found, Deviation{Path: x.path[1:], Manager: x.manager, hash: shortHash(x.path)})
		}
	}
	return found
}

func writtenByHand(item any) bool {
	entry, _ := item.(map[string]any)
	manager, _ := entry["manager"].(string)
	return owner{manager: manager, entry: entry}.origin() == fromPerson
}

// Keeping returns the Policy.Kept that covers the additions which an object had before a write, and still has after it.
func Keeping(manifest, before, after map[string]any, ignore Ignore) string {
	policy := Policy{Ignore: ignore, Kept: KeepNothing}
	remaining := Additions(manifest, after, policy)
	if len(remaining) == 0 {
		return KeepNothing
	}
	earlier := map[string]bool{}
	for _, x := range extrasOf(start(manifest, before, ignore), policy, true) {
		earlier[x.path[1:]] = true
	}
	var kept strings.Builder
	for _, addition := range remaining {
		if earlier[addition.Path] {
			kept.WriteString(addition.hash)
		}
	}
	if kept.Len() > maxKept*hashLength {
		return keepEverything
	}
	return KeepNothing + kept.String()
}
