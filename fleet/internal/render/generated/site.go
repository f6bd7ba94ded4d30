package generated

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// site is a Place in a traced render, with what it takes to read the value there in another object.
type site struct {
	Place
	marker *marker
	// object is number index of the render.
	object *unstructured.Unstructured
	index  int
	field  field
	// layers lead from the field's text to the value. Base64 is decoded between one and the next.
	layers []layer
}

// layer says where in a text something stands.
type layer struct {
	// text is the whole, as it was traced.
	text string
	// label is an expression for the word and the punctuation just before. It is empty if nothing but
	// space surrounds the thing.
	label string
	// above is the text before it, and next what follows it: one byte, blank, or nothing at the end.
	above, next string
}

// aboveBytes is how much of the text before a value tells it from others with the same label.
const aboveBytes = 160

// locate calls found for each marker among the matches in a text.
func locate(text string, matches []match, inList bool, outer []layer, found func(*marker, []layer)) {
	var before []byte
	var sizes []int
	done := 0
	for i, each := range matches {
		before = append(before, text[done:each.start]...)
		done = each.end
		l := layer{text: text, above: string(before[max(0, len(before)-aboveBytes):]), next: text[done:min(done+1, len(text))]}
		if i+1 < len(matches) && matches[i+1].start == done {
			l.next = blank
		}
		switch {
		case !inList && strings.TrimSpace(text[:each.start]) == "" && strings.TrimSpace(text[done:]) == "":
		case each.marker != nil && each.marker.pem != "":
			l.label = "-----BEGIN [A-Z ]*" + each.marker.pem + "-----"
		default:
			l.label = labelOf(l.above, sizes)
		}
		layers, size := append(slices.Clip(outer), l), each.end-each.start
		if each.marker != nil {
			found(each.marker, layers)
			size = each.marker.size
		}
		locate(each.decoded, each.inner, false, layers, found)
		before, sizes = append(before, blank...), append(sizes, size)
	}
}

var lastWord = regexp.MustCompile(`[\w.-]*[^\w\n]*$`)

// labelOf takes the sizes of the values that the blanks before it stand for.
func labelOf(above string, sizes []int) string {
	lead := lastWord.FindString(above)
	label := `(?m)^`
	if word := strings.TrimLeft(lead, ".-"); word != "" && (isBase64(word[0]) || word[0] == '_') {
		label = `(?m)(?:^|[^\w.-])`
	}
	pieces := strings.Split(lead, blank)
	sizes = sizes[max(0, len(sizes)-len(pieces)+1):]
	label += regexp.QuoteMeta(pieces[0])
	for i, piece := range pieces[1:] {
		if piece == "" && i < len(sizes) {
			label += fmt.Sprintf(".{%d}", sizes[i])
		} else {
			label += ".+?" + regexp.QuoteMeta(piece)
		}
	}
	return label
}

// reading is a text that may be the value of a site.
type reading struct {
	text string
	// spot tells the readings of one field apart, and score how well what is before it fits.
	spot  string
	score int
}

// read returns what may be the site's value in the same field of another object. known is a likely value, or empty.
func (s *site) read(text, known string) []reading {
	readings := []reading{{text: text}}
	for i, l := range s.layers {
		var inner []reading
		for _, outer := range readings {
			last := i == len(s.layers)-1
			for _, at := range l.starts(outer.text) {
				r := reading{spot: outer.spot + " " + strconv.Itoa(at[1]), score: outer.score + likeness(l.above, outer.text[:at[1]])}
				if last {
					r.text = l.value(outer.text, at, s.marker, known)
				} else {
					r.text, _ = leadingBase64(strings.TrimSpace(outer.text[at[1]:]))
				}
				if r.text != "" {
					inner = append(inner, r)
				}
			}
		}
		readings = inner
	}
	return readings
}

// starts returns the offsets of each label in a text, and of what follows it.
func (l layer) starts(text string) [][]int {
	if l.label == "" {
		return [][]int{{0, 0}}
	}
	label, err := regexp.Compile(l.label)
	if err != nil {
		return nil // The text is binary.
	}
	starts := label.FindAllStringIndex(text, -1)
	if strings.HasPrefix(l.label, "-----") {
		for _, at := range starts {
			at[1] = at[0]
		}
	}
	return starts
}

var pemBlock = regexp.MustCompile(`(?s)^-----BEGIN.*?-----END [A-Z ]+-----`)

// value returns the value that starts at at[1], after a label at at[0]. It is empty if there is none.
func (l layer) value(text string, at []int, m *marker, known string) string {
	rest := text[at[1]:]
	switch {
	case l.label == "" && m.pem != "":
		return rest
	case l.label == "":
		before, after, _ := strings.Cut(l.text, m.text)
		if rest = strings.TrimSuffix(strings.TrimPrefix(rest, before), after); slices.Contains(spellings(known), rest) {
			return known
		}
		return rest
	case m.pem != "":
		var block strings.Builder
		for line := range strings.Lines(strings.ReplaceAll(pemBlock.FindString(rest), `\n`, "\n")) {
			block.WriteString(strings.TrimSpace(line) + "\n")
		}
		return block.String()
	}
	line, _, _ := strings.Cut(rest, "\n")
	value, length := l.cut(line, m.size, known)
	// What the chart still writes after the same label is a setting, and not this value.
	if strings.Contains(l.text+"\n", (text + "\n")[at[0]:at[1]+length+1]) {
		return ""
	}
	return value
}

// cut finds the end of the value with which a line begins, and undoes its quoting.
func (l layer) cut(line string, size int, known string) (value string, length int) {
	endsAt := func(i int) bool {
		if l.next == "" || l.next == "\n" {
			return i == len(line)
		}
		return i <= len(line) && (l.next == blank || strings.HasPrefix(line[i:], l.next))
	}
	for _, spelling := range spellings(known) {
		if strings.HasPrefix(line, spelling) && endsAt(len(spelling)) {
			return known, len(spelling)
		}
	}
	if quoted, err := strconv.QuotedPrefix(`"` + line); err == nil && l.next == `"` {
		value, _ = strconv.Unquote(quoted)
		return value, len(quoted) - len(`""`)
	}
	if size > 0 && endsAt(size) {
		return line[:size], size
	}
	for i := 1; i <= len(line); i++ {
		if endsAt(i) && l.next != blank {
			return line[:i], i
		}
	}
	return "", 0
}

// spellings returns a value as it is, and as charts escape it.
func spellings(value string) []string {
	if value == "" {
		return nil
	}
	quoted := strconv.Quote(value)
	inJSON, _ := json.Marshal(value) // A string always can be.
	return []string{value, quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]), strings.ReplaceAll(value, "'", "''")}
}

func commonSuffix[T comparable, S ~[]T](a, b S) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// likeness is the length of the end that a text shares with what is above a value.
func likeness(above, text string) int {
	return commonSuffix([]byte(above), []byte(text[max(0, len(text)-aboveBytes):]))
}

// rank is lower for a site that shows its value more plainly.
func (s *site) rank() (rank int) {
	if s.Label != "" {
		rank += 2
	}
	if !s.field.secret {
		rank++
	}
	return rank
}

var (
	metadataPath    = regexp.MustCompile(`[mM]etadata/(annotations|labels)/|/pod(Annotations|Labels)/`)
	podMetadataPath = regexp.MustCompile(`/([a-zA-Z]*[tT]emplate/metadata|podMetadata)/(annotations|labels)/|/pod(Annotations|Labels)/`)
)

func (s *site) inSecret() bool      { return s.field.secret }
func (s *site) inMetadata() bool    { return metadataPath.MatchString(s.Path) }
func (s *site) inPodMetadata() bool { return podMetadataPath.MatchString(s.Path) }

// namesRun reports whether the value names something that runs once, so that a new name runs it again.
func (s *site) namesRun() bool {
	annotations := s.object.GetAnnotations()
	hook := annotations["helm.sh/hook"]+annotations["argocd.argoproj.io/hook"] != "" && s.Object.Kind != "Secret"
	return s.Path == "/metadata/name" && (s.Object.Kind == "Job" || s.Object.Kind == "Pod" || hook)
}

// installedOnce reports whether the object is one that no later sync writes again.
func (s *site) installedOnce() bool {
	events := s.object.GetAnnotations()["helm.sh/hook"]
	return strings.Contains(events, "install") && !strings.Contains(events, "upgrade")
}

func (s *site) query() Query {
	return Query{APIVersion: s.object.GetAPIVersion(), Kind: s.Object.Kind, Namespace: s.Object.Namespace, Name: s.object.GetName(), Rendered: true}
}

// readable reports whether the object's name is known before its values are.
func (s *site) readable() bool {
	return s.object.GetName() != "" && !strings.Contains(s.Object.Name+s.Object.Namespace, blank)
}
