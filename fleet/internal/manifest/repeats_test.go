package manifest

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWhatWouldLoseAnObjectIsRefusedWithItsLine(t *testing.T) {
	const item = "apiVersion: v1\n  kind: Secret\n  metadata: {name: a}\n"
	for text, want := range map[string]string{
		first + second:                                                      "a.yaml:8: a second apiVersion",
		clean + "\ufeff" + first:                                            "a.yaml:14: a second kind",
		second + "metadata: {name: c}\n":                                    "a.yaml:5: a second metadata",
		"kind: List\nitems:\n- " + item + "  " + item:                       "a.yaml:6: a second apiVersion",
		"kind: List\nitems:\n- " + item + "items: []\n":                     "a.yaml:6: a second items",
		"kind: List\nitem:\n- " + item:                                      `a.yaml:2: a list has no field "item"`,
		second + "args: [a,\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> other\n]": "a.yaml:6: a merge conflict",
		"{\"kind\":\n\"Caf\xe9\"}":                                          "a.yaml:2: the text is not UTF-8",
		"k\x00i\x00":                                                        "a.yaml:1: the text is not UTF-8",
	} {
		if _, err := Objects("a.yaml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAFileGivesAllOfItsObjectsOrAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count, text, whole := rapid.IntRange(1, 4).Draw(t, "objects"), "", true
		for i := range count {
			lines := []string{"apiVersion: v1\n", "kind: " + rapid.SampledFrom([]string{"Secret", "Service"}).Draw(t, "kind") + "\n",
				fmt.Sprintf("metadata:\n  name: o%d\n  labels: {a: b, a: c}\n", i), "data:\n  text: |\n    kind: none\n"}
			separator := rapid.SampledFrom([]string{"---\n", "---\n", "", "\n", "# ---\n", " ---\n", "--\n", "\u2014\n"}).Draw(t, "separator")
			if i > 0 {
				text, whole = text+separator, whole && separator == "---\n"
			}
			text += strings.Join(rapid.Permutation(lines).Draw(t, "order"), "")
		}
		text = strings.ReplaceAll("# top\n"+text, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end"))
		if objects, err := Objects("a.yaml", []byte(text)); (err == nil && len(objects) != count) || (err != nil && whole) {
			t.Fatalf("%q gives %d objects, %v", text, len(objects), err)
		}
	})
}

func TestIntendedName(t *testing.T) {
	for name, want := range map[string]string{
		"a/b.yaml": "a/b.yaml", "B.YAML": "B.yaml", "b.Yml": "b.yml", "b.yaml.TXT": "b.yaml", "b.yaml ": "b.yaml", "b.JSON": "b.json", "b.ymal": "b.yaml",
		"b.yaml.bak": "", "notes.txt": "", "a.yaml/b": "", "yaml": "",
	} {
		if got := IntendedName(name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestASyntaxErrorNamesWhatIsHardToSee(t *testing.T) {
	for text, want := range map[string]string{
		clean + "data:\n\ta: b\n":         "not tabs",
		clean + "data:\u00a0x\ntype: a\n": "line 13 has a no-break space",
		"```yaml\n" + clean:               "Markdown fence",
	} {
		if _, err := Objects("a.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
