package generated

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
)

const (
	// shortestMarker is the length from which a text is not met by chance, and usualMarker the least that is made.
	shortestMarker = 6
	usualMarker    = 10
	// deepestEncoding is how many layers of base64 a marker is sought under.
	deepestEncoding = 3
	// blank stands for a marker in the text around another.
	blank = "\x00"
)

// marker stands in for a value while a chart is traced.
type marker struct {
	text string
	call *call
	// size is the length of the real value, and pem the type of its PEM block if it is one.
	size int
	pem  string
	// sites are where it has landed, the plainest first.
	sites []*site
}

// newMarkerText is unchanged by lower and quote, and reads as a string in YAML.
func newMarkerText(size int) string {
	size = max(size, usualMarker)
	var text strings.Builder
	for text.WriteString("m"); text.Len() < size; {
		text.WriteString(strings.ToLower(rand.Text()))
	}
	return text.String()[:size]
}

// markers finds any of many markers in one pass over a text.
type markers struct {
	byText  map[string]*marker
	byStart map[string][]*marker
	// begins says which bytes a marker begins with, which spares most places in a text the lookup.
	begins [256]bool
}

func (m *markers) add(added *marker) {
	if m.byText == nil {
		m.byText, m.byStart = map[string]*marker{}, map[string][]*marker{}
	}
	m.byText[added.text] = added
	if len(added.text) >= shortestMarker {
		start := added.text[:shortestMarker]
		m.byStart[start], m.begins[start[0]] = append(m.byStart[start], added), true
	}
}

func (m *markers) at(text string) (longest *marker) {
	if !m.begins[text[0]] {
		return nil
	}
	for _, each := range m.byStart[text[:shortestMarker]] {
		if strings.HasPrefix(text, each.text) && (longest == nil || len(each.text) > len(longest.text)) {
			longest = each
		}
	}
	return longest
}

// match is a part of a text that is a marker, or the base64 of a text that holds some.
type match struct {
	start, end int
	marker     *marker
	decoded    string
	inner      []match
}

func (m *markers) find(text string, depth int) (found []match) {
	for i := 0; len(m.byStart) > 0 && i+shortestMarker <= len(text); i++ {
		next := match{start: i, marker: m.at(text[i:])}
		switch {
		case next.marker != nil:
			next.end = i + len(next.marker.text)
		case depth > 0 && (i == 0 || !isBase64(text[i-1])):
			var length int
			if next.decoded, length = leadingBase64(text[i:]); length > shortestMarker {
				next.end, next.inner = i+length, m.find(next.decoded, depth-1)
			}
		}
		if next.marker != nil || len(next.inner) > 0 {
			found, i = append(found, next), next.end-1
		}
	}
	return found
}

// in returns the markers that a text shows, plainly or in base64.
func (m *markers) in(text string) []*marker { return markersOf(m.find(text, deepestEncoding)) }

func markersOf(matches []match) (all []*marker) {
	for _, each := range matches {
		if each.marker != nil {
			all = append(all, each.marker)
		}
		all = append(all, markersOf(each.inner)...)
	}
	return all
}

// blanked returns a text without its markers, which is the same in every trace.
func (m *markers) blanked(text string) string {
	var rest strings.Builder
	done := 0
	for _, each := range m.find(text, 0) {
		rest.WriteString(text[done:each.start] + blank)
		done = each.end
	}
	return rest.String() + text[done:]
}

func isBase64(c byte) bool {
	return c == '+' || c == '/' || ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'z')
}

// leadingBase64 decodes the start of a text, and says how long that is. The length is 0 if it is no base64.
func leadingBase64(text string) (decoded string, length int) {
	for length < len(text) && isBase64(text[length]) {
		length++
	}
	for range 2 {
		if length%4 != 0 && strings.HasPrefix(text[length:], "=") {
			length++
		}
	}
	if length%4 != 0 {
		return "", 0
	}
	data, err := base64.StdEncoding.DecodeString(text[:length])
	if err != nil {
		return "", 0
	}
	return string(data), length
}
