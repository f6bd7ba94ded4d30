package build

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// minSecret is the length below which a value is as likely to be a part of the message itself.
const minSecret = 4

// Redact masks each secret in a text: as it is, quoted, in base64, and line by line.
func Redact(text string, secrets []string) string { return Redactor(secrets)(text) }

// Redactor is Redact for many texts.
func Redactor(secrets []string) func(text string) string {
	var forms []string
	for _, secret := range secrets {
		if len(secret) < minSecret {
			continue
		}
		quoted := strconv.Quote(secret)
		forms = append(forms, secret, quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(secret)))
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= minSecret {
				forms = append(forms, line)
			}
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	forms = slices.Compact(forms)
	return func(text string) string {
		for _, form := range forms {
			text = strings.ReplaceAll(text, form, "***")
		}
		return text
	}
}
