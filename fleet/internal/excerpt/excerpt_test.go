package excerpt

import "testing"

func TestAnExcerptKeepsToItsLimitAndSplitsNoCharacter(t *testing.T) {
	const limit = 10
	for _, c := range []struct{ text, head, ends string }{
		{"0123456789", "0123456789", "0123456789"},
		{"0123456789a", "0123456...", "01 ... 9a"},
		{"aéééééb", "aééé...", "a ... b"},
		{"éééééé", "ééé...", "é ... é"},
		{"a\xffb", "ab", "ab"},
	} {
		if head, ends := Head(c.text, limit), Ends(c.text, limit); head != c.head || ends != c.ends {
			t.Errorf("%q gives %q and %q, want %q and %q", c.text, head, ends, c.head, c.ends)
		}
	}
}
