package build

import (
	"iter"
	"strings"
)

// How often a chart is rendered again to find what varies. Functions with few outcomes can repeat
// themselves by chance.
const (
	onceMore  = 1
	oftenMore = 8
)

var probesFor = map[string]int{
	"now": onceMore, "ago": onceMore, "uuidv4": onceMore, "randBytes": onceMore,
	"randAlphaNum": onceMore, "randAlpha": onceMore, "randAscii": onceMore,
	"genPrivateKey": onceMore, "genCA": onceMore, "genCAWithKey": onceMore,
	"genSelfSignedCert": onceMore, "genSelfSignedCertWithKey": onceMore,
	"genSignedCert": onceMore, "genSignedCertWithKey": onceMore,
	"htpasswd": onceMore, "bcrypt": onceMore, "encryptAES": onceMore, "randNumeric": onceMore,
	"shuffle": onceMore, "randInt": oftenMore, "values": oftenMore,
}

// uses is what a chart's templates may depend on, besides its files and values. It errs towards yes.
type uses struct {
	releaseName, capabilities, clock bool
	probes                           int
}

var namelessRelease = strings.NewReplacer(
	"Release.Namespace", "", "Release.Service", "", "Release.Revision", "", "Release.IsInstall", "", "Release.IsUpgrade", "")

func (u *uses) addText(text string) {
	for _, token := range tokens(text) {
		if strings.Contains(token, "Release") && strings.Contains(namelessRelease.Replace(token), "Release") {
			u.releaseName = true
		}
		u.capabilities = u.capabilities || strings.Contains(token, "Capabilities")
		function, _, _ := strings.Cut(token, ".")
		u.probes, u.clock = max(u.probes, probesFor[function]), u.clock || function == "now"
		if token[0] == '"' || token[0] == '`' {
			u.addText(token[1:])
		}
	}
}

func (u *uses) addValue(values map[string]any) {
	rewriteValues(values, func(text string) string {
		u.addText(text)
		return text
	})
}

// tokens yields the offset and text of what stands in a template's actions: names with their dots,
// quoted strings, "(", ")", "|", and the "}}" that ends each action. Comments are left out.
func tokens(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, inAction := 0, false; i < len(text); {
			if !inAction {
				start := strings.Index(text[i:], "{{")
				if start < 0 {
					return
				}
				i, inAction = i+start+len("{{"), true
				continue
			}
			length, counts := nextToken(text[i:])
			token := text[i : i+length]
			if counts && !yield(i, token) {
				return
			}
			i, inAction = i+length, token != "}}"
		}
	}
}

func nextToken(text string) (length int, counts bool) {
	switch c := text[0]; {
	case strings.HasPrefix(text, "}}"):
		return len("}}"), true
	case strings.HasPrefix(text, "/*"):
		comment, _, _ := strings.Cut(text, "*/")
		return len(comment), false
	case c == '"' || c == '\'' || c == '`':
		for length = 1; length < len(text) && text[length] != c && (c == '`' || text[length] != '\n'); length++ {
			if text[length] == '\\' && c != '`' {
				length++
			}
		}
		return min(length+1, len(text)), true
	case isNamePart(c):
		for length < len(text) && isNamePart(text[length]) {
			length++
		}
		return length, true
	}
	return 1, strings.IndexByte("()|", text[0]) >= 0
}

func isNamePart(c byte) bool {
	return c == '.' || c == '$' || c == '_' || c >= 0x80 || ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'z')
}

// shiftClock makes a template's "now" differ from the real one in every unit from the second to the
// year. Two renders in one second would otherwise agree on a timestamp.
func shiftClock(text string) string {
	var shifted strings.Builder
	done := 0
	for offset, token := range tokens(text) {
		if token == "now" || strings.HasPrefix(token, "now.") {
			shifted.WriteString(text[done:offset] + "(now | dateModify `9613h7m7s`)")
			done = offset + len("now")
		}
	}
	return shifted.String() + text[done:]
}

// sortKeys makes a template's "keys" return them sorted. Helm leaves their order to chance, and two
// renders agree on it too often for a comparison to notice.
func sortKeys(text string) string {
	var sorted strings.Builder
	// open holds, for each pipeline that has begun, whether its current command is keys.
	open, done, end := []bool{false}, 0, 0
	for offset, token := range tokens(text) {
		top := len(open) - 1
		switch token {
		case "keys":
			open[top] = true
		case "(":
			open = append(open, false)
		case "|", ")", "}}":
			if open[top] {
				sorted.WriteString(text[done:end] + "|sortAlpha")
				open[top], done = false, end
			}
			if token == ")" && top > 0 {
				open = open[:top]
			}
		}
		end = offset + len(token)
	}
	return sorted.String() + text[done:]
}
