package engine

import (
	"fmt"
	"strings"
)

func andMore(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", n)
}

// summary joins the first few of many.
func summary(items []string, separator string) string {
	const shown = 3
	return strings.Join(items[:min(shown, len(items))], separator) + andMore(len(items)-shown)
}

// clip bounds a server's message, which may quote a whole object.
func clip(message string) string {
	const head, tail = 700, 300
	if len(message) <= head+tail {
		return message
	}
	return strings.ToValidUTF8(message[:head]+" … "+message[len(message)-tail:], "")
}
