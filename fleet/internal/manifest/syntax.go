package manifest

import (
	"bytes"
	"fmt"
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
	return d.Errorf("invalid YAML: %s%s", message, d.source.likelyCause(d.Line))
}

// likelyCause names what is hard to see on a line or the one above it, where the parser often stops late.
func (c chunk) likelyCause(line int) string {
	number := c.line
	for text := range bytes.Lines(c.text) {
		switch number++; {
		case number < line || number > line+1:
		case bytes.HasPrefix(bytes.TrimLeft(text, " "), []byte("\t")):
			return "; indent with spaces, not tabs"
		case bytes.Contains(text, []byte("\u00a0")):
			return fmt.Sprintf("; line %d has a no-break space, as text from a web page may", number-1)
		case bytes.HasPrefix(text, []byte("```")):
			return "; remove the Markdown fence"
		}
	}
	return ""
}

func missedToken(message string) bool {
	what, ok := strings.CutPrefix(message, "did not find expected ")
	return ok && (what == "key" || what == "node content" || strings.HasPrefix(what, "'-'") ||
		strings.HasPrefix(what, "','") || strings.HasPrefix(what, "<"))
}
