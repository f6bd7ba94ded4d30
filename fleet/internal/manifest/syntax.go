package manifest

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

var (
	errorLine = regexp.MustCompile(`line (\d+): (.*)`)
	// The parser quotes the text that it stumbled on, which may be a secret.
	quotedText = regexp.MustCompile("(?s) ?`.*`| '.*'|: (map\\[|\\[\\]interface).*")
)

func (d Document) syntaxError(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.Contains(message, "excessive aliasing") {
		return d.Errorf("%w", ErrTooLarge)
	}
	if match := errorLine.FindStringSubmatch(message); match != nil {
		line, _ := strconv.Atoi(match[1])
		// The parser counts from 0 where it misses a token, and from 1 elsewhere.
		if missedToken(match[2]) {
			line++
		}
		last := bytes.Count(bytes.TrimRight(d.source.text, "\n"), []byte("\n")) + 1
		d.Line, message = d.source.line+min(line, last)-1, match[2]
	}
	if !strings.Contains(message, "expected") {
		message = quotedText.ReplaceAllString(message, "")
	}
	return d.Errorf("invalid YAML: %s", message)
}

func missedToken(message string) bool {
	what, ok := strings.CutPrefix(message, "did not find expected ")
	return ok && (what == "key" || what == "node content" || strings.HasPrefix(what, "'-'") ||
		strings.HasPrefix(what, "','") || strings.HasPrefix(what, "<"))
}
