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
	releaseName, capabilities, chance bool
}

var namelessRelease = strings.NewReplacer(
	"Release.Namespace", "", "Release.Service", "", "Release.Revision", "", "Release.IsInstall", "", "Release.IsUpgrade", "")

func (u *uses) addText(text string) {
	for token := range tokens(text) {
		if strings.Contains(token, "Release") && strings.Contains(namelessRelease.Replace(token), "Release") {
			u.releaseName = true
		}
		u.capabilities = u.capabilities || strings.Contains(token, "Capabilities")
		function, _, _ := strings.Cut(token, ".")
		u.chance = u.chance || probesFor[function] > 0
		if token[0] == '"' || token[0] == '`' {
			u.addText(token[1:])
		}
	}
}

func (u *uses) addValue(values map[string]any) {
	rewriteValue(values, func(text string) string {
		u.addText(text)
		return text
	})
}

// tokens yields what stands in a template's actions: names with their dots,
// quoted strings, and the "}}" that ends each action. Comments are left out.
func tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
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
			if counts && !yield(token) {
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
	return 1, false
}

func isNamePart(c byte) bool {
	return c == '.' || c == '$' || c == '_' || c >= 0x80 || ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'z')
}
